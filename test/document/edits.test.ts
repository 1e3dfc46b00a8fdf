// Much is remembered from one function or edit to the next. Whatever is edited, the outcome must be that of opening the new text.
import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { completed } from '../../server/src/document/steps';
import { analysisHoverAt } from '../../server/src/ide/analysis-hover';
import { open, positionAt } from '../support/ir';
import { Random, seeds } from '../support/random';

const NUMBERS = ['0', '1', '5'],
  LINKAGES = ['internal', 'internal', '', 'weak'],
  CALLEES = ['@first', '@second', '@lone'],
  VARIABLES = ['@a', '@b'];

/** The text, in pieces. A list holds the spellings that edits choose among. */
// prettier-ignore
const PIECES = [
  'target datalayout = "', ['e', 'e', 'e-i32:64', 'E-p:32:32'], '"\n',
  '%inner = type ', ['{ i32 }', '{ i64, i64 }'], '\n',
  '%pair = type ', ['{ i32, i32 }', '{ %inner, i32 }', '{ i32, i32 }', '{ i32, i8 }'], '\n',
  ...VARIABLES.flatMap(name => [`${name} = `, LINKAGES, ' global i32 ', NUMBERS, '\n']),
  '@table = ', ['constant', 'global'], ' [2 x i32] [i32 3, i32 ', NUMBERS, ']\n',
  'declare void @use(ptr', ['', ' readonly', ' byval(%pair)', ' nocapture'], ') #0\n',
  ...CALLEES.flatMap(name => [
    'define ', LINKAGES, ` i32 ${name}(i32 %x, ptr %p)`, ['', ' #0'], ' {\n',
    '  %q = udiv i32 7, %x\n',
    '  %v = load i32, ptr ', ['%p', '%p', ...VARIABLES], ['', ', !range !0'], '\n',
    '  ret i32 ', ['%q', '%v', '%x', '5'], '\n}\n',
  ]),
  ...['@left', '@right'].flatMap(name => [
    `define i32 ${name}(%pair %whole) {\n`, ['', '\n'],
    '  %s = alloca %pair\n',
    '  store i32 1, ptr %s\n',
    '  call void @use(ptr ', ['%s', '%s', '@first', '@a'], ')\n',
    '  %field = extractvalue %pair %whole, 1\n',
    '  store i32 %field, ptr %s\n',
    '  store i32 ', NUMBERS, ', ptr ', VARIABLES, '\n',
    '  %r = call i32 ', CALLEES, '(i32 ', NUMBERS, ', ptr ', ['@table', 'getelementptr (%pair, ptr @table, i32 0, i32 1)', 'null'], ')\n',
    '  %c = icmp ult i32 %r, 6\n',
    '  %z = zext i1 %c to i32\n',
    '  ret i32 %z\n}\n',
  ]),
  'attributes #0 = { ', ['nounwind', 'nounwind willreturn memory(none)', 'noipa', 'noreturn'], ' }\n',
  '!0 = ', ['!{i32 0, i32 4}', '!{i32 5, i32 6}', '!{i8 0, i8 4}'], '\n',
];

const CHOICES = PIECES.flatMap((piece, index) => (Array.isArray(piece) ? [index] : []));

function outcomeOf(document, text) {
  const hovers = [...text.matchAll(/@\w+(?=\(i32 %x| =)|%[rv](?= =)/g)].map(({ index }) =>
    completed(analysisHoverAt(document, 'file:///a.ll', positionAt(text, index + 1))),
  );
  return { reports: allReports(document), hovers };
}

describe('a document that is edited', () => {
  it('has the reports and hovers of one that is opened afresh', () => {
    for (const seed of seeds(12)) {
      const random = new Random(seed),
        pieces = PIECES.map(piece => (Array.isArray(piece) ? piece[0] : piece)),
        document = open(pieces.join(''));
      for (let step = 0; step < 25; step++) {
        const index = random.pick(CHOICES),
          before = pieces.slice(0, index).join(''),
          range = { start: positionAt(before, Infinity), end: positionAt(before + pieces[index], Infinity) };
        pieces[index] = random.pick(PIECES[index]);
        document.edit([{ range, text: pieces[index] }]);
        // Sometimes the next edit arrives while work is still queued.
        if (random.chance(0.25)) {
          document.work(() => random.chance(0.3));
          continue;
        }
        document.save();
        document.work();
        const text = pieces.join('');
        assert.deepEqual(outcomeOf(document, text), outcomeOf(open(text), text), `seed ${seed}, step ${step}:\n${text}`);
      }
    }
  });
});
