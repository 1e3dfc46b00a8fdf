import assert from 'node:assert/strict';
import { fold } from '../folds/rows';
import { fixAll, ir, reports } from '../support/ir';

const GUARD = 'br i1 %t, label %in, label %out | out: | ret i32 0 | in:';

describe('what is known of integers', () => {
  fold('known-value', '%a = shl i32 %x, 4 | %r = and i32 %a, 15 | ret i32 %r', 'ret i32 0', [
    '%a = shl i32 %x, 4 | %r = and i32 %a, 31 | ret i32 %r',
  ]);

  fold('known-bits', '%a = lshr i32 %x, 24 | %r = and i32 %a, 255 | ret i32 %r', '%a = lshr i32 %x, 24 | ret i32 %a', [
    '%a = ashr i32 %x, 24 | %r = and i32 %a, 255 | ret i32 %r',
  ]);

  fold('known-comparison', '%a = urem i32 %x, %y | %r = icmp ult i32 %a, %y | ret i1 %r', 'ret i1 true', [
    '%a = srem i32 %x, %y | %r = icmp slt i32 %a, %y | ret i1 %r',
  ]);

  fold(
    'known-condition',
    `%t = icmp eq ptr %p, %q | ${GUARD} | %r = select i1 %t, i32 %x, i32 %y | ret i32 %r`,
    `%t = icmp eq ptr %p, %q | ${GUARD} | ret i32 %x`,
    ['%t = icmp eq ptr %p, %q | br i1 %t, label %in, label %in | in: | %r = select i1 %t, i32 %x, i32 %y | ret i32 %r'],
  );

  fold(
    'known-at-use',
    `%t = icmp eq ptr %p, %q | %r = select i1 %t, i32 %x, i32 %y | ${GUARD} | ret i32 %r`,
    `%t = icmp eq ptr %p, %q | ${GUARD} | ret i32 %x`,
    [`%t = icmp eq ptr %p, %q | %r = select i1 %t, i32 %x, i32 %y | call void (...) @use(i32 %r) | ${GUARD} | ret i32 %r`],
  );

  fold('known-return', `%t = icmp eq i32 %x, 7 | ${GUARD} | ret i32 %x`, `%t = icmp eq i32 %x, 7 | ${GUARD} | ret i32 7`, [
    `%t = icmp ult i32 %x, 7 | ${GUARD} | ret i32 %x`,
  ]);

  fold(
    'freeze-defined',
    '%a = freeze i32 %x | %b = add i32 %a, 1 | %r = freeze i32 %b | ret i32 %r',
    '%a = freeze i32 %x | %b = add i32 %a, 1 | ret i32 %b',
    ['%a = freeze i32 %x | %b = add nsw i32 %a, 1 | %r = freeze i32 %b | ret i32 %r'],
  );

  fold('constant-last', '%r = icmp slt i32 5, %x | ret i1 %r', '%r = icmp sgt i32 %x, 5 | ret i1 %r', ['%r = sub i32 5, %x | ret i32 %r']);

  it('links a finding to the branch, switch or assumption that it rests on', () => {
    const text = ir(`
      declare void @llvm.assume(i1)
      define i32 @f(i32 %x, i32 %y, i32 %z) {
        %small = icmp ult i32 %x, 16
        %a = lshr i32 %x, 4
        call void @llvm.assume(i1 %small)
        %b = lshr i32 %x, 4
        %less = icmp slt i32 %y, %z
        br i1 %less, label %in, label %out
      in:
        %c = icmp sgt i32 %y, %z
        switch i32 %z, label %out [ i32 5, label %five ]
      five:
        %d = and i32 %z, 2
        %e = select i1 %c, i32 %b, i32 %d
        ret i32 %e
      out:
        ret i32 %a
      }`);
    const links = reports(text, 'instcombine').map(({ range, related }) => [
      range.start.line + 1,
      related.filter(({ message }) => /branch|switch|assume/.test(message)).map(link => link.range.start.line + 1),
    ]);
    assert.deepEqual(links.slice(0, 3), [
      [6, [5]],
      [10, [8]],
      [13, [11]],
    ]);
  });
});

