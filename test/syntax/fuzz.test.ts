import assert from 'node:assert/strict';
import fs from 'node:fs';
import { formatLines } from '../../server/src/ide/format';
import { refactoringsAt, repairsAt } from '../../server/src/ide/repairs/offer';
import { allReports } from '../../server/src/document/reports';
import { completed } from '../../server/src/document/steps';
import { applyEdits, normalised } from '../../server/src/rewrite/edit-list';
import { Token } from '../../server/src/syntax/scanner';
import { errors, open } from '../support/ir';
import { Random, seeds } from '../support/random';
import { VERDICTS } from '../verify/verdicts';

const FILES = ['everything', 'llvm-14'].map(name => fs.readFileSync(`test/fixtures/${name}.ll`, 'utf8'));
const MODULES = VERDICTS.flatMap(({ modules }) => modules);
const PIECE = /"[^"\n]*"|[-\w$.%@!#]+|\S/g;
const PIECES = [...new Set([...FILES, ...MODULES].join('\n').match(PIECE))];

function mutated(random) {
  let text = random.chance(0.15) ? random.pick(FILES) : random.pick(MODULES);
  for (let count = 1 + random.below(3); count > 0; count--) {
    const pieces = [...text.matchAll(PIECE)],
      { index = 0, 0: old = '' } = random.pick(pieces) ?? {},
      own = random.pick(pieces)?.[0];
    if (random.chance(0.05)) text = text.slice(0, random.below(text.length));
    else
      text =
        text.slice(0, index) +
        random.pick(['', own, own, random.pick(PIECES), `${random.pick(PIECES)} ${old}`, `\n${old}`]) +
        text.slice(index + old.length);
  }
  return text;
}

function tokensOf(source, text) {
  const tokens = [];
  for (const scanner = source.scan(text); !scanner.at(Token.End); scanner.next()) tokens.push(scanner.tokenText);
  return tokens;
}

describe('mutated and truncated text', () => {
  it('never makes the parser, the verifier, a repair or the formatter fail', () => {
    for (const seed of seeds(1200)) {
      const text = mutated(new Random(seed));
      try {
        const document = open(text, ''),
          { source } = document;
        for (const { range } of allReports(document).slice(0, 3)) {
          for (const repair of [...repairsAt(document, range), ...refactoringsAt(document, range)]) {
            const edits = repair.edits();
            assert.notEqual(
              applyEdits(source.chunks, normalised(Array.isArray(edits) ? edits : completed(edits))),
              text,
              `"${repair.title}" changes nothing`,
            );
          }
        }
        const formatted = applyEdits(source.chunks, completed(formatLines(document, { first: 0, last: Infinity })));
        assert.deepEqual(tokensOf(source, formatted), tokensOf(source, text));
      } catch (error) {
        throw new Error(`seed ${seed}: ${text.slice(0, 500)}`, { cause: error });
      }
    }
  });

  // Quadratic work on any of these would take minutes.
  it('is read in linear time, however long a token or a run of bad ones', () => {
    const many = 200_000,
      name = 'n'.repeat(1_000_000);
    assert.deepEqual(errors(`@${name} = global i64 ${'9'.repeat(many)} @p = global ptr @"${name}"`), []);
    for (const junk of ['-', 'a.', '/* ', '1-', '$', 'i1'])
      assert.ok(errors(`define void @f() {\n${junk.repeat(many)}\n}`).length > 0, junk);
  });

  it('may nest named structs to any depth', () => {
    const types = Array.from({ length: 10_000 }, (_, i) => `%t${i} = type { %t${i + 1} }\n`).join('');
    assert.deepEqual(
      errors(`@g = global %t0 zeroinitializer\n${types}%t10000 = type opaque`).map(error => error.code),
      ['verify/global'],
    );
  });
});
