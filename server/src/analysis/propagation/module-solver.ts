/**
 * Solves a module by letting its functions exchange flows until none has news. The exchange always runs from the
 * start, in one fixed order, but a function that is told what it was told last time is not solved again: its recorded
 * answers stand in. So an edit costs only what it reaches, and the result is that of solving afresh.
 */
import { hasAttribute } from '../../ir/attributes';
import { GlobalKind } from '../../ir/globals';
import { NO_ITEMS, appended, emptyList, repeated } from '../../ir/lists';
import type { Global } from '../../ir/values';
import { type Lattice, OVERDEFINED, UNKNOWN, ofConstant } from '../facts/lattice';
import type { FunctionAnalyses } from '../function-analyses';
import { hasLocalLinkage } from '../memory/effects';
import { table } from '../tables';
import { CALLED, type Context, type Flow, NO_FLOWS, VALUE, hasOpaqueResult, hasOwnSection } from './cells';
import { Cell, type CellTable, ModuleSolution, cellIn } from './module-solution';
import { Solution } from './solver';
import { type Summary, sameFlows } from './summary';
import { type Usage, usageOf } from './usage';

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

function flowsFrom(cells: readonly Cell[]): readonly Flow[] {
  if (cells.length === 0) return NO_FLOWS;
  const flows = repeated<Flow>(cells[0], cells.length);
  for (let i = 0; i < cells.length; i++) flows[i] = { global: cells[i].global, index: cells[i].index, value: cells[i].value };
  return flows;
}

/** A function in the exchange. */
class FunctionNode {
  readonly global: Global;
  readonly usage: Usage;
  /** The cells that have changed since its last turn, perhaps several times. */
  news: Cell[] | undefined = undefined;
  isCalled = false;
  isQueued = false;
  /** Whether its answers can change a cell that is read. If not, its context is only recorded, and it is solved when it is analysed. */
  affectsOthers = true;
  solution: Solution | undefined = undefined;
  turns = 0;
  /** Whether every turn so far has been as in the previous summary. Until one differs, that summary stands for the two lists. */
  private isReplaying: boolean;
  private context: Context = NO_ITEMS;
  private answers: Context = NO_ITEMS;

  constructor(
    readonly place: number,
    readonly analyses: FunctionAnalyses,
    private readonly previous: Summary | undefined,
  ) {
    this.global = analyses.body.global;
    this.usage = previous?.usage ?? usageOf(analyses.body);
    this.isReplaying = previous !== undefined;
  }

  takeTurn(): readonly Flow[] {
    const turn = this.turns++,
      news = this.news === undefined ? NO_ITEMS : withoutRepeats(this.news);
    this.news = undefined;
    if (this.isReplaying) {
      const { context, answers } = this.previous!,
        isSame = turn < context.length && sameFlows(context[turn], news);
      if (isSame && !this.affectsOthers) return NO_FLOWS;
      if (isSame && answers !== undefined) return answers[turn];
      this.stopReplaying(turn);
    }
    const flows = flowsFrom(news);
    this.context = appended(this.context, flows);
    if (!this.affectsOthers) return NO_FLOWS;
    if (this.solution === undefined) {
      this.solution = new Solution(this.analyses, UNKNOWN);
      for (let earlier = 0; earlier < turn; earlier++) this.solution.receive(this.context[earlier]);
    }
    this.answers = appended(this.answers, this.solution.receive(flows));
    return this.answers[turn];
  }

  /** The same object as last time, if nothing is different. */
  summarise(): Summary {
    if (this.isReplaying && this.previous!.context.length === this.turns) return this.previous!;
    if (this.isReplaying) this.stopReplaying(this.turns);
    return { usage: this.usage, context: this.context, answers: this.affectsOthers ? this.answers : undefined };
  }

  private stopReplaying(turns: number): void {
    this.isReplaying = false;
    this.context = this.previous!.context.slice(0, turns);
    this.answers = this.previous!.answers?.slice(0, turns) ?? NO_ITEMS;
  }
}

class Exchange {
  readonly result: ModuleSolution;
  /** In the order of the text. */
  readonly nodes = emptyList<FunctionNode>();
  private readonly nodesById: (FunctionNode | undefined)[];
  private readonly cells: CellTable;
  /** In the order in which they were made. */
  private readonly allCells = emptyList<Cell>();
  /** The cells of the tracked variables. */
  private readonly variables = emptyList<Cell>();
  /** What the functions expose. */
  private readonly exposed = new Set<Global>();
  private readonly queue = emptyList<FunctionNode>();
  private next = 0;

