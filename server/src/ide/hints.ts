import type { Position, Range } from 'vscode-languageserver-textdocument';
import { inputsOf, isDefinite } from '../analysis/evaluate/evaluate';
import { promisedRange } from '../analysis/facts/promises';
import { Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { Block, type Instruction, isLocal } from '../ir/values';
import { printRange } from '../passes/sccp/explain';
import { type Lattice, OVERDEFINED, State, constantFor, ofConstant } from '../analysis/facts/lattice';
import type { Solution } from '../analysis/propagation/solver';
import { transfer } from '../analysis/facts/transfer';
import { Role } from '../syntax/local-scope';
import { printValue } from '../syntax/printer';
import type { Document } from '../document/document';
import { type FunctionView, viewOf } from './function-view';
import { isLiveUse } from './lattice-hover';

export interface Hint {
  readonly position: Position;
  readonly label: string;
}

const MOST_CHARACTERS = 40;

export function hintsIn(document: Document, range: Range): Hint[] {
  const hints: Hint[] = [];
  if (!document.passes.has('sccp') || document.settings.trigger === 'off') return hints;
  if (!document.isLarge) document.solve();
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    const from = chunk.offsetAt(range.start),
      to = chunk.offsetAt(range.end);
    for (const checked of document.isAnalysed(chunk) ? document.check(chunk).functions : []) {
      if (checked.analyses === undefined || checked.source.end < from || checked.source.start > to) continue;
      const found = document.guarded(() => hintsOfFunction(viewOf(document, checked), offset => from <= offset && offset <= to)) ?? [];
      for (const [offset, label] of found.toSorted(([a], [b]) => a - b)) {
        hints.push({
          position: chunk.positionAt(offset),
          label: label.length > MOST_CHARACTERS ? `${label.slice(0, MOST_CHARACTERS)}…` : label,
        });
      }
    }
  }
  return hints;
}

function constantLabel(lattice: Lattice, type: Type): string | undefined {
  const constant = constantFor(lattice, type);
  return constant && `= ${printValue(constant)}`;
}

function hintsOfFunction(view: FunctionView, isInView: (offset: number) => boolean): [offset: number, label: string][] {
  const {
      body,
      mentions,
      checked: { source },
    } = view,
    solution = view.solution!,
    found: [number, string][] = [];
  const add = (offset: number, label: string | undefined): unknown => label !== undefined && found.push([offset, label]);
  const result = isInView(source.bodyStart) ? stateLabel(solution.result, body.definition.valueType.erased.element) : undefined;
  add(source.bodyStart, result && `returns ${result.replace(/^= /, '')}`);
  for (const value of body.values)
    if (isInView(value.end) && (value.block === undefined || solution.isExecutable(value.block))) add(value.end, labelOf(value, solution));
  let operandCount = 0;
  mentions.forEach(({ target, role, user, end }, i) => {
    if (mentions[i - 1]?.user !== user) operandCount = 0;
    if (role !== Role.Operand || user === undefined) return;
    const index = operandCount++;
    if (!isInView(end) || target instanceof Block || !isLocal(target) || !isLiveUse(solution, user, index)) return;
    // An instruction with a hint of its own would be crowded by its operands'.
    if (labelOf(user, solution) === undefined) add(end, constantLabel(solution.valueAtUse(user, index), target.type));
  });
  return found;
}

const stateLabel = (lattice: Lattice, type: Type): string | undefined =>
  lattice.state === State.Range ? printRange(lattice.rangeIn(type)) : constantLabel(lattice, type);

function labelOf(value: Instruction, solution: Solution): string | undefined {
  const { op, type, blocks, operands } = value,
    lattice = solution.valueOf(value);
  if (op === Op.Br || op === Op.Switch || op === Op.IndirectBr) {
    const targets = new Set(blocks.filter(block => solution.isFeasible(value.block!, block)));
    return operands.length > 0 && targets.size === 1 && new Set(blocks).size > 1 ? `→ %${[...targets][0].name}` : undefined;
  }
  return lattice.state === State.Range && !saysMore(value, lattice, solution) ? undefined : stateLabel(lattice, type);
}

/** Whether a range is narrower than what the instruction's own text shows, by enough to be worth the room. */
function saysMore(value: Instruction, lattice: Lattice, { analyses: { body } }: Solution): boolean {
  const inputs = inputsOf(value)?.map(input => (isDefinite(input) ? ofConstant(input) : OVERDEFINED)),
    range = lattice.rangeIn(value.type);
  const plain = (inputs === undefined ? OVERDEFINED : transfer(value, inputs, body)).rangeIn(value.type);
  return range.size * 2n < (promisedRange(value, body) ?? plain).intersect(plain).size;
}
