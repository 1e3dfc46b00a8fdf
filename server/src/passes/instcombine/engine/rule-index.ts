/** Finds the few cases that could match an instruction, by its opcode and those of its first two operands. */
import { intrinsicOf } from '../../../analysis/effects';
import { type IntrinsicName, isCommutativeIntrinsic } from '../../../ir/intrinsics';
import { Op, isCommutative, isComparison } from '../../../ir/opcodes';
import type { Instruction, Value } from '../../../ir/values';
import type { Effect } from '../../finding';
import { type FoldRule, foldRule } from '../fold';
import { TABLE } from './compiled';
import type { Formula } from './formula';
import { Kind, type PackedCase, type PackedGroup, type PackedTerm, Term } from './table';

export interface Case {
  readonly rule: FoldRule;
  readonly pattern: readonly Term[];
  readonly replacement: Term;
  readonly guard: Formula | undefined;
  readonly formulas: readonly Formula[];
  readonly refusesPointers: boolean;
}

function unpack(packed: readonly PackedTerm[]): Term[] {
  const terms = packed.map(term => new Term(term));
  let next = 1;
  const link = (slot: number): void => {
    const term = terms[slot],
      { detail } = term;
    if (term.kind !== Kind.Operation) return;
    term.op = typeof detail === 'string' ? Op.Call : detail;
    term.commutes = typeof detail === 'string' ? isCommutativeIntrinsic(detail) : isCommutative(detail) || isComparison(detail);
    for (let position = 0; position < packed[slot][3]!; position++) {
      terms[next].parent = slot;
      terms[next].position = position;
      term.operands.push(terms[next]);
      link(next++);
    }
  };
  link(0);
  return terms;
}

const NUMBER = Op.Integer,
  SHAPES = Op.Opaque + 1;

/** An opcode, with all that may be a number taken as one. */
const shapeOf = ({ op }: Value): Op => (op === Op.Float || op === Op.Zero || op === Op.Splat || op === Op.Aggregate ? NUMBER : op);

function admits(term: Term | undefined, shape: Op): boolean {
  switch (term?.kind) {
    case undefined:
    case Kind.Any:
    case Kind.Bound:
      return true;
    case Kind.Operation:
      return shape === term.op;
    case Kind.Poison:
      return shape === Op.Poison;
    case Kind.Undef:
      return shape === Op.Undef;
    default:
      return shape === NUMBER;
  }
}

class Group {
  private readonly cases: Case[];
  private readonly byShapes = new Map<number, readonly Case[]>();

  constructor(packed: PackedGroup) {
    const [json, formulas] = packed();
    this.cases = (JSON.parse(json) as PackedCase[]).map(([name, reason, effect, pattern, replacement, guard, refusesPointers]) => ({
      rule: foldRule(name, reason, effect),
      pattern: unpack(pattern),
      replacement: unpack(replacement)[0],
      guard: formulas[guard],
      formulas,
      refusesPointers,
    }));
  }

  casesFor({ operands }: Instruction, effect: Effect): readonly Case[] {
    const first = shapeOf(operands[0]),
      second = operands.length > 1 ? shapeOf(operands[1]) : first;
    const key = (effect * SHAPES + first) * SHAPES + second;
    return this.byShapes.get(key) ?? this.byShapes.set(key, this.select(first, second, effect)).get(key)!;
  }

  private select(first: Op, second: Op, effect: Effect): readonly Case[] {
    return this.cases.filter(
      ({
        rule,
        pattern: [
          {
            operands: [left, right],
            commutes,
          },
        ],
      }) =>
        rule.effect === effect &&
        ((admits(left, first) && admits(right, second)) || (commutes && admits(left, second) && admits(right, first))),
    );
  }
}

const NO_CASES: readonly Case[] = [];
const groups = new Map<Op | IntrinsicName, Group | null>();

/** In the order of their declarations. */
export function casesFor(instruction: Instruction, effect: Effect): readonly Case[] {
  const key = intrinsicOf(instruction)?.name ?? instruction.op;
  let group = groups.get(key);
  if (group === undefined) groups.set(key, (group = TABLE[key] === undefined ? null : new Group(TABLE[key])));
  return group === null ? NO_CASES : group.casesFor(instruction, effect);
}
