/** What a function does with its parameters on every call, so that a call can be checked without looking inside it. */
import type { Global } from '../ir/values';
import type { LintRule } from './mistake';

/** A parameter plus a constant. */
export interface Derived {
  readonly index: number;
  readonly offset: number;
}

/** Bytes that the function accesses through a pointer parameter before it does anything else that matters. */
export interface ParameterAccess extends Derived {
  readonly size: number;
  readonly verb: 'reads' | 'writes';
}

/** It is plain data, and holds no IR and no position. */
export interface CalleeSummary {
  readonly accesses: readonly ParameterAccess[];
  /** The parameters that it divides by. */
  readonly divisors: readonly number[];
  /** The parameter that decides its first branch. */
  readonly condition: number | undefined;
  /** The parameters that are freed by the time that it returns. */
  readonly freed: readonly number[];
  /** Where it returns a new heap object: the parameters whose product is the size. */
  readonly sizeParameters: readonly number[] | undefined;
  /** Where it returns a parameter, or an address at a constant distance from one. */
  readonly returned: Derived | undefined;
  readonly returnsConstant: boolean;
  /** Its attributes let it access memory at null. */
  readonly allowsNull: boolean;
  readonly neverReturns: boolean;
  /** The lint that finds it to break a promise on which its callers rely. */
  readonly brokenPromise: LintRule | undefined;
}

/** Undefined for a function whose body is not known. */
export type Summaries = (callee: Global) => CalleeSummary | undefined;
