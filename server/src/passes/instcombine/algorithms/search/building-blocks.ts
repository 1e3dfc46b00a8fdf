/** What a shorter form of a cone may be built from. */
import { makesPromises } from '../../../../analysis/facts/definedness';
import { integer } from '../../../../ir/constants';
import { Op } from '../../../../ir/opcodes';
import { type Type, isInteger, shapedLike } from '../../../../ir/types';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { savingOf } from '../../cost';
import { type Lane, numberIn, operationOf } from '../lane-evaluator';
import { type Cone, holderOfInputs, widthOf } from './cone';
import type { Samples } from './samples';

/** An expression that is built only if it turns out to be useful. */
export interface Operand {
  readonly width: number;
  readonly at: (i: number) => Lane;
  readonly build: () => Value;
}

/** A value of the cone. */
export interface Part extends Operand {
  readonly value: Value;
  readonly column: readonly Lane[];
}

/** The search sees neither a constant's poison lanes nor what a call's attributes turn into poison. */
function hidesPoison(value: Value, cone: Cone): boolean {
  const inputs = cone.inputs.get(value);
  if (inputs === undefined) return value.op === Op.Aggregate && numberIn(value) !== undefined;
  return makesPromises(holderOfInputs(value) as Instruction) || inputs.some(input => hidesPoison(input, cone));
}

export class BuildingBlocks {
  readonly parts: readonly Part[];
  /** An operation is proposed only where the cone has one of its family. */
  readonly chooses: boolean;
  readonly clamps: boolean;
  readonly shifts: boolean;
  readonly counts: boolean;
  private readonly types: readonly Type[];

  /**
   * For forms of `cost` new instructions. There are too many of the longer ones to try a part that leaves nothing to gain,
   * or an integer that only the root needs.
   */
  constructor(cone: Cone, samples: Samples, cost: number) {
    const isKept = (value: Instruction): boolean =>
      (cost <= 1 || ((value.useCount > 1 || widthOf(value.type) === 1) && savingOf(cone.root, value) > cost)) && !hidesPoison(value, cone);
    const variables = [...cone.leaves.map(({ value }) => value), ...cone.operations.slice(0, -1).filter(isKept)];
    this.parts = [...variables, ...cone.constants].map(original => {
      const { type } = original,
        column = samples.columns.get(original)!,
        bits = isInteger(type) ? numberIn(original) : undefined;
      const value = bits === undefined ? original : integer(type, bits);
      return { value, column, width: widthOf(type), at: i => column[i], build: () => value };
    });
    this.types = [...new Set(variables.filter(value => !isConstant(value)).map(({ type }) => type))];
    const operations = cone.operations.map(operationOf),
      names = operations.filter(operation => typeof operation === 'string');
    const has = (...ops: Op[]): boolean => ops.some(op => operations.includes(op));
    this.chooses = names.length > 0 || has(Op.Select, Op.ICmp, Op.AShr);
    this.clamps = names.length > 0 || has(Op.Select, Op.AShr);
    this.shifts = names.some(name => name.startsWith('fsh')) || has(Op.Shl, Op.LShr, Op.AShr);
    this.counts = names.some(name => name.startsWith('ct'));
  }

  partsOf(type: Type): Part[] {
    return this.parts.filter(({ value }) => value.type === type);
  }

  variablesOf(type: Type): Part[] {
    return this.parts.filter(({ value }) => value.type === type && numberIn(value) === undefined);
  }

  /** The types of the parts that have as many lanes as `type`. */
  typesLike(type: Type): Type[] {
    return this.types.filter(other => shapedLike(type, other.scalar) === other);
  }
}
