/** Edits within the text of one instruction that stays. */
import type { AttributeName } from '../ir/attributes';
import type { MetadataNode } from '../ir/metadata';
import { Op, predicateName } from '../ir/opcodes';
import type { Instruction, Value } from '../ir/values';
import { type Mention, Role } from '../syntax/local-scope';
import { printFlags, printString, printTypedValue } from '../syntax/printer';
import type { Span } from '../syntax/problem';
import { Token } from '../syntax/scanner';
import { type EditList, type TokenSpan, nestingChange } from './edit-list';
import { RESULT } from './rewrite';

export interface AttachmentSpan extends Span {
  readonly kind: string;
  /** Where the token before its comma ends. */
  readonly previousEnd: number;
}

export class Statement {
  private readonly tokens: TokenSpan[];

  constructor(
    private readonly list: EditList,
    private readonly instruction: Instruction,
  ) {
    this.tokens = list.tokensIn(instruction);
  }

  get attachments(): AttachmentSpan[] {
    const { tokens } = this,
      starts: number[] = [];
    for (let i = 0, depth = 0; i < tokens.length; depth += nestingChange(tokens[i++].token)) {
      if (depth === 0 && tokens[i].token === Token.MetadataName && tokens[i - 1].token === Token.Comma) starts.push(i);
    }
    return starts.map((first, i) => ({
      kind: this.list.textOf(tokens[first]).slice(1),
      previousEnd: tokens[first - 2].end,
      start: tokens[first].start,
      end: tokens[(starts[i + 1] ?? tokens.length + 1) - 2].end,
    }));
  }

  setFlags(): void {
    const { opcode, last } = this.flagTokens();
    this.list.replace({ start: this.tokens[opcode].end, end: this.tokens[last].end }, [printFlags(this.instruction.flags)]);
  }

  setPredicate(): void {
    const { op, predicate } = this.instruction;
    this.list.set(this.tokens[this.flagTokens().last + 1], predicateName(op, predicate));
  }

  setAlignment(): void {
    const { tokens } = this,
      end = this.attachments[0]?.previousEnd ?? this.instruction.end,
      bytes = String(2 ** this.instruction.alignLog);
    const keyword = tokens.findLastIndex(token => token.keyword === 'align' && token.end < end);
    if (keyword >= 0) return this.list.set(tokens[keyword + 1], bytes);
    const space = tokens.findLastIndex((token, i) => token.keyword === 'addrspace' && tokens[i - 1].token === Token.Comma);
    const start = space >= 0 ? tokens[space - 2].end : end;
    this.list.set({ start, end: start }, `, align ${bytes}`);
  }

  dropAttachments(kinds: ReadonlySet<string>): void {
    for (const { kind, previousEnd, end } of this.attachments) if (kinds.has(kind)) this.list.replace({ start: previousEnd, end }, ['']);
  }

  /** `mentions` are the call's own. */
  dropAttributes(argument: number, names: readonly AttributeName[], mentions: readonly Mention[]): void {
    const parts = mentions.filter(({ role }) => role === Role.Callee || role === Role.Operand),
      hasCallee = parts[0]?.role === Role.Callee;
    // Inline assembly stands where the callee would, and is not a mention.
    const callee = hasCallee ? parts.shift()! : this.tokens.find(token => token.keyword === 'asm')!;
    const span =
      argument === RESULT
        ? { start: this.instruction.start, end: callee.start }
        : { start: (parts[argument - 1] ?? callee).end, end: parts[argument].start };
    this.list.removeAttributes(span, names);
  }

  /** Of a phi or a `switch`. `kept` has the original indices of the operands that are left. */
  removeEntries(mentions: readonly Mention[], kept: ReadonlyMap<number, number>): void {
    const { tokens, list } = this,
      indexAt = new Map(tokens.map((token, index) => [token.start, index]));
    const starts = mentions.filter(({ role }) => role === Role.Operand).map(({ start }) => tokens[indexAt.get(start)! - 1].start);
    const targets = mentions.filter(({ role }) => role === Role.Block);
    if (this.instruction.op === Op.Switch) {
      return starts.forEach((start, entry) => kept.has(entry) || list.remove({ start, end: targets[entry].end }));
    }
    const ends = targets.map(({ start }) => tokens[indexAt.get(start)! + 1].end);
    let followsKept = false;
    starts.forEach((start, entry) => {
      if (kept.has(entry)) followsKept = true;
      else list.replace(followsKept ? { start: ends[entry - 1], end: ends[entry] } : { start, end: starts[entry + 1] }, ['']);
    });
  }

  /** Writes all the entries of a phi afresh. */
  setEntries(mentions: readonly Mention[], entries: readonly string[]): void {
    const first = mentions.find(({ role }) => role === Role.Operand)!;
    const last = mentions.findLast(({ role }) => role === Role.Block)!;
    const { start } = this.tokens.findLast(token => token.end <= first.start)!;
    const { end } = this.tokens.find(token => token.start >= last.end)!;
    this.list.replace({ start, end }, [entries.join(', ')]);
  }

  /** Of a `switch` whose condition has another type now. */
  retypeCases(mentions: readonly Mention[]): void {
    const starts = new Set(mentions.filter(({ role }) => role === Role.Operand).map(({ start }) => start));
    this.tokens.forEach(({ start }, i) => starts.has(start) && this.list.set(this.tokens[i - 1], this.instruction.operands[0].type.name));
  }

  /** Other terminators may share the numbered node, so this one gets the weights of its remaining edges in a node of its own. */
  reorderWeights({ operands }: MetadataNode, edges: readonly number[]): void {
    const labels = operands.filter(operand => typeof operand === 'string'),
      weights = operands.slice(labels.length) as Value[];
    const parts = [...labels.map(label => `!${printString(label)}`), ...edges.map(edge => printTypedValue(weights[edge]))];
    this.list.replace(
      this.attachments.findLast(({ kind }) => kind === 'prof')!,
      [`!prof !{${parts.join(', ')}}`],
    );
  }

  private flagTokens(): { opcode: number; last: number } {
    const { tokens } = this,
      first = tokens[0].token === Token.Local ? 2 : 0;
    const opcode = tokens[first].keyword.endsWith('tail') ? first + 1 : first;
    let last = opcode;
    while (tokens[last + 1].flag !== 0) last++;
    return { opcode, last };
  }
}
