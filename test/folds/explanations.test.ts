import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { moduleOf } from '../../scripts/rules/example';
import { mine } from '../../scripts/rules/mine';
import { completed } from '../../server/src/document/steps';
import { shorterFormAt } from '../../server/src/ide/shorter-form';
import { explainMissedFold } from '../../server/src/ide/why-not-fold';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { shorterFormOf } from '../../server/src/passes/instcombine/algorithms/search';
import { Samples } from '../../server/src/passes/instcombine/algorithms/search/samples';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { analysesOf } from '../rules/run';
import { fixAll, fixesAt, lineRange, open, positionOf, reports } from '../support/ir';

const textOf = row => moduleOf(row.split(' | '));

describe('the message of a fold', () => {
  const messageOf = row => reports(textOf(row), 'instcombine').at(-1).message;

  it('names the range that decides, and its line', () =>
    assert.equal(
      messageOf('%conv = zext i8 %x to i32 | %r = icmp slt i32 %conv, 300 | ret i1 %r'),
      '`%r` is always `true`: `%conv` is in [0, 255] (line 2)',
    ));

  it('names the branch that decides', () =>
    assert.equal(
      messageOf(
        '%t = icmp slt i32 %x, %y | br i1 %t, label %in, label %out | in: | %r = icmp sgt i32 %x, %y | ret i1 %r | out: | ret i1 true',
      ),
      '`%r` is always `false`: `%x` is less than `%y` after the branch (line 3)',
    ));

  it('gives a range that holds without the branches that it leaves out', () => {
    const within = bound =>
      messageOf(
        `%a = and i32 %x, 15 | %t = icmp ugt i32 %a, 9 | br i1 %t, label %in, label %out | in: | %r = icmp ult i32 %a, ${bound} | ret i1 %r | out: | ret i1 true`,
      );
    assert.equal(within(16), '`%r` is always `true`: `%a` is in [0, 15] (line 2)');
    assert.match(within(5), /after the branch \(line 4\)$/);
  });

  it('says "can be" where it picks a value for poison', () =>
    assert.match(messageOf('%r = select i1 %c, i32 %x, i32 poison | ret i32 %r'), /^`%r` can be `%x`/));

  it('gives no ranges where the relation of the two sides decides', () =>
    assert.equal(
      messageOf('%b = zext i8 %y to i32 | %a = urem i32 %x, %b | %r = icmp ult i32 %a, %b | ret i1 %r'),
      '`%r` is always `true`: the comparison has only one answer, since `%a` is `urem i32 %x, %b` (line 3) and `%b` is `zext i8 %y to i32` (line 2)',
    ));

  it('says which way a select or a test for overflow goes', () => {
    const product = '%w = zext i8 %x to i32 | %a = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %w, i32 3)',
      row = `${product} | %o = extractvalue { i32, i1 } %a, 1 | %r = select i1 %o, i32 -1, i32 %y | ret i32 %r`;
    assert.equal(messageOf(row), '`%r` is always `%y`: its condition is false, since `%w` is in [0, 255] (line 4)');
    assert.match(reports(textOf(row), 'instcombine')[0].message, /: it never overflows, since `%w` is in/);
  });

  it('says "can be" where a choice is known only at its use', () =>
    assert.match(
      messageOf('%r = select i1 %c, i32 %x, i32 %y | br i1 %c, label %in, label %out | out: | ret i32 0 | in: | ret i32 %r'),
      /^`%r` can be `%x`: the choice is known at the only place/,
    ));

  it('names what the guard of a pattern relied on', () =>
    assert.match(
      messageOf('%half = lshr i32 %x, 1 | %r = sdiv i32 %half, 3 | ret i32 %r'),
      /since `%half` is in \[0, 2147483647\] \(line 2\)$/,
    ));

  it('cites no operand that plays no part', () =>
    assert.doesNotMatch(messageOf('%a = mul i32 %x, %y | %r = icmp ult i32 %a, 0 | ret i1 %r'), /since/));

  it('is a hint where only an assumption uses the result', () => {
    const severityOf = use =>
      reports(textOf(`%a = zext i8 %x to i32 | %t = icmp slt i32 %a, 300 | call void @${use}(i1 %t) | ret void`), 'instcombine')[0]
        .severity;
    assert.deepEqual(['use', 'llvm.assume'].map(severityOf), ['information', 'hint']);
  });

  it('is a hint on a cast, whatever its rule', () => {
    const [{ code, severity }] = reports(textOf('%a = shl i32 %x, 8 | %r = trunc i32 %a to i8 | ret i8 %r'), 'instcombine');
    assert.deepEqual([code, severity], ['instcombine/known-value', 'hint']);
  });

  it('has a title that names the value and keeps its end', () => {
    const type = '%"class.std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>"';
    const text = `${type} = type { i64, { i32, i32 } }
      define ptr @f(ptr %p) {
        %a = getelementptr inbounds ${type}, ptr %p, i32 0, i32 1
        %r = getelementptr inbounds { i32, i32 }, ptr %a, i32 0, i32 1
        ret ptr %r
      }`;
    assert.match(fixesAt(open(text), lineRange(3))[0].title, /^Replace %r with getelementptr .*…", ptr %p, i32 0, i32 1, i32 1$/);
  });
});

describe('why not folded', () => {
  const answerFor = row => {
    const { body } = analysesOf(textOf(row)),
      flags = body.values.map(value => value.flags),
      answer = explainMissedFold(body.values.at(-2), body, ({ name }) => `the line of %${name}`);
    assert.deepEqual(
      body.values.map(value => value.flags),
      flags,
    );
    return answer?.replace('**Why not folded?** ', '');
  };

  it('names the one flag that an operand lacks', () =>
    assert.equal(
      answerFor('%m = mul i32 %x, %y | %r = sdiv i32 %m, %y | ret i32 %r'),
      '`%r` would be `%x` if the `mul` on the line of %m were `nsw`.',
    ));

  it('offers no flag that would make nearly every result poison', () => {
    assert.equal(answerFor('%t = icmp eq i32 %x, %y | %r = zext i1 %t to i32 | ret i32 %r'), undefined);
    assert.equal(answerFor('%a = add i32 %x, -1 | %r = sext i32 %a to i64 | ret i64 %r')?.includes('nuw') ?? false, false);
  });

  it('names only the fast-math flags that are needed', () => {
    assert.equal(answerFor('%r = fadd float %x, 0.0 | ret float %r'), '`%r` would be `%x` if this `fadd` were `nsz`.');
    assert.equal(answerFor('%r = fmul nsz float %x, 0.0 | ret float %r'), '`%r` would be `0.0` if this `fmul` were `nnan`.');
  });

  it('names the attribute that a parameter lacks', () => {
    assert.equal(answerFor('%r = freeze i32 %x | ret i32 %r'), '`%r` would be `%x` if `%x` were `noundef`.');
    assert.equal(answerFor('%r = icmp eq ptr %p, null | ret i1 %r'), '`%r` would be `false` if `%p` were `nonnull`.');
  });

  it('says nothing where no flag helps, where the fold applies, or where the flag only makes poison', () => {
    for (const row of ['%r = add i32 %x, %y', '%m = mul nsw i32 %x, %y | %r = sdiv i32 %m, %y', '%r = sub i32 0, %x']) {
      assert.equal(answerFor(`${row} | ret i32 %r`), undefined, row);
    }
  });
});

describe('the search for a shorter form', () => {
  const text = textOf('%a = xor i32 %x, %y | %b = and i32 %x, %y | %c = shl i32 %b, 1 | %r = add i32 %a, %c | ret i32 %r');
  const offersAt = (document, source, needle) =>
    shorterFormAt(document, { start: positionOf(source, needle), end: positionOf(source, needle) });

  afterEach(() => mock.restoreAll());

  it('is an action, and no part of fix-all', () => {
    const document = open(text),
      [action] = offersAt(document, text, '%r =');
    assert.equal(fixAll(text), text);
    assert.equal(action.title, 'Replace %r with add i32 %x, %y (a shorter form)');
    assert.equal(applyEdits(document.source.chunks, completed(action.edits())), textOf('%r = add i32 %x, %y | ret i32 %r'));
    assert.deepEqual(offersAt(document, text, '%c ='), []);
  });

  it('mines programs for patterns', () => assert.deepEqual(mine([text, text]), ['2\tadd (xor x, y), (shl (and x, y), 1) => add x, y']));

  it('gives up where nearly every form meets the samples and none can be used', () => {
    const agreesWith = mock.method(Samples.prototype, 'agreesWith', () => false);
    const steps = Array.from({ length: 5 }, (_, i) => `%t${i + 1} = select i1 %t${i}, i1 %t${Math.max(i - 1, 0)}, i1 %x`);
    const analyses = analysesOf(textOf([...steps, 'ret i1 %t5'].join(' | '))),
      root = analyses.body.values.at(-2);
    assert.equal(shorterFormOf(root, new ValueFacts(analyses).at(root)), undefined);
    assert.ok(agreesWith.mock.callCount() > 0 && agreesWith.mock.callCount() <= 10_000, String(agreesWith.mock.callCount()));
  });
});
