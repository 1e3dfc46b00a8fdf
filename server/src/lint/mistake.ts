import type { Evidence } from '../analysis/wording';
import type { Instruction, Value } from '../ir/values';

/** Valid code that is surely not what its author meant. */
export interface Mistake {
  /** The diagnostic's code, without `lint/`. */
  readonly rule: string;
  readonly instruction: Instruction;
  /** The operand to underline, if one is the point. */
  readonly focus?: Value;
  message(): string;
  readonly evidence: readonly Evidence[];
}
