/** Tests of one integer, in the forms that LLVM prefers. */
import { integer } from '../../../ir/constants';
import { INTEGER_PREDICATES, Op } from '../../../ir/opcodes';
import type { Value } from '../../../ir/values';
import { comparison, withConstant } from '../build';

const { eq, ne, ult, ugt, slt, sgt } = INTEGER_PREDICATES;

/** The test that `x` lies from `first` up to just before `end`, round the ends of the type if need be. */
export function rangeTest(x: Value, first: bigint, end: bigint): Value {
  const width = x.type.scalar.bits,
    sign = 1n << BigInt(width - 1),
    size = BigInt.asUintN(width, end - first);
  const test = (predicate: number, bound: bigint): Value => comparison(predicate, x, integer(x.type, bound));
  if (size === 1n) return test(eq, first);
  if (size === 2n * sign - 1n) return test(ne, end);
  if (first === sign && end === 0n) return test(slt, 0n);
  if (first === 0n && end === sign) return test(sgt, -1n);
  if (first === 0n || first === sign) return test(first === 0n ? ult : slt, end);
  if (end === 0n || end === sign) return test(end === 0n ? ugt : sgt, first - 1n);
  return comparison(ult, withConstant(Op.Add, x, -first), integer(x.type, size));
}

/** The test that the bits of `x` under the mask are just `ones`, or that they are not, in LLVM's usual form. */
export function maskTest(x: Value, mask: bigint, ones: bigint, isEqual: boolean): Value {
  const size = 1n << BigInt(x.type.scalar.bits),
    below = size - mask;
  const isOfHighBits = (below & (below - 1n)) === 0n && (ones === 0n || ones === mask || below === 1n);
  if (isOfHighBits) return isEqual ? rangeTest(x, ones, (ones + below) % size) : rangeTest(x, (ones + below) % size, ones);
  const isOneBitSet = ones === mask && (mask & (mask - 1n)) === 0n;
  return comparison(isEqual !== isOneBitSet ? eq : ne, withConstant(Op.And, x, mask), integer(x.type, isOneBitSet ? 0n : ones));
}
