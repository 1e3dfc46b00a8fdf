/**
 * Solves a whole module by letting its functions exchange flows until none has news. The exchange always runs from the
 * start, in one fixed order, but a function that is told what it was told last time is not solved again: its recorded
 * answers stand in. So an edit costs only what it reaches, and the result is that of solving afresh.
 */
import { hasLocalLinkage } from '../memory/effects';
import type { FunctionAnalyses } from '../function-analyses';
import { hasAttribute } from '../../ir/attributes';
import { GlobalKind } from '../../ir/globals';
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Global } from '../../ir/values';
import { CALLED, CellMap, type Context, type Flow, VALUE, hasOpaqueResult, hasOwnSection, typeOfCell } from './cells';
import { type Lattice, OVERDEFINED, UNKNOWN, join, ofConstant } from '../facts/lattice';
import { widened } from './widening';
import { Solution } from './solver';
import { type Usage, usageOf } from './usage';

/** How often a cell may change before its range is widened. */
const MOST_CHANGES = 12;

/** What one function was told, and what it answered, batch by batch. */
export interface Summary {
  readonly usage: Usage;
  readonly context: Context;
  readonly answers: readonly (readonly Flow[])[];
}

export class ModuleSolution {
  readonly summaries = new Map<FunctionAnalyses, Summary>();
  /** The solutions that were computed on the way, for whoever wants one first. */
  readonly computed = new Map<FunctionAnalyses, Solution>();
  /** Internal functions and variables of which every use is known. */
  readonly tracked = new Set<Global>();
  /** Tracked functions that nothing calls, and that were taken to have any arguments. */
  readonly uncalled = new Set<Global>();
  /** Tracked functions that are called only from code that never runs. They are told nothing, and what they do does not count. */
  readonly neverRun = new Set<Global>();
  readonly cells = new CellMap<Cell>();

  valueOf(global: Global, index: number): Lattice {
    return this.cells.get(global, index)?.value ?? OVERDEFINED;
  }

  /** Whether the solver gave up following a cell's range value by value. */
  wasWidened(global: Global, index: number): boolean {
    return this.cells.get(global, index)?.isWidened ?? false;
  }
}

interface Cell {
  readonly global: Global;
  readonly index: number;
  value: Lattice;
  changes: number;
  isWidened: boolean;
  readers: FunctionNode[];
  /** For `withoutRepeats`. */
  isListed: boolean;
}

const NO_READERS: FunctionNode[] = [];

/** In place, and without a set: there is such a list for every turn of every function. */
function withoutRepeats(cells: Cell[]): Cell[] {
  let count = 0;
  for (let i = 0; i < cells.length; i++) {
    if (!cells[i].isListed) cells[count++] = cells[i];
    cells[i].isListed = true;
  }
  if (count < cells.length) cells.length = count;
  for (let i = 0; i < count; i++) cells[i].isListed = false;
  return cells;
}

function sameFlows(a: readonly Flow[] | undefined, b: readonly Flow[]): boolean {
  if (a?.length !== b.length) return false;
  for (let i = 0; i < b.length; i++)
    if (a[i].global !== b[i].global || a[i].index !== b[i].index || !a[i].value.equals(b[i].value)) return false;
  return true;
}

export const hasSameContext = (a: Summary | undefined, b: Summary | undefined): boolean =>
  a === b || (a !== undefined && a.context.length === b?.context.length && a.context.every((batch, i) => sameFlows(batch, b.context[i])));

/** A function in the exchange. */
class FunctionNode {
  readonly usage: Usage;
  context: (readonly Flow[])[] = [];
  answers: (readonly Flow[])[] = [];
  /** The cells that have changed since its last turn, perhaps several times. */
  news: Cell[] = [];
  arguments: readonly Cell[] = [];
  isCalled = false;
  isQueued = false;
  solution: Solution | undefined = undefined;

  constructor(
    readonly analyses: FunctionAnalyses,
    readonly previous: Summary | undefined,
  ) {
    this.usage = previous?.usage ?? usageOf(analyses.body);
  }

  takeTurn(): readonly Flow[] {
    const turn = this.context.length,
      news = withoutRepeats(this.news),
      recorded = this.solution === undefined ? this.previous?.context[turn] : undefined;
    const flows = sameFlows(recorded, news) ? recorded! : news.map(({ global, index, value }): Flow => ({ global, index, value }));
    this.news = [];
    if (this.solution === undefined && flows !== recorded) {
      this.solution = new Solution(this.analyses, UNKNOWN);
      for (const earlier of this.context) this.solution.receive(earlier);
    }
    this.context = appended(this.context, flows);
    this.answers = appended(this.answers, this.solution?.receive(flows) ?? this.previous!.answers[turn]);
    return this.answers[turn];
  }

  /** The same object as last time, if nothing is different. */
  get summary(): Summary {
    const { usage, context, answers, previous } = this;
    return this.solution === undefined && previous?.context.length === context.length ? previous : { usage, context, answers };
  }
}

/** The functions that another one has a call of. */
function calleesOfAny(nodes: ReadonlyMap<Global, FunctionNode>): Set<Global> {
  const callees = new Set<Global>();
  for (const [global, { usage }] of nodes) for (const callee of usage.calls) if (callee !== global) callees.add(callee);
  return callees;
}

/** The functions that those which are called have calls of, directly or not, whether or not those calls run. */
function calleesOfCalled(nodes: ReadonlyMap<Global, FunctionNode>): Set<Global> {
  const reached = new Set([...nodes.keys()].filter(global => nodes.get(global)!.isCalled));
  for (const global of reached) for (const callee of nodes.get(global)?.usage.calls ?? []) reached.add(callee);
  return reached;
}

