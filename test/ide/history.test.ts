// Whatever was done to a document, and wherever its work was interrupted, it ends up as one that was opened on the same text.
import assert from 'node:assert/strict';
import { analysisHoverAt } from '../../server/src/ide/analysis-hover';
import { Document } from '../../server/src/document/document';
import { editsFor, editsInSteps } from '../../server/src/ide/fixes';
import { hintsIn } from '../../server/src/ide/hints';
import { allReports } from '../../server/src/document/reports';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { changeOf, fixAll, fixesAt, lineRange, positionAt, positionOf } from '../support/ir';
import { Random, seeds } from '../support/random';
import { FILLER, PARTS } from './histories';

const FILLERS = Array.from({ length: 300 }, (_, i) => `define void @filler${i}() { ret void }`).join('\n');
const EVERYTHING = { start: { line: 0, character: 0 }, end: { line: 5000, character: 0 } };

const rethrow = error => {
  throw error;
};
const opened = (text, trigger) => new Document(text, { settings: { ...DEFAULT_SETTINGS, trigger }, onFault: rethrow });
const shown = document => allReports(document).map(({ range, code, message }) => `${range.start.line} ${code} ${message}`);
const fixed = (document, target) => applyEdits(document.source.chunks, editsFor(document, target));

function settled(document) {
  document.save();
  document.work();
  return [shown(document), document.findingCount, hintsIn(document, EVERYTHING)];
}

class History {
  constructor(random) {
    this.random = random;
    this.lineBreak = random.pick(['\n', '\r\n', '\r']);
    const isLarge = random.chance(0.7);
    this.parts = PARTS.map(part => this.spelled(part === FILLER && isLarge ? FILLERS : random.chance(0.6) ? part[0] : random.pick(part)));
    this.trigger = random.pick(['onSave', 'onType']);
    this.document = opened(this.text, this.trigger);
  }

  get text() {
    return this.parts.join('');
  }

  get fresh() {
    return opened(this.text, this.trigger);
  }

  spelled(part) {
    return `${part}\n`.replaceAll('\n', this.lineBreak);
  }

  startOf(index) {
    return positionAt(this.text, this.parts.slice(0, index).join('').length);
  }

  get someLine() {
    return this.startOf(this.random.below(PARTS.length)).line + this.random.below(3);
  }

  change() {
    const part = this.random.pick(PARTS.filter(({ length }) => length > 1)),
      index = PARTS.indexOf(part),
      range = { start: this.startOf(index), end: this.startOf(index + 1) };
    this.parts[index] = this.spelled(this.random.pick(part));
    return { range, text: this.parts[index] };
  }

  edit() {
    this.document.edit(this.random.chance(0.8) ? [this.change()] : [this.change(), this.change()]);
  }

  save() {
    this.document.save();
  }

  work() {
    let steps = this.random.below(this.random.pick([10, 400, 1400]));
    this.document.work(() => steps-- <= 0);
  }

  solve() {
    this.document.solve();
  }

  look() {
    const first = this.someLine;
    this.document.analyseFirst(this.document.chunksIn({ first, last: first + 8 }));
    hintsIn(this.document, { start: lineRange(first).start, end: lineRange(first + 8).end });
  }

  fix() {
    const targets = fixesAt(this.document, lineRange(this.someLine)).map(({ target }) => target),
      target = this.random.pick([...targets, ...targets, { scope: 'document' }]);
    const steps = editsInSteps(this.document, target);
    let step;
    while (!(step = steps.next()).done) if (this.random.chance(0.01)) this[this.random.pick(['work', 'look', 'save'])]();
    assert.equal(applyEdits(this.document.source.chunks, step.value), fixed(this.fresh, target));
  }

  settle() {
    assert.deepEqual(settled(this.document), settled(this.fresh));
  }
}

const ACTIONS = ['edit', 'edit', 'edit', 'edit', 'work', 'work', 'look', 'look', 'save', 'solve', 'fix', 'settle'];

describe('a document with a history', () => {
  function fixAfter(text, needle, replacement, prepare) {
    const document = opened(text, 'onType');
    prepare(document);
    document.edit([changeOf(text, needle, replacement)]);
    return fixed(document, { scope: 'document' });
  }

  it('forgets an address that a function passed of itself, when its linkage changes', () => {
    const text = `define void @other() { ret void }
define internal i1 @isOther(ptr %p) {\n  %c = icmp eq ptr %p, @other\n  ret i1 %c\n}
define i1 @itself() {\n  %c = call i1 @isOther(ptr @itself)\n  ret i1 %c\n}\n`;
    assert.match(fixAll(text), /ret i1 false/);
    assert.doesNotMatch(fixAfter(text, 'define i1', 'define weak i1', settled), /false/);
  });

  it('forgets a solution that was made before the module allowed interposition', () => {
    const text = `@g = constant i32 5
define internal i32 @get() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}
define i32 @f() {\n  %v = call i32 @get()\n  ret i32 %v\n}
!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"other", i32 1}\n`;
    assert.match(fixAll(text), /ret i32 5/);
    assert.doesNotMatch(
      fixAfter(text, 'other', 'SemanticInterposition', document => document.solve()),
      /ret i32 5/,
    );
  });

  it('forgets what type-based aliasing said before its metadata was edited', () => {
    const text = `define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3\n  store i32 2, ptr %q, !tbaa !4\n  %v = load i32, ptr %p, !tbaa !3\n  ret i32 %v\n}
!0 = !{!"root"}\n!1 = !{!"a", !0, i64 0}\n!2 = !{!"b", !0, i64 0}\n!3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}\n`;
    const hover = document => completed(analysisHoverAt(document, 'file:///a.ll', positionOf(text, '%v', 1))).markdown,
      document = opened(text, 'onType'),
      before = hover(document);
    document.edit([changeOf(text, '"b", !0', '"b", !1')]);
    assert.notEqual(hover(document), before);
    assert.equal(hover(document), hover(opened(text.replace('"b", !0', '"b", !1'), 'onType')));
  });

  for (const seed of seeds(3)) {
    it(`gives the findings, hints and fixes of a fresh one (seed ${seed})`, () => {
      const random = new Random(seed),
        history = new History(random);
      for (let i = 0; i < 25; i++) history[random.pick(ACTIONS)]();
      history.settle();
    });
  }
});
