// Before a large module is solved, the functions in view are solved with their surroundings alone.
import assert from 'node:assert/strict';
import { Document } from '../../server/src/document/document';
import { editsFor } from '../../server/src/ide/fixes';
import { allReports } from '../../server/src/document/reports';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { fixesAt, lineRange } from '../support/ir';

const FILLER = Array.from({ length: 400 }, (_, i) => `define void @filler${i}() {\n  ret void\n}\n`).join('');
const CALLEE = 'define internal i32 @callee(i32 %x) {\n  %sum = add i32 %x, 1000\n  ret i32 %sum\n}\n';
/** Too long to be among any surroundings. */
const BALLAST = `; ${'-'.repeat(50_000)}\n`;

const caller = (name, callee, value, ballast = '') =>
  `define i32 @${name}() {\n${ballast}  %r = call i32 ${callee}(i32 ${value})\n  ret i32 %r\n}\n`;

function opened(inView, ...others) {
  const document = new Document(inView + FILLER + others.join(''), { settings: DEFAULT_SETTINGS, onFault: assert.fail });
  document.analyseFirst(document.chunksIn({ first: 0, last: 2 }));
  assert.equal(document.isChecked, false);
  return document;
}

const constantsIn = document =>
  allReports(document)
    .filter(({ code, range }) => code === 'sccp/constant' && range.start.line < 4)
    .map(({ message }) => message.replace(/:.*/, ''));

describe('the first findings in view', () => {
  it('take an argument from callers far away', () => {
    const document = opened(CALLEE, caller('a', '@callee', 7), caller('b', '@"callee"', 7));
    const expected = ['`%x` is always `7`', '`%sum` is always `1007`'];
    assert.deepEqual(constantsIn(document), expected);
    document.work();
    assert.deepEqual(constantsIn(document), expected);
  });

  it('take a result from a callee far away', () => {
    const document = opened(caller('a', '@five', 1), 'define i32 @five(i32 %x) {\n  ret i32 5\n}\n');
    assert.deepEqual(constantsIn(document), ['`%r` is always `5`']);
  });

  const spoilers = {
    'another caller': caller('b', '@callee', 8),
    'a caller that is not read': caller('b', '@callee', 8, BALLAST),
    'a quoted name': caller('b', '@"callee"', 8, BALLAST),
    'an escaped name': caller('b', '@"\\63allee"', 8, BALLAST),
    'a name after a string that ends in @': `define void @b(ptr %p) {\n${BALLAST}  store { [1 x i8], ptr, [1 x i8] } { [1 x i8] c"@", ptr @callee, [1 x i8] c"x" }, ptr %p\n  ret void\n}\n`,
    'an address in an initializer': '@table = global ptr @callee\n',
    'a caller whose header cannot be read': caller('b', '@callee', 8).replace('define i32', 'define i32 ?'),
    'module assembly': 'module asm "call callee"\n',
    'inline assembly': `define void @b() {\n${BALLAST}  call void asm sideeffect "call callee", ""()\n  ret void\n}\n`,
    'a caller with an error': 'define i32 @b() {\n  %r = call i32 @callee(i32 8) ?\n  ret i32 %r\n}\n',
  };
  for (const [name, text] of Object.entries(spoilers)) {
    it(`heed ${name}`, () => assert.deepEqual(constantsIn(opened(CALLEE, caller('a', '@callee', 7), text)), []));
  }

  it('heed the unread callers of a function that is only among the surroundings', () => {
    assert.deepEqual(constantsIn(opened(caller('a', '@callee', 7), CALLEE, caller('b', '@callee', 8, BALLAST))), []);
  });

  it('heed a store that is not read', () => {
    const reader = 'define i32 @get() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n',
      variable = '@g = internal global i32 3\n';
    assert.deepEqual(constantsIn(opened(reader, variable)), ['`%v` is always `3`']);
    assert.deepEqual(constantsIn(opened(reader, variable, 'define void @set() {\n  store i32 4, ptr @g\n  ret void\n}\n')), []);
  });

  it('are not offered or applied as fixes once an edit has made them false', () => {
    const document = opened(CALLEE, caller('a', '@callee', 7));
    const [{ target }] = fixesAt(document, lineRange(1));
    document.edit([{ range: lineRange(7), text: caller('b', '@callee', 8) }]);
    assert.deepEqual(fixesAt(document, lineRange(1)), []);
    assert.deepEqual(editsFor(document, target), []);
  });
});
