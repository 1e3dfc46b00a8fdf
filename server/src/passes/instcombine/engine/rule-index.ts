/** Finds the few cases that could match an instruction, by its opcode, its predicate and the opcodes of its first two operands. */
import { intrinsicOf } from '../../../analysis/memory/effects';
import { type IntrinsicName, isCommutativeIntrinsic } from '../../../ir/intrinsics';
import { OP_COUNT, Op, isCommutative, isComparison, swappedPredicate } from '../../../ir/opcodes';
import type { Instruction, Value } from '../../../ir/values';
import type { FoldRule } from '../rule';
import { ALL_RULES } from '../table';
import { TABLE } from './compiled';
import type { Formula } from './formula';
import { type IndexedCase, Kind, NONE, type PackedCase, type PackedGroup, type PackedTerm, Stage, Term } from './packed';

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

const PREDICATES = 32;

const shapeOf = ({ op }: Value): Op => (op === Op.Float || op === Op.Zero || op === Op.Splat || op === Op.Aggregate ? Op.Integer : op);

const admits = (wanted: number, given: number): boolean => wanted === NONE || wanted === given;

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

  casesFor({ operands, predicate }: Instruction, stage: Stage): readonly Case[] {
    const first = shapeOf(operands[0]),
      second = operands.length > 1 ? shapeOf(operands[1]) : first;
    const key = ((stage * OP_COUNT + first) * OP_COUNT + second) * PREDICATES + predicate;
    return this.selections.get(key) ?? this.selections.set(key, this.select(stage, first, second, predicate)).get(key)!;
  }

  private select(stage: Stage, first: Op, second: Op, predicate: number): readonly Case[] {
    const swapped = swappedPredicate(predicate);
    return this.indexed
      .filter(
        ({ 0: itsStage, 1: left, 2: right, 3: wanted }) =>
          itsStage === stage &&
          ((admits(left, first) && admits(right, second) && admits(wanted, predicate)) ||
            (this.mayCommute && admits(left, second) && admits(right, first) && admits(wanted, swapped))),
      )
      .map(indexed => this.unpacked.get(indexed) ?? this.unpacked.set(indexed, this.unpack(indexed)).get(indexed)!);
  }

  private unpack({ 4: json }: IndexedCase): Case {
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
