import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fixAll } from '../support/ir';
import { Random, seeds } from '../support/random';

const FLOATS = { half: [16, 10], bfloat: [16, 7], float: [32, 23], double: [64, 52] };
const SUFFIXES = { half: 'f16', bfloat: 'bf16', float: 'f32', double: 'f64' };

/** Runs of equal bits, which is where rounding goes wrong. */
function bitsOf(width, random) {
  let bits = 0n;
  while (bits < 1n << BigInt(width)) {
    const length = BigInt(1 + random.below(random.pick([2, 20])));
    bits = (bits << length) | (random.chance(0.5) ? (1n << length) - 1n : 0n);
  }
  return BigInt.asUintN(width, bits);
}

function floatOf(type, random) {
  const [width, fraction] = FLOATS[type],
    bias = 2 ** (width - fraction - 2) - 1;
  const exponent = random.chance(0.8) ? bias - 12 + random.below(25) : random.pick([0, 1, 2 * bias, random.below(2 * bias)]);
  return `bitcast (i${width} ${(BigInt(random.below(2) * 2 * (bias + 1) + exponent) << BigInt(fraction)) | bitsOf(fraction, random)} to ${type})`;
}

/** A result type, and an instruction on constants. */
function computation(random) {
  const type = random.pick(Object.keys(FLOATS)),
    number = () => floatOf(type, random),
    width = random.pick([8, 32, 64, 128]);
  const whole = `i${width}`;
  const call = (name, count) => [
    type,
    `call ${type} @llvm.${name}.${SUFFIXES[type]}(${Array.from({ length: count }, () => `${type} ${number()}`)})`,
  ];
  return random.pick([
    () => [type, `${random.pick(['fadd', 'fsub', 'fmul', 'fdiv', 'frem'])} ${type} ${number()}, ${number()}`],
    () => call(random.pick(['sqrt', 'floor', 'ceil', 'trunc', 'round', 'roundeven']), 1),
    () => call(random.pick(['minimum', 'maxnum', 'copysign']), 2),
    () => call('fma', 3),
    () => [type, `${random.pick(['sitofp', 'uitofp'])} ${whole} ${bitsOf(width, random) >> BigInt(random.below(width))} to ${type}`],
    () =>
      type === 'double'
        ? [whole, `fptosi double ${number()} to ${whole}`]
        : [type, `fptrunc double ${floatOf('double', random)} to ${type}`],
    () => [whole, `call ${whole} @llvm.${random.pick(['fptosi', 'fptoui'])}.sat.${whole}.${SUFFIXES[type]}(${type} ${number()})`],
    () => [`<${width / 4} x i4>`, `bitcast ${whole} ${bitsOf(width, random)} to <${width / 4} x i4>`],
  ])();
}

describe('the constant evaluator', () => {
  for (const layout of ['e', 'E']) {
    it(`gives the bits that LLVM gives (${layout})`, () => {
      const computations = seeds(3000).map(seed => computation(new Random(seed)));
      const text = `target datalayout = "${layout}"\n${computations.map(([type, code], i) => `define ${type} @f${i}() {\n%r = ${code}\nret ${type} %r\n}\n`).join('')}`;
      const resultsOf = (input, passes) =>
        execFileSync('opt-22', ['-S', `-passes=${passes}`], { input, encoding: 'utf8' }).match(/^ +ret .*/gm);
      const ours = resultsOf(fixAll(text, 'instcombine'), 'verify'),
        theirs = resultsOf(text, 'instsimplify');
      const compared = [...computations.keys()].filter(i => !ours[i].endsWith('%r') && !theirs[i].endsWith('%r'));
      assert.deepEqual(
        compared.filter(i => ours[i] !== theirs[i]).map(i => `${computations[i][1]}: ${ours[i]}, not ${theirs[i]}`),
        [],
      );
      assert.ok(compared.length > 0.8 * computations.length, `only ${compared.length} were folded`);
    });
  }
});
