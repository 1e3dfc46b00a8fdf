/** Loads whose value is known: from a constant, or from what was stored, loaded, set or copied before. */
import { constantContentsOf, isPlainNumber, loadFromConstant, readConstant } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import type { Location } from '../../../analysis/memory/location';
import { alignLogOf, mayReturnTwice } from '../../../analysis/memory/calls';
import { type SeenValue, contentsBefore, valueAssignedTo, valueOnEveryPath, valueSeenAt } from '../../../analysis/memory/contents';
import { intrinsicOf, isPlainAccess } from '../../../analysis/memory/effects';
import type { Address } from '../../../analysis/memory/pointers';
import { accessOnLine, linesOf } from '../../../analysis/memory/wording';
import { lineOf } from '../../../analysis/wording';
import { Access } from '../../../ir/attributes';
import { containsConstant, integerIn, isUndefined, isZero, poison, zero } from '../../../ir/constants';
import type { DataLayout } from '../../../ir/data-layout';
import { Op, isCall, isComputation } from '../../../ir/opcodes';
import { type Type, TypeKind, isAggregate, lengthOf, memberOf } from '../../../ir/types';
import { type Constant, type Instruction, type Value, attachmentOf, isConstant, isLocal } from '../../../ir/values';
import { newCast, newLoad, newMemberAccess } from '../../../rewrite/build';
import { newInstruction, replace } from '../../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, describe } from '../../finding';
import { type Fold, type FoldFinding, because, found, replaced, rules } from '../rule';

export const RULES = rules({
  'load-constant': {
    reason: 'it is read from a constant',
    example: ['@limit = constant i32 100', '%r = load i32, ptr @limit', 'ret i32 %r'],
  },
  'load-stored': {
    reason: 'that value was written to this address, and nothing has changed it since',
    example: [
      'store i32 %x, ptr %p',
      '%a = getelementptr i8, ptr %p, i64 4',
      'store i32 0, ptr %a',
      '%r = load float, ptr %p',
      'ret float %r',
    ],
  },
  'load-fields': {
    reason: 'the value that was stored to each of them is still at hand',
    effect: Effect.Canonicalises,
    claim: ({ instruction }) => `${describe(instruction)} can be built from its fields with \`insertvalue\``,
    title: ({ instruction }) => `Build ${describe(instruction).slice(1, -1)} from its fields`,
    example: [
      '%a = alloca { i32, i32 }',
      'store i32 %x, ptr %a',
      '%second = getelementptr i8, ptr %a, i64 4',
      'store i32 %y, ptr %second',
      '%r = load { i32, i32 }, ptr %a',
      'ret { i32, i32 } %r',
    ],
  },
  'load-loaded': {
    reason: 'the same address was loaded before, and nothing has changed it since',
    example: ['%a = load i32, ptr %p', '%b = load i32, ptr %p', 'call void @use(i32 %a)', 'ret i32 %b'],
  },
  'load-copied': {
    reason: 'that is where these bytes were copied from',
    claim: ({ instruction, evidence: [{ instruction: copy }] }) =>
      `${describe(instruction)} can be loaded straight from ${describe(copy.operands[1])}, before ${accessOnLine(copy)}`,
    effect: Effect.Canonicalises,
    example: [
      '%a = alloca ptr',
      'call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)',
      'store i8 0, ptr %p',
      '%r = load ptr, ptr %a',
      'ret ptr %r',
    ],
  },
});

/** How far back in its block a load looks for another. */
const MOST_SCANNED = 40;

/** The nearest load of the same bytes in the block, if nothing after it may change them. */
function earlierLoadOf(load: Instruction, location: Location, { aliasing, layout }: FunctionAnalyses): Instruction | undefined {
  const { base, offset } = location.address;
  let earlier = load.previous;
  // Most loads have none, so aliasing is asked only once one has been found.
  for (let left = MOST_SCANNED; earlier !== undefined; earlier = --left > 0 ? earlier.previous : undefined) {
    if (earlier.op !== Op.Load) continue;
    const address = aliasing.addresses.of(earlier.operands[0]);
    if (address.base !== base || address.offset !== offset) continue;
    if (earlier.type === load.type || layout.of(earlier.type)?.storeSize === location.end - location.start) break;
  }
  if (earlier === undefined || !isPlainAccess(earlier)) return undefined;
  for (let between = load.previous!; between !== earlier; between = between.previous!) {
    if (isComputation(between.op) || (between.op === Op.Load && isPlainAccess(between))) continue;
    if (aliasing.accessTo(between, location) & Access.Write || (isCall(between.op) && mayReturnTwice(between))) return undefined;
  }
  return earlier;
}

