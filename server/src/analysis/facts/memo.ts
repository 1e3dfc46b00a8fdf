/** Real code applies the same few operations to the same few states over and over, so their results are kept. */
import { type Type, TypeKind } from '../../ir/types';
import { table } from '../tables';

/** Results of wider integers are rare, and would take much memory. */
export const MOST_KEPT_BITS = 128;
const KEY_LENGTH = 4;

/**
 * The results of a function of an operation, the ids of two states, and the width of an integer type or vector. A new
 * result takes the place of any other with the same hash. All modules share a memo, so no result may hold IR.
 */
export class Memo<Result> {
  private readonly keys: Float64Array;
  private readonly results: (Result | undefined)[];
  private readonly shift: number;

  constructor(sizeLog: number) {
    this.keys = new Float64Array(KEY_LENGTH << sizeLog);
    this.results = table<Result | undefined>(1 << sizeLog, undefined);
    this.shift = 32 - sizeLog;
  }

  get(operation: number, first: number, second: number, type: Type): Result | undefined {
    const { keys } = this,
      shape = shapeOf(type),
      slot = hashOf(operation, first, second, shape) >>> this.shift,
      at = slot * KEY_LENGTH;
    const isSame = keys[at] === operation && keys[at + 1] === first && keys[at + 2] === second && keys[at + 3] === shape;
    return isSame ? this.results[slot] : undefined;
  }

  set(operation: number, first: number, second: number, type: Type, result: Result): void {
    if (type.scalar.bits > MOST_KEPT_BITS) return;
    const { keys } = this,
      shape = shapeOf(type),
      slot = hashOf(operation, first, second, shape) >>> this.shift,
      at = slot * KEY_LENGTH;
    keys[at] = operation;
    keys[at + 1] = first;
    keys[at + 2] = second;
    keys[at + 3] = shape;
    this.results[slot] = result;
  }
}

const shapeOf = (type: Type): number => (type.kind === TypeKind.Vector ? -type.scalar.bits : type.bits);

const hashOf = (operation: number, first: number, second: number, shape: number): number =>
  Math.imul(operation, 0x9e3779b1) ^ Math.imul(first, 0x85ebca6b) ^ Math.imul(second, 0xc2b2ae35) ^ Math.imul(shape, 0x27d4eb2f);
