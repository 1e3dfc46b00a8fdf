import { fold } from './rows';

const joined = (yes, no, join) => `e: | br i1 %c, label %a, label %b | a: | ${yes}br label %z | b: | ${no}br label %z | z: | ${join}`;
const phis = join => joined('', '', join);
const loop = body => `e: | br label %a | a: | ${body} | br i1 %c, label %a, label %z | z: | `;

describe('folds of constants', () => {
  fold('unused', '%a = add i32 %x, %y | %b = load i32, ptr %p | ret void', 'ret void', [
    '%b = load volatile i32, ptr %p | ret void',
    '%a = udiv i32 %x, 0 | ret void',
  ]);
  fold('constant-fold', '%r = icmp eq ptr @one, null | ret i1 %r', 'ret i1 false', ['%r = fdiv float 0.0, 0.0 | ret float %r']);
  fold('undefined-operand', '%r = mul i32 %x, undef | ret i32 %r', 'ret i32 0', [
    '%r = insertelement <2 x i32> poison, i32 %x, i32 0 | ret <2 x i32> %r',
  ]);
});

describe('folds of addresses', () => {
  const gep = (name, rest) => `%${name} = getelementptr ${rest}`;
  fold('gep-zero', `${gep('r', '{ i8, i8 }, ptr %p, i64 0, i32 0')} | ret ptr %r`, 'ret ptr %p', [
    `${gep('r', 'i8, ptr %p, <2 x i32> zeroinitializer')} | ret <2 x ptr> %r`,
  ]);
  fold(
    'gep-merge',
    `${gep('a', 'inbounds [4 x [2 x i8]], ptr %p, i64 0, i64 %i')} | ${gep('r', '[2 x i8], ptr %a, i64 0, i64 %j')} | ret ptr %r`,
    `${gep('r', '[4 x [2 x i8]], ptr %p, i64 0, i64 %i, i64 %j')} | ret ptr %r`,
    [`${gep('a', 'i8, ptr %p, i64 %i')} | ${gep('r', 'i32, ptr %a, i64 %j')} | ret ptr %r`],
  );
  const shared = index => `${gep('a', `inbounds i32, ptr %p, i64 ${index}`)} | store i8 0, ptr %a | `;
  fold(
    'gep-rebase',
    `${shared(2)}${gep('r', 'inbounds i8, ptr %a, i64 -1')} | ret ptr %r`,
    `${shared(2)}${gep('r', 'inbounds i8, ptr %p, i64 7')} | ret ptr %r`,
    [`${shared('%i')}${gep('r', 'i8, ptr %a, i64 1')} | ret ptr %r`],
  );
  const scaled = shift => `%a = ${shift} | ${gep('r', 'i32, ptr %p, i64 %a')} | ret ptr %r`;
  fold('gep-unscale', scaled('ashr exact i64 %i, 2'), `${gep('r', 'i8, ptr %p, i64 %i')} | ret ptr %r`, [
    scaled('ashr i64 %i, 2'),
    scaled('ashr exact i64 %i, 3'),
  ]);
  const chosen = other => `%a = select i1 %c, ptr @one, ptr ${other} | ${gep('r', 'i8, ptr %a, i64 1')} | ret ptr %r`;
  fold(
    'gep-select',
    chosen('@two'),
    '%r = select i1 %c, ptr getelementptr inbounds (i8, ptr @one, i64 1), ptr getelementptr inbounds (i8, ptr @two, i64 1) | ret ptr %r',
    [chosen('%p')],
  );
  const distance = base =>
    `${gep('a', 'i8, ptr %p, i64 %i')} | %m = ptrtoint ptr %a to i64 | %n = ptrtoint ptr ${base} to i64 | %r = sub i64 %m, %n | ret i64 %r`;
  fold('pointer-distance', distance('%p'), 'ret i64 %i', [distance('%q')]);
  const compared = (flag, predicate, other = '%p') =>
    `${gep('a', `${flag} i32, ptr %p, i64 %i`)} | %r = icmp ${predicate} ptr %a, ${other} | ret i1 %r`;
  fold('pointer-compare-offsets', compared('inbounds', 'ult'), '%r = icmp slt i64 %i, 0 | ret i1 %r', [
    compared('', 'ult'),
    compared('', 'eq'),
    compared('inbounds', 'slt'),
  ]);
  fold('pointer-compare-null', compared('inbounds', 'eq', 'null'), '%r = icmp eq ptr %p, null | ret i1 %r', [compared('', 'eq', 'null')]);
  const objects = offset =>
    `%a = alloca i8 | %b = alloca i8 | ${gep('e', `i8, ptr %a, i64 ${offset}`)} | %r = icmp eq ptr %e, %b | ret i1 %r`;
  fold('pointer-compare-objects', objects(0), 'ret i1 false', [
    objects(1),
    `${objects(0)}`.replace('%e =', 'call void @llvm.lifetime.start.p0(ptr %b) | %e ='),
  ]);
  const numbers = type => `%m = ptrtoint ptr %p to ${type} | %n = ptrtoint ptr %q to ${type} | %r = icmp ult ${type} %m, %n | ret i1 %r`;
  fold('pointer-compare-casts', numbers('i64'), '%r = icmp ult ptr %p, %q | ret i1 %r', [numbers('i32')]);
  fold(
    'pointer-round-trip',
    '%a = inttoptr i32 %x to ptr | %r = ptrtoint ptr %a to i64 | ret i64 %r',
    '%r = zext i32 %x to i64 | ret i64 %r',
    ['%a = ptrtoint ptr %p to i64 | %r = inttoptr i64 %a to ptr | ret ptr %r'],
  );
  const summed = type => `%a = inttoptr i64 %i to ptr | ${gep('b', `${type}, ptr %a, i64 %j`)} | %r = ptrtoint ptr %b to i64 | ret i64 %r`;
  fold('pointer-address-sum', summed('i8'), '%r = add i64 %i, %j | ret i64 %r', [summed('i16')]);
  const masked = (name, pointer, mask) => `%${name} = call ptr @llvm.ptrmask.p0.i64(ptr ${pointer}, i64 ${mask})`;
  fold('pointer-mask', `${masked('a', '%p', -16)} | ${masked('r', '%a', -4)} | ret ptr %r`, `${masked('a', '%p', -16)} | ret ptr %a`, [
    `${masked('r', '%p', -4)} | ret ptr %r`,
  ]);
  const looked = (flag, letter) =>
    `${gep('a', `${flag} i8, ptr @text, i64 %i`)} | %l = load i8, ptr %a | %r = icmp eq i8 %l, ${letter} | ret i1 %r`;
  fold('table-compare', looked('inbounds', 111), '%r = icmp eq i64 %i, 4 | ret i1 %r', [looked('inbounds', 108), looked('', 111)]);
  fold(
    'bitcast-twice',
    '%a = bitcast i64 %i to double | %r = bitcast double %a to <2 x i32> | ret <2 x i32> %r',
    '%r = bitcast i64 %i to <2 x i32> | ret <2 x i32> %r',
    ['%r = bitcast i64 %i to double | ret double %r'],
  );
});

