/** Real code applies the same few operations to the same few states over and over, so their results are kept. */
import { type Type, TypeKind } from '../../ir/types';
import { sparseTable } from '../tables';

/** Results of wider integers are rare, and would take much memory. */
export const MOST_KEPT_BITS = 128;
/** The four parts of a key, and the result. */
const ENTRY_LENGTH = 5;

/**
 * The results of a function of an operation, the ids of two states, and the width of an integer type or vector. A new
 * result takes the place of any other with the same hash. All modules share a memo, so no result may hold IR.
 */
export class Memo<Result> {
  /** One array, so that a look-up mostly reads one line of the cache. */
  private readonly entries: (number | Result | undefined)[];
  private readonly shift: number;

  constructor(sizeLog: number) {
    this.entries = sparseTable(ENTRY_LENGTH << sizeLog);
    this.shift = 32 - sizeLog;
  }

  get(operation: number, first: number, second: number, type: Type): Result | undefined {
    const { entries } = this,
      shape = shapeOf(type),
      at = this.placeOf(operation, first, second, shape);
    const isSame = entries[at] === operation && entries[at + 1] === first && entries[at + 2] === second && entries[at + 3] === shape;
    return isSame ? (entries[at + 4] as Result) : undefined;
  }

  set(operation: number, first: number, second: number, type: Type, result: Result): void {
    if (type.scalar.bits > MOST_KEPT_BITS) return;
    const { entries } = this,
      shape = shapeOf(type),
      at = this.placeOf(operation, first, second, shape);
    entries[at] = operation;
    entries[at + 1] = first;
    entries[at + 2] = second;
    entries[at + 3] = shape;
    entries[at + 4] = result;
  }

  private placeOf(operation: number, first: number, second: number, shape: number): number {
    const hash = Math.imul(operation ^ (shape << 20), 0x9e3779b1) ^ Math.imul(first, 0x85ebca6b) ^ Math.imul(second, 0xc2b2ae35);
    return (hash >>> this.shift) * ENTRY_LENGTH;
  }
}

const shapeOf = (type: Type): number => (type.kind === TypeKind.Vector ? -type.scalar.bits : type.bits);