/** The same bytes as another type. An integer does not become a pointer, since it would have no provenance. */
function reinterpreted(value: Value, load: Instruction, { layout }: FunctionAnalyses): Value | undefined {
  const { type } = load,
    from = value.type;
  if (from === type) {
    const needsCast =
      type.kind === TypeKind.Pointer && load.writtenType !== type && value.writtenType !== load.writtenType && value.op !== Op.Zero;
    return needsCast && isLocal(value) && value.writtenType !== type ? newCast(Op.BitCast, value, load.writtenType) : value;
  }
  const bits = layout.bitsOf(type);
  if (bits === 0 || bits % 8 !== 0 || bits !== layout.bitsOf(from)) return undefined;
  return isPlainNumber(type.scalar) && isPlainNumber(from.scalar) ? newCast(Op.BitCast, value, type) : undefined;
}

/** Without `!noundef`, these make a load poison where another load of the same bytes is not. */
const POISONING = ['range', 'nonnull', 'align', 'nofpclass'];

function standsFor(earlier: Instruction, load: Instruction): boolean {
  // One poison lane would spoil the others.
  if (earlier.type !== load.type && load.type.kind === TypeKind.Vector) return false;
  if (earlier.attachments === undefined || attachmentOf(earlier, 'noundef') !== undefined) return true;
  // The nodes themselves may be missing from a pasted function, so their numbers are compared.
  return POISONING.every(kind => {
    const node = attachmentOf(earlier, kind)?.node;
    return node === undefined || (earlier.type === load.type && node === attachmentOf(load, kind)?.node);
  });
}

const isWritable = (constant: Constant | undefined): constant is Constant =>
  constant !== undefined && !containsConstant(constant, part => part.op === Op.Opaque);

/** What a load gives that reads `offset` bytes into a stored value. */
function partOf(stored: Value, offset: number, load: Instruction, analyses: FunctionAnalyses): Value | undefined {
  if (offset === 0 && (stored.type === load.type || !isAggregate(stored.type))) return reinterpreted(stored, load, analyses);
  const fields = isLocal(stored) ? fieldsOf(stored.type, analyses.layout) : undefined,
    index = fields?.findIndex(field => field.offset === offset && field.type === load.type) ?? -1;
  return index < 0 ? undefined : newMemberAccess(Op.ExtractValue, load.type, [stored], [index]);
}

const MOST_FIELDS = 8;

/** The members of a small struct or array, with their offsets. */
function fieldsOf(type: Type, layout: DataLayout): { type: Type; offset: number }[] | undefined {
  const sizes = isAggregate(type) && lengthOf(type) <= MOST_FIELDS ? layout.of(type) : undefined;
  if (sizes === undefined) return undefined;
  return Array.from({ length: lengthOf(type) }, (_, i) => ({
    type: memberOf(type, i)!,
    offset: type.kind === TypeKind.Struct ? sizes.offsets[i] : i * layout.of(type.element)!.allocSize,
  }));
}

/** Front ends return a small struct by storing its fields to a local, and loading the whole. */
function forwardFields(load: Instruction, location: Location, analyses: FunctionAnalyses): Finding | undefined {
  const fields = location.address.object.op === Op.Alloca ? fieldsOf(load.type, analyses.layout) : undefined;
  if (fields === undefined || fields.length === 0) return undefined;
  const writes = new Set<Instruction>();
  let whole: Value = poison(load.type);
  for (const [index, { type, offset }] of fields.entries()) {
    const start = location.start + offset,
      seen = valueSeenAt(load, location.withBounds(start, start + analyses.layout.of(type)!.storeSize), type, analyses);
    if (seen === undefined || seen.isUninitialised || seen.value.type !== type) return undefined;
    if (isConstant(seen.value) && !isWritable(seen.value)) return undefined;
    whole = newMemberAccess(Op.InsertValue, load.type, [whole, seen.value], [index]);
    for (const write of seen.writes) writes.add(write);
  }
  const evidence = [...writes].map(instruction => ({ instruction, note: 'written here' }));
  return replaced(RULES['load-fields'], load, whole, evidence);
}

function forwardWrite(load: Instruction, seen: SeenValue, analyses: FunctionAnalyses): FoldFinding | undefined {
  const { value, offset } = seen,
    forwarded = isConstant(value) && !isWritable(value) ? undefined : partOf(value, offset, load, analyses);
  if (forwarded === undefined) return undefined;
  const { writes, copy } = seen;
  const evidence = [evidenceOf(writes[0], copy)];
  for (let i = 1; i < writes.length; i++) evidence.push(evidenceOf(writes[i], copy));
  if (copy !== undefined && writes[0] !== copy) evidence.push(evidenceOf(copy, copy));
  // At `-O0` one instruction in seven gets this finding, so it is made in one piece.
  return {
    rule: writes[0] === copy ? RULES['load-constant'] : RULES['load-stored'],
    instruction: load,
    evidence,
    rewrite: replace(load, forwarded),
    cause: () => originOf(seen),
  };
}

