/** Finds the few cases that could match an instruction, by its opcode, the shapes of its operands and its traits. */
import { MAX_EVALUATED_BITS } from '../../../analysis/evaluate/evaluate';
import { maskOf } from '../../../analysis/facts/known-bits';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { table } from '../../../analysis/tables';
import { type IntrinsicName, isCommutativeIntrinsic } from '../../../ir/intrinsics';
import { NO_ITEMS, appended } from '../../../ir/lists';
import { OP_COUNT, Op, isCommutative, isComparison } from '../../../ir/opcodes';
import type { Constant, Instruction, Value } from '../../../ir/values';
import { ALL_RULES } from '../all-rules';
import type { FoldRule } from '../rule';
import { TABLE, allFormulas } from './compiled';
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
import { isOpaqueCall, traitsOf } from './traits';

export interface Case {
  readonly rule: FoldRule;
  /** Its place among the cases of its rule. */
  readonly index: number;
  readonly stage: Stage;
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

const SHAPES = Literal.Other + 1;
/** A shape that no pattern can name. */
const UNNAMED = Op.Unmodelled;

function shapeOf(value: Value): Shape {
  const { op } = value;
  if (op < Op.Global) return op === Op.Call && isOpaqueCall(value) ? UNNAMED : op;
  if (op !== Op.Integer) return op === Op.Float || op === Op.Zero || op === Op.Splat || op === Op.Aggregate ? Op.Integer : op;
  const { bits, type } = value as Constant;
  // In one or two bits, the same number can be 0, 1 or -1 and a limit of its type.
  if (type.bits <= 2 || type.bits > MAX_EVALUATED_BITS) return Op.Integer;
  if (bits <= 1n) return bits === 0n ? Literal.Zero : Literal.One;
  return bits <= maskOf(type.bits - 2) ? Literal.Other : bits === maskOf(type.bits) ? Literal.AllOnes : Literal.Large;
}

const isNumber = (shape: Shape): boolean => shape === Op.Integer || shape >= Literal.Zero;

/** An operand that has not been looked at yet is given as `NONE`. */
const admits = (wanted: Shape, given: Shape): boolean =>
  wanted === NONE ||
  given === NONE ||
  wanted === given ||
  (wanted === Op.Integer && isNumber(given)) ||
  (given === Op.Integer && isNumber(wanted));

let rulesByName: Map<string, FoldRule> | undefined, formulas: readonly Formula[] | undefined;

/** The cases of one opcode or intrinsic, which are known by their places in it. */
class Group {
  readonly index: readonly IndexedCase[];
  /** By stage. */
  private readonly selections = table<Selection | undefined>(Stage.Any + 1, undefined);
  private readonly unpacked: (Case | undefined)[];
  private lines: readonly string[] | undefined = undefined;

  constructor(
    private readonly packed: PackedGroup,
    readonly mayCommute: boolean,
  ) {
    this.index = JSON.parse(packed.index) as IndexedCase[];
    this.unpacked = table<Case | undefined>(this.index.length, undefined);
  }

  inStage(stage: Stage): Selection {
    return (this.selections[stage] ??= this.select(stage));
  }

  caseAt(place: number): Case {
    return (this.unpacked[place] ??= this.unpack(place));
  }

  private select(stage: Stage): Selection {
    const { index } = this,
      places: number[] = [];
    for (let i = 0; i < index.length; i++) {
      const { 0: itsStage, 1: informs } = index[i];
      if (stage === Stage.Informs ? informs : stage === Stage.Any || stage === itsStage) places.push(i);
    }
    return new Selection(this, places, []);
  }

