// What the lints mean for the passes, for edits, and for a reader.
import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { changeOf, fixAll, open, reports } from '../support/ir';
import { lintsOf, loop, textOf, viaVariable, when } from './rows';

const PASSES = 'dse,instcombine,sccp';
const shown = text => reports(text).map(({ code }) => code);

describe('a mistake comes first', () => {
  const ROWS = {
    'use-after-free': '%a = call ptr @malloc(i64 4) | store i32 1, ptr %a | call void @free(ptr %a) | %r = load i32, ptr %a | ret i32 %r',
    'outside-lifetime':
      '%a = alloca i32 | store i32 1, ptr %a | call void @llvm.lifetime.end.p0(ptr %a) | %r = load i32, ptr %a | ret i32 %r',
    'returned-stack': '%a = alloca i32 | store i32 7, ptr %a | ret ptr %a',
    'tail-call-stack': '%a = alloca i32 | store i32 7, ptr %a | tail call void @use(ptr %a)',
    'outside-alloca': '%a = alloca i32 | store i64 7, ptr %a',
    'double-free': '%a = call ptr @malloc(i64 4) | call void @free(ptr %a) | call void @free(ptr %a)',
    uninitialised: `%a = alloca i32 | %r = load i32, ptr %a | %t = icmp eq i32 %r, 0 | ${when('%t', 'call void @any()')}`,
    'oversized-shift': '%r = shl i32 %x, 32 | %s = add i32 %r, 1 | ret i32 %s',
    'constant-written': 'store i32 4, ptr @one | %r = load i32, ptr @one | ret i32 %r',
  };
  for (const [rule, row] of Object.entries(ROWS)) {
    it(`hides what follows from lint/${rule}, and fix-all leaves the code`, () => {
      const text = textOf(row);
      assert.deepEqual(shown(text), [`lint/${rule}`]);
      assert.equal(fixAll(text), text);
    });
  }

  it('hides what a caller would conclude from a broken promise', () => {
    const caller = 'store i32 1, ptr @var | call void @g() | %r = load i32, ptr @var | ret i32 %r',
      textWith = body => textOf(caller, `define void @g() nounwind willreturn memory(none) { | ${body} | ret void | }`);
    const broken = textWith('store i32 2, ptr @var');
    assert.deepEqual(shown(broken), ['lint/broken-memory', 'lint/broken-memory']);
    assert.equal(fixAll(broken), broken);
    assert.match(fixAll(textWith('')), /ret i32 1/);
  });

  it('hides nothing else in the function', () => {
    const text = textOf('store i8 0, ptr %p | store i8 1, ptr %p | %a = alloca i32 | ret ptr %a');
    assert.deepEqual(shown(text).toSorted(), ['dse/overwritten', 'lint/returned-stack']);
    assert.equal(fixAll(text), text.replace('store i8 0, ptr %p\n', ''));
  });

  it('is left in sight when a fix brings it out', () => {
    const fixed = fixAll(textOf('%z = xor i32 %x, %x | %r = udiv i32 %x, %z | ret i32 %r'));
    assert.deepEqual(shown(fixed), ['lint/division-by-zero']);
  });
});

describe('a warning', () => {
  const freed = textOf('%a = call ptr @malloc(i64 4) | call void @free(ptr %a) | store i8 0, ptr %a');

  it('links to each step of its story', () => {
    const [{ message, related }] = lintsOf(freed);
    assert.match(message, /^This `store` writes memory that was freed on line 4\. That is undefined behaviour, so /);
    assert.deepEqual(
      related.map(({ range, message }) => `${range.start.line + 1} ${message}`),
      ['3 allocated here', '4 freed here'],
    );
  });

  it('names the line that makes a value what it is', () => {
    assert.match(
      lintsOf(textOf(`${viaVariable('a', 'i32', 0)} | %r = udiv i32 1, %a`))[0].message,
      /`%a`, which is zero \(stored on line 4\)/,
    );
    const sum = `%a = alloca i32 | ${loop('%r = load i32, ptr %a | %s = add i32 %r, 1 | store i32 %s, ptr %a')} | call void @need(i32 %s)`;
    assert.match(lintsOf(textOf(sum))[0].message, /has no value before the loop/);
  });

  it('is the same whichever passes run', () => {
    const text = textOf('call void @g(i32 0)', 'define internal void @g(i32 %a) { | %r = udiv i32 1, %a | ret void | }');
    assert.equal(lintsOf(text).length, 1);
    assert.deepEqual(lintsOf(text, PASSES), lintsOf(text));
  });

  it('comes and goes with an edit to the callee', () => {
    let text = textOf('call void @g(ptr %p) | store i8 0, ptr %p', 'define void @g(ptr %a) { | call void @use(ptr %a) | ret void | }');
    const document = open(text, '', 'onType');
    for (const [from, to, codes] of [
      ['@use(ptr %a)', '@free(ptr %a)', ['lint/use-after-free']],
      ['@free(ptr %a)', '@use(ptr %a)', []],
    ]) {
      document.edit([changeOf(text, from, to)]);
      document.work();
      text = text.replace(from, to);
      assert.deepEqual(
        allReports(document).map(({ code }) => code),
        codes,
      );
    }
  });

  it('moves between a callee and its caller as the argument becomes the same in every call', () => {
    const rest =
      'define internal void @g(ptr %a) { | store i8 0, ptr %a | ret void | } | define void @h(ptr %b) { | call void @g(ptr %b) | ret void | }';
    let text = textOf('call void @g(ptr null)', rest);
    const document = open(text, '', 'onType'),
      lines = () => allReports(document).map(({ range }) => text.split('\n')[range.start.line]);
    for (const [from, to, line] of [
      ['call void @g(ptr %b)', 'call void @g(ptr null) ', 'store i8 0, ptr %a'],
      ['call void @g(ptr null) ', 'call void @g(ptr %b)', 'call void @g(ptr null)'],
    ]) {
      document.edit([changeOf(text, from, to)]);
      document.work();
      text = text.replace(from, to);
      assert.deepEqual(lines(), [line]);
    }
  });
});
