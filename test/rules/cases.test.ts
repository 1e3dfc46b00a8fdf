import assert from 'node:assert/strict';
import { fold } from '../folds/rows';
import { reports } from '../support/ir';
import { Random, seeds } from '../support/random';
import { assertFixRefines } from './run';

/** A random expression of tests, logic and choices over three narrow values, so that a few hundred inputs meet most cases. */
function decision(random) {
  const type = random.pick(['i2', 'i3', 'i3', 'i4']),
    testsBits = random.chance(0.45),
    numbers = ['%x', '%x', '%y', ...(random.chance(0.2) ? ['%z'] : [])],
    bits = ['%c'],
    lines = [];
  const constant = () => random.below(2 ** Number(type[1])) - 2 ** (Number(type[1]) - 1),
    latest = values => (random.chance(0.5) ? values.at(-1 - random.below(Math.min(2, values.length))) : random.pick(values)),
    number = () => latest(numbers),
    operand = () => (random.chance(0.55) ? constant() : number()),
    bit = () => latest(bits);
  const emit = (into, text) => {
    into.push(`%v${lines.length}`);
    return lines.push(`${into.at(-1)} = ${text}`) && into.at(-1);
  };
  const order = () => random.pick(['eq', 'ne', 'ult', 'ule', 'ugt', 'uge', 'slt', 'sle', 'sgt', 'sge']),
    logic = () => random.pick(['and', 'or', 'xor']),
    rarely = flag => (random.chance(0.15) ? `${flag} ` : '');
  const tests = testsBits
    ? [
        () =>
          emit(bits, `icmp ${random.pick(['eq', 'ne'])} ${type} ${emit(numbers, `and ${type} ${number()}, ${operand()}`)}, ${operand()}`),
        () =>
          emit(bits, `icmp ${random.pick([`slt ${type} ${number()}, 0`, `sgt ${type} ${number()}, -1`, `ult ${type} ${number()}, 2`])}`),
        () => emit(bits, `trunc ${rarely('nuw')}${type} ${number()} to i1`),
      ]
    : [
        () => emit(bits, `icmp ${rarely('samesign')}${order()} ${type} ${number()}, ${operand()}`),
        () => emit(bits, `icmp ${order()} ${type} ${number()}, ${operand()}`),
        () =>
          emit(
            bits,
            `icmp ${order()} ${type} ${emit(numbers, `add ${rarely('nsw')}${rarely('nuw')}${type} %x, ${constant()}`)}, ${constant()}`,
          ),
      ];
  const steps = [
    () => emit(bits, `${logic()} i1 ${bit()}, ${bit()}`),
    () => emit(bits, `select i1 ${bit()}, ${random.pick([`i1 ${bit()}, i1 false`, `i1 true, i1 ${bit()}`, `i1 ${bit()}, i1 ${bit()}`])}`),
    () => emit(numbers, `select i1 ${bit()}, ${type} ${operand()}, ${type} ${operand()}`),
    () => emit(numbers, `${random.pick(['zext', 'sext'])} i1 ${bit()} to ${type}`),
    testsBits
      ? () => emit(numbers, `${random.pick(['and', 'or', 'or disjoint', 'xor'])} ${type} ${number()}, ${operand()}`)
      : () =>
          emit(
            numbers,
            `call ${type} @llvm.${random.pick(['umin', 'umax', 'smin', 'smax'])}.${type}(${type} ${number()}, ${type} ${operand()})`,
          ),
  ];
  for (let i = 0; i < 2; i++) random.pick(tests)();
  for (let left = random.below(3); left > 0; left--) random.pick([...tests, ...steps])();
  const result = random.pick(steps.slice(0, 3))(),
    resultType = bits.includes(result) ? 'i1' : type;
  const parameters = [`${type} %x`, `${type} %y`, `${type} %z`, 'i1 %c'].map(text =>
    text.replace(' ', random.chance(0.3) ? ' noundef ' : ' '),
  );
  return `define ${resultType} @f(${parameters.join(', ')}) {\n${lines.join('\n')}\nret ${resultType} ${result}\n}\n`;
}

describe('the case analysis', () => {
  it('gives only forms that refine random decisions', function () {
    this.timeout(0);
    const all = seeds(400),
      proven = all.filter(seed => {
        const random = new Random(seed),
          text = decision(random),
          isProven = reports(text, 'instcombine').some(({ code }) => code.includes('/proven-'));
        assertFixRefines(text, random, isProven ? 400 : 60);
        return isProven;
      });
    assert.ok(proven.length > all.length / 8, `only ${proven.length} were proven`);
  });

  const masked = (first, second) =>
    `%a = and i32 %x, 12 | %b = icmp eq i32 %a, ${first} | %d = and i32 %x, 5 | %e = icmp eq i32 %d, ${second} | %r = and i1 %b, %e | ret i1 %r`;
  fold('proven-test', masked(4, 5), '%r.1 = and i32 %x, 13 | %r = icmp eq i32 %r.1, 5 | ret i1 %r', [
    masked(4, 5).replace('and i1', 'or i1'),
  ]);
  fold('proven-constant', masked(4, 1), 'ret i1 false', [masked(4, 5)]);

  fold(
    'proven-same',
    '%t = icmp slt i32 %x, 0 | %k = or i32 %x, -2147483648 | %r = select i1 %t, i32 %k, i32 %x | ret i32 %r',
    'ret i32 %x',
    [
      '%t = icmp slt i32 %x, 0 | %k = or i32 %x, 1073741824 | %r = select i1 %t, i32 %k, i32 %x | ret i32 %r',
      // Equal pointers may still differ in what they may access.
      '%t = icmp ule ptr %p, %q | %u = icmp uge ptr %p, %q | %e = and i1 %t, %u | %r = select i1 %e, ptr %p, ptr %q | ret ptr %r',
    ],
  );
});
