import { constantOperand } from '../analysis/metadata-operands';
import { emptyList } from '../ir/lists';
import { MetadataNode, type MetadataOperand } from '../ir/metadata';
import { Op, isUnevaluated } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import type { Global } from '../ir/values';
import type { Chunk } from '../syntax/chunk';
import type { Problem, Remark, Span } from '../syntax/problem';
import type { SourceModule } from '../syntax/source-module';
import { type ModuleSymbol, SymbolKind } from '../syntax/symbols';

/** A rule's answer: what is wrong, if anything is. */
export type Verdict = string | undefined;

export const unless = (holds: boolean, message: string): Verdict => (holds ? undefined : message);

/** The first thing wrong with any of the items. */
export function firstOf<Item>(items: Iterable<Item>, rule: (item: Item, index: number) => Verdict): Verdict {
  let index = 0;
  for (const item of items) {
    const verdict = rule(item, index++);
    if (verdict !== undefined) return verdict;
  }
  return undefined;
}

export const isPowerOfTwo = (value: number): boolean => Number.isInteger(Math.log2(value));

/** LLVM folds a constant expression as it reads it, so one may stand where only a literal is allowed. */
export const mayFoldToLiteral = ({ op, operands }: { op: Op; operands: readonly { op: Op }[] }): boolean =>
  isUnevaluated(op) || ((op === Op.Splat || op === Op.Aggregate) && operands.some(operand => isUnevaluated(operand.op)));

function isUnfoldedNumber(operand: MetadataOperand): boolean {
  const constant = constantOperand(operand);
  return constant !== undefined && constant.type.kind === TypeKind.Integer && mayFoldToLiteral(constant);
}

/** Links a problem to the first definition of a name. */
export const linkToDefinition =
  (symbol: ModuleSymbol, message: string): Problem['elsewhere'] =>
  () => {
    const [first] = symbol.definitions.toSorted((a, b) => a.chunk.index - b.chunk.index || a.start - b.start);
    return first && { chunk: first.chunk, start: first.start, end: first.end, message };
  };

/** What the rules share while one chunk is checked. */
export class Checker {
  readonly problems: Problem[] = emptyList();
  /** False where there are typed pointers. Only the rules that LLVM 14 had apply then. */
  isCurrent = true;
  private lastMemoKey = '';
  private lastMemo: Map<number, string | null> | undefined = undefined;
  private metUnreadableNode = false;

  constructor(
    readonly source: SourceModule,
    readonly chunk: Chunk,
  ) {}

  report(code: Problem['code'], verdict: Verdict, { start, end }: Span, related?: Remark): void {
    if (verdict !== undefined) this.problems.push({ code, message: verdict, start, end, related });
  }

  /** Reports with a link to a global's definition. */
  reportAbout(global: Global, code: Problem['code'], verdict: Verdict, { start, end }: Span): void {
    if (verdict === undefined) return;
    const symbol = this.source.symbol(SymbolKind.Global, global.symbol);
    this.problems.push({ code, message: verdict, start, end, elsewhere: linkToDefinition(symbol, 'declared here') });
  }

  /** The node that an operand is or names. */
  node(operand: MetadataOperand | bigint | undefined): MetadataNode | undefined {
    const node =
      typeof operand === 'number' ? this.source.nodeFor(this.chunk, operand) : operand instanceof MetadataNode ? operand : undefined;
    if (node === undefined ? typeof operand === 'number' : (node.hasUnfoldedNumber ??= node.operands.some(isUnfoldedNumber)))
      this.metUnreadableNode = true;
    return node;
  }

  /**
   * Applies a rule to a node, and reports at `span` with a link to the node. A rule that meets a missing or broken node
   * is ignored, since that has had its error, and so is one that meets a number that LLVM would fold first.
   * Give `memoKey` where the verdict depends on the node alone. It then serves the whole module.
   */
  judgeMetadata(operand: MetadataNode | number, span: Span, rule: (node: MetadataNode) => Verdict, memoKey?: string): void {
    const id = typeof operand === 'number' ? operand : undefined;
    const memo = memoKey === undefined || id === undefined ? undefined : this.memoFor(memoKey);
    let verdict = memo?.get(id!);
    if (verdict === undefined) {
      this.metUnreadableNode = false;
      const node = this.node(operand),
        found = node && rule(node);
      verdict = this.metUnreadableNode ? null : (found ?? null);
      memo?.set(id!, verdict);
    }
    if (verdict === null) return;
    const elsewhere = id === undefined ? undefined : linkToNode(this.source, id, 'the node');
    this.problems.push({ code: 'verify/metadata', message: verdict, start: span.start, end: span.end, elsewhere });
  }

  /** Whether `judgeMetadata` has already found nothing wrong with a node under this key. */
  hasPassed(operand: MetadataNode | number, memoKey: string): boolean {
    return typeof operand === 'number' && this.memoFor(memoKey).get(operand) === null;
  }

  private memoFor(key: string): Map<number, string | null> {
    if (key !== this.lastMemoKey) this.lastMemo = this.source.metadata.verdictsFor(key, this.chunk);
    this.lastMemoKey = key;
    return this.lastMemo!;
  }
}

/** Links a problem to the first definition of a numbered node. */
export const linkToNode =
  ({ metadata }: SourceModule, id: number, message: string): Problem['elsewhere'] =>
  () => {
    const [chunk] = metadata.ownersOf(id).toSorted((a, b) => a.index - b.index);
    return chunk && { ...metadata.spanIn(chunk, id), chunk, message };
  };
