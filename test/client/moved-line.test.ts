import assert from 'node:assert/strict';
import { movedLine } from '../../client/src/moved-line';

describe("the cursor's line after a large edit", () => {
  const before = `@gone = internal global i32 0
define void @f(ptr %p) {
  %1 = load i32, ptr %p
  ret void
}
define void @g(ptr %p) {
  store i32 0, ptr %p
  %1 = load i32, ptr %p
  %2 = load volatile i32, ptr %p
  %3 = load i32, ptr %p
  %4 = load volatile i32, ptr %p
  ret void
}
!0 = !{i32 1}
!1 = !{i32 1}`.split('\n');
  const after = `define void @f(ptr %p) {
ret void
}
define void @g(ptr %p) {
store i32 0,ptr %p
%1 = load volatile i32,ptr %p
%2 = load volatile i32,ptr %p
ret void
}
!0 = !{i32 1}
!1 = !{i32 1}`.split('\n');

  it('is the same line, or the one that took its place', () => {
    assert.deepEqual(
      before.map((_, line) => movedLine(before, after, line)),
      [0, 0, 1, 1, 2, 3, 4, 5, 5, 6, 6, 7, 8, 9, 10],
    );
  });

  it('stays within a text that has nothing in common', () => {
    for (const line of before.keys()) assert.equal(movedLine(before, [''], line), 0);
  });
});