const evidenceOf = (write: Instruction, copy: Instruction | undefined): Evidence => ({
  instruction: write,
  note: write === copy ? 'copied here' : 'written here',
});

function originOf({ writes, copy }: SeenValue): string {
  if (writes[0] === copy) return `${accessOnLine(copy)} copied that from a constant`;
  const origin = writes.length === 1 ? `${accessOnLine(writes[0])} wrote that` : `on each path ${linesOf(writes, 'or')} wrote that`;
  return copy === undefined ? `${origin}, and nothing has changed it since` : `${origin}, and ${accessOnLine(copy)} copied it`;
}

function forwardLoad(load: Instruction, location: Location, analyses: FunctionAnalyses): Finding | undefined {
  const earlier = earlierLoadOf(load, location, analyses);
  if (earlier === undefined || !standsFor(earlier, load)) return undefined;
  const finding = replaced(RULES['load-loaded'], load, reinterpreted(earlier, load, analyses), [
    { instruction: earlier, note: 'loaded here' },
  ]);
  return because(finding, () => `${lineOf(earlier)} loaded the same address, and nothing has changed it since`);
}

/** Only a copy into a local that is read whole may go once the load passes it by. */
function loadFromSource(load: Instruction, { address, start, end }: Location, copy: Instruction): Finding | undefined {
  const [, source, length] = copy.operands;
  if (address.object.op !== Op.Alloca || Number(integerIn(length)?.bits) !== end - start) return undefined;
  // An atomic copy may race with another thread, and a plain load may not.
  if (intrinsicOf(copy)?.name.endsWith('atomic')) return undefined;
  const added = newLoad(load.writtenType, source, alignLogOf(copy, 1));
  const rewrite = [{ kind: 'insert', instruction: copy, added } as const, ...replace(load, added)];
  return found(RULES['load-copied'], load, rewrite, [{ instruction: copy, note: 'copied here' }]);
}

function constantAt(pointer: Value, load: Instruction, { body }: FunctionAnalyses): Constant | undefined {
  if (!isConstant(pointer)) return undefined;
  const constant = isUndefined(pointer) ? poison(load.type) : loadFromConstant(pointer, load.type, body.module);
  return isWritable(constant) ? constant : undefined;
}

function foldConstantLoad(load: Instruction, address: Address, analyses: FunctionAnalyses): Value | undefined {
  const [pointer] = load.operands,
    direct = constantAt(pointer, load, analyses);
  if (direct !== undefined) return direct;
  if (pointer.op === Op.Select) {
    const [condition, a, b] = pointer.operands,
      x = constantAt(a, load, analyses),
      y = x && constantAt(b, load, analyses);
    return y && newInstruction(Op.Select, load.type, [condition, x!, y]);
  }
  const contents = constantContentsOf(address.object, analyses.body.module);
  if (contents === undefined) return undefined;
  // Every place in it holds the same.
  if (isZero(contents)) return analyses.layout.of(load.type) && zero(load.type);
  const constant = address.base.terms.length === 0 ? readConstant(contents, address.offset, load.type, analyses.layout) : undefined;
  return isWritable(constant) ? constant : undefined;
}

export const foldLoad: Fold = (load, { analyses }) => {
  if (!isPlainAccess(load)) return undefined;
  const assigned = valueAssignedTo(load, analyses);
  const forwarded = assigned && forwardWrite(load, assigned, analyses);
  if (forwarded !== undefined) return forwarded;
  const location = analyses.aliasing.locationOf(load),
    { address } = location;
  const constant = isConstant(address.object) || address.object.op === Op.Select ? foldConstantLoad(load, address, analyses) : undefined;
  if (constant !== undefined) return replaced(RULES['load-constant'], load, constant);
  if (location.start === location.end) return undefined;
  const contents = contentsBefore(load, location, load.type, analyses),
    seen = contents && valueOnEveryPath(contents, load.type, analyses);
  // Replacing a load of uninitialised memory would hide the mistake.
  if (seen?.isUninitialised) return undefined;
  return (
    (seen && forwardWrite(load, seen, analyses)) ??
    forwardLoad(load, location, analyses) ??
    forwardFields(load, location, analyses) ??
    (contents?.copy && loadFromSource(load, location, contents.copy))
  );
};
