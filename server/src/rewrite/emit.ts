/** Turns what has been done to a scratch copy into edits. Whatever was not changed keeps its text, byte for byte. */
import { Feature } from '../ir/module';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { Block, type Instruction, type Value, isLocal } from '../ir/values';
import { type Mention, Role } from '../syntax/local-scope';
import { type PrintStyle, printFlags, printInstruction, printValue } from '../syntax/printer';
import { Token } from '../syntax/scanner';
import { BlockComments } from './block-comments';
import { type Edit, EditList } from './edit-list';
import { renamings } from './numbering';
import type { Rewriter } from './rewriter';
import type { Scratch } from './scratch';

/** The edits are not yet `normalised`. */
export function emitEdits(scratch: Scratch): Edit[] {
  scratch.rewriter.settle();
  return new Emitter(scratch).emit();
}

const isErased = (value: Value): boolean => isLocal(value) && value.op !== Op.Argument && value.block === undefined;

class Emitter {
  private readonly rewriter: Rewriter;
  private readonly text: string;
  private readonly list: EditList;
  private readonly names: Map<Instruction | Block, string>;
  private readonly style: PrintStyle;

  constructor(private readonly scratch: Scratch) {
    const { rewriter, map, source, body } = scratch;
    const spelledOut = new Set(scratch.wasConsecutive ? [] : map.mentions.filter(({ role }) => role === Role.Definition).map(({ target }) => target as Instruction | Block));
    this.rewriter = rewriter;
    this.text = source.chunk.text;
    this.list = new EditList(scratch.module, source.chunk);
    this.names = renamings(rewriter, scratch.wasConsecutive, spelledOut);
    this.style = { nameOf: local => this.names.get(local) ?? String(local.name), usesSplat: (body.module.features & Feature.SplatConstants) !== 0 };
  }

  emit(): Edit[] {
    this.emitStatements();
    this.emitMentions();
    this.emitBlocks();
    const elsewhere = this.scratch.blockAddresses.filter(({ target }) => this.names.has(target))
      .map(({ chunk, start, end, target }) => ({ chunk, start, end, text: `%${this.names.get(target)}` }));
    return [...this.list.finish(), ...elsewhere];
  }

