// A row is a function body on one line, with `|` between its statements. A `!` starts the one that gets the warning.
import assert from 'node:assert/strict';
import { reports } from '../support/ir';

const PARAMETERS = 'ptr %p, ptr %q, i32 %x, i64 %i, i1 %c, i1 %d, <2 x i32> %v';
const PRELUDE = `
@var = global i32 0
@slot = global ptr null
@one = constant i32 1
@hello = constant [6 x i8] c"hello\\00"
declare void @any()
declare void @use(ptr)
declare void @need(i32 noundef)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare void @exit(i32)
declare i32 @setjmp(ptr)
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare i32 @personality(...)
`;

/** `header` is what follows the parameters. A row without a `ret` gets one at its end. */
export function textOf(row, rest = '', header = '') {
  const type = /\bret (void|<.*?>|\w+)/.exec(row)?.[1],
    lines = [...row.split(' | '), ...(type === undefined ? ['ret void'] : [])].map(line => line.replace(/^!(.*)/, '$1 ; !'));
  return `define ${type ?? 'void'} @f(${PARAMETERS}) ${header} {\nentry:\n${lines.join('\n')}\n}${PRELUDE}${rest.replaceAll(' | ', '\n')}\n`;
}

export function lintsOf(text, passes = '') {
  const found = reports(text, passes);
  assert.deepEqual(
    found.filter(({ severity }) => severity === 'error').map(({ message }) => message),
    [],
    text,
  );
  return found.filter(({ code }) => code.startsWith('lint/'));
}

/** The marked lines get the rule's warning, and no other line gets any. */
export function assertMarked(rule, text) {
  const lines = text.split('\n'),
    expected = lines.filter(line => line.includes('; !')).map(line => `lint/${rule}: ${line}`);
  assert.deepEqual(
    lintsOf(text).map(({ code, range }) => `${code}: ${lines[range.start.line]}`),
    expected,
    text.replace(PRELUDE, '\n'),
  );
}

/** `cases` has a row, or the arguments of `textOf`, by its name. Some must get the warning, and some must not. */
export function lint(rule, cases) {
  describe(`lint/${rule}`, () => {
    const texts = Object.entries(cases).map(([name, row]) => [name, textOf(...[row].flat())]);
    assert.equal(new Set(texts.map(([, text]) => text.includes('; !'))).size, 2);
    for (const [name, text] of texts) it(`${text.includes('; !') ? 'finds' : 'allows'} ${name}`, () => assertMarked(rule, text));
  });
}

/** A loop around `body`, which goes round while `%c`. */
export const loop = (body, phis = '') => `br label %loop | loop: | ${phis}${body} | br i1 %c, label %loop, label %done | done:`;

/** `body` runs only where `condition` holds. */
export const when = (condition, body, label = 'then') =>
  `br i1 ${condition}, label %${label}, label %${label}.end | ${label}: | ${body} | br label %${label}.end | ${label}.end:`;

/** Gives `%name` a value by way of a variable, as a front end does. */
export const viaVariable = (name, type, value) =>
  `%${name}.addr = alloca ${type} | store ${type} ${value}, ptr %${name}.addr | %${name} = load ${type}, ptr %${name}.addr`;
