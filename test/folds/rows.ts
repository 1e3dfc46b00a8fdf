// A row is a function body on one line, with `|` between its statements.
import assert from 'node:assert/strict';
import { fixAll, reports } from '../support/ir';

const PARAMETERS = 'ptr %p, ptr %q, i32 %x, i32 %y, i64 %i, i64 %j, i1 %c, float %f, float %g, <2 x i32> %v, <2 x i32> %w, { i32, i32 } %s';
const PRELUDE = `
@text = constant [6 x i8] c"hello\\00", align 4
@one = constant i32 1
@two = constant i32 2
@var = global i64 0
declare void @any()
declare void @use(...)
declare i32 @setjmp(ptr)
!0 = !{}
!1 = !{i32 0, i32 9}
`;

const textOf = (row, prelude) => {
  const type = /ret (void|<.*?>|\{.*?\}|\w+)/.exec(row)[1];
  return `define ${type} @f(${PARAMETERS}) {\n${row.split(' | ').join('\n')}\n}${PRELUDE}${prelude}`;
};

const rowOf = text =>
  text
    .slice(text.indexOf('{\n') + 2, text.indexOf('\n}'))
    .split('\n')
    .map(line => line.trim())
    .filter(Boolean)
    .join(' | ');

/** The rule is reported on `before`, which fix-all turns into `after`. It is reported on none of the others. */
export function fold(rule, before, after, untouched, prelude = '') {
  it(rule, () => {
    const codes = row => reports(textOf(row, prelude), 'instcombine').map(({ code }) => code.replace(/^(?:instcombine|lint)\//, ''));
    assert.ok(codes(before).includes(rule), `only ${codes(before)}`);
    const fixed = fixAll(textOf(before, prelude), 'instcombine');
    assert.equal(rowOf(fixed), after);
    assert.equal(fixAll(fixed, 'instcombine'), fixed);
    assert.ok(untouched.length > 0);
    for (const row of untouched) assert.ok(!codes(row).some(code => code === rule || code.includes('/')), `${codes(row)} in ${row}`);
  });
}