describe('the evidence of a fold', () => {
  const linksOf = mask =>
    reports(
      ir(`
    declare void @llvm.assume(i1)
    define i32 @f(i32 %x) {
      %small = icmp ult i32 %x, 256
      call void @llvm.assume(i1 %small)
      %low = and i32 %x, 1
      %even = icmp eq i32 %low, 0
      call void @llvm.assume(i1 %even)
      %shifted = shl i32 %x, 4
      %r = and i32 %shifted, ${mask}
      ret i32 %r
    }`),
      'instcombine',
    )
      .find(({ code }) => code === 'instcombine/known-value')
      .related.filter(({ message }) => message.includes('assume'))
      .map(link => link.range.start.line + 1);

  it('leaves out the conditions that it does not need', () =>
    assert.deepEqual([15, 31, 4096, 4096 + 16].map(linksOf), [[], [7], [4], [7, 4]]));
});

describe('the integer mechanisms', () => {
  fold('icmp-solve', '%a = sdiv i32 %x, 10 | %r = icmp sgt i32 %a, -3 | ret i1 %r', '%r = icmp sgt i32 %x, -30 | ret i1 %r', [
    '%a = mul i32 %x, 10 | %r = icmp sgt i32 %a, -3 | ret i1 %r',
    '%a = add nsw i32 %x, 1 | call void (...) @use(i32 %a) | %r = icmp slt i32 %a, 100 | ret i1 %r',
  ]);

  fold('demanded-bits', '%a = and i32 %x, -16 | %r = lshr exact i32 %a, 4 | ret i32 %r', '%r = lshr i32 %x, 4 | ret i32 %r', [
    '%a = and i32 %x, -32 | %r = lshr i32 %a, 4 | ret i32 %r',
  ]);

  fold(
    'narrow',
    '%a = sext i32 %x to i64 | %b = zext i32 %y to i64 | %m = mul nsw i64 %a, %b | %r = trunc i64 %m to i32 | ret i32 %r',
    '%r = mul i32 %x, %y | ret i32 %r',
    ['%a = sext i32 %x to i64 | %b = zext i32 %y to i64 | %m = udiv i64 %a, %b | %r = trunc i64 %m to i32 | ret i32 %r'],
  );

  fold(
    'widen',
    '%a = trunc i64 %i to i32 | %b = trunc i64 %j to i32 | %k = add i32 %a, %b | %r = zext i32 %k to i64 | ret i64 %r',
    '%r.1 = add i64 %i, %j | %r = and i64 %r.1, 4294967295 | ret i64 %r',
    ['%a = trunc i64 %i to i32 | %k = udiv i32 %a, 3 | %r = zext i32 %k to i64 | ret i64 %r'],
  );

  fold(
    'collect-terms',
    '%a = mul i32 %x, 6 | %b = sub i32 %y, %x | %k = add i32 %a, %b | %r = sub i32 %k, %y | ret i32 %r',
    '%k.1 = mul i32 %x, 5 | ret i32 %k.1',
    ['%a = mul i32 %x, 6 | %r = add i32 %a, %y | ret i32 %r'],
  );

  fold('absorb-not', '%a = xor i32 %x, -1 | %k = add i32 %a, %y | %r = xor i32 %k, -1 | ret i32 %r', '%r = sub i32 %x, %y | ret i32 %r', [
    '%k = add i32 %x, %y | %r = xor i32 %k, -1 | ret i32 %r',
  ]);

  fold(
    'absorb-negation',
    '%a = zext i1 %c to i32 | %r = sub i32 0, %a | %m = sub i32 %x, %y | %n = mul i32 %m, %r | %o = sub i32 0, %n | ret i32 %o',
    '%m = sub i32 %x, %y | %o = select i1 %c, i32 %m, i32 0 | ret i32 %o',
    ['%m = mul i32 %x, %y | %r = sub i32 0, %m | ret i32 %r'],
  );

  fold(
    'reassociate',
    '%a = mul i32 %x, 3 | %b = mul i32 %y, 5 | %r = mul i32 %a, %b | ret i32 %r',
    '%r.1 = mul i32 %x, %y | %r = mul i32 %r.1, 15 | ret i32 %r',
    ['%a = mul i32 %x, 3 | %r = mul i32 %a, %y | ret i32 %r'],
  );

  fold(
    'distribute',
    '%a = mul i32 %x, 3 | %k = xor i32 %a, 1 | %r = shl i32 %k, 2 | ret i32 %r',
    '%r.1 = mul i32 %x, 12 | %r = xor i32 %r.1, 4 | ret i32 %r',
    ['%a = mul i32 %x, 3 | %k = add i32 %a, 1 | %r = lshr i32 %k, 2 | ret i32 %r'],
  );

  fold(
    'into-select',
    '%k = select i1 %c, i32 2, i32 5 | %r = udiv i32 100, %k | ret i32 %r',
    '%r = select i1 %c, i32 50, i32 20 | ret i32 %r',
    ['%k = select i1 %c, i32 1, i32 %y | %r = udiv i32 %x, %k | ret i32 %r'],
  );

  fold(
    'into-one-choice',
    '%k = select i1 %c, i32 0, i32 %x | %r = icmp eq i32 %k, 0 | ret i1 %r',
    '%r.1 = icmp eq i32 %x, 0 | %r = select i1 %c, i1 true, i1 %r.1 | ret i1 %r',
    ['%k = select i1 %c, i32 %y, i32 %x | %r = icmp eq i32 %k, 0 | ret i1 %r'],
  );

  fold(
    'select-substitute',
    '%e = icmp eq i32 %x, 3 | %m = mul i32 %x, %x | %r = select i1 %e, i32 9, i32 %m | ret i32 %r',
    '%m = mul i32 %x, %x | ret i32 %m',
    [
      '%e = icmp eq i32 %x, 65536 | %m = mul nuw i32 %x, %x | call void (...) @use(i32 %m) | %r = select i1 %e, i32 0, i32 %m | ret i32 %r',
      '%e = icmp eq i32 %x, 0 | %m = call range(i32 1, 33) i32 @llvm.ctpop.i32(i32 %x) | %r = select i1 %e, i32 0, i32 %m | ret i32 %r',
    ],
  );

  fold(
    'bit-moves',
    '%t = trunc i32 %x to i16 | %z = zext i16 %t to i32 | %a = lshr i32 %z, 8 | %r = shl i32 %a, 4 | ret i32 %r',
    '%r.1 = lshr i32 %x, 4 | %r = and i32 %r.1, 4080 | ret i32 %r',
    ['%a = lshr i32 %x, 8 | %b = and i32 %a, 255 | %r = or i32 %b, %x | ret i32 %r'],
  );

  fold(
    'truth-table',
    '%a = or i32 %x, %y | %b = and i32 %x, %y | %n = xor i32 %b, -1 | %r = and i32 %a, %n | ret i32 %r',
    '%r = xor i32 %x, %y | ret i32 %r',
    ['%a = xor i32 %x, %y | %r = and i32 %a, %x | ret i32 %r'],
  );
});

