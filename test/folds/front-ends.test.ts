import assert from 'node:assert/strict';
import { fixAll, ir } from '../support/ir';
import { fold } from './rows';

describe('folds of tests and choices', () => {
  const guarded = product => `%a = icmp eq i32 %x, 0 | %m = ${product} | %b = icmp eq i32 %m, 0 | %r = or i1 %a, %b | ret i1 %r`;
  fold('logic-substitute', guarded('mul i32 %x, %y'), '%m = mul i32 %x, %y | %b = icmp eq i32 %m, 0 | ret i1 %b', [
    guarded('add i32 %x, %y'),
  ]);

  const checked = logic =>
    `%a = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y) | %o = extractvalue { i32, i1 } %a, 1 | ${logic}`;
  const nonZero = '%t = icmp ne i32 %x, 0';
  fold('logic-substitute', checked(`${nonZero} | %r = and i1 %t, %o | ret i1 %r`), checked('ret i1 %o'), [
    checked(`${nonZero} | %r = or i1 %t, %c | ret i1 %r`),
  ]);

  it('keeps the select that hides a poison factor from an overflow test', () =>
    assert.match(
      fixAll(
        `define i1 @f(i32 %x, i32 %y) {\n${checked(`${nonZero} | %r = select i1 %t, i1 %o, i1 false | ret i1 %r`).replaceAll(' | ', '\n')}\n}`,
      ),
      /select/,
    ));

  const halves = (by, other) =>
    `%a = trunc i64 %i to i32 | %b = trunc i64 %j to i32 | %l = icmp eq i32 %a, %b | %d = lshr i64 %i, ${by} | %e = lshr i64 %j, ${other} | %h = icmp eq i64 %d, %e | %r = and i1 %l, %h | ret i1 %r`;
  fold('icmp-parts', halves(32, 32), '%r = icmp eq i64 %i, %j | ret i1 %r', [halves(32, 33)]);

  const chosen = flag =>
    `%a = icmp ult i32 %x, %y | %k = add ${flag}i32 %x, 3 | %b = icmp ugt i32 %k, %y | %r = select i1 %a, i1 %b, i1 false | ret i1 %r`;
  fold('select-logic', chosen(''), chosen('').replace('select i1 %a, i1 %b, i1 false', 'and i1 %a, %b'), [chosen('nsw ')]);

  const factored = second =>
    `%a = icmp eq i32 %x, 0 | %b = icmp eq i64 %i, 0 | %l = select i1 %c, i1 %a, i1 false | %m = select i1 ${second}, i1 false | %r = select i1 %l, i1 true, i1 %m | ret i1 %r`;
  fold(
    'select-factor',
    factored('%c, i1 %b'),
    '%a = icmp eq i32 %x, 0 | %b = icmp eq i64 %i, 0 | %r.1 = select i1 %a, i1 true, i1 %b | %r = select i1 %c, i1 %r.1, i1 false | ret i1 %r',
    [factored('%b, i1 %a')],
  );

  const masks = second => `%a = and i32 %x, 5 | %b = and i32 %x, ${second} | %r = icmp ule i32 %a, %b | ret i1 %r`;
  fold('icmp-ordered', masks(7), 'ret i1 true', [masks(6)]);

  const mirrored = sum => `%a = sub i32 ${sum}, %x | %r = icmp eq i32 %a, %x | ret i1 %r`;
  fold('icmp-parity', mirrored(7), 'ret i1 false', [mirrored(6)]);

  const wrapped = other =>
    `%k = add i32 %x, %y | %a = icmp ult i32 %k, %x | %b = icmp ult i32 %k, ${other} | %r = or i1 %a, %b | ret i1 %r`;
  fold('logic-overflow-test', wrapped('%y'), '%r.1 = xor i32 %x, -1 | %r = icmp ult i32 %r.1, %y | ret i1 %r', [wrapped(9)]);

  const rounded = step =>
    `%a = and i32 %x, 7 | %t = icmp eq i32 %a, 0 | %b = add i32 %x, ${step} | %d = and i32 %b, -8 | %r = select i1 %t, i32 %x, i32 %d | ret i32 %r`;
  fold('select-round-up', rounded(8), '%r.1 = add i32 %x, 7 | %r = and i32 %r.1, -8 | ret i32 %r', [rounded(9)]);

  const floored = by => `%d = sdiv i32 %x, ${by} | %m = srem i32 %x, ${by} | %n = ashr i32 %m, 31 | %r = add i32 %d, %n | ret i32 %r`;
  fold('div-floor', floored(8), '%r = ashr i32 %x, 3 | ret i32 %r', [floored(6)]);

  const saturating = (name, test, low, high) =>
    `%a = call { i32, i1 } @llvm.${name}.with.overflow.i32(i32 %x, i32 %y) | %b = extractvalue { i32, i1 } %a, 0 | %o = extractvalue { i32, i1 } %a, 1 | %t = icmp ${test} | %l = select i1 %t, i32 ${low}, i32 ${high} | %r = select i1 %o, i32 %l, i32 %b | ret i32 %r`;
  const [least, most] = [-(2 ** 31), 2 ** 31 - 1];
  fold(
    'overflow-saturate',
    saturating('ssub', 'slt i32 %y, 1', most, least),
    '%r = call i32 @llvm.ssub.sat.i32(i32 %x, i32 %y) | ret i32 %r',
    [
      saturating('ssub', 'slt i32 %y, 0', least, most),
      // Zero minus the least number is too large.
      saturating('ssub', 'slt i32 %x, 1', least, most),
      saturating('sadd', 'slt i32 %y, 0', most, least),
      saturating('sadd', 'slt i32 %y, 2', least, most),
      saturating('uadd', 'slt i32 %y, 0', least, most),
    ],
  );
});