/**
 * `functions` are those that are valid, in the order of the text. A global `isExposed` if anything else mentions it.
 * It yields after each turn, so that the caller can pause or drop it.
 */
export function* solveModule(
  functions: readonly FunctionAnalyses[],
  isExposed: (global: Global) => boolean,
  previous: (analyses: FunctionAnalyses) => Summary | undefined,
): Generator<void, ModuleSolution> {
  const result = new ModuleSolution(),
    { cells, tracked } = result,
    nodes = new Map<Global, FunctionNode>(),
    queue: FunctionNode[] = [],
    all: Cell[] = [];
  const hidden = new Set<Global>();
  for (const analyses of functions) {
    const node = new FunctionNode(analyses, previous(analyses));
    nodes.set(analyses.body.global, node);
    for (const global of node.usage.exposes) hidden.add(global);
    if (node.previous === undefined) yield;
  }

  const isTracked = (global: Global): boolean =>
    !hasAttribute(global.definition!.attributes, 'noipa') &&
    hasLocalLinkage(global.definition!) &&
    !hasOwnSection(global.definition!) &&
    !hidden.has(global) &&
    !isExposed(global);
  const addCell = (global: Global, index: number, value: Lattice): Cell =>
    cells.set(
      global,
      index,
      all[all.push({ global, index, value, changes: 0, isWidened: false, readers: NO_READERS, isListed: false }) - 1],
    );
  const wake = (node: FunctionNode): void => {
    if (node.isCalled && !node.isQueued) node.isQueued = queue.push(node) > 0;
  };
  const subscribe = (node: FunctionNode, cell: Cell): Cell => {
    cell.readers = appended(cell.readers, node);
    if (cell.value !== UNKNOWN) node.news = appended(node.news, cell);
    return cell;
  };
  const call = (callee: FunctionNode | undefined): void => {
    if (callee === undefined || callee.isCalled) return;
    callee.isCalled = true;
    wake(callee);
  };
  const lower = (cell: Cell | undefined, value: Lattice): void => {
    if (cell === undefined || cell.value === OVERDEFINED) return;
    const type = typeOfCell(cell.global, cell.index),
      joined = join(cell.value, value, type);
    if (joined === cell.value) return;
    cell.value = ++cell.changes > MOST_CHANGES ? widened(cell.value, joined, type) : joined;
    cell.isWidened ||= !cell.value.equals(joined);
    for (let i = 0; i < cell.readers.length; i++) {
      const reader = cell.readers[i];
      reader.news = appended(reader.news, cell);
      wake(reader);
    }
  };
  const deliver = ({ global, index, value }: Flow): void =>
    index === CALLED ? call(nodes.get(global)) : lower(cells.get(global, index), value);
  const assumeCalled = (node: FunctionNode): void => {
    call(node);
    for (let i = 0; i < node.arguments.length; i++) lower(node.arguments[i], OVERDEFINED);
  };
  const unknownCells = (): Cell[] => all.filter(({ value }) => value === UNKNOWN);
  let next = 0;
  function* exchange(): Generator<void> {
    while (next < queue.length) {
      const node = queue[next++];
      node.isQueued = false;
      node.takeTurn().forEach(deliver);
      if (node.solution !== undefined) yield;
    }
  }

  nodes.forEach((node, global) => {
    const { body } = node.analyses;
    if (isTracked(global)) tracked.add(global);
    addCell(global, VALUE, hasOpaqueResult(body) ? OVERDEFINED : UNKNOWN);
    node.arguments = body.arguments.map(({ id }) => subscribe(node, addCell(global, id, UNKNOWN)));
  });
  const firstCellOf = (global: Global): Cell => {
    const { kind, initializer } = global.definition!,
      isFollowed = kind === GlobalKind.Variable && isTracked(global);
    if (isFollowed) tracked.add(global);
    return addCell(global, VALUE, isFollowed && initializer !== undefined ? ofConstant(initializer) : OVERDEFINED);
  };
  nodes.forEach(node => node.usage.reads.forEach(global => subscribe(node, cells.get(global, VALUE) ?? firstCellOf(global))));
  nodes.forEach((node, global) => tracked.has(global) || assumeCalled(node));
  yield* exchange();

  // The author may be about to call what nothing calls yet. Those with no call at all go first, and may call the rest.
  // A function whose calls are all in code that never runs is different: it is as dead as that code.
  const uncalled = [...nodes.values()].filter(({ isCalled }) => !isCalled);
  for (const spared of [calleesOfAny, calleesOfCalled]) {
    const waiting = uncalled.length === 0 ? undefined : spared(nodes);
    for (const node of uncalled) {
      const { global } = node.analyses.body;
      if (node.isCalled || waiting!.has(global)) continue;
      result.uncalled.add(global);
      assumeCalled(node);
      yield* exchange();
    }
    // What is still unknown comes from a function that never returns. Calls may wait behind it.
    for (const cell of unknownCells()) if (cell.index === VALUE && nodes.get(cell.global)?.isCalled) lower(cell, OVERDEFINED);
    yield* exchange();
  }
  for (const cell of unknownCells()) lower(cell, OVERDEFINED);
  yield* exchange();
  for (const { isCalled, analyses } of uncalled) if (!isCalled) result.neverRun.add(analyses.body.global);

  nodes.forEach(({ analyses, summary, solution }) => {
    result.summaries.set(analyses, summary);
    if (solution !== undefined) result.computed.set(analyses, solution);
  });
  return result;
}

/** Whether a summary rests on what lies at some address, which an edit elsewhere can change. */
export const dependsOnAddresses = ({ context }: Summary): boolean =>
  context.some(batch =>
    batch.some(
      ({ value }) =>
        value.fields.length > 0 || (value.constant !== undefined && value.constant.op !== Op.Integer && value.constant.op !== Op.Zero),
    ),
  );