describe('folds of phis', () => {
  fold('phi-same', phis('%r = phi i32 [ %x, %a ], [ poison, %b ] | ret i32 %r'), phis('ret i32 %x'), [
    phis('%r = phi i32 [ %x, %a ], [ undef, %b ] | ret i32 %r'),
    joined('%l = load i32, ptr %p | ', '', '%r = phi i32 [ %l, %a ], [ poison, %b ] | ret i32 %r'),
  ]);
  const tested = value => `e: | %t = icmp eq i32 %x, 5 | br i1 %t, label %z, label %a | a: | br label %z | z: | ${value}`;
  fold('phi-same', tested('%r = phi i32 [ 5, %e ], [ %x, %a ] | ret i32 %r'), tested('ret i32 %x'), [
    tested('%r = phi i32 [ %x, %e ], [ 5, %a ] | ret i32 %r'),
  ]);
  const twins = second => phis(`%m = phi i32 [ %x, %a ], [ %y, %b ] | %n = phi i32 ${second} | store i32 %m, ptr %p | ret i32 %n`);
  fold('phi-repeated', twins('[ %y, %b ], [ %x, %a ]'), phis('%m = phi i32 [ %x, %a ], [ %y, %b ] | store i32 %m, ptr %p | ret i32 %m'), [
    twins('[ %x, %b ], [ %y, %a ]'),
  ]);
  fold('phi-condition', phis('%r = phi i1 [ false, %a ], [ true, %b ] | ret i1 %r'), phis('%r = xor i1 %c, true | ret i1 %r'), [
    'e: | br i1 %c, label %a, label %b | a: | br i1 undef, label %b, label %z | b: | br label %z | z: | %r = phi i1 [ true, %a ], [ false, %b ] | ret i1 %r',
  ]);
  const both = (yes, no) => joined(`%m = ${yes} | `, `%n = ${no} | `, '%r = phi i32 [ %m, %a ], [ %n, %b ] | ret i32 %r');
  fold(
    'phi-operation',
    both('add nsw nuw i32 %x, 3', 'add nsw i32 %y, 3'),
    phis('%r.1 = phi i32 [ %x, %a ], [ %y, %b ] | %r = add nsw i32 %r.1, 3 | ret i32 %r'),
    [
      both('add i32 %x, 3', 'add i32 %y, 4'),
      both('udiv i32 %x, 3', 'udiv i32 %x, 5'),
      both('load i32, ptr %p, align 4 | store i8 0, ptr %q', 'load i32, ptr %q, align 4'),
    ],
  );
  const three = (constant, body = '') =>
    `e: | switch i32 %x, label %z [ i32 1, label %a i32 2, label %b ] | ${
      body ||
      'a: | %m = zext i32 %x to i64 | br label %z | b: | %n = zext i32 %y to i64' +
        ` | br label %z | z: | %r = phi i64 [ %m, %a ], [ %n, %b ], [ ${constant}, %e ]`
    } | ret i64 %r`.replace('switch i32 %x', 'switch i32 undef');
  fold(
    'phi-narrow',
    three(7),
    three(7, 'a: | br label %z | b: | br label %z | z: | %r.1 = phi i32 [ %x, %a ], [ %y, %b ], [ 7, %e ] | %r = zext i32 %r.1 to i64'),
    [three(-1)],
  );
  const constants = operation => phis(`%m = phi i32 [ 4, %a ], [ 6, %b ] | %r = ${operation} | ret i32 %r`);
  fold('phi-uniform-result', constants('and i32 %m, 5'), phis('ret i32 4'), [constants('and i32 %m, 6')]);
  fold('phi-constants', constants('udiv i32 12, %m'), phis('%r = phi i32 [ 3, %a ], [ 2, %b ] | ret i32 %r'), [
    constants('udiv i32 %x, %m'),
  ]);
  const pushed = op => phis(`%m = phi i32 [ %x, %a ], [ 6, %b ] | %n = phi i32 [ %y, %a ], [ 2, %b ] | %r = ${op} i32 %m, %n | ret i32 %r`);
  fold('phi-push', pushed('sub'), joined('%m.1 = sub i32 %x, %y | ', '', '%r = phi i32 [ %m.1, %a ], [ 4, %b ] | ret i32 %r'), [
    pushed('sdiv'),
  ]);
  const exchanged = op =>
    phis(`%m = phi i32 [ %x, %a ], [ %y, %b ] | %n = phi i32 [ %y, %a ], [ %x, %b ] | %r = ${op} i32 %m, %n | ret i32 %r`);
  fold('phi-exchanged', exchanged('mul'), phis('%r = mul i32 %x, %y | ret i32 %r'), [exchanged('sub')]);
  const counter = loop('%m = phi i32 [ 0, %e ], [ %n, %a ] | %n = add i32 %m, %x');
  fold('phi-dead-cycle', `${counter}ret void`, 'e: | br label %a | a: | br i1 %c, label %a, label %z | z: | ret void', [
    `${counter}ret i32 %n`,
  ]);
});

