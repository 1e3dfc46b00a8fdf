/** Builds the replacement of a case that has matched. Where its types do not fit together, there is none. */
import { MAX_EVALUATED_BITS } from '../../../analysis/evaluate/evaluate';
import { aggregate, float, integer, poison, splat, undef, zero } from '../../../ir/constants';
import { fitsInNumber, numberToFloat, preferredNaN } from '../../../ir/floats';
import type { IntrinsicName } from '../../../ir/intrinsics';
import { Op, isCast, isComparison } from '../../../ir/opcodes';
import { type Type, TypeKind, shapedLike } from '../../../ir/types';
import type { Constant, Instruction, Value } from '../../../ir/values';
import { newIntrinsicCall } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { evaluated, isWellTyped } from '../build';
import { evaluateFormula } from './formula';
import type { Match } from './match';
import type { Case } from './rule-index';
import { Kind, NONE, type Term } from './packed';

/** The scalar constant for a formula's result. */
export function numberOf(type: Type, value: bigint | number | boolean): Constant | undefined {
  if (type.kind === TypeKind.Pointer) return value === 0n ? zero(type) : undefined;
  if (type.kind === TypeKind.Integer) return type.bits <= MAX_EVALUATED_BITS ? integer(type, BigInt(value)) : undefined;
  const { format } = type;
  if (format === undefined || typeof value !== 'number' || Number.isNaN(value)) return undefined;
  return fitsInNumber(format) ? float(type, numberToFloat(format, value)) : Object.is(value, 0) ? zero(type) : undefined;
}

function quietNaN(type: Type): Constant | undefined {
  const { format } = type;
  if (format === undefined || !fitsInNumber(format)) return undefined;
  return float(type, preferredNaN(format));
}

/** These give another type than they take. */
const isConversion = ({ op, detail }: Term): boolean =>
  isCast(op) || isComparison(op) || detail === 'scmp' || detail === 'ucmp' || detail === 'is.fpclass';

export class Replacement {
  /** `lanes` is 1 unless a constant differs between its lanes. */
  constructor(
    private readonly match: Match,
    private readonly matched: Case,
    private readonly lanes: number,
  ) {}

  build(term: Term, expected: Type | undefined): Value | undefined {
    const { match } = this,
      type = this.typeOf(term, expected) ?? expected,
      { kind, detail } = term;
    if (type === undefined) return undefined;
    switch (kind) {
      case Kind.Any:
      case Kind.Bound:
        return match.values[detail as number];
      case Kind.Poison:
        return poison(type);
      case Kind.Undef:
        return undef(type);
      case Kind.Integer:
        return this.constant(type, () => numberOf(type.scalar, BigInt(detail)));
      case Kind.Float:
        return this.constant(type, () => (detail === 'NaN' ? quietNaN(type.scalar) : numberOf(type.scalar, Number(detail))));
      case Kind.Constant:
        return this.constant(type, () => numberOf(type.scalar, match.constant(detail as number)));
      case Kind.Computed:
        match.ownBits = type.scalar.bits;
        return this.constant(type, () => numberOf(type.scalar, evaluateFormula(this.matched.formulas[detail as number], match)));
      case Kind.Operation:
        return this.operation(term, type);
    }
  }

  private operation(term: Term, type: Type): Value | undefined {
    const { match, matched } = this,
      { op, detail } = term;
    const shared = isConversion(term) ? this.sharedType(term, type) : type,
      operands: Value[] = [];
    for (let i = 0; i < term.operands.length; i++) {
      const operand = term.operands[i],
        isCondition = op === Op.Select && operand.position === 0,
        isImmediate = op === Op.Call && operand.width > 0;
      const built = this.build(operand, isImmediate ? type.table.integer(operand.width) : isCondition ? undefined : shared);
      if (built === undefined) return undefined;
      operands.push(built);
    }
    let carried = term.carriedFlags;
    for (let slot = 0; carried !== 0 && slot < matched.pattern.length; slot++) {
      const { carriedFlags } = matched.pattern[slot];
      if (carriedFlags !== 0) carried &= (match.values[slot] as Instruction).flags | ~carriedFlags;
    }
    const flags = term.flags | carried;
    const predicate = term.predicate === NONE ? (evaluateFormula(matched.formulas[term.source], match) as number) : term.predicate;
    const result =
      op === Op.Call
        ? newIntrinsicCall(detail as IntrinsicName, type, operands, flags)
        : newInstruction(op, type, operands, flags, predicate);
    return isWellTyped(result) ? evaluated(result) : undefined;
  }

  /** The type that a term has wherever it stands. */
  private typeOf(term: Term, shape: Type | undefined): Type | undefined {
    const { values } = this.match,
      { table } = values[0].type;
    if (term.kind === Kind.Bound || term.kind === Kind.Constant) return values[term.detail as number].type;
    if (term.link !== NONE) return values[term.link].type;
    if (term.width > 0) return shapedLike(shape ?? values[0].type, table.integer(term.width));
    if (term.kind !== Kind.Operation) return undefined;
    if (!isConversion(term)) return this.sharedType(term, shape);
    const compared = isComparison(term.op) || term.detail === 'is.fpclass' ? this.sharedType(term, shape) : undefined;
    return compared && shapedLike(compared, table.boolean);
  }

  private sharedType({ op, operands }: Term, shape: Type | undefined): Type | undefined {
    for (let i = op === Op.Select ? 1 : 0; i < operands.length; i++) {
      const operand = operands[i],
        type = op === Op.Call && operand.position > 0 && operand.width > 0 ? undefined : this.typeOf(operand, shape);
      if (type !== undefined) return type;
    }
    return undefined;
  }

  private constant(type: Type, scalar: () => Constant | undefined): Constant | undefined {
    const isVector = type.kind === TypeKind.Vector,
      elements: Constant[] = [],
      { match } = this;
    for (match.lane = 0; match.lane < this.lanes; match.lane++) {
      const element = scalar();
      if (element === undefined) return undefined;
      elements.push(element);
    }
    match.lane = 0;
    if (elements.every(element => element === elements[0])) return isVector ? splat(type, elements[0]) : elements[0];
    return isVector && type.count === this.lanes ? aggregate(type, elements) : undefined;
  }
}
