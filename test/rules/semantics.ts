// What LangRef says that each operation gives. It shares no code with the product's evaluator, so that each can judge the other.
// An outcome is some bits, POISON, UNDEFINED behaviour, or an array of the bits and POISON among which each use may choose.
// A type is `{ bits, isFloat }`. An operation is `{ name, flags, predicate, from, to }`, where `from` is its first operand's type.
import { Flag } from '../../server/src/ir/opcodes';
import { floatOperation } from './float-semantics';

export const POISON = 'poison',
  UNDEFINED = 'undefined behaviour';

export const choices = outcome => (Array.isArray(outcome) ? outcome : [outcome]);

function integerOperation({ name, flags, predicate, from, to }) {
  const width = BigInt(from.bits),
    size = 1n << width,
    half = size >> 1n,
    toSize = 1n << BigInt(to.bits);
  const signed = a => (a >= half ? a - size : a),
    wrap = a => a & (toSize - 1n),
    bit = truth => (truth ? 1n : 0n);
  const fitsUnsigned = a => a >= 0n && a < toSize,
    fitsSigned = a => 2n * a >= -toSize && 2n * a < toSize;
  const checked = (plain, withSigns) =>
    (flags & Flag.Nuw && !fitsUnsigned(plain)) || (flags & Flag.Nsw && !fitsSigned(withSigns)) ? POISON : wrap(plain);
  const exactly = (rest, result) => (flags & Flag.Exact && rest !== 0n ? POISON : wrap(result));
  const clamp = (a, low, high) => wrap(a < low ? low : a > high ? high : a),
    traps = (a, b) => b === 0n || (a === half && b === size - 1n);
  const digits = a => [...a.toString(2).padStart(from.bits, '0')],
    number = parts => BigInt(`0b${parts.join('')}`);
  const zerosBeforeOne = (a, isPoisonAtZero, order) => (a !== 0n ? BigInt(order.indexOf('1')) : isPoisonAtZero ? POISON : wrap(width));
  const order = (a, b) => wrap(a < b ? -1n : bit(a > b));
  switch (name) {
    case 'add':
      return (a, b) => checked(a + b, signed(a) + signed(b));
    case 'sub':
      return (a, b) => checked(a - b, signed(a) - signed(b));
    case 'mul':
      return (a, b) => checked(a * b, signed(a) * signed(b));
    case 'udiv':
      return (a, b) => (b === 0n ? UNDEFINED : exactly(a % b, a / b));
    case 'urem':
      return (a, b) => (b === 0n ? UNDEFINED : a % b);
    case 'sdiv':
      return (a, b) => (traps(a, b) ? UNDEFINED : exactly(signed(a) % signed(b), signed(a) / signed(b)));
    case 'srem':
      return (a, b) => (traps(a, b) ? UNDEFINED : wrap(signed(a) % signed(b)));
    case 'shl':
      return (a, b) => (b >= width ? POISON : checked(a << b, signed(a) << b));
    case 'lshr':
      return (a, b) => (b >= width ? POISON : exactly(a % (1n << b), a >> b));
    case 'ashr':
      return (a, b) => (b >= width ? POISON : exactly(a % (1n << b), signed(a) >> b));
    case 'and':
      return (a, b) => a & b;
    case 'or':
      return (a, b) => (flags & Flag.Disjoint && (a & b) !== 0n ? POISON : a | b);
    case 'xor':
      return (a, b) => a ^ b;
    case 'trunc':
      return a => checked(a, signed(a));
    case 'zext':
      return a => (flags & Flag.NNeg && a >= half ? POISON : a);
    case 'sext':
      return a => wrap(signed(a));
    case 'bitcast':
      return a => a;
    case 'icmp':
      return (a, b) => {
        if (flags & Flag.SameSign && a >= half !== b >= half) return POISON;
        const x = predicate & 16 ? signed(a) : a,
          y = predicate & 16 ? signed(b) : b;
        return bit(predicate & (x === y ? 1 : x > y ? 2 : 4));
      };
    case 'llvm.umin':
      return (a, b) => (a < b ? a : b);
    case 'llvm.umax':
      return (a, b) => (a > b ? a : b);
    case 'llvm.smin':
      return (a, b) => (signed(a) < signed(b) ? a : b);
    case 'llvm.smax':
      return (a, b) => (signed(a) > signed(b) ? a : b);
    case 'llvm.ucmp':
      return order;
    case 'llvm.scmp':
      return (a, b) => order(signed(a), signed(b));
    case 'llvm.abs':
      return (a, isPoisonAtLeast) => (a === half && isPoisonAtLeast ? POISON : a < half ? a : size - a);
    case 'llvm.ctpop':
      return a => BigInt(digits(a).filter(digit => digit === '1').length);
    case 'llvm.ctlz':
      return (a, isPoisonAtZero) => zerosBeforeOne(a, isPoisonAtZero, digits(a));
    case 'llvm.cttz':
      return (a, isPoisonAtZero) => zerosBeforeOne(a, isPoisonAtZero, digits(a).toReversed());
    case 'llvm.bitreverse':
      return a => number(digits(a).toReversed());
    case 'llvm.bswap':
      return a => number(digits(a).join('').match(/.{8}/g).toReversed());
    case 'llvm.fshl':
      return (a, b, by) => wrap((a * size + b) >> (width - (by % width)));
    case 'llvm.fshr':
      return (a, b, by) => wrap((a * size + b) >> (by % width));
    case 'llvm.uadd.sat':
      return (a, b) => clamp(a + b, 0n, size - 1n);
    case 'llvm.usub.sat':
      return (a, b) => clamp(a - b, 0n, size - 1n);
    case 'llvm.sadd.sat':
      return (a, b) => clamp(signed(a) + signed(b), -half, half - 1n);
    case 'llvm.ssub.sat':
      return (a, b) => clamp(signed(a) - signed(b), -half, half - 1n);
    case 'llvm.ushl.sat':
      return (a, b) => (b >= width ? POISON : clamp(a << b, 0n, size - 1n));
    case 'llvm.sshl.sat':
      return (a, b) => (b >= width ? POISON : clamp(signed(a) << b, -half, half - 1n));
    case 'llvm.expect':
      return a => a;
    default:
      throw new Error(`the checker has no semantics for ${name}`);
  }
}

