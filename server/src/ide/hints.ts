/** Inlay hints: constants, ranges that say something, and where a decided branch goes. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { inputsOf, isDefinite } from '../analysis/evaluate/evaluate';
import { type Lattice, OVERDEFINED, State, constantFor, ofConstant } from '../analysis/facts/lattice';
import { asPromised } from '../analysis/facts/promises';
import { transfer } from '../analysis/facts/transfer';
import { printRange, spell, trimmedRange } from '../analysis/facts/wording';
import { isConditional } from '../analysis/propagation/edges';
import type { Document } from '../document/document';
import type { FunctionBody } from '../ir/module';
import { type Type, TypeKind } from '../ir/types';
import { Block, type Instruction, isLocal } from '../ir/values';
import { Role } from '../syntax/local-scope';
import { type FunctionView, viewOf } from './function-view';
import type { KnownValues } from './known-values';

export interface Hint {
  readonly position: Position;
  readonly label: string;
}

/** At an offset in its function's chunk. */
type PlacedLabel = readonly [offset: number, label: string];

const MOST_CHARACTERS = 40;
/** A range is shown if it has at most this many values, and at most a quarter of its type's. */
const MOST_SHOWN_VALUES = 1n << 24n;

export function hintsIn(document: Document, range: Range): Hint[] {
  const hints: Hint[] = [];
  if (!document.passes.has('sccp') || document.settings.trigger === 'off') return hints;
  if (!document.isLarge) document.solve();
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    const from = chunk.offsetAt(range.start),
      to = chunk.offsetAt(range.end);
    for (const checked of document.check(chunk).functions) {
      if (checked.analyses === undefined || checked.source.end < from || checked.source.start > to) continue;
      const isInView = (offset: number): boolean => from <= offset && offset <= to,
        labels = document.guarded(() => labelsOf(viewOf(document, checked), isInView)) ?? [];
      for (const [offset, label] of labels.toSorted(([a], [b]) => a - b))
        if (isInView(offset)) hints.push({ position: chunk.positionAt(offset), label });
    }
  }
  return hints;
}

function labelsOf(view: FunctionView, isInView: (offset: number) => boolean): PlacedLabel[] {
  const { body, mentions, checked } = view,
    values = view.values!,
    found: PlacedLabel[] = [];
  const add = (offset: number, label: string | undefined): void => {
    if (label !== undefined) found.push([offset, label.length > MOST_CHARACTERS ? `${label.slice(0, MOST_CHARACTERS)}…` : label]);
  };
  const { bodyStart } = checked.source,
    result = isInView(bodyStart) ? stateLabel(values.solution.result, body.definition.valueType.erased.element) : undefined;
  add(bodyStart, result && `returns ${result.replace(/^= /, '')}`);
  for (const value of body.values) {
    const isShown =
        (isInView(value.start) || isInView(value.end)) && (value.block === undefined || values.solution.isExecutable(value.block)),
      label = isShown ? labelOf(value, values) : undefined;
    if (label !== undefined) add(endOfOperation(value, checked.source.chunk.text), label);
  }
  let operandCount = 0;
  mentions.forEach(({ target, role, user, end }, i) => {
    if (mentions[i - 1]?.user !== user) operandCount = 0;
    if (role !== Role.Operand || user === undefined) return;
    const use = [user, operandCount++] as const;
    if (!isInView(end) || target instanceof Block || !isLocal(target) || !values.isLive(use)) return;
    // An instruction with a hint of its own would be crowded by its operands'.
    if (labelOf(user, values) === undefined) add(end, constantLabel(values.atUse(use).state, target.type));
  });
  return found;
}

/** An instruction's attribute groups and metadata. Its hint goes before them, beside what it computes. */
const TRAILER = /(?:,\s*![-\w$.]+\s+!\d+|\s#\d+)+$/;
const MOST_TRAILING = 200;

function endOfOperation({ start, end }: Instruction, text: string): number {
  const tail = text.slice(Math.max(start, end - MOST_TRAILING), end);
  return end - (TRAILER.exec(tail)?.[0].length ?? 0);
}

function constantLabel(lattice: Lattice, type: Type): string | undefined {
  const constant = constantFor(lattice, type);
  return constant && `= ${spell(constant)}`;
}

function stateLabel(lattice: Lattice, type: Type): string | undefined {
  if (lattice.state !== State.Range) return constantLabel(lattice, type);
  const range = trimmedRange(lattice, type);
  return range.size <= MOST_SHOWN_VALUES && range.size * 4n <= 1n << BigInt(range.width) ? printRange(range) : undefined;
}

function labelOf(value: Instruction, values: KnownValues): string | undefined {
  const { type, blocks } = value,
    { solution } = values;
  if (isConditional(value)) {
    const targets = new Set(blocks.filter(block => solution.isFeasible(value.block!, block)));
    return targets.size === 1 && new Set(blocks).size > 1 ? `→ %${[...targets][0].name}` : undefined;
  }
  if (type.kind === TypeKind.Void) return undefined;
  const { state } = values.atDefinition(value);
  return state.state === State.Range && !saysMore(value, state, solution.analyses.body) ? undefined : stateLabel(state, type);
}

/** Whether a range is narrower than what the instruction's own text shows, by enough to be worth the room. */
function saysMore(value: Instruction, lattice: Lattice, body: FunctionBody): boolean {
  const inputs = inputsOf(value)?.map(input => (isDefinite(input) ? ofConstant(input) : OVERDEFINED)),
    evident = asPromised(value, inputs === undefined ? OVERDEFINED : transfer(value, inputs, body), body);
  return lattice.rangeIn(value.type).size * 2n < evident.rangeIn(value.type).size;
}
