import assert from 'node:assert/strict';
import { completed } from '../../server/src/document/steps';
import { hoverAt } from '../../server/src/ide/hover';
import { ir, openFile, positionAt } from '../support/ir';

const HOST = { demangled: () => undefined, locate: () => undefined };
const FIRST = 'define internal i32 @f(i32 %x) {\n  ret i32 %x\n}\n';
const REST = ir(`
  define i32 @caller() {
    %r = call i32 @f(i32 1)
    ret i32 %r
  }
  define internal i32 @f(i32 %second) {
    ret i32 %second
  }
`);

const hoversIn = file =>
  Array.from(file.text, (_, offset) => completed(hoverAt(HOST, file, 'file:///a.ll', positionAt(file.text, offset)))?.markdown);

describe('a function that is defined twice', () => {
  it('has the same hovers everywhere, whichever definition was typed first', () => {
    const edited = openFile(REST),
      start = { line: 0, character: 0 };
    hoversIn(edited);
    edited.edit([{ range: { start, end: start }, text: FIRST }]);
    const hovers = hoversIn(edited);
    assert.deepEqual(hovers, hoversIn(openFile(FIRST + REST)));
    assert.match(hovers[edited.text.indexOf('@f(i32 1)') + 1], /@f\(i32 %x\)/);
  });
});
