/** Keeps a fix within what the file's own version of LLVM reads. */
import { isZero } from '../ir/constants';
import { Feature, type Module } from '../ir/module';
import { Flag, Op, isComparison, opcodeName } from '../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../ir/types';
import { type Global, type Instruction, type Value, calleeOf, isConstant, isGlobal, isLocal } from '../ir/values';
import { FLOAT_LITERALS_VERSION, SPLAT_VERSION, flagsNewerThan, hasIntrinsic, hasKeyword, versionOf } from '../ir/versions';
import { type PrintStyle, READING_STYLE, isPrintable, printInstruction, printValue } from '../syntax/printer';
import { type Rewrite, type Step, isNew } from './rewrite';

const TYPED_STYLE = { ...READING_STYLE, usesPointees: true };
const OPAQUE_POINTER = /(?<![-\w$.%@"])ptr(?![-\w$.])/;

/** How the file's own LLVM spells types and constants. */
export const spellingOf = (module: Module): Omit<PrintStyle, 'nameOf'> => ({
  usesSplat: (module.features & Feature.SplatConstants) !== 0,
  usesPointees: module.hasTypedPointers,
  // Version 23 reads both spellings, and its first snapshots only the older.
  usesFloatBits: (module.features & Feature.FloatLiterals) !== 0 || versionOf(module) > FLOAT_LITERALS_VERSION,
  lacksPoison: !hasKeyword(module, 'poison'),
});

/** Every flag that is new to LLVM only adds poison, so the rewriter may leave out those that the file cannot spell. */
export const spellableFlags = (op: Op, flags: number, module: Module): number =>
  flags === 0 ? 0 : flags & ~flagsNewerThan(versionOf(module), op, flags);

/** An instruction keeps the flags that it has: they are evidence enough. */
export const flagsAfter = ({ op, flags: present }: Instruction, flags: number, module: Module): number =>
  spellableFlags(op, flags, module) | (flags & present);

/** Whether the rewrite can be written into this module's text. A finding whose rewrite cannot is dropped. */
export function isExpressible(rewrite: Rewrite, module: Module): boolean {
  if (rewrite.length === 0) return true;
  const only = rewrite[0];
  if (rewrite.length === 1 && only.kind === 'flags') return flagsAfter(only.instruction, only.flags, module) !== only.instruction.flags;
  for (let i = 0; i < rewrite.length; i++) if (!isStepExpressible(rewrite[i], module)) return false;
  return true;
}

/** The next instruction must return the result of such a call, at most through one `bitcast`. */
export function mustBeReturned(instruction: Instruction): boolean {
  if (instruction.op !== Op.Call) return false;
  const callee = calleeOf(instruction);
  return (instruction.flags & Flag.MustTail) !== 0 || (isGlobal(callee) && callee.symbol.startsWith('llvm.experimental.deoptimize'));
}

const isForcedReturn = ({ op, previous }: Instruction): boolean =>
  previous !== undefined && (mustBeReturned(previous) || (op === Op.Ret && previous.op === Op.BitCast && isForcedReturn(previous)));

function isStepExpressible(step: Step, module: Module): boolean {
  if (isForcedReturn(step.instruction) || (step.kind === 'replace' && mustBeReturned(step.instruction))) return false;
  switch (step.kind) {
    case 'replace':
      return canStandFor(step.by, step.instruction, module);
    case 'insert':
      return canBeWritten(step.added, module);
    case 'terminate':
      return canBeWritten(step.by, module);
    case 'operand': {
      const {
          instruction: { operands, call },
          index,
          value,
        } = step,
        isCallee = call !== undefined && index === operands.length - 1;
      if (step.instruction.op === Op.Switch) return canBeWritten(value, module);
      if (!isCallee || !isGlobal(value)) return canStandFor(value, operands[index], module);
      if (addressSpaceOf(operands[index].type) !== module.layout.programAddressSpace) return false;
      return canBeWritten(value, module) && (!module.hasTypedPointers || value.definition?.valueType === step.instruction.subjectType);
    }
    default:
      return true;
  }
}

/** Whether a constant is spelled the same whatever its type points to. */
export const fitsAnyPointee = ({ op }: Value): boolean => op === Op.Zero || op === Op.Undef || op === Op.Poison;

/**
 * No constant may be an `x86_amx` or an opaque struct, and neither `x86_mmx` nor every target's type has a zero. A
 * pointer of zero bits is printed as `null`, which in some address spaces is all ones.
 */
function isForbiddenConstant({ op, type: { kind, opaque, count } }: Value, { layout }: Module): boolean {
  if (opaque || kind === TypeKind.Amx) return true;
  return (
    op === Op.Zero &&
    (kind === TypeKind.Mmx || kind === TypeKind.Target || (kind === TypeKind.Pointer && !layout.pointer(count).isNullZero))
  );
}

function canStandFor(value: Value, original: Value, module: Module): boolean {
  if (fitsAnyPointee(value)) return !isForbiddenConstant(value, module);
  if (!canBeWritten(value, module)) return false;
  if (!module.hasTypedPointers) return true;
  const isUntyped = original.writtenType === original.type && original.type.scalar.kind === TypeKind.Pointer;
  return !isUntyped && value.writtenType === original.writtenType;
}

function canBeWritten(value: Value, module: Module): boolean {
  if (value.op === Op.Integer || (isLocal(value) && !isNew(value))) return true;
  if ((isConstant(value) && !isPrintable(value)) || !hasKnownParts(value, module)) return false;
  return (
    !module.hasTypedPointers ||
    !OPAQUE_POINTER.test(isConstant(value) ? printValue(value, TYPED_STYLE) : printInstruction(value, TYPED_STYLE))
  );
}

/** A named struct does not keep what its fields point to, so a pointer read from memory as one of them cannot be checked. */
const hidesPointees = ({ type, writtenType, operands }: Value): boolean =>
  writtenType === type && operands.some(member => member.writtenType !== member.type);

/** Whether the file's own declaration of the name, if it has one, suits a call that states no address space. */
function isPlainCallee({ symbol, definition }: Global, module: Module): boolean {
  const declared = module.globalNamed(symbol)?.definition;
  return (
    declared === undefined ||
    (declared.addressSpace === module.layout.programAddressSpace && declared.valueType.erased === definition?.valueType.erased)
  );
}

function hasKnownParts(value: Value, module: Module): boolean {
  if (isGlobal(value)) {
    if (value.intrinsic === undefined) return true;
    return (module.globalNamed(value.symbol) !== undefined || hasIntrinsic(module, value.intrinsic.name)) && isPlainCallee(value, module);
  }
  if (isConstant(value) && isForbiddenConstant(value, module)) return false;
  if (value.op === Op.Splat && value.type.variant && !isZero(value) && versionOf(module) < SPLAT_VERSION) return false;
  if (value.op === Op.Aggregate && module.hasTypedPointers && hidesPointees(value)) return false;
  const computation = isLocal(value) ? value : value.expression;
  if (computation !== undefined && module.hasTypedPointers && !agreesOnPointees(computation)) return false;
  if (isLocal(value)) return hasKeyword(module, opcodeName(value.op)) && value.operands.every(operand => canBeWritten(operand, module));
  if (computation !== undefined && spellableFlags(computation.op, computation.flags, module) !== computation.flags) return false;
  return value.operands.every(operand => hasKnownParts(operand, module));
}

/** What typed pointers demand beyond opaque ones. */
function agreesOnPointees({ op, operands, writtenType, subjectType }: Instruction): boolean {
  const pointsTo = (pointer: Value, type: Type | undefined): boolean => pointer.writtenType.scalar.element === type;
  const allAre = (values: readonly Value[], type: Type): boolean => values.every(value => value.writtenType === type);
  switch (op) {
    case Op.Load:
      return pointsTo(operands[0], writtenType);
    case Op.Store:
      return pointsTo(operands[1], operands[0].writtenType);
    case Op.GetElementPtr:
      return pointsTo(operands[0], subjectType);
    case Op.Select:
      return allAre(operands.slice(1), writtenType);
    case Op.Phi:
    case Op.Freeze:
      return operands.every(operand => fitsAnyPointee(operand) || operand.writtenType === writtenType);
    case Op.Call:
      return subjectType!.members.every((parameter, i) => operands[i].writtenType === parameter);
    // A named struct does not keep what its fields point to.
    case Op.InsertValue:
    case Op.InsertElement:
    case Op.ShuffleVector:
      return operands[1].writtenType === operands[1].type;
    default:
      return !isComparison(op) || fitsAnyPointee(operands[1]) || allAre(operands, operands[0].writtenType);
  }
}