  private emitStatements(): void {
    const { body } = this.scratch, { rewriter, list } = this, inserted = new Map<Instruction, Instruction[]>();
    for (const block of rewriter.anchors.size === 0 ? [] : body.blocks) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        const anchor = rewriter.anchors.get(instruction);
        if (anchor !== undefined) inserted.set(anchor, [...inserted.get(anchor) ?? [], instruction]);
      }
    }
    for (let id = body.arguments.length; id < rewriter.originalCount; id++) {
      const instruction = body.values[id], lines = inserted.get(instruction)?.map(added => this.print(added, instruction));
      if (isErased(instruction)) {
        if (lines === undefined) list.remove(instruction);
        else list.replace(instruction, lines);
        continue;
      }
      if (lines !== undefined) list.replace({ start: instruction.start, end: instruction.start }, [...lines, '']);
      if (rewriter.reflagged.has(instruction)) this.emitFlags(instruction);
    }
  }

  /** A new instruction inherits its anchor's source position, and a new branch its loop's metadata too. */
  private print(instruction: Instruction, anchor: Instruction): string {
    const name = instruction.type.kind === TypeKind.Void ? '' : `%${this.style.nameOf(instruction)} = `;
    const tokens = this.list.tokensIn(anchor), starts: number[] = [];
    for (let i = 0, depth = 0; i < tokens.length; i++) {
      const { token } = tokens[i];
      if (token >= Token.OpenParen) depth += (token - Token.OpenParen) % 2 === 0 ? 1 : -1;
      else if (depth === 0 && token === Token.MetadataName && tokens[i - 1].token === Token.Comma) starts.push(i);
    }
    const attachments = starts.map((first, i) => this.text.slice(tokens[first].start, tokens[(starts[i + 1] ?? tokens.length + 1) - 2].end));
    const inherited = instruction.op === Op.Br ? /^!(?:dbg|llvm\.loop)[\s!]/ : /^!dbg[\s!]/;
    return [name + printInstruction(instruction, this.style), ...attachments.filter(attachment => inherited.test(attachment))].join(', ');
  }

  private emitFlags(instruction: Instruction): void {
    const tokens = this.list.tokensIn(instruction), opcode = tokens[0].token === Token.Local ? 2 : 0;
    let last = opcode;
    while (tokens[last + 1].flag !== 0) last++;
    this.list.set({ start: tokens[opcode].end, end: tokens[last].end }, printFlags(instruction.flags));
  }

  private emitMentions(): void {
    const { mentions } = this.scratch.map;
    for (let first = 0, end = 1; first < mentions.length; first = end++) {
      const { user } = mentions[first];
      if (user === undefined) {
        this.emitMention(mentions[first], mentions[first].target);
        continue;
      }
      while (end < mentions.length && mentions[end].user === user) end++;
      if (isErased(user)) continue;
      const kept = this.rewriter.keptEntries.get(user), newIndices = kept && new Map(kept.map((original, index) => [original, index]));
      if (newIndices !== undefined) this.removeEntries(user, mentions.slice(first, end), newIndices);
      for (let i = first, operand = -1; i < end; i++) {
        const mention = mentions[i];
        if (mention.role === Role.Operand) operand++;
        const index = newIndices === undefined ? operand : newIndices.get(operand);
        if (mention.role === Role.Callee) this.emitMention(mention, user.operands.at(-1)!);
        else if (mention.role === Role.Definition || mention.role === Role.Debug) this.emitMention(mention, mention.target);
        else if (index !== undefined) this.emitMention(mention, mention.role === Role.Operand ? user.operands[index] : mention.target);
      }
    }
  }

  private emitMention(mention: Mention, target: Value | Block): void {
    const now = mention.role === Role.Debug && !(target instanceof Block) ? this.survivorOf(target) : target;
    if (now instanceof Block && now.erased) return;
    if (now !== mention.target) {
      this.list.set(mention, printValue(now as Value, this.style));
    } else if (this.names.has(now as Instruction | Block)) {
      const sigil = now instanceof Block && mention.role === Role.Definition ? '' : '%';
      this.list.set(mention, sigil + this.names.get(now as Instruction | Block));
    }
  }

  /** What a debug record should name now. */
  private survivorOf(original: Value): Value {
    let value: Value | undefined = original;
    while (value !== undefined && isErased(value)) value = this.rewriter.replacements.get(value as Instruction);
    // The next record that names it need not walk the chain again.
    if (value !== undefined && value !== original) this.rewriter.replacements.set(original as Instruction, value);
    return value ?? this.rewriter.absent(original.type);
  }

  private removeEntries(phi: Instruction, mentions: readonly Mention[], kept: ReadonlyMap<number, number>): void {
    const tokens = this.list.tokensIn(phi), indexAt = new Map(tokens.map((token, index) => [token.start, index]));
    const starts = mentions.filter(({ role }) => role === Role.Operand).map(({ start }) => tokens[indexAt.get(start)! - 1].start);
    const ends = mentions.filter(({ role }) => role === Role.Block).map(({ start }) => tokens[indexAt.get(start)! + 1].end);
    let followsKept = false;
    starts.forEach((start, entry) => {
      if (kept.has(entry)) followsKept = true;
      else this.list.replace(followsKept ? { start: ends[entry - 1], end: ends[entry] } : { start, end: starts[entry + 1] }, ['']);
    });
  }

  private emitBlocks(): void {
    const { body: { blocks }, map } = this.scratch, { rewired } = this.rewriter;
    if (rewired.size === 0 && !blocks.some(block => block.erased || this.names.has(block))) return;
    const comments = new BlockComments(this.text, blocks, this.style.nameOf, this.list);
    for (const block of blocks) {
      if (!block.erased) {
        comments.update(block, rewired.has(block));
        continue;
      }
      const heading = comments.heading(block);
      if (heading !== undefined) this.list.remove(heading, true);
    }
    for (const record of map.debugRecords) if (record.block.erased) this.list.remove(record);
  }
}