  constructor(globalCount: number, isExposedElsewhere: (global: Global) => boolean) {
    this.nodesById = table<FunctionNode | undefined>(globalCount, undefined);
    this.cells = table<Cell[] | undefined>(globalCount, undefined);
    this.result = new ModuleSolution(this.cells, either(this.exposed, isExposedElsewhere));
  }

  add(node: FunctionNode): void {
    const { global, analyses, usage } = node,
      { body } = analyses,
      row = table(body.arguments.length - VALUE, this.newCell(global, VALUE, hasOpaqueResult(body) ? OVERDEFINED : UNKNOWN));
    for (let i = 0; i < body.arguments.length; i++) this.subscribe(node, (row[i - VALUE] = this.newCell(global, i, UNKNOWN)));
    this.cells[global.id] = row;
    this.nodesById[global.id] = node;
    this.nodes.push(node);
    for (let i = 0; i < usage.exposes.length; i++) this.exposed.add(usage.exposes[i]);
  }

  /** Once every function is added. */
  start(): void {
    const { nodes } = this;
    for (let i = 0; i < nodes.length; i++) this.subscribeToReads(nodes[i]);
    for (let i = 0; i < nodes.length; i++) if (!this.track(nodes[i].global)) this.assumeCalled(nodes[i]);
    for (let i = 0; i < nodes.length; i++) nodes[i].affectsOthers = this.affectsOthers(nodes[i]);
  }

  /** Yields after each turn that took any solving. */
  *run(): Generator<void> {
    while (this.runUntilSolving()) yield;
  }

  assumeCalled(node: FunctionNode): void {
    const row = this.cells[node.global.id]!;
    this.call(node);
    for (let i = -VALUE; i < row.length; i++) this.lower(row[i], OVERDEFINED);
  }

  /** Makes the cells that are still unknown overdefined: all, or only the results of the functions that are called. */
  giveUp(isOnlyResults: boolean): void {
    const { allCells } = this;
    for (let i = 0; i < allCells.length; i++) {
      const cell = allCells[i];
      if (cell.value !== UNKNOWN) continue;
      const node = cell.index === VALUE ? this.nodesById[cell.global.id] : undefined;
      if (isOnlyResults && !node?.isCalled) continue;
      if (node?.affectsOthers === false) cell.deferred = { analyses: node.analyses, turns: node.turns };
      this.lower(cell, OVERDEFINED);
    }
  }

  /** The uncalled functions that another one has a call of. */
  calleesOfAny(): Set<Global> {
    const callees = new Set<Global>();
    for (let i = 0; i < this.nodes.length; i++) {
      const { global, usage } = this.nodes[i];
      for (let k = 0; k < usage.calls.length; k++)
        if (usage.calls[k] !== global && this.isUncalled(usage.calls[k])) callees.add(usage.calls[k]);
    }
    return callees;
  }

  /** The uncalled functions that those which are called have calls of, directly or not, whether or not those calls run. */
  calleesOfCalled(): Set<Global> {
    const reached = new Set<Global>(),
      callers = this.nodes.filter(({ isCalled }) => isCalled);
    for (let i = 0; i < callers.length; i++) {
      const { calls } = callers[i].usage;
      for (let k = 0; k < calls.length; k++) {
        if (!this.isUncalled(calls[k]) || reached.has(calls[k])) continue;
        reached.add(calls[k]);
        callers.push(this.nodesById[calls[k].id]!);
      }
    }
    return reached;
  }

  finish(): ModuleSolution {
    const { result, nodes, variables } = this;
    for (let i = 0; i < nodes.length; i++) {
      const { global, analyses, solution, isCalled } = nodes[i];
      result.summaries.set(analyses, nodes[i].summarise());
      if (solution !== undefined) result.computed.set(analyses, solution);
      if (!isCalled) result.neverRun.add(global);
    }
    for (const { global, readers } of variables)
      result.accessors.set(
        global,
        readers.map(place => nodes[place].analyses),
      );
    return result;
  }

  /** Only its own result and the cells of tracked globals can change: all others are overdefined from the start. */
  private affectsOthers({ global, usage: { reads, calls } }: FunctionNode): boolean {
    const { value, readers } = this.cells[global.id]![0],
      { tracked } = this.result;
    if (value === UNKNOWN && readers.length > 0) return true;
    for (let i = 0; i < calls.length; i++) if (tracked.has(calls[i])) return true;
    for (let i = 0; i < reads.length; i++) if (tracked.has(reads[i])) return true;
    return false;
  }

  private isUncalled({ id }: Global): boolean {
    return this.nodesById[id]?.isCalled === false;
  }

