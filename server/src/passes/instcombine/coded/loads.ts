/** Loads whose value is known: from a constant, or from what was just stored, loaded, set or copied. */
import { attachedNode } from '../../../analysis/metadata-operands';
import type { Location } from '../../../analysis/memory/aliasing';
import { alignLogOf, isVolatileCall, mayReturnTwice } from '../../../analysis/memory/calls';
import { intrinsicOf, isPlainAccess } from '../../../analysis/memory/effects';
import { constantContentsOf, isPlainNumber, loadFromConstant, readConstant, readFilled } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import type { Address } from '../../../analysis/memory/pointers';
import { Access } from '../../../ir/attributes';
import { containsConstant, isUndefined, isZero, poison, zero } from '../../../ir/constants';
import { Flag, Op, Ordering, isCall } from '../../../ir/opcodes';
import { type Type, TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, attachmentOf, isConstant, isLocal, orderingOf } from '../../../ir/values';
import { newCast, newLoad } from '../../../rewrite/build';
import { newInstruction, replace } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, found, replaced, valueRule } from './declare';

const FROM_CONSTANT = valueRule('load-constant', 'it is read from a constant');
const STORED = valueRule('load-stored', 'that was written here, and nothing has changed it since');
const LOADED = valueRule('load-loaded', 'it was loaded before, and nothing has changed it since');
const COPIED = valueRule('load-copied', 'these bytes are a copy, so they can be read where they came from', Effect.Canonicalises);

/** How far back in its block a load looks. */
const MOST_SCANNED = 40;
const MOST_SET_BYTES = 64;

const isMemoryIntrinsic = (call: Instruction): boolean => /^mem(?:set|cpy|move)(?:\.inline)?$/.test(intrinsicOf(call)?.name ?? '');

