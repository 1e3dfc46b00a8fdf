/** What attributes and metadata promise of a value. */
import { type Attribute, type AttributeName, findAttribute } from '../../ir/attributes';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Constant, type Instruction, attachmentOf } from '../../ir/values';
import { resultAttribute } from '../memory/calls';
import { intrinsicOf } from '../memory/effects';
import { attachedNode } from '../metadata-operands';
import { promisesNonNull } from '../memory/objects';
import { type Lattice, NOT_NULL, OVERDEFINED, hasRange, narrowed } from './lattice';
import { Range } from './range';

/** An attribute of an argument, or of a call's result. */
export function attributeOf(value: Instruction, name: AttributeName, body: FunctionBody): Attribute | undefined {
  if (value.op === Op.Argument) return findAttribute(body.definition.parameterAttributes[value.id], name);
  return value.call === undefined ? undefined : resultAttribute(value, name);
}

const isBound = (operand: unknown, width: number): operand is Constant =>
  (operand as Constant | null)?.op === Op.Integer && (operand as Constant).type.bits === width;

/** From `range(…)`, `!range` and `vscale_range`. A value outside it is poison. */
export function promisedRange(value: Instruction, body: FunctionBody): Range | undefined {
  const width = value.type.scalar.bits,
    bounds = attributeOf(value, 'range', body)?.bounds;
  if (bounds !== undefined) return Range.halfOpen(width, bounds[0], bounds[1]);
  if (intrinsicOf(value)?.name === 'vscale') {
    const [least, most = least] = findAttribute(body.definition.attributes, 'vscale_range')?.numbers ?? [1, 0];
    return Range.between(width, BigInt(least), most === 0 ? Range.full(width).size - 1n : BigInt(most));
  }
  const operands = attachedNode(value, 'range', body.module)?.operands;
  if (operands === undefined || operands.length === 0 || operands.length % 2 !== 0 || !operands.every(operand => isBound(operand, width))) {
    return undefined;
  }
  return Range.covering(
    width,
    operands.flatMap((low, i) => (i % 2 === 0 ? [Range.halfOpen(width, low.bits, operands[i + 1].bits)] : [])),
  );
}

function hasPromisingMetadata({ attachments }: Instruction): boolean {
  for (let each = attachments; each !== undefined; each = each.next)
    if (each.kind === 'range' || each.kind === 'nonnull' || each.kind === 'dereferenceable') return true;
  return false;
}

/** What is left of a value's state, given what it is and what its attributes and metadata promise. */
export function asPromised(value: Instruction, state: Lattice, body: FunctionBody): Lattice {
  const { op, type } = value,
    mayPromise = op === Op.Load ? hasPromisingMetadata(value) : op === Op.Argument || op === Op.Alloca || value.call !== undefined;
  if (!mayPromise) return state;
  if (type.scalar.kind === TypeKind.Pointer) return state === OVERDEFINED && promisesNonNull(value, body) ? NOT_NULL : state;
  const range = hasRange(type) ? promisedRange(value, body) : undefined;
  return range === undefined ? state : narrowed(state, range, type);
}

/** The promise that `asPromised` relies on, as a clause. */
export function describePromise(value: Instruction, body: FunctionBody): string {
  for (const name of ['range', 'nonnull', 'dereferenceable'] as const) {
    if (attributeOf(value, name, body) !== undefined) return `it has the attribute \`${name}\``;
    if (attachmentOf(value, name) !== undefined) return `it has \`!${name}\` metadata`;
  }
  return value.op === Op.Argument
    ? 'it has the attribute `byval`'
    : '`vscale` is at least 1, and within any `vscale_range` of the function';
}