describe('folds of branches', () => {
  const ends = 'a: | ret i32 1 | b: | ret i32 2';
  fold('branch-negated', `%n = xor i1 %c, true | br i1 %n, label %a, label %b | ${ends}`, `br i1 %c, label %b, label %a | ${ends}`, [
    `br i1 %c, label %a, label %b | ${ends}`,
  ]);
  fold('branch-one-target', `switch i8 3, label %a [ i8 3, label %b ] | ${ends}`, 'br label %b | b: | ret i32 2', [
    `br i1 undef, label %a, label %b | ${ends}`,
  ]);
  const cases = value => `%n = sext i32 %x to i64 | %m = add i64 %n, 1 | switch i64 %m, label %a [ i64 ${value}, label %b ] | ${ends}`;
  fold('switch-operand', cases(0), `switch i32 %x, label %a [ i32 -1, label %b ] | ${ends}`, [
    `%n = zext i32 %x to i64 | switch i64 %n, label %a [ i64 -1, label %b ] | ${ends}`,
  ]);
});

describe('folds of aggregates', () => {
  const T = '{ i32, i32 }',
    insert = (name, whole, member, index) => `%${name} = insertvalue ${T} ${whole}, i32 ${member}, ${index}`;
  const member = index => `${insert('a', '%s', '%x', 0)} | %r = extractvalue ${T} %a, ${index} | ret i32 %r`;
  fold('extract-inserted', member(0), 'ret i32 %x', [member(1)]);
  fold('extract-unaffected', member(1), `%r = extractvalue ${T} %s, 1 | ret i32 %r`, [member(0)]);
  const picked = other => `%a = select i1 %c, ${T} { i32 1, i32 2 }, ${T} ${other} | %r = extractvalue ${T} %a, 1 | ret i32 %r`;
  fold('extract-select', picked('{ i32 3, i32 7 }'), '%r = select i1 %c, i32 2, i32 7 | ret i32 %r', [picked('%s')]);
  const nested = `%l = load [2 x ${T}], ptr %p | %a = extractvalue [2 x ${T}] %l, 1 | %r = extractvalue ${T} %a, 0`;
  fold('extract-nested', `${nested} | ret i32 %r`, `%l = load [2 x ${T}], ptr %p | %r = extractvalue [2 x ${T}] %l, 1, 0 | ret i32 %r`, [
    `${nested} | store ${T} %a, ptr %q | ret i32 %r`,
  ]);
  const rebuilt = (first, second) =>
    `%m = extractvalue ${T} %s, 0 | %n = extractvalue ${T} %s, 1 | ${insert('a', 'undef', first, 0)} | ${insert('r', '%a', second, 1)} | ret ${T} %r`;
  fold('insert-rebuilt', rebuilt('%m', '%n'), `ret ${T} %s`, [rebuilt('%n', '%m'), rebuilt('undef', '%n')]);
  const twice = index => `${insert('a', '%s', '%x', 0)} | ${insert('r', '%a', '%y', index)} | ret ${T} %r`;
  fold('insert-overwritten', twice(0), `${insert('r', '%s', '%y', 0)} | ret ${T} %r`, [twice(1)]);
  fold('insert-poison', `${insert('r', '%s', 'poison', 0)} | ret ${T} %r`, `ret ${T} %s`, [
    `${insert('r', '%s', 'undef', 0)} | ret ${T} %r`,
  ]);

  const checked = (name, operands, index) =>
    `%a = call { i32, i1 } @llvm.${name}.with.overflow.i32(${operands}) | %r = extractvalue { i32, i1 } %a, ${index} | ret ${index === 0 ? 'i32' : 'i1'} %r`;
  fold('overflow-decided', `%h = lshr i32 %x, 1 | ${checked('uadd', 'i32 %h, i32 %h', 1)}`, 'ret i1 false', [
    `%h = lshr i32 %x, 1 | ${checked('sadd', 'i32 %h, i32 %h', 1)}`,
  ]);
  fold('overflow-unread', checked('smul', 'i32 %x, i32 %y', 0), '%r = mul i32 %x, %y | ret i32 %r', [checked('smul', 'i32 %x, i32 %y', 1)]);
  fold('overflow-only', checked('ssub', 'i32 %x, i32 2', 1), '%r = icmp slt i32 %x, -2147483646 | ret i1 %r', [
    checked('ssub', 'i32 %x, i32 %y', 1),
  ]);
  fold('overflow-order', checked('umul', 'i32 5, i32 %x', 1), '%r = icmp ugt i32 %x, 858993459 | ret i1 %r', [
    checked('ssub', 'i32 5, i32 %x', 1),
  ]);
});