/** The nearest instruction that writes or loads all of these bytes, if nothing after it may change them. */
function sourceOf(start: Instruction, address: Address, size: number, analyses: FunctionAnalyses): Instruction | undefined {
  const { aliasing, layout } = analyses,
    { addresses } = aliasing;
  let source = start.previous,
    mayBeChanged = false;
  // Most loads have no source, so aliasing is asked only once one has been found.
  for (let left = MOST_SCANNED; source !== undefined; source = --left > 0 ? source.previous : undefined) {
    const { op, operands } = source;
    if (op === Op.Load || op === Op.Store || (op === Op.Call && operands.length === 5 && isMemoryIntrinsic(source))) {
      const other = addresses.of(operands[op === Op.Store ? 1 : 0]);
      if (other.base === address.base && other.offset <= address.offset) {
        const length =
          op === Op.Call
            ? operands[2].op === Op.Integer
              ? Number((operands[2] as Constant).bits)
              : 0
            : (layout.of((op === Op.Load ? source : operands[0]).type)?.storeSize ?? 0);
        if (op === Op.Load ? other.offset === address.offset && length === size : address.offset + size <= other.offset + length) break;
      }
    }
    mayBeChanged ||= op >= Op.Store || (op === Op.Load && !isPlainAccess(source));
  }
  if (source === undefined || !(source.op === Op.Call ? !isVolatileCall(source) : isPlainAccess(source))) return undefined;
  if (!mayBeChanged) return source;
  const location: Location = { address, start: address.offset, end: address.offset + size, isExact: true, access: start };
  for (let between = start.previous!; between !== source; between = between.previous!) {
    if (between.op === Op.Load && isPlainAccess(between)) continue;
    if (aliasing.accessTo(between, location) & Access.Write || (isCall(between.op) && mayReturnTwice(between))) return undefined;
  }
  return source;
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

function standsFor(earlier: Instruction, load: Instruction, { body }: FunctionAnalyses): boolean {
  // One poison lane would spoil the others.
  if (earlier.type !== load.type && load.type.kind === TypeKind.Vector) return false;
  if (earlier.attachments === undefined || attachmentOf(earlier, 'noundef') !== undefined) return true;
  return POISONING.every(
    kind =>
      attachmentOf(earlier, kind) === undefined ||
      (earlier.type === load.type && attachedNode(earlier, kind, body.module) === attachedNode(load, kind, body.module)),
  );
}

/** What a value of `type` is when each of its bytes is `byte`. */
export function filledWith(byte: Value, type: Type, { layout }: FunctionAnalyses): Constant | undefined {
  const size = layout.of(type)?.storeSize ?? Infinity;
  if (byte.op !== Op.Integer || (size > MOST_SET_BYTES && !isZero(byte))) return undefined;
  return isZero(byte) ? zero(type) : readFilled(byte as Constant, size, type, layout);
}

/** What `load` would give from `address`, where `source` has those bytes. */
function valueFrom(source: Instruction, address: Address, load: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const {
      layout,
      aliasing: { addresses },
    } = analyses,
    { op, operands } = source;
  if (op === Op.Load) return standsFor(source, load, analyses) ? reinterpreted(source, load, analyses) : undefined;
  const offset = address.offset - addresses.of(operands[op === Op.Store ? 1 : 0]).offset;
  if (op === Op.Call) return intrinsicOf(source)!.name.startsWith('memset') ? filledWith(operands[1], load.type, analyses) : undefined;
  const [value] = operands;
  if (isConstant(value) && value.type !== load.type) return readConstant(value, offset, load.type, layout);
  return offset === 0 ? reinterpreted(value, load, analyses) : undefined;
}

const isWritable = (constant: Constant | undefined): constant is Constant =>
  constant !== undefined && !containsConstant(constant, part => part.op === Op.Opaque);

function loadOfCopy(load: Instruction, address: Address, size: number, copy: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const {
      layout,
      aliasing: { addresses },
    } = analyses,
    [to, from, length] = copy.operands,
    origin = addresses.of(from);
  const original = { ...origin, offset: origin.offset + address.offset - addresses.of(to).offset };
  const evidence = [{ instruction: copy, note: 'Copied here' }];
  const contents = original.base.terms.length === 0 ? constantContentsOf(original.object, analyses.body.module) : undefined;
  const constant = contents && readConstant(contents, original.offset, load.type, layout);
  if (isWritable(constant)) return replaced(FROM_CONSTANT, load, constant, evidence);
  const source = sourceOf(copy, original, size, analyses),
    value = source && valueFrom(source, original, load, analyses);
  if (value !== undefined) return replaced(STORED, load, value, [{ instruction: source!, note: 'The value comes from here' }, ...evidence]);
  // Only a copy into a local that is read whole may go once the load passes it by.
  if (address.object.op !== Op.Alloca || (length as Constant).bits !== BigInt(size)) return undefined;
  const added = newLoad(load.writtenType, from, alignLogOf(copy, 1));
  return found(COPIED, load, [{ kind: 'insert', instruction: copy, added }, ...replace(load, added)], evidence);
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

export const foldLoad: Fold = (load, analyses) => {
  if (load.flags & Flag.Volatile || orderingOf(load) !== Ordering.NotAtomic) return undefined;
  const address = analyses.aliasing.addresses.of(load.operands[0]);
  const constant = isConstant(address.object) || address.object.op === Op.Select ? foldConstantLoad(load, address, analyses) : undefined;
  if (constant !== undefined) return replaced(FROM_CONSTANT, load, constant);
  const size = analyses.layout.of(load.type)?.storeSize,
    source = size ? sourceOf(load, address, size, analyses) : undefined;
  if (source === undefined) return undefined;
  if (source.op === Op.Call && !intrinsicOf(source)!.name.startsWith('memset')) return loadOfCopy(load, address, size!, source, analyses);
  const isLoad = source.op === Op.Load,
    value = valueFrom(source, address, load, analyses);
  return value && replaced(isLoad ? LOADED : STORED, load, value, [{ instruction: source, note: isLoad ? 'Loaded here' : 'Written here' }]);
};