describe('folds of what GPU compilers and Zig write', () => {
  fold(
    'select-bit',
    '%a = and i32 %x, 1 | %b = icmp eq i32 %a, 0 | %l = select i1 %b, i32 0, i32 4 | %d = and i32 %x, 2 | %e = icmp eq i32 %d, 0 | %h = select i1 %e, i32 0, i32 8 | %r = xor i32 %l, %h | ret i32 %r',
    '%r.1 = and i32 %x, 3 | %r = shl i32 %r.1, 2 | ret i32 %r',
    ['%a = and i32 %x, 3 | %b = icmp eq i32 %a, 0 | %r = select i1 %b, i32 0, i32 4 | ret i32 %r'],
  );

  const half = type => `%a = extractelement <2 x i32> %v, i64 1 | %b = trunc i32 %a to ${type}`;
  fold(
    'lane-bitcast',
    `${half('i16')} | %r = bitcast i16 %b to half | ret half %r`,
    '%r.1 = bitcast <2 x i32> %v to <4 x half> | %r = extractelement <4 x half> %r.1, i64 2 | ret half %r',
    [
      `${half('i16')} | %r = bitcast i16 %b to <2 x i8> | ret <2 x i8> %r`,
      '%a = insertelement <2 x i32> %v, i32 %x, i64 0 | %r = bitcast <2 x i32> %a to i64 | ret i64 %r',
    ],
  );

  const member = (load, index) =>
    `%a = ${load} { i32, i32 }, ptr %p, align 8 | call void @any() | %r = extractvalue { i32, i32 } %a, ${index} | ret i32 %r`;
  fold('extract-loaded', member('load', 0), '%r = load i32, ptr %p, align 8 | call void @any() | ret i32 %r', [
    member('load', 1),
    member('load volatile', 0),
  ]);
});

describe('folds of what rustc writes', () => {
  const optional = use => `%a = select i1 %c, ptr null, ptr %p | ${use}`;
  fold('address-not-null', optional('%r = load i32, ptr %a | ret i32 %r'), '%r = load i32, ptr %p | ret i32 %r', [
    optional('%r = load volatile i32, ptr %a | ret i32 %r'),
    optional('store ptr %a, ptr %q | ret void'),
    optional('%r = getelementptr i8, ptr %a, i64 8 | ret ptr %r'),
    optional('%r = getelementptr inbounds i8, ptr %a, i64 %i | ret ptr %r'),
  ]);

  const joined = (select, condition, value) =>
    `e: | ${select}br i1 ${condition}, label %a, label %z | a: | call void @any() | br label %z | z: | %r = phi i32 [ ${value}, %e ], [ 0, %a ] | ret i32 %r`;
  const select = '%k = select i1 %c, i32 %x, i32 %y | ';
  fold('known-at-use', joined(select, '%c', '%k'), joined('', '%c', '%y'), [joined(`${select}%t = icmp eq ptr %p, %q | `, '%t', '%k')]);
});

describe('a fold', () => {
  it('brings in no call in place of a comparison and an extension', () => {
    const text = ir(`
      define i64 @f(i64 noundef %x, i8 noundef %y) {
        %rest = and i64 %x, 15
        %some = icmp ne i64 %rest, 0
        %one = zext i1 %some to i64
        %wide = zext i8 %y to i32
        %set = icmp ne i32 %wide, 0
        %two = select i1 %set, i64 1, i64 0
        %r = add i64 %one, %two
        ret i64 %r
      }`);
    assert.doesNotMatch(fixAll(text), /@llvm\./);
  });

  const distance = use =>
    fixAll(`define i64 @f(i64 %address) {
      %slot = alloca [2 x i32]
      store i32 41, ptr %slot
      %second = getelementptr i8, ptr %slot, i64 4
      %a = ptrtoint ptr %slot to i64
      %b = ptrtoint ptr %second to i64
      %r = sub i64 %b, %a
      ${use}
      ret i64 %r
    }`);

  it('keeps the `ptrtoint` that lets an `inttoptr` reach a local', () => {
    assert.match(distance('%again = inttoptr i64 %address to ptr\nstore volatile i32 0, ptr %again'), /ptrtoint[^]*ret i64 4/);
    assert.doesNotMatch(distance(''), /ptrtoint/);
  });

  it('keeps the exposure of a pointer that is moved to a given address', () =>
    assert.match(
      fixAll(`define i64 @f(ptr %p, i64 %address) {
        %start = ptrtoint ptr %p to i64
        %distance = sub i64 %address, %start
        %there = getelementptr i8, ptr %p, i64 %distance
        %r = ptrtoint ptr %there to i64
        ret i64 %r
      }`),
      /ptrtoint/,
    ));
});