describe('folds of vectors', () => {
  const V = '<2 x i32>',
    put = (name, into, value, lane) => `%${name} = insertelement ${V} ${into}, i32 ${value}, i64 ${lane}`;
  const take = (name, from, lane) => `%${name} = extractelement ${V} ${from}, i64 ${lane}`;
  const mix = (name, first, second, a, b) => `%${name} = shufflevector ${V} ${first}, ${V} ${second}, ${V} <i32 ${a}, i32 ${b}>`;
  const lane = (place, index) => `${put('a', '%v', '%x', place)} | ${take('r', '%a', index)} | ret i32 %r`;
  fold('lane-known', lane(1, 1), 'ret i32 %x', [lane('%i', 1)]);
  fold('lane-moved', lane(0, 1), `${take('r', '%v', 1)} | ret i32 %r`, [lane(0, '%i')]);
  const computed = (op, index) => `%a = ${op} ${V} <i32 3, i32 5>, %v | ${take('r', '%a', index)} | ret i32 %r`;
  fold('lane-scalar', computed('udiv', 1), `${take('r.1', '%v', 1)} | %r = udiv i32 5, %r.1 | ret i32 %r`, [computed('udiv', '%i')]);
  const narrowed = op => `${put('a', '%v', '%x', 1)} | %b = ${op} ${V} %w, %a | ${mix('r', '%b', 'poison', 0, 0)} | ret ${V} %r`;
  fold(
    'lane-unneeded',
    narrowed('sub'),
    `%r.1 = sub ${V} %w, %v | ${mix('r', '%r.1', 'poison', 0, 0).replace('<i32 0, i32 0>', 'zeroinitializer')} | ret ${V} %r`,
    [narrowed('udiv')],
  );
  const swapped = (a, b) => `${mix('a', '%v', '%w', 1, 0)} | ${mix('r', '%a', '%w', a, b)} | ret ${V} %r`;
  fold('lane-unchanged', swapped(1, 0), `ret ${V} %v`, [swapped(0, 1).replace('<i32 0, i32 1>', '<i32 0, i32 3>')]);
  const gathered = into => `${take('m', '%v', 1)} | ${put('r', into, '%m', 0)} | ret ${V} %r`;
  fold('lane-shuffle', gathered('%w'), `${mix('r', '%v', '%w', 1, 3)} | ret ${V} %r`, [`${put('r', '%w', '%x', 0)} | ret ${V} %r`]);
  const alike = (op, b) => `${mix('a', '%v', 'poison', 1, 1)} | ${mix('b', '%w', 'poison', 1, b)} | %r = ${op} ${V} %a, %b | ret ${V} %r`;
  fold('lane-shuffle-after', alike('sub', 1), `%r.1 = sub ${V} %v, %w | ${mix('r', '%r.1', 'poison', 1, 1)} | ret ${V} %r`, [
    alike('sub', 0),
    alike('udiv', 1),
  ]);
  const blended = (a, b) => `%a = mul nsw ${V} %v, <i32 3, i32 5> | ${mix('r', '%a', '%v', a, b)} | ret ${V} %r`;
  fold('lane-blend', blended(0, 3), `%r = mul nsw ${V} %v, <i32 3, i32 1> | ret ${V} %r`, [blended(1, 3)]);
  const reduce = vector => `%r = call i32 @llvm.vector.reduce.add.v2i32(${V} ${vector}) | ret i32 %r`;
  fold('lane-any-order', `${mix('a', '%v', 'poison', 1, 0)} | ${reduce('%a')}`, reduce('%v'), [
    `${mix('a', '%v', 'poison', 1, 1)} | ${reduce('%a')}`,
  ]);
});

