import assert from 'node:assert/strict';
import { ir, reports } from '../support/ir';

/** The findings about memory are those that the fixture marks, as `; level: message`. */
function says(fixture, passes = 'dse') {
  const text = ir(fixture),
    marked = text.split('\n').flatMap((line, i) => (line.includes(' ; ') ? [`${i + 1} ${line.split(' ; ')[1]}`] : []));
  assert.deepEqual(
    reports(text, passes).map(({ range, severity, message }) => `${range.start.line + 1} ${severity}: ${message}`),
    marked,
  );
}

const levels = fixture => reports(ir(fixture), 'dse').map(({ severity }) => severity);

describe('messages about memory', () => {
  it('name all that ends a dead store', () =>
    says(`
    declare void @free(ptr)
    define i32 @f(ptr %p, ptr byval(i32) %copy, i1 %c) {
      %x = alloca i32
      %unread = alloca i32
      store i32 1, ptr %x ; warning: Dead store: nothing reads this value before the store on line 11 overwrites it, or the function returns on line 17
      store i32 1, ptr %unread ; warning: Dead store: nothing in this function reads \`%unread\`
      store i32 1, ptr %p ; warning: Dead store: nothing reads this value before line 12 or line 16 overwrites it
      br i1 %c, label %yes, label %no
    yes:
      store i32 1, ptr %copy ; warning: Dead store: nothing reads this value before the function returns on line 14, and the caller cannot read \`%copy\`
      store i32 2, ptr %x
      store i32 2, ptr %p
      %v = load i32, ptr %x
      ret i32 %v
    no:
      store i32 3, ptr %p
      ret i32 0
    }
    define void @g(ptr %p) {
      store i32 1, ptr %p ; warning: Dead store: nothing reads this value before \`%p\` is freed on line 21
      call void @free(ptr %p)
      ret void
    }`));

  it('name what put the value there', () =>
    says(`
    define void @f(ptr %p, ptr noalias %q, i64 %x) {
      %v = load i32, ptr %p
      store i32 %v, ptr %p ; warning: Redundant store: \`%p\` already holds \`%v\`, which was loaded from there on line 2
      call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 32, i1 false) ; hint: Partly dead write: nothing reads 8 of these 32 bytes, so it can be shorter. It is overwritten in part on line 5 and line 7
      store i64 %x, ptr %q
      %third = getelementptr i8, ptr %q, i64 16
      store i32 0, ptr %third ; warning: Redundant store: \`%third\` already holds \`0\`, since the \`memset\` on line 4 put it there
      ret void
    }`));

  it('name the store that a load repeats', () =>
    says(
      `
    define i32 @f(ptr %p, i1 %c, i32 %x) {
      store i32 %x, ptr %p
      br i1 %c, label %yes, label %no
    yes:
      %v = load i32, ptr %p ; hint: \`%v\` is always \`%x\`: the store on line 2 wrote that, and nothing has changed it since
      ret i32 %v
    no:
      ret i32 0
    }`,
      'instcombine',
    ));

  it('are hints for what a front end stores by habit, and warnings for what the author wrote', () => {
    const main = (slot, store) => `
    declare i32 @input()
    declare void @use(i32)
    define i32 @main(i32 %argc) {
      %1 = alloca ${slot}
      ${store}
      ret i32 0
    }`;
    const spilled = '%v = call i32 @input()\n store i32 %v, ptr %1';
    for (const store of ['store i32 0, ptr %1', 'store i32 %argc, ptr %1', 'store i1 true, ptr %1', `${spilled}\n call void @use(i32 %v)`])
      assert.deepEqual(levels(main('i32', store)), ['hint'], store);
    assert.deepEqual(levels(main('[4 x i8]', 'store i32 5, ptr %1')), ['hint']);
    for (const store of ['store i32 5, ptr %1', spilled]) assert.deepEqual(levels(main('i32', store)), ['warning'], store);
    assert.deepEqual(levels(main('[4 x i8]', 'store i8 5, ptr %1')), ['warning']);
  });
});
