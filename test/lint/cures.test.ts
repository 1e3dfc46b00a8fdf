import assert from 'node:assert/strict';
import { completed } from '../../server/src/document/steps';
import { curesAt } from '../../server/src/ide/cures';
import { applyEdits, normalised } from '../../server/src/rewrite/edit-list';
import { fixAll, ir, lineRange, open, positionOf } from '../support/ir';
import { lintsOf } from './rows';

const offeredIn = (document, text) => curesAt(document, lineRange(positionOf(text, '; !').line));
const titlesIn = text => offeredIn(open(text), text).map(({ title }) => title);

/** The text after a cure for the line that is marked `; !`. */
function cured(text, index = 0) {
  const document = open(text),
    edits = offeredIn(document, text)[index].edits();
  return applyEdits(document.source.chunks, normalised(Array.isArray(edits) ? edits : completed(edits)));
}

/** `before` becomes `after`, which has no warning, with either kind of line end. Fix-all does not do that. */
function assertCures(textOf, before, after, index = 0) {
  for (const lineEnd of ['\n', '\r\n']) {
    const [wrong, right] = [before, after].map(part => textOf(part).replaceAll('\n', lineEnd));
    assert.equal(cured(wrong, index), right);
    assert.deepEqual(lintsOf(right), []);
    assert.deepEqual(
      lintsOf(fixAll(wrong)).map(({ code }) => code),
      lintsOf(wrong).map(({ code }) => code),
    );
  }
}

describe('the cure for a call that disagrees with its callee', () => {
  const calling = declaration => call =>
    `%S = type { i64, i64 }\ndeclare ${declaration}\ndefine void @f(ptr %p, i8 %b, double %d) {\nentry:\n  ${call} ; !\n  ret void\n}\n`;
  // prettier-ignore
  const ROWS = [
    ['fastcc void @g()', 'call void @g()', 'call fastcc void @g()'],
    ['void @g()', 'tail call cc 10 void @g()', 'tail call void @g()'],
    ['coldcc double @g()', '%r = call nnan fastcc noundef double @g()', '%r = call nnan coldcc noundef double @g()'],
    ['i32 @g(ptr, ...)', '%r = call i32 @g(ptr %p, double %d)', '%r = call i32 (ptr, ...) @g(ptr %p, double %d)'],
    ['i32 @g(ptr, ...)', 'call void @g(ptr %p)', '%unused = call i32 (ptr, ...) @g(ptr %p)'],
    ['void @g()', '%r = call i32 @g()', 'call void @g()'],
    ['ptr @g(i64)', '%r = call ptr @g(i32 8)', '%r = call ptr @g(i64 8)'],
    ['void @g(ptr sret(%S), ptr byval(%S))', 'call void @g(ptr align 8 %p, ptr byval(i8) %p)', 'call void @g(ptr sret(%S) align 8 %p, ptr byval(%S) %p)'],
    ['void @g({ i8, i8 }, i8 signext)', 'call void @g({ i8, i8 } { i8 1, i8 2 }, i8 noundef zeroext %b)', 'call void @g({ i8, i8 } { i8 1, i8 2 }, i8 signext noundef %b)'],
    ['fastcc i8 @g(ptr addrspace(1) inreg)', 'call zeroext i8 @g(ptr addrspace(1) null)', 'call fastcc i8 @g(ptr addrspace(1) inreg null)'],
  ];
  for (const [declaration, before, after] of ROWS)
    it(`turns ${before} into ${after}`, () => assertCures(calling(declaration), before, after));

  it('is not offered where a value would have to be made up or converted', () => {
    for (const call of [
      'call i64 @g()',
      'call i64 @g(i8 %b)',
      'call i64 @g(i128 18446744073709551616)',
      '%r = call i8 @g(i64 1) ; !\n  store i8 %r, ptr %p',
    ])
      assert.deepEqual(titlesIn(calling('i64 @g(i64)')(call)), [], call);
  });

  it('is not offered where it would take away a number', () =>
    assert.deepEqual(titlesIn(calling('void @g()')('%0 = call i8 @g() ; !\n  %1 = load i8, ptr %p\n')), []));

  it('can mend every call at once', () => {
    const textOf = convention =>
      ir(`
      declare fastcc void @g()
      declare i32 @personality(...)
      define void @a() {
        call ${convention}void @g() ; !
        call fastcc void @g()
        ret void
      }
      define void @b() personality ptr @personality {
        invoke ${convention}void @g() to label %done unwind label %pad
      pad:
        %e = landingpad { ptr, i32 } cleanup
        br label %done
      done:
        ret void
      }`);
    assert.deepEqual(titlesIn(textOf('')), ['Make this call match @g', 'Make all calls to @g match it']);
    assertCures(textOf, '', 'fastcc ', 1);
  });
});

describe('the other cures', () => {
  it('drop `tail`', () =>
    assertCures(
      marker => `declare void @g(ptr)\ndefine void @f() {\n  %a = alloca i8\n  ${marker}call void @g(ptr %a) ; !\n  ret void\n}\n`,
      'tail ',
      '',
    ));

  const looping = ([first, again, rest]) =>
    `declare i1 @g(ptr)\ndefine void @f() {\nentry:\n  %x = alloca i8\n${first}  call i1 @g(ptr %x)\n  br label %loop\nloop:\n${again}${rest}\n  br i1 %more, label %loop, label %done\ndone:\n  ret void\n}\n`;

  it('move an alloca to the entry block', () => {
    const use = '  %more = call i1 @g(ptr %a)',
      text = cured(looping(['', '  %a = alloca [4 x i32], align 16 ; !\n', use]));
    assert.equal(text.replace(/ *; !\n/, ''), looping(['  %a = alloca [4 x i32], align 16\n', '', use]));
  });

  it('renumber the values when that alloca has a number', () => {
    const text = cured(looping(['', '  %1 = alloca i32 ; !\n', '  %more = call i1 @g(ptr %1)']));
    assert.equal(text.replace(/ *; !\n/, ''), looping(['  %0 = alloca i32\n', '', '  %more = call i1 @g(ptr %0)']));
  });

  it('end a string', () =>
    assertCures(
      string =>
        `@s = private constant ${string}, align 1\ndeclare i32 @puts(ptr)\ndefine void @f() {\n  call i32 @puts(ptr @s) ; !\n  ret void\n}\n`,
      '[2 x i8] c"hi"',
      '[3 x i8] c"hi\\00"',
    ));

  it('end a string whose type each mention spells', () =>
    assertCures(
      part => {
        const [length, end] = part.split('|'),
          type = `[${length} x i8]`;
        return `@s = constant ${type} c"hi${end}"\ndeclare i32 @puts(i8*)\ndefine void @f() {\n  call i32 @puts(i8* getelementptr (${type}, ${type}* @s, i32 0, i32 0)) ; !\n  call i32 @puts(i8* bitcast (${type}* @s to i8*))\n  ret void\n}\n`;
      },
      '2|',
      '3|\\00',
    ));
});