describe('folds by floating-point class', () => {
  const guarded = (test, rest) => `%t = fcmp ${test} | call void @llvm.assume(i1 %t) | ${rest}`;
  fold(
    'float-class-decides',
    guarded('ogt float %f, 1.0', '%r = fcmp une float %f, 0.0 | ret i1 %r'),
    guarded('ogt float %f, 1.0', 'ret i1 true'),
    [
      guarded('ugt float %f, 1.0', '%r = fcmp one float %f, 0.0 | ret i1 %r'),
      '%a = call float @llvm.fabs.f32(float %f) | %r = fcmp oge float %a, 0.0 | ret i1 %r',
      '%a = uitofp i32 %x to half | %r = fcmp oeq half %a, 0xH7C00 | ret i1 %r',
    ],
  );
  fold(
    'float-one-value',
    guarded('oeq float %f, 0.0', '%r = call float @llvm.fabs.f32(float %f) | ret float %r'),
    guarded('oeq float %f, 0.0', 'ret float 0.000000e+00'),
    [guarded('oeq float %f, 0.0', '%r = fmul float %f, 2.0 | ret float %r')],
  );
  const scaled = (name, exponent) => `%r = call float @llvm.${name}.f32.i32(float %f, i32 ${exponent}) | ret float %r`;
  fold('float-idle', scaled('ldexp', 0), 'ret float %f', [scaled('ldexp', 1)]);
  fold('float-idle', scaled('powi', 0), 'ret float 1.000000e+00', [scaled('powi', 2)]);
  const either = (other, bound) =>
    `%a = fcmp oeq float %f, 0x7FF0000000000000 | %b = fcmp oeq float ${other}, ${bound} | %r = or i1 %a, %b | ret i1 %r`;
  fold('float-class-test', either('%f', '0.0'), '%r = call i1 @llvm.is.fpclass.f32(float %f, i32 608) | ret i1 %r', [
    either('%g', '0.0'),
    either('%f', '1.0'),
  ]);
});
