/** Which allocas hold a variable that can live in a register. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { intrinsicOf, isPlainAccess } from '../../analysis/memory/effects';
import { objectSize } from '../../analysis/memory/objects';
import { isZero } from '../../ir/constants';
import { IntrinsicKind } from '../../ir/intrinsics';
import { Flag, Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Instruction, isConstant } from '../../ir/values';

export interface Variable {
  readonly alloca: Instruction;
  /** As the file writes it. */
  readonly type: Type;
  readonly loads: readonly Instruction[];
  readonly stores: readonly Instruction[];
  /** The lifetime markers, and the casts that only they use. */
  readonly markers: readonly Instruction[];
}

const isLifetimeMarker = (user: Instruction): boolean => intrinsicOf(user)?.kind === IntrinsicKind.Lifetime;

/** With typed pointers, a marker takes the address as an `i8*`. */
const isSameAddress = ({ op, operands }: Instruction): boolean =>
  op === Op.BitCast || (op === Op.GetElementPtr && operands.slice(1).every(index => isConstant(index) && isZero(index)));

const accessedValue = (access: Instruction): Instruction['operands'][number] => (access.op === Op.Load ? access : access.operands[0]);

/** The variable, if the alloca is only ever loaded and stored whole, and always as one type. */
export function variableIn(alloca: Instruction, analyses: FunctionAnalyses): Variable | undefined {
  // After a second return from `setjmp`, memory may hold a value that no edge brings.
  if (alloca.flags & (Flag.InAlloca | Flag.SwiftError) || analyses.hasHiddenEdges) return undefined;
  const { uses, layout, body } = analyses;
  const accesses = new Set<Instruction>();
  const markers = new Set<Instruction>();
  const isOtherUse = (user: Instruction, index: number): boolean => {
    if (user.op === Op.Load || (user.op === Op.Store && index === 1)) {
      accesses.add(user);
      return !isPlainAccess(user);
    }
    markers.add(user);
    if (isLifetimeMarker(user)) return false;
    return !isSameAddress(user) || uses.some(user, marker => !markers.add(marker) || !isLifetimeMarker(marker));
  };
  if (uses.some(alloca, isOtherUse)) return undefined;
  const all = [...accesses].toSorted((a, b) => a.id - b.id);
  const declared = alloca.subjectType!;
  const type = all.length === 0 ? declared.erased : accessedValue(all[0]).type;
  if (all.some(access => accessedValue(access).type !== type)) return undefined;
  // rustc allocates bytes, and then uses them as one value.
  const isDeclared = type === declared.erased;
  if (!isDeclared && (objectSize(alloca, body) ?? -1) !== layout.of(type)?.allocSize) return undefined;
  return {
    alloca,
    type: isDeclared ? declared : type,
    loads: all.filter(({ op }) => op === Op.Load),
    stores: all.filter(({ op }) => op === Op.Store),
    markers: [...markers],
  };
}
