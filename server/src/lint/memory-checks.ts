import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, attachmentOf } from '../ir/values';
import { type Access, accessBy, isWholeAlloca, pointerOf } from './access';
import { checkAddress } from './addresses';
import type { Inspection } from './inspection';
import { Lifetimes } from './lifetimes';
import { MemoryPromises, checkLoadedValue } from './promises';
import { marksUnreachable } from './running-code';
import { ADDRESS, NOUNDEF, UndefinedValues } from './undefined-values';
import { UnwrittenMemory } from './unwritten';

/** Puts each access to every lint about memory. It must be shown the instructions in reverse postorder. */
export class MemoryChecks {
  readonly lifetimes: Lifetimes;
  readonly undefinedValues: UndefinedValues;
  readonly unwritten: UnwrittenMemory;
  readonly promises: MemoryPromises;

  constructor(readonly inspection: Inspection) {
    this.lifetimes = new Lifetimes(inspection);
    this.undefinedValues = new UndefinedValues(inspection);
    this.unwritten = new UnwrittenMemory(inspection);
    this.promises = new MemoryPromises(inspection);
  }

  /** For a load, a store or an atomic update. */
  checkInstruction(instruction: Instruction): void {
    const { inspection, undefinedValues, unwritten } = this,
      { op, operands } = instruction,
      pointer = pointerOf(instruction),
      source = inspection.resolve(instruction);
    // Most accesses in unoptimised code are to a whole variable, where little can go wrong.
    const isVariable = isWholeAlloca(pointer, instruction);
    if (isVariable && (op === Op.Store || source !== instruction) && !this.lifetimes.mayBeDead(pointer)) {
      if (op === Op.Store) unwritten.passEscape(pointer);
    } else if (!marksUnreachable(instruction)) {
      const access = accessBy(instruction, inspection);
      if (access !== undefined) this.check(access);
      if (access !== undefined && op === Op.Load && source === instruction && unwritten.isUnwritten(access))
        undefinedValues.noteUnwritten(instruction);
    }
    if (op === Op.Store) {
      const value = operands[0];
      if (!isVariable || !inspection.analyses.aliasing.captures.isConfined(pointer as Instruction)) inspection.noteStore(instruction);
      if (!isVariable && value.type.kind === TypeKind.Pointer) unwritten.passEscape(inspection.targetOf(value, instruction).object);
    } else if (op === Op.Load) {
      if (source !== instruction) undefinedValues.pass(instruction);
      if (instruction.attachments === undefined) return;
      if (undefinedValues.mayBeUndefined(instruction) && attachmentOf(instruction, 'noundef'))
        undefinedValues.check(instruction, instruction, NOUNDEF);
      if (source !== instruction) checkLoadedValue(instruction, source, inspection);
    }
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