describe('forms that are proved by cases', () => {
  fold('proven-constant', '%a = icmp ult i32 %x, 5 | %b = icmp sgt i32 %x, 9 | %r = and i1 %a, %b | ret i1 %r', 'ret i1 false', [
    '%a = icmp ugt i32 %x, 5 | %b = icmp slt i32 %x, 3 | %r = and i1 %a, %b | ret i1 %r',
  ]);

  fold(
    'proven-same',
    '%a = icmp ult ptr %p, %q | %b = icmp ne ptr %q, %p | %r = and i1 %a, %b | ret i1 %r',
    '%a = icmp ult ptr %p, %q | ret i1 %a',
    [
      // Where `%b` is false, the `select` hides that `%p` may be poison.
      '%a = icmp ult ptr %p, %q | %b = icmp ne ptr %q, null | %r = select i1 %b, i1 %a, i1 false | ret i1 %r',
    ],
  );

  fold(
    'proven-test',
    '%a = icmp sge i32 %x, 48 | %b = icmp sle i32 %x, 57 | %r = select i1 %a, i1 %b, i1 false | ret i1 %r',
    '%r.1 = add i32 %x, -48 | %r = icmp ult i32 %r.1, 10 | ret i1 %r',
    ['%a = icmp eq i32 %x, 9 | %b = icmp eq i32 %x, 32 | %r = or i1 %a, %b | ret i1 %r'],
  );

  fold(
    'proven-shorter',
    '%a = icmp ult i32 %x, 9 | %b = icmp eq i32 %x, 9 | %k = select i1 %b, i32 7, i32 %y | %r = select i1 %a, i32 7, i32 %k | ret i32 %r',
    '%r.1 = icmp ugt i32 %x, 9 | %r = select i1 %r.1, i32 %y, i32 7 | ret i32 %r',
    [
      '%a = icmp ult i32 %x, 9 | %b = icmp ugt i32 %x, 5 | %k = select i1 %b, i32 7, i32 %y | %r = select i1 %a, i32 %k, i32 3 | ret i32 %r',
    ],
  );
});

