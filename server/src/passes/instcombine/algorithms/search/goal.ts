import { maskOf } from '../../../../analysis/facts/known-bits';
import { table } from '../../../../analysis/tables';
import type { Type } from '../../../../ir/types';
import type { Lane } from '../lane-evaluator';
import { widthOf } from './cone';

/** What an expression should give in each sample, and which bits of that matter. Most goals fail early, so each is worked out on demand. */
export class Goal {
  readonly width: number;
  readonly all: bigint;
  private readonly values: (bigint | undefined)[];

  constructor(
    readonly type: Type,
    readonly count: number,
    private readonly valueAt: (i: number) => bigint,
    private readonly careAt: (i: number) => bigint,
    private readonly cares = table<bigint | undefined>(count, undefined),
  ) {
    this.values = table<bigint | undefined>(count, undefined);
    this.width = widthOf(type);
    this.all = maskOf(this.width);
  }

  care(i: number): bigint {
    return (this.cares[i] ??= this.careAt(i) & this.all);
  }

  /** Zero in the bits that do not matter. */
  value(i: number): bigint {
    return (this.values[i] ??= this.care(i) === 0n ? 0n : this.valueAt(i) & this.care(i));
  }

  derive(valueAt: (i: number) => bigint, careAt?: (i: number) => bigint, type = this.type): Goal {
    if (careAt === undefined && type === this.type) return new Goal(type, this.count, valueAt, this.careAt, this.cares);
    return new Goal(type, this.count, valueAt, careAt ?? (i => this.care(i)));
  }

  /** The same goal in only some samples. */
  where(test: (i: number) => boolean): Goal {
    return this.derive(
      i => this.value(i),
      i => (test(i) ? this.care(i) : 0n),
    );
  }

  every(test: (i: number) => boolean): boolean {
    for (let i = 0; i < this.count; i++) if (this.care(i) !== 0n && !test(i)) return false;
    return true;
  }

  isMetAt(i: number, sample: Lane): boolean {
    return sample !== undefined && (sample === this.value(i) || (sample & this.care(i)) === this.value(i));
  }

  isMetBy(column: readonly Lane[]): boolean {
    for (let i = 0; i < this.count; i++) if (this.care(i) !== 0n && !this.isMetAt(i, column[i])) return false;
    return true;
  }

  /** The constant that meets it, if one does. */
  get constant(): bigint | undefined {
    let bits = 0n,
      known = 0n;
    for (let i = 0; i < this.count; i++) {
      if (this.care(i) === 0n || (known === this.all && this.value(i) === bits)) continue;
      if (((bits ^ this.value(i)) & known & this.care(i)) !== 0n) return undefined;
      bits |= this.value(i);
      known |= this.care(i);
    }
    return bits;
  }
}
