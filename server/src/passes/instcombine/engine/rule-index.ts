/** Finds the few cases that could match an instruction, by its opcode, its predicate and the shapes of its operands. */
import { MAX_EVALUATED_BITS } from '../../../analysis/evaluate/evaluate';
import { maskOf } from '../../../analysis/facts/known-bits';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { type IntrinsicName, isCommutativeIntrinsic } from '../../../ir/intrinsics';
import { Op, isCommutative, isComparison, swappedPredicate } from '../../../ir/opcodes';
import type { Constant, Instruction, Value } from '../../../ir/values';
import type { FoldRule } from '../rule';
import { ALL_RULES } from '../table';
import { TABLE } from './compiled';
import type { Formula } from './formula';
import {
  type IndexedCase,
  Kind,
  Literal,
  NONE,
  type PackedCase,
  type PackedGroup,
  type PackedTerm,
  type Shape,
  Stage,
  Term,
} from './packed';

export interface Case {
  readonly rule: FoldRule;
  /** Its place among the cases of its rule. */
  readonly index: number;
  readonly pattern: readonly Term[];
  readonly replacement: Term;
  readonly guard: Formula | undefined;
  readonly formulas: readonly Formula[];
  readonly refusesPointers: boolean;
}

const commutes = (operation: Op | string): boolean =>
  typeof operation === 'string' ? isCommutativeIntrinsic(operation) : isCommutative(operation) || isComparison(operation);

function unpack(packed: readonly PackedTerm[]): Term[] {
  const terms = packed.map(term => new Term(term));
  let next = 1;
  const link = (slot: number): void => {
    const term = terms[slot],
      { detail } = term;
    if (term.kind !== Kind.Operation) return;
    term.op = typeof detail === 'string' ? Op.Call : detail;
    term.commutes = commutes(detail);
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

const RULES_BY_NAME = new Map(ALL_RULES.map(rule => [rule.name, rule]));

const SHAPES = Literal.Other + 1,
  PREDICATES = 32;

function shapeOf(value: Value): Shape {
  const { op } = value;
  if (op !== Op.Integer) return op === Op.Float || op === Op.Zero || op === Op.Splat || op === Op.Aggregate ? Op.Integer : op;
  const { bits, type } = value as Constant;
  if (bits === 0n) return Literal.Zero;
  // `true` is both 1 and -1.
  if (type.bits === 1 || type.bits > MAX_EVALUATED_BITS) return Op.Integer;
  return bits === 1n ? Literal.One : bits === maskOf(type.bits) ? Literal.AllOnes : Literal.Other;
}

const isNumber = (shape: Shape): boolean => shape === Op.Integer || shape >= Literal.Zero;

const admits = (wanted: Shape, given: Shape): boolean =>
  wanted === NONE || wanted === given || (wanted === Op.Integer && isNumber(given)) || (given === Op.Integer && isNumber(wanted));

class Group {
  private readonly indexed: readonly IndexedCase[];
  private readonly formulas: readonly Formula[];
  private readonly unpacked = new Map<IndexedCase, Case>();
  private readonly selections = new Map<number, readonly Case[]>();

  constructor(
    packed: PackedGroup,
    private readonly mayCommute: boolean,
  ) {
    [this.indexed, this.formulas] = packed();
  }

  casesFor({ op, operands, predicate }: Instruction, stage: Stage): readonly Case[] {
    const first = shapeOf(operands[0]),
      second = operands.length > 1 ? shapeOf(operands[1]) : first,
      third = op === Op.Select ? shapeOf(operands[2]) : first;
    const key = (((stage * SHAPES + first) * SHAPES + second) * SHAPES + third) * PREDICATES + predicate;
    return this.selections.get(key) ?? this.selections.set(key, this.select(stage, first, second, third, predicate)).get(key)!;
  }

  private select(stage: Stage, first: Shape, second: Shape, third: Shape, predicate: number): readonly Case[] {
    const swapped = swappedPredicate(predicate);
    return this.indexed
      .filter(
        ({ 0: itsStage, 1: left, 2: right, 3: last, 4: wanted, 6: informs }) =>
          (stage === Stage.Informs ? informs : itsStage === stage) &&
          admits(last, third) &&
          ((admits(left, first) && admits(right, second) && (wanted === NONE || wanted === predicate)) ||
            (this.mayCommute && admits(left, second) && admits(right, first) && (wanted === NONE || wanted === swapped))),
      )
      .map(indexed => this.unpacked.get(indexed) ?? this.unpacked.set(indexed, this.unpack(indexed)).get(indexed)!);
  }

  private unpack({ 5: json }: IndexedCase): Case {
    const [name, index, pattern, replacement, guard, refusesPointers] = JSON.parse(json) as PackedCase,
      { formulas } = this;
    return {
      rule: RULES_BY_NAME.get(name)!,
      index,
      pattern: unpack(pattern),
      replacement: unpack(replacement)[0],
      guard: formulas[guard],
      formulas,
      refusesPointers,
    };
  }
}

const NO_CASES: readonly Case[] = [];
const groups = new Map<Op | IntrinsicName, Group | null>();

/** In the order of their declarations. */
export function casesFor(instruction: Instruction, stage: Stage): readonly Case[] {
  const key = intrinsicOf(instruction)?.name ?? instruction.op;
  let group = groups.get(key);
  if (group === undefined) groups.set(key, (group = TABLE[key] === undefined ? null : new Group(TABLE[key], commutes(key))));
  return group === null ? NO_CASES : group.casesFor(instruction, stage);
}
