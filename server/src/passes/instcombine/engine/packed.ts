/** The form in which the build hands the declared rules to the matcher. */
import type { IntrinsicName } from '../../../ir/intrinsics';
import type { Op } from '../../../ir/opcodes';
import type { Slot } from './formula';

export const enum Kind {
  /** Any value. */
  Any,
  /** The value in the slot `detail`. */
  Bound,
  /** A number, or a vector of numbers. In a replacement, the one in the slot `detail`. */
  Constant,
  /** The constant that the formula `detail` gives. */
  Computed,
  /** The number that `detail` spells. */
  Integer,
  Float,
  Poison,
  Undef,
  /** The opcode or the intrinsic `detail`. */
  Operation,
}

export const NONE = -1;

/** The patterns are tried in three rounds, with other folds in between. */
export const enum Stage {
  /** The replacement is a constant or a value that exists. */
  Removes,
  Simplifies,
  Canonicalises,
  /** No round of its own: the cases of any stage whose rule is more than a hint. */
  Informs,
  /** No round of its own: every case. */
  Any,
}

/** The terms of a pattern or a replacement come in preorder. A term's place in its pattern is its slot. */
export type PackedTerm = readonly [
  kind: Kind,
  detail?: number | string,
  /** The integer width that it must have, or 0. */
  width?: number,
  operandCount?: number,
  flags?: number,
  /** The flags that were written with a `?`. */
  carriedFlags?: number,
  /** Or `NONE`, where `source` gives it. */
  predicate?: number,
  /** In a pattern, the slot of an earlier comparison with the same predicate. In a replacement, the formula for it. */
  source?: number,
  /** In a pattern, whether the replacement keeps it. In a replacement, the slot whose type it has. */
  link?: Slot,
];

export type PackedCase = readonly [
  name: string,
  /** Its place among the cases of its rule. */
  index: number,
  pattern: readonly PackedTerm[],
  replacement: readonly PackedTerm[],
  guard: number,
  /** The result is one of the values that are compared, and equal pointers cannot stand for each other. */
  refusesPointers: boolean,
];

/** The numbers that patterns name most often. As shapes, they are numbered beyond the opcodes. */
export const enum Literal {
  Zero = 100,
  One,
  AllOnes,
  /** Any other integer with one of its two highest bits set, as the limits of a type have. */
  Large,
  /** Any other integer. */
  Other,
}

/** What an operand must be for a case to match: an opcode, with all that may be a number taken as `Op.Integer`; a literal; or `NONE`. */
export type Shape = Op | Literal | typeof NONE;

/** What the index needs to pass over a case without unpacking it. */
export type IndexedCase = readonly [
  stage: Stage,
  /** 1 where its rule is more than a hint. */
  informs: number,
  first: Shape,
  second: Shape,
  third: Shape,
  /** A bit for each predicate that the root may have, with its operands in either order. */
  predicates: number,
  /** Those that the root must have. */
  flags: number,
  traits: number,
];

/** The cases of one opcode or intrinsic. Until one is needed, it costs only its text. */
export interface PackedGroup {
  /** The JSON of an `IndexedCase` for each case. */
  readonly index: string;
  /** The JSON of each `PackedCase`, on a line of its own. */
  readonly cases: string;
}

export type PackedTable = Readonly<Partial<Record<Op | IntrinsicName, PackedGroup>>>;

export class Term {
  readonly kind: Kind;
  readonly detail: number | string;
  /** For an operation; `Op.Call` where it is an intrinsic. */
  op = NONE;
  readonly width: number;
  readonly flags: number;
  readonly carriedFlags: number;
  readonly predicate: number;
  readonly source: number;
  readonly link: Slot;
  readonly operands: Term[] = [];
  parent: Slot = NONE;
  /** Which operand of its parent it is. */
  position = 0;
  commutes = false;

  constructor([kind, detail = 0, width = 0, , flags = 0, carriedFlags = 0, predicate = 0, source = NONE, link = NONE]: PackedTerm) {
    this.kind = kind;
    this.detail = detail;
    this.width = width;
    this.flags = flags;
    this.carriedFlags = carriedFlags;
    this.predicate = predicate;
    this.source = source;
    this.link = link;
  }
}