  /** Notes a global if every use of it is known, and says whether that is so. */
  private track(global: Global): boolean {
    const definition = global.definition!;
    const isTracked =
      hasLocalLinkage(definition) &&
      !hasAttribute(definition.attributes, 'noipa') &&
      !hasOwnSection(definition) &&
      !this.result.isExposed(global);
    if (isTracked) this.result.tracked.add(global);
    return isTracked;
  }

  private newCell(global: Global, index: number, value: Lattice): Cell {
    const cell = new Cell(global, index, value);
    this.allCells.push(cell);
    return cell;
  }

  private subscribeToReads(node: FunctionNode): void {
    const { reads } = node.usage;
    for (let i = 0; i < reads.length; i++) this.subscribe(node, (this.cells[reads[i].id] ??= table(1, this.firstCellOf(reads[i])))[0]);
  }

  /** Of a variable, or of a function that is not solved. */
  private firstCellOf(global: Global): Cell {
    const { kind, initializer } = global.definition!,
      isFollowed = kind === GlobalKind.Variable && this.track(global);
    const cell = this.newCell(global, VALUE, isFollowed && initializer !== undefined ? ofConstant(initializer) : OVERDEFINED);
    if (isFollowed) this.variables.push(cell);
    return cell;
  }

  private subscribe(node: FunctionNode, cell: Cell): void {
    cell.readers = appended(cell.readers, node.place);
    if (cell.value !== UNKNOWN) node.news = appended(node.news, cell);
  }

  /** Says whether it stopped at a turn that took solving. Otherwise no function has news. */
  private runUntilSolving(): boolean {
    while (this.next < this.queue.length) {
      const node = this.queue[this.next++];
      node.isQueued = false;
      this.deliver(node.takeTurn());
      if (node.solution !== undefined) return true;
    }
    return false;
  }

  private deliver(flows: readonly Flow[]): void {
    for (let i = 0; i < flows.length; i++) {
      const { global, index, value } = flows[i];
      if (index === CALLED) this.call(this.nodesById[global.id]);
      else this.lower(cellIn(this.cells, global, index), value);
    }
  }

  private call(callee: FunctionNode | undefined): void {
    if (callee === undefined || callee.isCalled) return;
    callee.isCalled = true;
    this.wake(callee);
  }

  private wake(node: FunctionNode): void {
    if (!node.isCalled || node.isQueued) return;
    node.isQueued = true;
    this.queue.push(node);
  }

  private lower(cell: Cell | undefined, value: Lattice): void {
    if (cell === undefined || !cell.lower(value)) return;
    for (let i = 0; i < cell.readers.length; i++) {
      const reader = this.nodes[cell.readers[i]];
      reader.news = appended(reader.news, cell);
      this.wake(reader);
    }
  }
}

const either =
  (globals: ReadonlySet<Global>, test: (global: Global) => boolean) =>
  (global: Global): boolean =>
    globals.has(global) || test(global);

/**
 * `functions` are those that are valid, in the order of the text. A global `isExposed` if anything else mentions it.
 * It yields after each turn, so that the caller can pause or drop it.
 */
export function* solveModule(
  functions: readonly FunctionAnalyses[],
  isExposed: (global: Global) => boolean,
  previous: (analyses: FunctionAnalyses) => Summary | undefined,
): Generator<void, ModuleSolution> {
  const exchange = new Exchange(functions.length === 0 ? 0 : functions[0].body.module.types.globalCount, isExposed);
  for (let i = 0; i < functions.length; i++) {
    const summary = previous(functions[i]);
    exchange.add(new FunctionNode(i, functions[i], summary));
    if (summary === undefined) yield;
  }
  exchange.start();
  yield* exchange.run();

  // The author may be about to call what nothing calls yet. Those with no call at all go first, and may call the rest.
  // A function whose calls are all in code that never runs is different: it is as dead as that code.
  const uncalled = exchange.nodes.filter(({ isCalled }) => !isCalled);
  for (const isFirstRound of [true, false]) {
    const spared = uncalled.length === 0 ? undefined : isFirstRound ? exchange.calleesOfAny() : exchange.calleesOfCalled();
    for (const node of uncalled) {
      if (node.isCalled || spared!.has(node.global)) continue;
      exchange.result.uncalled.add(node.global);
      exchange.assumeCalled(node);
      yield* exchange.run();
    }
    // What is still unknown comes from a function that never returns. Calls may wait behind it.
    exchange.giveUp(true);
    yield* exchange.run();
  }
  exchange.giveUp(false);
  yield* exchange.run();
  return exchange.finish();
}