/** The operation on operands that are each some bits or POISON. */
function onDefiniteOperands(operation) {
  const { name, from, to } = operation,
    isFloat = name !== 'bitcast' && (from.isFloat || to.isFloat);
  const apply = isFloat ? floatOperation(operation) : name === 'select' ? chosen => chosen : integerOperation(operation);
  if (name === 'select') {
    return (condition, a, b) => (condition === POISON || (condition ? a : b) === POISON ? POISON : apply(condition ? a : b));
  }
  const divides = /^[su](?:div|rem)$/.test(name),
    allOnes = (1n << BigInt(from.bits)) - 1n;
  return (a, b, c) => {
    if (a !== POISON && b !== POISON && c !== POISON) return apply(a, b, c);
    return divides && (b === POISON || b === 0n || (name[0] === 's' && b === allOnes)) ? UNDEFINED : POISON;
  };
}

/** A function from the outcomes of up to three operands to that of the operation. */
export function semanticsOf(operation) {
  const apply = onDefiniteOperands(operation);
  return (a, b, c) => {
    if (a === UNDEFINED || b === UNDEFINED || c === UNDEFINED) return UNDEFINED;
    if (typeof a !== 'object' && typeof b !== 'object' && typeof c !== 'object') return apply(a, b, c);
    const results = new Set(choices(a).flatMap(x => choices(b).flatMap(y => choices(c).flatMap(z => apply(x, y, z)))));
    return results.has(UNDEFINED) ? UNDEFINED : [...results];
  };
}

/** Whether `after` may stand for `before`. */
export function refines(before, after) {
  if (before === after || before === UNDEFINED) return true;
  const allowed = choices(before);
  return after !== UNDEFINED && (allowed.includes(POISON) || choices(after).every(value => allowed.includes(value)));
}