describe('traps of the combiner', () => {
  const fixed = (parameters, body) =>
    fixAll(`define ${/ret (.*) %/.exec(body)[1]} @f(${parameters}) {\n${body.replaceAll(' | ', '\n')}\n}`, 'instcombine')
      .split('\n')
      .slice(1, -1)
      .join(' | ');
  const stays = (parameters, body) => assert.equal(fixed(parameters, body), body);

  it('adds no `exact` to a shift whose amount may be undef', () =>
    stays('i16 %v, i16 %by', '%up = shl i16 %v, %by | %down = ashr i16 %up, %by | ret i16 %down'));

  it('drops the `nuw` that a select was guarding', () =>
    assert.equal(
      fixed('i8 %x', '%full = icmp eq i8 %x, -1 | %inc = add nuw i8 %x, 1 | %r = select i1 %full, i8 0, i8 %inc | ret i8 %r'),
      '%r = add i8 %x, 1 | ret i8 %r',
    ));

  it('drops the `samesign` that a select was guarding', () =>
    assert.equal(
      fixed('i16 %x', '%a = icmp sgt i16 %x, -1 | %b = icmp samesign eq i16 %x, 9 | %r = select i1 %a, i1 %b, i1 false | ret i1 %r'),
      '%r = icmp eq i16 %x, 9 | ret i1 %r',
    ));

  it('takes no pointer for an equal one', () => {
    stays(
      '<4 x ptr> %a, <4 x ptr> %b',
      '%hit = icmp eq <4 x ptr> %a, %b | %r = select <4 x i1> %hit, <4 x ptr> %a, <4 x ptr> %b | ret <4 x ptr> %r',
    );
    stays('ptr %a, ptr %b', '%hit = icmp ne ptr %b, %a | %r = select i1 %hit, ptr %a, ptr %b | ret ptr %r');
    stays('ptr %a', '%hit = icmp eq ptr %a, null | %r = select i1 %hit, ptr %a, ptr null | ret ptr %r');
  });

  it('makes a plain `and` or `or` of a select only where no poison is hidden', () => {
    assert.match(
      fixed(
        'i1 %gate, i16 %n',
        '%bit = shl i16 1, %n | %big = icmp ugt i16 %bit, 300 | %r = select i1 %gate, i1 %big, i1 false | ret i1 %r',
      ),
      /%r = select/,
    );
    stays(
      'i1 %gate, i16 noundef range(i16 -1, 2) %flag',
      '%low = trunc nsw i16 %flag to i1 | %r = select i1 %gate, i1 true, i1 %low | ret i1 %r',
    );
    assert.equal(
      fixed('i1 %gate, i1 noundef %other', '%r = select i1 %gate, i1 %other, i1 false | ret i1 %r'),
      '%r = and i1 %gate, %other | ret i1 %r',
    );
  });

  it('gives no value that may be undef another use', () => stays('i8 %x', '%r = urem i8 %x, 190 | ret i8 %r'));

  it('relies on no order between two uses of what may be undef', () => {
    const body = '%big = or i8 %x, %y | %r = call i8 @llvm.usub.sat.i8(i8 %big, i8 %y) | ret i8 %r';
    assert.match(fixed('i8 %x, i8 %y', body), /usub.sat/);
    assert.doesNotMatch(fixed('i8 noundef %x, i8 noundef %y', body), /call/);
  });

  it('takes a lane that a shuffle leaves undef for any value', () =>
    assert.match(
      fixed(
        '<2 x i8> %x',
        '%a = and <2 x i8> %x, splat (i8 1) | %b = shufflevector <2 x i8> %a, <2 x i8> poison, <2 x i32> <i32 1, i32 undef> | %r = and <2 x i8> %b, splat (i8 1) | ret <2 x i8> %r',
      ),
      /%r = and/,
    ));

  it('ends on long chains', () => {
    const steps = ['add i32 %, 3', 'xor i32 %, %x', 'select i1 %c, i32 %, i32 %x', 'mul i32 %, %', 'lshr i32 %, 1', 'or i32 %, %x'];
    const lines = Array.from({ length: 1200 }, (_, i) => `%v${i + 1} = ${steps[i % steps.length].replace(/%(?=,|$)/g, `%v${i}`)}`);
    const result = fixed('i32 %v0, i32 %x, i1 %c', `${lines.join(' | ')} | ret i32 %v1200`);
    stays('i32 %v0, i32 %x, i1 %c', result);
  });
});
