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

  checkLoad(load: Instruction): void {
    const { inspection, undefinedValues } = this,
      pointer = load.operands[0],
      source = inspection.resolve(load);
    // Most accesses in unoptimised code are to a whole variable, where little can go wrong.
    if (source === load || !isWholeAlloca(pointer, load) || this.lifetimes.mayBeDead(pointer)) {
      const access = this.checkAccessBy(load);
      if (access !== undefined && source === load && this.unwritten.isUnwritten(access)) undefinedValues.noteUnwritten(load);
    }
    if (source !== load) undefinedValues.pass(load);
    if (load.attachments === undefined) return;
    if (undefinedValues.mayBeUndefined(load) && attachmentOf(load, 'noundef')) undefinedValues.check(load, load, NOUNDEF);
    if (source !== load) checkLoadedValue(load, source, inspection);
  }

  checkStore(store: Instruction): void {
    const { inspection, unwritten } = this,
      { 0: value, 1: pointer } = store.operands,
      isWhole = pointer.op === Op.Alloca && isWholeAlloca(pointer, store);
    if (isWhole && !this.lifetimes.mayBeDead(pointer)) unwritten.passEscape(pointer);
    else if (!marksUnreachable(store)) this.checkAccessBy(store);
    if (!isWhole || !inspection.analyses.aliasing.captures.isConfined(pointer as Instruction)) inspection.noteStore(store);
    if (!isWhole && value.type.kind === TypeKind.Pointer && isLocal(value)) unwritten.passEscape(inspection.targetOf(value, store).object);
  }

  /** For a load, a store or an atomic update. Gives its access, unless that can concern no lint. */
  checkAccessBy(instruction: Instruction): Access | undefined {
    const pointer = pointerOf(instruction),
      target = this.inspection.targetOf(pointer, instruction),
      access = this.mayConcern(pointer, target) ? accessBy(instruction, target, this.inspection) : undefined;
    if (access !== undefined) this.check(access);
    return access;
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
