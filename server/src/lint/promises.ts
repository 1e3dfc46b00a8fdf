/** Code that breaks what an attribute promises. */
import { Range } from '../analysis/facts/range';
import { promisedRange } from '../analysis/facts/promises';
import { declaredEffects } from '../analysis/memory/effects';
import { argumentHas, variableOf } from '../analysis/memory/objects';
import { code } from '../analysis/wording';
import {
  Access as Effect,
  type Attribute,
  type AttributeName,
  EVERY_LOCATION,
  Location,
  findAttribute,
  hasAttribute,
} from '../ir/attributes';
import { Op } from '../ir/opcodes';
import { TypeKind, addressSpaceOf } from '../ir/types';
import { type Global, type Instruction, type Value, attachmentOf } from '../ir/values';
import { type Access, actionOf } from './access';
import { causeOf } from './causes';
import type { Inspection } from './inspection';
import type { Mistake } from './mistake';
import { actorOf, nameOf } from './words';

/** A place at which something is promised of a value. */
export interface Promised {
  readonly instruction: Instruction;
  /** Such as "Argument 2". */
  readonly subject: string;
  /** The function whose header may hold the promise. */
  readonly global?: Global;
}

const IS_POISON = 'That makes it poison, and the optimiser may remove any check of it';

const promisedBy = (global: Global | undefined): Mistake['declarations'] => global && [{ global, note: 'the function is declared here' }];

export function reportNull(value: Value, { instruction, subject, global }: Promised, inspection: Inspection): void {
  const { remark, evidence } = causeOf(value, instruction, inspection);
  inspection.report({
    rule: 'broken-nonnull',
    instruction,
    focus: value,
    evidence,
    declarations: promisedBy(global),
    message: () => `${subject} is null${remark}, but it is promised to be \`nonnull\`. ${IS_POISON}`,
  });
}

function describeRange(range: Range): string {
  const isSigned = range.isUnbroken(true),
    [low, high] = range.bounds(isSigned);
  if (low === high) return String(low);
  return isSigned || range.isUnbroken(false) ? `in [${low}, ${high}]` : `anything but ${describeRange(range.complement())}`;
}

export function checkRange(value: Value, allowed: Range, { instruction, subject, global }: Promised, inspection: Inspection): void {
  const range = inspection.rangeAt(value, instruction);
  if (range === undefined || allowed.isEmpty || range.overlaps(allowed)) return;
  const { remark, evidence } = causeOf(value, instruction, inspection);
  inspection.report({
    rule: 'broken-range',
    instruction,
    focus: value,
    evidence,
    declarations: promisedBy(global),
    message: () =>
      `${subject} is ${describeRange(range)}${remark}, but its \`range\` promises that it is ${describeRange(allowed)}. ${IS_POISON}`,
  });
}

export const rangeOfAttribute = ({ bounds }: Attribute, { type }: Value): Range => Range.halfOpen(type.scalar.bits, bounds![0], bounds![1]);

export const isNullAt = (value: Value, place: Instruction, inspection: Inspection): boolean =>
  value.type.kind === TypeKind.Pointer && inspection.constantAt(value, place)?.op === Op.Zero;

export function checkReturn(ret: Instruction, inspection: Inspection): void {
  const { global, definition } = inspection.body,
    { attributes, resultAttributes } = definition,
    value = ret.operands.length > 0 ? ret.operands[0] : undefined;
  if (hasAttribute(attributes, 'noreturn') && !inspection.analyses.hasHiddenEdges) {
    inspection.report({
      rule: 'broken-noreturn',
      instruction: ret,
      evidence: [],
      declarations: promisedBy(global),
      message: () => `${nameOf(global)} is declared \`noreturn\`, but this returns. The optimiser may delete all that follows a call to it`,
    });
  }
  if (value === undefined || resultAttributes === undefined) return;
  const promise = { instruction: ret, subject: 'The result', global },
    range = findAttribute(resultAttributes, 'range');
  if (hasAttribute(resultAttributes, 'nonnull') && isNullAt(value, ret, inspection)) reportNull(value, promise, inspection);
  if (range !== undefined) checkRange(value, rangeOfAttribute(range, value), promise, inspection);
}

/** For a load with metadata, from a variable whose value is `source`. */
export function checkLoadedValue(load: Instruction, source: Value, inspection: Inspection): void {
  const promise = { instruction: load, subject: 'The loaded value' },
    range = load.type.kind === TypeKind.Integer ? promisedRange(load, inspection.body) : undefined;
  if (attachmentOf(load, 'nonnull') !== undefined && isNullAt(source, load, inspection)) reportNull(source, promise, inspection);
  if (range !== undefined) checkRange(source, range, promise, inspection);
}

