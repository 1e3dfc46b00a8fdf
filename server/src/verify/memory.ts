/** Allocations, accesses and atomics. */
import type { DataLayout } from '../ir/data-layout';
import { ATOMIC_OPERATIONS, Flag, Op, Ordering, opcodeName } from '../ir/opcodes';
import { isForeignTargetType, isUnsized } from '../ir/type-traits';
import { type Type, TypeKind, isScalable } from '../ir/types';
import type { Constant, Detail, Instruction } from '../ir/values';
import { quoteType } from '../syntax/parser';
import { type Verdict, isPowerOfTwo, unless } from './checker';

export function memoryProblem(instruction: Instruction, layout: DataLayout): Verdict {
  const { op, operands, detail } = instruction;
  if (op === Op.Fence) return orderingProblem(op, detail!.ordering);
  const type =
    op === Op.Load ? instruction.type : op === Op.Alloca ? instruction.subjectType!.erased : operands[op === Op.Store ? 0 : 1].type;
  if (isUnsized(type)) return `\`${opcodeName(op)}\` needs a type with a size, not ${quoteType(type)}`;
  if (op === Op.Alloca && (type.kind === TypeKind.Amx || isForeignTargetType(type))) return `${quoteType(type)} cannot be allocated`;
  if (instruction.flags & Flag.Elementwise && (detail === undefined || type.kind !== TypeKind.Vector || isScalable(type))) {
    return '`elementwise` is for an atomic access to a fixed vector';
  }
  if (instruction.flags & Flag.SwiftError) {
    const isSingle = operands.length === 0 || (operands[0] as Constant).bits === 1n;
    return unless(type.kind === TypeKind.Pointer && isSingle, 'a `swifterror` allocation holds one pointer');
  }
  return detail && (atomicProblem(instruction, detail) ?? atomicTypeProblem(instruction, type, layout));
}

export function orderingProblem(op: Op, ordering: Ordering): Verdict {
  const doesBoth = ordering === Ordering.AcquireRelease;
  switch (op) {
    case Op.Fence:
      return unless(ordering >= Ordering.Acquire, 'a fence is `acquire`, `release`, `acq_rel` or `seq_cst`');
    case Op.Load:
      return unless(ordering !== Ordering.Release && !doesBoth, 'a load cannot release');
    case Op.Store:
      return unless(ordering !== Ordering.Acquire && !doesBoth, 'a store cannot acquire');
    default:
      return unless(ordering !== Ordering.Unordered, `\`${opcodeName(op)}\` cannot be \`unordered\``);
  }
}

function atomicProblem({ op, alignLog }: Instruction, { ordering, failureOrdering }: Detail): Verdict {
  if (op === Op.Load || op === Op.Store)
    return orderingProblem(op, ordering) ?? unless(alignLog >= 0, 'an atomic access must state its alignment');
  return (
    orderingProblem(op, ordering) ??
    orderingProblem(op, failureOrdering) ??
    unless(orderingProblem(Op.Load, failureOrdering) === undefined, 'a `cmpxchg` that fails only loads, so it cannot release')
  );
}

function atomicTypeProblem({ op, predicate, flags }: Instruction, type: Type, layout: DataLayout): Verdict {
  // Each element is then an access of its own.
  if (flags & Flag.Elementwise) type = type.scalar;
  const name =
    op === Op.AtomicRMW ? `atomicrmw ${ATOMIC_OPERATIONS[predicate]}` : op === Op.CmpXchg ? 'cmpxchg' : `${opcodeName(op)} atomic`;
  const needs = (fits: boolean, what: string): Verdict => (fits ? undefined : `\`${name}\` needs ${what}, not ${quoteType(type)}`);
  const isScalar = ({ kind, bits }: Type): boolean => bits > 0 || kind === TypeKind.Pointer;
  let verdict: Verdict;
  if (op === Op.CmpXchg) verdict = needs(type.kind === TypeKind.Integer || type.kind === TypeKind.Pointer, 'an integer or a pointer');
  else if (op !== Op.AtomicRMW) verdict = needs(isScalar(type.scalar), 'a number, a pointer or a vector');
  else if (name.endsWith('xchg')) verdict = needs(isScalar(type), 'a number or a pointer');
  else if (name.includes(' f')) verdict = needs(type.scalar.kind === TypeKind.Float && !isScalable(type), 'floating-point numbers');
  else verdict = needs(type.kind === TypeKind.Integer, 'an integer');
  const bits = layout.bitsOf(type);
  return verdict ?? needs(isScalable(type) || (bits >= 8 && isPowerOfTwo(bits)), 'a size of 1, 2, 4, 8… bytes');
}
