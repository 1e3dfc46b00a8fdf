/** Ordered binary decision diagrams. Equal functions are the same number. */

export type Diagram = number;
export const FALSE = 0,
  TRUE = 1;

const MOST_NODES = 1 << 14,
  MOST_STEPS = 100_000,
  UNIQUE_SIZE = MOST_NODES * 2,
  CACHE_SIZE = 1 << 13;

/** Thrown where a function has no small diagram. */
export const TOO_LARGE = new Error('the diagram is too large');

const hash = (a: number, b: number, c: number): number =>
  (Math.imul(a, 0x9e3779b1) + Math.imul(b, 0x85ebca6b) + Math.imul(c, 0xc2b2ae35)) >>> 12;

export class Diagrams {
  /** A lower variable is nearer the root. */
  private readonly variables = new Int32Array(MOST_NODES);
  private readonly lows = new Int32Array(MOST_NODES);
  private readonly highs = new Int32Array(MOST_NODES);
  private readonly unique = new Int32Array(UNIQUE_SIZE);
  /** The three arguments of a `choose`, and its result. */
  private readonly cache = new Int32Array(4 * CACHE_SIZE);
  private size = 0;
  private steps = 0;

  /** Forgets all diagrams. */
  reset(): this {
    this.unique.fill(0);
    this.cache.fill(0);
    this.variables[FALSE] = this.variables[TRUE] = 2 ** 30;
    this.size = 2;
    this.steps = 0;
    return this;
  }

  variable(index: number): Diagram {
    return this.node(index, FALSE, TRUE);
  }

  not(a: Diagram): Diagram {
    return this.choose(a, FALSE, TRUE);
  }

  and(a: Diagram, b: Diagram): Diagram {
    return this.choose(a, b, FALSE);
  }

  or(a: Diagram, b: Diagram): Diagram {
    return this.choose(a, TRUE, b);
  }

  xor(a: Diagram, b: Diagram): Diagram {
    return a === b ? FALSE : this.choose(a, this.not(b), b);
  }

  choose(condition: Diagram, yes: Diagram, no: Diagram): Diagram {
    if (condition === TRUE || yes === no) return yes;
    if (condition === FALSE) return no;
    if (yes === TRUE && no === FALSE) return condition;
    const { cache, variables, lows, highs } = this,
      entry = 4 * (hash(condition, yes, no) & (CACHE_SIZE - 1));
    if (cache[entry] === condition && cache[entry + 1] === yes && cache[entry + 2] === no) return cache[entry + 3];
    if (++this.steps > MOST_STEPS) throw TOO_LARGE;
    const top = Math.min(variables[condition], variables[yes], variables[no]);
    const first = variables[condition] === top,
      second = variables[yes] === top,
      third = variables[no] === top;
    const low = this.choose(first ? lows[condition] : condition, second ? lows[yes] : yes, third ? lows[no] : no);
    const result = this.node(
      top,
      low,
      this.choose(first ? highs[condition] : condition, second ? highs[yes] : yes, third ? highs[no] : no),
    );
    cache[entry] = condition;
    cache[entry + 1] = yes;
    cache[entry + 2] = no;
    return (cache[entry + 3] = result);
  }

  /** Values of some variables that make a diagram true. Where there is a choice, `prefers` makes it. */
  example(diagram: Diagram, prefers: () => boolean): Map<number, boolean> {
    const values = new Map<number, boolean>();
    while (diagram > TRUE) {
      const isSet = this.lows[diagram] === FALSE || (this.highs[diagram] !== FALSE && prefers());
      values.set(this.variables[diagram], isSet);
      diagram = (isSet ? this.highs : this.lows)[diagram];
    }
    return values;
  }

  private node(variable: number, low: Diagram, high: Diagram): Diagram {
    if (low === high) return low;
    const { unique, variables, lows, highs } = this;
    let entry = hash(variable, low, high) & (UNIQUE_SIZE - 1);
    for (let known; (known = unique[entry]) !== 0; entry = (entry + 1) & (UNIQUE_SIZE - 1)) {
      if (variables[known] === variable && lows[known] === low && highs[known] === high) return known;
    }
    if (this.size === MOST_NODES) throw TOO_LARGE;
    variables[this.size] = variable;
    lows[this.size] = low;
    highs[this.size] = high;
    return (unique[entry] = this.size++);
  }
}
