import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { changeOf, open, positionAt, reports } from '../support/ir';
import { Random } from '../support/random';

const block = i =>
  `b${i}:\n  %v${i} = load volatile i32, ptr %p, align 4\n  switch i32 %v${i}, label %b${i + 1} [\n    i32 0, label %b${i + 1}\n  ]\n`;
const LONG = `define void @f(ptr %p) {\n${Array.from({ length: 1000 }, (_, i) => block(i)).join('')}b1000:\n  ret void\n}\n`;
const errorsOf = all =>
  all.filter(({ severity }) => severity === 'error').map(({ range, code }) => `${range.start.line}:${range.start.character} ${code}`);

describe('a keystroke in a very long function', () => {
  it('gets its syntax error, and keeps the others in place, without the function being read again', () => {
    const text = LONG.replace('i32 %v900', 'i32 %missing'),
      document = open(text, '');
    document.edit([changeOf(text, '  %v5 =', '\n? %v5 =')]);
    assert.deepEqual(errorsOf(allReports(document)), ['28:0 syntax/expected', '4504:13 verify/undefined-value']);
    assert.equal(document.isChecked, false);
  });

  it('gets the syntax errors that checking the whole function finds', () => {
    for (const lineBreak of ['\n', '\r\n']) {
      const random = new Random(lineBreak.length);
      let text = LONG.replaceAll('\n', lineBreak);
      const document = open(text, '');
      for (let step = 0; step < 25; step++) {
        const offset = text.indexOf(' ', 100 + random.below(text.length - 200)),
          start = positionAt(text, offset),
          typed = random.pick(['?', ',', ' ', ';', 'x', '%', ']', lineBreak]);
        document.edit([{ range: { start, end: start }, text: typed }]);
        text = text.slice(0, offset) + typed + text.slice(offset);
        const syntaxOf = all => errorsOf(all).filter(error => error.includes('syntax/'));
        assert.deepEqual(syntaxOf(allReports(document)), syntaxOf(reports(text, '')));
      }
      document.work();
      assert.deepEqual(errorsOf(allReports(document)), errorsOf(reports(text, '')));
    }
  });
});