const ANY_WRITE = Effect.Write * EVERY_LOCATION;
const MAY_DROP_CALLS = 'The optimiser may delete, merge or move the calls to it';
// prettier-ignore
const EFFECT_ATTRIBUTES: readonly AttributeName[] = [
  'memory', 'readnone', 'readonly', 'argmemonly', 'inaccessiblememonly', 'inaccessiblemem_or_argmemonly',
];

/** What a function's attributes allow it to do to memory. */
export class MemoryPromises {
  /** Whether the function's attributes forbid any access. It tests the writes, since `allows` lets a function read what it may write. */
  readonly limitsAny: boolean;
  private readonly effects: number;
  private allocasStayInside: boolean | undefined = undefined;

  constructor(private readonly inspection: Inspection) {
    this.effects = declaredEffects(inspection.body.definition.attributes);
    this.limitsAny = (this.effects & ANY_WRITE) !== ANY_WRITE;
  }

  checkAccess(access: Access): void {
    const { origin } = access.target;
    if (origin.op !== Op.Argument && !this.limitsAny) return;
    const { body } = this.inspection,
      isWrite = access.verb === 'writes';
    // Reading constant memory is no effect, and metadata or a GPU's address space may say that it is that.
    if (!isWrite && (addressSpaceOf(access.pointer.type) !== 0 || attachmentOf(access.instruction, 'invariant.load'))) return;
    if (origin.op === Op.Argument) {
      if (argumentHas(origin, 'readnone', body)) return this.reportParameter(access, 'readnone');
      if (isWrite && argumentHas(origin, 'readonly', body)) return this.reportParameter(access, 'readonly');
      if (!this.allows(Location.Argument, isWrite) && !argumentHas(origin, 'byval', body)) this.reportAccess(access, 'through ');
    } else if (origin.op === Op.Global) {
      if (this.allows(Location.Other, isWrite) || this.allows(Location.Errno, isWrite) || variableOf(origin)?.isConstant !== false) return;
      this.reportAccess(access, '');
    } else if (isWrite && origin.op === Op.Load && (this.effects & ANY_WRITE) === 0 && this.keepsAllocasInside()) {
      this.reportAccess(access, 'through the loaded pointer ');
    }
  }

  checkOutput(call: Instruction): void {
    if ((this.effects & ANY_WRITE) === 0) this.reportEffect(call, () => `${actorOf(call)} writes output`);
  }

  /** A function that may write somewhere may also read back what it has written. */
  private allows(location: Location, isWrite: boolean): boolean {
    return ((this.effects >> location) & (isWrite ? Effect.Write : Effect.ReadWrite)) !== 0;
  }

  /** Whether no pointer that is loaded can lead to memory that the function itself has made. */
  private keepsAllocasInside(): boolean {
    const { analyses, body } = this.inspection;
    return (this.allocasStayInside ??= body.values.every(value =>
      value.op === Op.Alloca
        ? analyses.aliasing.captures.isConfined(value)
        : !(value.call !== undefined && value.type.kind === TypeKind.Pointer) && !argumentHas(value, 'byval', body),
    ));
  }

  private reportParameter(access: Access, limit: AttributeName): void {
    const { origin } = access.target;
    this.inspection.report({
      rule: 'broken-readonly',
      instruction: access.instruction,
      focus: access.pointer,
      evidence: [{ instruction: origin as Instruction, note: `declared ${code(limit)} here` }],
      message: () =>
        `${actionOf(access)} through ${nameOf(origin)}, which is declared ${code(limit)}. ` +
        `The optimiser may assume in each caller that the memory is ${access.verb === 'writes' ? 'unchanged' : 'not read'}`,
    });
  }

  /** `link` goes between the verb and the name of the access's origin. */
  private reportAccess(access: Access, link: string): void {
    this.reportEffect(access.instruction, () => `${actionOf(access)} ${link}${nameOf(access.target.origin)}`, access.pointer);
  }

  private reportEffect(instruction: Instruction, action: () => string, focus?: Value): void {
    const { global, definition } = this.inspection.body,
      names = EFFECT_ATTRIBUTES.filter(name => hasAttribute(definition.attributes, name)),
      promise = names.map(name => code(name !== 'memory' ? name : this.effects === 0 ? 'memory(none)' : 'memory(…)')).join(' and ');
    this.inspection.report({
      rule: 'broken-memory',
      instruction,
      focus,
      evidence: [],
      declarations: promisedBy(global),
      message: () => `${action()}, but ${nameOf(global)} promises with ${promise} that it does not. ${MAY_DROP_CALLS}`,
    });
  }
}
