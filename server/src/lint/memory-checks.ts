import type { Attributes } from '../ir/attributes';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, attachmentOf, isLocal } from '../ir/values';
import { type Access, accessBy, isWholeAlloca, pointerOf } from './access';
import { checkAddress } from './addresses';
import type { Inspection, Target } from './inspection';
import { Lifetimes } from './lifetimes';
import { MemoryPromises, checkLoadedValue } from './promises';
import { marksUnreachable } from './running-code';
import { ADDRESS, NOUNDEF, UndefinedValues } from './undefined-values';
import { UnwrittenMemory } from './unwritten';

function describesObject(attributes: Attributes): boolean {
  for (let attribute = attributes; attribute !== undefined; attribute = attribute.next) {
    const { name } = attribute;
    if (name === 'byval' || name === 'align' || name === 'readonly' || name === 'readnone' || name === '#') return true;
  }
  return false;
}

/** Puts each access to every lint about memory. It must be shown the instructions in reverse postorder. */
export class MemoryChecks {
  readonly lifetimes: Lifetimes;
  readonly undefinedValues: UndefinedValues;
  readonly unwritten: UnwrittenMemory;
  readonly promises: MemoryPromises;
  /** By parameter, whether an attribute gives the size or the alignment of its object, or limits the access to it. */
  private readonly isDescribed: readonly boolean[];

  constructor(readonly inspection: Inspection) {
    this.lifetimes = new Lifetimes(inspection);
    this.undefinedValues = new UndefinedValues(inspection);
    this.unwritten = new UnwrittenMemory(inspection);
    this.promises = new MemoryPromises(inspection);
    this.isDescribed = inspection.body.definition.parameterAttributes.map(describesObject);
  }

  /** For a load, a store or an atomic update. */
  checkInstruction(instruction: Instruction): void {
    const { inspection, undefinedValues, unwritten } = this,
      { op, operands } = instruction,
      pointer = pointerOf(instruction),
      source = op === Op.Load ? inspection.resolve(instruction) : instruction;
    // Most accesses in unoptimised code are to a whole variable, where little can go wrong.
    const isVariable = pointer.op === Op.Alloca && isWholeAlloca(pointer, instruction);
    if (isVariable && (op === Op.Store || source !== instruction) && !this.lifetimes.mayBeDead(pointer)) {
      if (op === Op.Store) unwritten.passEscape(pointer);
    } else if (op !== Op.Store || !marksUnreachable(instruction)) {
      const target = inspection.targetOf(pointer, instruction),
        access = this.mayConcern(pointer, target) ? accessBy(instruction, target, inspection) : undefined;
      if (access !== undefined) this.check(access);
      if (access !== undefined && op === Op.Load && source === instruction && unwritten.isUnwritten(access))
        undefinedValues.noteUnwritten(instruction);
    }
    if (op === Op.Store) {
      const value = operands[0];
      if (!isVariable || !inspection.analyses.aliasing.captures.isConfined(pointer as Instruction)) inspection.noteStore(instruction);
      if (!isVariable && value.type.kind === TypeKind.Pointer && isLocal(value))
        unwritten.passEscape(inspection.targetOf(value, instruction).object);
    } else if (op === Op.Load) {
      if (source !== instruction) undefinedValues.pass(instruction);
      if (instruction.attachments === undefined) return;
      if (undefinedValues.mayBeUndefined(instruction) && attachmentOf(instruction, 'noundef'))
        undefinedValues.check(instruction, instruction, NOUNDEF);
      if (source !== instruction) checkLoadedValue(instruction, source, inspection);
    }
  }

  /**
   * Most other accesses are through a pointer that comes from elsewhere. No size, alignment or contents are known of its object,
   * so it concerns a lint only if it may be undefined or freed, or if an attribute speaks of it.
   */
  mayConcern(pointer: Value, { object }: Target): boolean {
    const { op } = object;
    return (
      (op !== Op.Load && op !== Op.Phi && op !== Op.Argument) ||
      this.promises.limitsAny ||
      (op === Op.Argument && this.isDescribed[(object as Instruction).id]) ||
      this.lifetimes.mayHaveEnded(object) ||
      this.undefinedValues.mayBeUndefined(pointer)
    );
  }

  check(access: Access): void {
    const { instruction, pointer, verb } = access;
    checkAddress(access, this.inspection);
    if (verb === 'needs') return;
    this.undefinedValues.check(pointer, instruction, ADDRESS);
    // The optimiser may leave behind a load whose value nothing wants.
    if (instruction.op !== Op.Load || instruction.useCount > 0 || access.target.object.op !== Op.Alloca) this.lifetimes.checkAccess(access);
    this.promises.checkAccess(access);
    if (verb === 'writes') this.unwritten.passWrite(access);
  }
}
