import type { Attributes } from './attributes';
import type { GlobalDefinition } from './globals';
import { type Intrinsic, intrinsicNamed, isIntrinsicSymbol } from './intrinsics';
import { LIBRARY, type LibraryFunction } from './library';
import { emptyList } from './lists';
import type { Attachment, MetadataOperand } from './metadata';
import { Flag, Op, Ordering } from './opcodes';
import type { Type } from './types';

/** There are only three shapes of value, so that property access on one stays fast. */
export type Value = Instruction | Constant;

/** A local's name as its definition spells it, without the `%`; its number; or empty for an instruction without result. */
export type LocalName = string | number;

export const NO_VALUES: Constant[] = emptyList();
export const NO_BLOCKS: Block[] = emptyList();

export class Constant {
  /** The type with its typed pointers, where the file has those. */
  writtenType: Type;
  /** The bits of an integer or float, unsigned. */
  bits = 0n;
  /** A string's bytes, one a character. For a `blockaddress`, `%` and the block's number or the bytes of its name. */
  bytes = '';
  /** What an `Op.Expression` computes, as an instruction that belongs to no block. */
  expression: Instruction | undefined = undefined;
  /** What the analyses have derived from the constant alone, kept by `analysis/facts/lattice.ts`. */
  state: unknown = undefined;

  constructor(
    readonly op: Op,
    public type: Type,
    readonly operands: readonly Constant[] = NO_VALUES,
  ) {
    this.writtenType = type;
  }
}

/** The address of a function, variable, alias or ifunc. It keeps its identity while its definition is edited. */
export class Global extends Constant {
  /** Undefined while the definition is missing, broken or repeated. */
  definition: GlobalDefinition | undefined = undefined;
  /** Dense in its module, for side tables. */
  readonly id: number;
  /** Whether its name starts with `llvm.`. */
  readonly isReserved: boolean;
  readonly intrinsic: Intrinsic | undefined;
  /** The library function of its name, whatever its type and definition. */
  readonly library: LibraryFunction | undefined;

  /** `name` is spelled as in the file, without the `@`; `symbol` is its bytes. */
  constructor(
    type: Type,
    public name: string,
    readonly symbol: string,
  ) {
    super(Op.Global, type);
    this.id = type.table.globalCount++;
    this.isReserved = isIntrinsicSymbol(symbol);
    this.intrinsic = this.isReserved ? intrinsicNamed(symbol) : undefined;
    this.library = LIBRARY.get(symbol);
  }
}

export interface OperandBundle {
  readonly tag: string;
  readonly first: number;
  readonly count: number;
}

/** A call's operands are its arguments, then its bundles' operands, then the callee. */
export interface CallSite {
  readonly convention: string;
  readonly attributes: Attributes;
  readonly resultAttributes: Attributes;
  /** One for each argument. */
  readonly argumentAttributes: readonly Attributes[];
  readonly bundles: readonly OperandBundle[];
  /** Whether it has a `!dbg`. */
  isLocated?: boolean;
  /** Where the callee is inline assembly. */
  readonly constraints?: string;
  /** By operand, what those of type `metadata` say. */
  readonly metadata?: readonly (MetadataOperand | undefined)[];
}

/** What few instructions have. */
export class Detail {
  /** Of `extractvalue` and `insertvalue`. */
  indices: readonly number[] = [];
  ordering = Ordering.NotAtomic;
  failureOrdering = Ordering.NotAtomic;
  syncScope = '';
}

/** An instruction or an argument. */
export class Instruction {
  /** The type with its typed pointers, as the uses spell it. */
  writtenType: Type;
  /** Dense in its function; -1 until it is placed there. */
  id = -1;
  name: LocalName = '';
  /** Undefined for an argument, before insertion and after erasure. */
  block: Block | undefined = undefined;
  previous: Instruction | undefined = undefined;
  next: Instruction | undefined = undefined;
  /** Operands that name it. Debug records do not count. */
  useCount = 0;
  flags: number = Flag.None;
  /** A comparison's predicate, or an index into `ATOMIC_OPERATIONS`. */
  predicate = 0;
  /** Log2 of the stated alignment, or -1. */
  alignLog = -1;
  /** The allocated type, a GEP's source element type, or a call's function type; all as written. */
  subjectType: Type | undefined = undefined;
  /** A terminator's successors, or a phi's incoming blocks. */
  blocks: Block[] = NO_BLOCKS;
  call: CallSite | undefined = undefined;
  detail: Detail | undefined = undefined;
  attachments: Attachment | undefined = undefined;
  /** Offsets in the chunk that it was read from. */
  start = 0;
  end = 0;

  constructor(
    public op: Op,
    public type: Type,
    public operands: Value[],
  ) {
    this.writtenType = type;
  }
}

export class Block {
  id = -1;
  first: Instruction | undefined = undefined;
  last: Instruction | undefined = undefined;
  /** One entry for each edge. */
  predecessors: Block[] = NO_BLOCKS;
  /** Named by something other than a terminator or phi, such as a `blockaddress`. */
  addressTaken = false;
  erased = false;
  /** Offsets of its label; equal where it has none. */
  start = 0;
  end = 0;

  constructor(public name: LocalName) {}

  get successors(): readonly Block[] {
    return this.last!.blocks;
  }

  /** Links `instruction` in before `next`, or at the end. */
  insert(instruction: Instruction, next?: Instruction): void {
    const previous = next === undefined ? this.last : next.previous;
    instruction.block = this;
    instruction.previous = previous;
    instruction.next = next;
    if (previous === undefined) this.first = instruction;
    else previous.next = instruction;
    if (next === undefined) this.last = instruction;
    else next.previous = instruction;
  }

  remove(instruction: Instruction): void {
    const { previous, next } = instruction;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    instruction.block = undefined;
  }
}

export const isLocal = (value: Value): value is Instruction => value.op < Op.Global;
export const isConstant = (value: Value): value is Constant => value.op >= Op.Global;
export const isGlobal = (value: Value): value is Global => value.op === Op.Global;

export const calleeOf = (call: Instruction): Value => call.operands[call.operands.length - 1];
export const argumentCountOf = (call: Instruction): number => call.call!.argumentAttributes.length;
export const orderingOf = (instruction: Instruction): Ordering => instruction.detail?.ordering ?? Ordering.NotAtomic;

export function attachmentOf(instruction: Instruction, kind: string): Attachment | undefined {
  let attachment = instruction.attachments;
  while (attachment !== undefined && attachment.kind !== kind) attachment = attachment.next;
  return attachment;
}
