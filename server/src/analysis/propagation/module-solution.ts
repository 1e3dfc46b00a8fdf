import { NO_ITEMS } from '../../ir/lists';
import type { Global } from '../../ir/values';
import { type Lattice, OVERDEFINED, UNKNOWN, join } from '../facts/lattice';
import type { FunctionAnalyses } from '../function-analyses';
import { type Flow, VALUE, typeOfCell } from './cells';
import { Solution } from './solver';
import type { Summary } from './summary';
import { widened } from './widening';

/** How often a cell may change before its range is widened. */
const MOST_CHANGES = 12;

export class Cell implements Flow {
  isWidened = false;
  /** The functions that are told of it, by their places among those being solved. */
  readers: readonly number[] = NO_ITEMS;
  /** Lets a list of cells be cleared of repeats without a set. */
  isListed = false;
  /** Of the result of a function that was left unsolved: the function, and how many turns it had to give one. */
  deferred: { readonly analyses: FunctionAnalyses; readonly turns: number } | undefined = undefined;
  private changes = 0;

  constructor(
    readonly global: Global,
    readonly index: number,
    public value: Lattice,
  ) {}

  /** Lets it hold a value too, and says whether that is news. */
  lower(value: Lattice): boolean {
    if (this.value === OVERDEFINED || this.value === value) return false;
    const type = typeOfCell(this.global, this.index),
      joined = join(this.value, value, type);
    if (joined === this.value) return false;
    this.value = ++this.changes > MOST_CHANGES ? widened(this.value, joined, type) : joined;
    this.isWidened ||= !this.value.equals(joined);
    return true;
  }
}

/** By a global's id, its cells from `VALUE` on. */
export type CellTable = (Cell[] | undefined)[];

export function cellIn(cells: CellTable, { id }: Global, index: number): Cell | undefined {
  const row = id < cells.length ? cells[id] : undefined;
  return row !== undefined && index - VALUE < row.length ? row[index - VALUE] : undefined;
}

/** What is known of the cells of a module, or of some of its functions. */
export class ModuleSolution {
  readonly summaries = new Map<FunctionAnalyses, Summary>();
  /** The solutions that were computed on the way, for whoever wants one first. */
  readonly computed = new Map<FunctionAnalyses, Solution>();
  /** Internal functions and variables of which every use is known. */
  readonly tracked = new Set<Global>();
  /** The tracked variables, each with the functions that load or store it. */
  readonly accessors = new Map<Global, readonly FunctionAnalyses[]>();
  /** Tracked functions that nothing calls, and that were taken to have any arguments. */
  readonly uncalled = new Set<Global>();
  /** Tracked functions that are called only from code that never runs. They are told nothing, and what they do does not count. */
  readonly neverRun = new Set<Global>();

  /** An internal global `isExposed` if it is used in any way that the solver does not follow. */
  constructor(
    private readonly cells: CellTable,
    readonly isExposed: (global: Global) => boolean,
  ) {}

  valueOf(global: Global, index: number): Lattice {
    return this.cell(global, index)?.value ?? OVERDEFINED;
  }

  /** Whether the solver gave up following a cell's range value by value. */
  wasWidened(global: Global, index: number): boolean {
    return this.cell(global, index)?.isWidened ?? false;
  }

  /** Takes all that is known of `globals` from a newer solution of those alone, in which the `replaced` functions are no more. */
  update(part: ModuleSolution, globals: readonly Global[], replaced: readonly FunctionAnalyses[]): void {
    for (const analyses of replaced) this.summaries.delete(analyses);
    part.summaries.forEach((summary, analyses) => this.summaries.set(analyses, summary));
    this.computed.clear();
    part.computed.forEach((solution, analyses) => this.computed.set(analyses, solution));
    for (let i = 0; i < globals.length; i++) {
      const global = globals[i],
        accessors = part.accessors.get(global);
      while (this.cells.length <= global.id) this.cells.push(undefined);
      this.cells[global.id] = part.cells[global.id];
      if (accessors === undefined) this.accessors.delete(global);
      else this.accessors.set(global, accessors);
      copyMember(global, part.tracked, this.tracked);
      copyMember(global, part.uncalled, this.uncalled);
      copyMember(global, part.neverRun, this.neverRun);
    }
  }

  /** Solves a function that was left unsolved, and gives its result what the exchange would have, turn by turn. */
  private cell(global: Global, index: number): Cell | undefined {
    const cell = cellIn(this.cells, global, index);
    if (cell?.deferred === undefined) return cell;
    const { analyses, turns } = cell.deferred,
      answers = Solution.of(analyses, this.summaries.get(analyses)!.context).replay?.answers ?? [],
      result = new Cell(global, VALUE, UNKNOWN);
    for (let turn = 0; turn <= answers.length; turn++) {
      if (turn === turns && result.value === UNKNOWN) result.lower(OVERDEFINED);
      for (const flow of answers[turn] ?? []) if (flow.global === global && flow.index === VALUE) result.lower(flow.value);
    }
    return (this.cells[global.id]![0] = result);
  }
}

function copyMember(global: Global, from: ReadonlySet<Global>, to: Set<Global>): void {
  if (from.has(global)) to.add(global);
  else to.delete(global);
}
