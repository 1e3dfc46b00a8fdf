import assert from 'node:assert/strict';
import fs from 'node:fs';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { allReports } from '../../server/src/document/reports';
import { changeOf, ir, open } from '../support/ir';
import { Random, seeds } from '../support/random';

const SAMPLES = ['test/fixtures/everything.ll', 'test/fixtures/llvm-14.ll', 'test/fixtures/entangled.ll', 'examples/tour.ll'].map(path =>
  fs.readFileSync(path, 'utf8'),
);
// prettier-ignore
const SNIPPETS = [
  '"', '{', '}', '\n', '\r\n', '\r', ';', '/*', '*/', '?', ' ', '=', '1', 'x', '%', '!', '\n!256 = !{!0}\n', '\n!0 = !{}\n', '\n%word = type i8\n',
  '\n%inner = type { i64 }\n', '\ndeclare void @work()\n', '\ndefine void @new() {\n', '\n@counter = global i8 0\n', '\ntarget datalayout = "E-P1"\n', '😀',
];

function randomChange(random, mirror) {
  const text = mirror.getText(),
    lineStart = offset => text.lastIndexOf('\n', offset - 1) + 1;
  let start = random.below(text.length + 1),
    end = start + random.pick([0, 0, 1, 1, 5, 60, 400]);
  if (random.chance(0.3)) [start, end] = [lineStart(start), lineStart(end)];
  const from = random.below(text.length + 1);
  const inserted = random.pick(['', random.pick(SNIPPETS), random.pick(SNIPPETS), text.slice(lineStart(from), lineStart(from + 200))]);
  return { range: { start: mirror.positionAt(start), end: mirror.positionAt(end) }, text: inserted };
}

const outline = document => ({ chunks: document.source.chunks.map(chunk => [chunk.firstLine, chunk.text]), reports: allReports(document) });

describe('incremental parsing', () => {
  it('gives what parsing afresh gives, after any sequence of edits', () => {
    for (const seed of seeds(120)) {
      const random = new Random(seed),
        original = random.pick(SAMPLES),
        document = open(original, undefined, 'onType');
      let text = original;
      for (let step = 0; step < 12; step++) {
        const changes = Array.from({ length: random.pick([1, 1, 1, 3]) }, () => {
          const mirror = TextDocument.create('', '', 0, text),
            change = random.chance(0.1) ? { text: original } : randomChange(random, mirror);
          text = TextDocument.update(mirror, [change], 1).getText();
          return change;
        });
        document.edit(changes);
        // Sometimes the next edit arrives while work is still queued.
        if (random.chance(0.3)) {
          document.work(() => random.chance(0.2));
          continue;
        }
        document.work();
        assert.deepEqual(outline(document), outline(open(text)), `seed ${seed}, step ${step}`);
      }
    }
  });

  const MODULE = ir(`
    %pair = type { i32, i32 }
    declare void @callee()
    define i32 @user(%pair %p) {
      call void @callee()
      %x = extractvalue %pair %p, 1
      ret i32 %x
    }
    define void @bystander() {
      ret void
    }
  `);

  function rechecked(needle, replacement) {
    const document = open(MODULE),
      before = new Set(document.source.chunks.map(chunk => document.check(chunk)));
    document.edit([changeOf(MODULE, needle, replacement)]);
    return document.source.chunks.filter(chunk => !before.has(document.check(chunk))).map(chunk => /[@%]\w+/.exec(chunk.text)[0]);
  }

  it('keeps a node when a chunk that repeats it twice goes', () => {
    const text = '!1 = !{}\n@g = global i8 0, !a !1\n!1 = !{} !1 = !{}\n',
      document = open(text);
    document.edit([changeOf(text, '!1 = !{} !1 = !{}', '')]);
    document.work();
    assert.deepEqual(allReports(document), []);
  });

  it('counts the lines of strings and comments, and every kind of line break', () => {
    for (const first of ['@a = global [1 x i8] c"\n"\n', '/*\n*/ @a = global i8 0\n', '\r\n@a = global i8 0\r\n', '\r@a = global i8 0\n'])
      assert.equal(open(`${first}@b = global i8 0\n`).source.chunks.at(-1).firstLine, 2, first);
  });

  it('keeps a type when the names of many locals have come and gone', () => {
    const body = Array.from({ length: 3000 }, (_, i) => `%v${i} = alloca %pair`).join('\n'),
      text = `%pair = type { i32, i32 }\n${['f', 'g'].map(name => `define void @${name}(%pair %p) {\n${body}\n%x = extractvalue %pair %p, 1\nret void\n}\n`).join('')}`;
    assert.deepEqual(allReports(open(text, '')), []);
  });

  it('reads again only the function whose body changed', () => assert.deepEqual(rechecked('%p, 1', '%p, 0'), ['@user']));
  it('reads again the users of a type that changed', () => assert.deepEqual(rechecked('i32, i32', 'i32, i8'), ['%pair', '@user']));
  it('reads again the users of a signature that changed', () =>
    assert.deepEqual(rechecked('@callee()', '@callee() cold'), ['@callee', '@user']));
});
