/** Finds the shortest form of a tree of `and`, `or` and `xor` over three values, by its truth table. */
import { isNeverUndef } from '../../../analysis/facts/definedness';
import type { ValueFacts } from '../../../analysis/facts/value-facts';
import { integer } from '../../../ir/constants';
import { Op, isBitwise } from '../../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { binary, complement, complemented } from '../build';
import { savingOf } from '../cost';

const COLUMNS = [0xaa, 0xcc, 0xf0],
  ALL = 0xff,
  MOST_OPERATIONS = 16,
  MOST_COST = 5;

const BITWISE = [Op.And, Op.Or, Op.Xor];

const isLogic = (value: Value): value is Instruction => isBitwise(value.op);
const apply = (op: Op, a: number, b: number): number => (op === Op.And ? a & b : op === Op.Or ? a | b : a ^ b);

interface Form {
  readonly table: number;
  /** A bit for each leaf that it uses and that may be undef. A form may use none of those twice. */
  readonly risky: number;
  readonly build: () => Value;
}

class Tree {
  readonly leaves: Value[] = [];
  /** The leaves, and the instructions that something else keeps alive. */
  readonly free: Form[] = [];
  operations = 0;
  isShared = false;
  private readonly forms = new Map<Value, Form>();

  constructor(
    private readonly mayBeUndef: (leaf: Value) => boolean,
    private readonly mostDepth: number,
  ) {}

  read(value: Value, depth: number): Form | undefined {
    let form = this.forms.get(value);
    if (form !== undefined) {
      this.isShared = true;
      return form;
    }
    if (isLogic(value) && depth < this.mostDepth && this.operations++ < MOST_OPERATIONS) {
      const a = this.read(value.operands[0], depth + 1),
        isNot = complemented(value) !== undefined;
      const b = isNot ? { table: ALL, risky: 0 } : a && this.read(value.operands[1], depth + 1);
      if (a === undefined || b === undefined) return undefined;
      form = { table: apply(value.op, a.table, b.table), risky: a.risky & b.risky ? -1 : a.risky | b.risky, build: () => value };
      if (depth > 0 && value.useCount > 1 && form.risky >= 0) this.free.push(form);
    } else {
      const index = this.leaves.push(value) - 1;
      if (index >= COLUMNS.length) return undefined;
      this.free.push((form = { table: COLUMNS[index], risky: this.mayBeUndef(value) ? 1 << index : 0, build: () => value }));
    }
    this.forms.set(value, form);
    return form;
  }
}

/** The forms with the wanted table that take the fewest new instructions, up to `mostCost`. */
function* formsOf(wanted: number, free: readonly Form[], mostCost: number): Generator<Form> {
  const byCost: Form[][] = [],
    seen = new Set<number>();
  for (let cost = 0; cost <= mostCost; cost++) {
    const found: Form[] = [];
    const isNovel = (table: number, risky: number): boolean =>
      table === wanted || (cost < mostCost && seen.size < seen.add(risky * 256 + table).size);
    if (cost === 0) found.push(...free.filter(({ table, risky }) => isNovel(table, risky)));
    for (const { table, risky, build } of byCost[cost - 1] ?? []) {
      if (isNovel(table ^ ALL, risky)) found.push({ table: table ^ ALL, risky, build: () => complement(build()) });
    }
    for (let left = 0; 2 * left < cost; left++) {
      for (const a of byCost[left]) {
        for (const b of byCost[cost - 1 - left]) {
          if ((a.risky & b.risky) !== 0) continue;
          for (const op of BITWISE) {
            const table = apply(op, a.table, b.table),
              risky = a.risky | b.risky;
            if (isNovel(table, risky)) found.push({ table, risky, build: () => binary(op, a.build(), b.build()) });
          }
        }
      }
    }
    yield* found.filter(({ table }) => table === wanted);
    byCost.push(found.filter(({ table }) => table !== wanted));
  }
}

export function minimisedLogic(root: Instruction, facts: ValueFacts): Value | undefined {
  if (!root.operands.some(isLogic) || !isLocal(root.operands[1])) return undefined;
  for (const mostDepth of [5, 3, 2]) {
    const tree = new Tree(leaf => !isNeverUndef(leaf, facts), mostDepth),
      table = tree.read(root, 0)?.table;
    if (table === undefined) continue;
    if (table === 0 || table === ALL) return integer(root.type, table === 0 ? 0 : -1);
    const going = savingOf(root, integer(root.type, 0));
    if (!tree.isShared && going < 4) return undefined;
    for (const form of formsOf(table, tree.free, Math.min(going - 1, tree.operations - 1, MOST_COST))) {
      const result = form.build();
      if (savingOf(root, result) > 0) return result;
    }
    return undefined;
  }
  return undefined;
}