  private unpack(place: number): Case {
    const json = (this.lines ??= this.packed.cases.split('\n'))[place],
      [name, index, pattern, replacement, guard, refusesPointers] = JSON.parse(json) as PackedCase;
    formulas ??= allFormulas();
    return {
      rule: (rulesByName ??= new Map(ALL_RULES.map(rule => [rule.name, rule]))).get(name)!,
      index,
      stage: this.index[place][0],
      pattern: unpack(pattern),
      replacement: unpack(replacement)[0],
      guard: guard === NONE ? undefined : formulas[guard],
      formulas,
      refusesPointers,
    };
  }
}

/** The cases of a group that admit the shapes of the first few operands. It is a node of a tree that grows on demand. */
class Selection {
  /** For each of `places`, the traits that its case needs. They rule out most cases, so they are copied here for a quick scan. */
  readonly traits: number[] = [];
  /** By the shape of the next operand. */
  private narrower: (Selection | undefined)[] | undefined = undefined;

  constructor(
    private readonly group: Group,
    readonly places: readonly number[],
    private readonly shapes: readonly Shape[],
  ) {
    for (let i = 0; i < places.length; i++) this.traits.push(group.index[places[i]][7]);
  }

  narrowedBy(shape: Shape): Selection {
    return ((this.narrower ??= table<Selection | undefined>(SHAPES, undefined))[shape] ??= this.newNarrowing(shape));
  }

  /** All the shapes that no case names share one node, which keeps the tree small. */
  private newNarrowing(shape: Shape): Selection {
    const { group, places } = this;
    let isNamed = shape === UNNAMED || isNumber(shape);
    for (let i = 0; i < places.length && !isNamed; i++) {
      const { 2: first, 3: second, 4: third } = group.index[places[i]];
      isNamed = first === shape || second === shape || third === shape;
    }
    return isNamed ? this.select([...this.shapes, shape]) : this.narrowedBy(UNNAMED);
  }

  private select(shapes: readonly Shape[]): Selection {
    const { group, places } = this,
      [a, b = NONE, c = NONE] = shapes,
      kept: number[] = [];
    for (let i = 0; i < places.length; i++) {
      const { 2: first, 3: second, 4: third } = group.index[places[i]],
        fits = (admits(first, a) && admits(second, b)) || (group.mayCommute && admits(second, a) && admits(first, b));
      if (fits && admits(third, c)) kept.push(places[i]);
    }
    return new Selection(group, kept, shapes);
  }
}

const NO_GROUP: PackedGroup = { index: '[]', cases: '' };
const opcodeGroups = table<Group | undefined>(OP_COUNT, undefined),
  intrinsicGroups = new Map<IntrinsicName, Group>();

const newGroup = (key: Op | IntrinsicName): Group => new Group(TABLE[key] ?? NO_GROUP, commutes(key));

function groupOf(instruction: Instruction): Group {
  const { op } = instruction,
    name = op === Op.Call ? intrinsicOf(instruction)?.name : undefined;
  if (name === undefined) return (opcodeGroups[op] ??= newGroup(op));
  if (!intrinsicGroups.has(name)) intrinsicGroups.set(name, newGroup(name));
  return intrinsicGroups.get(name)!;
}

/** In the order of their declarations. */
export function casesFor(instruction: Instruction, stage: Stage): readonly Case[] {
  const { op, operands, predicate, flags } = instruction,
    group = groupOf(instruction),
    count = Math.min(operands.length, op === Op.Select ? 3 : 2);
  let selection = group.inStage(stage);
  for (let i = 0; i < count && selection.places.length > 0; i++) selection = selection.narrowedBy(shapeOf(operands[i]));
  const { places } = selection;
  if (places.length === 0) return NO_ITEMS;
  const traits = traitsOf(instruction);
  let cases: readonly Case[] = NO_ITEMS;
  for (let i = 0; i < places.length; i++) {
    if ((selection.traits[i] & ~traits) !== 0) continue;
    const { 5: predicates, 6: neededFlags } = group.index[places[i]];
    if ((neededFlags & ~flags) === 0 && ((predicates >> predicate) & 1) !== 0) cases = appended(cases, group.caseAt(places[i]));
  }
  return cases;
}
