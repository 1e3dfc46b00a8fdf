/** Turns what has been done to a scratch copy into edits. Whatever was not changed keeps its text, byte for byte. */
import { isErased } from '../analysis/function-analyses';
import { nodeIn } from '../analysis/metadata-operands';
import { Op, isTerminator } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { Block, type Global, type Instruction, type Value, attachmentOf, calleeOf, isConstant, isGlobal } from '../ir/values';
import { type Mention, Role } from '../syntax/local-scope';
import { type PrintStyle, isPrintable, printInstruction, printType, printValue } from '../syntax/printer';
import { BlockComments } from './block-comments';
import { BlockLayout } from './block-layout';
import { DebugValues, debugValueCallee } from './debug-values';
import { missingDeclarations } from './declarations';
import { spellingOf } from './dialect';
import { type Edit, EditList } from './edit-list';
import { renamings } from './numbering';
import type { Changes, Rewriter } from './rewriter';
import type { Scratch } from './scratch';
import { Statement } from './statement';
import { falseLocalOrders, withoutFalseGlobalOrders } from './use-lists';

/** The edits are not yet `normalised`. */
export function emitEdits(scratch: Scratch): Edit[] {
  scratch.rewriter.settle();
  return withoutFalseGlobalOrders(scratch.module, new Emitter(scratch).emit());
}

class Emitter {
  private readonly rewriter: Rewriter;
  private readonly text: string;
  private readonly list: EditList;
  private readonly names: Map<Instruction | Block, string>;
  private readonly style: PrintStyle;
  private readonly layout: BlockLayout;
  private readonly debugValues: DebugValues;
  private readonly callees = new Map<string, Global>();

  constructor(private readonly scratch: Scratch) {
    const { rewriter, source, body } = scratch;
    this.rewriter = rewriter;
    this.text = source.chunk.text;
    this.list = new EditList(scratch.module, source.chunk);
    this.layout = new BlockLayout(rewriter);
    this.debugValues = new DebugValues(scratch);
    this.names = renamings(scratch, this.layout, this.debugValues.sourceNames);
    this.style = {
      nameOf: local => this.names.get(local) ?? String(local.name),
      ...spellingOf(body.module),
    };
  }

  emit(): Edit[] {
    this.emitStatements();
    for (const declare of this.debugValues.declares) this.list.remove(declare);
    if (this.debugValues.areCalls) this.noteCallee(debugValueCallee(this.scratch.body.module.types));
    this.emitMentions();
    this.emitBlocks();
    for (const directive of falseLocalOrders(this.scratch, this.layout)) this.list.remove(directive);
    const { module, source, blockAddresses } = this.scratch;
    const elsewhere: Edit[] = [];
    for (const { chunk, start, end, target } of blockAddresses.filter(address => this.names.has(address.target))) {
      const text = `%${this.names.get(target)}`;
      if (chunk === source.chunk) this.list.set({ start, end }, text);
      else elsewhere.push({ chunk, start, end, text });
    }
    return this.layout.finish(source.chunk, this.list).concat(elsewhere, missingDeclarations(module, this.callees));
  }

  private isGone(instruction: Instruction): boolean {
    return isErased(instruction) || (instruction.op === Op.Br && this.layout.droppedBranches.has(instruction));
  }

  /** The new instructions, by the written one whose line they go on or before. */
  private insertions(): Map<Instruction, Instruction[]> {
    const { anchors } = this.rewriter;
    const inserted = new Map<Instruction, Instruction[]>();
    for (const block of anchors.size === 0 ? [] : this.layout.order) {
      const firstRecord = this.debugValues.firstAnchors.get(block);
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        let anchor = anchors.get(instruction);
        if (anchor === undefined || this.isGone(instruction)) continue;
        // No debug record may come before a phi.
        if (instruction.op === Op.Phi && firstRecord !== undefined && firstRecord.start < anchor.start) anchor = firstRecord;
        if (inserted.get(anchor)?.push(instruction) === undefined) inserted.set(anchor, [instruction]);
      }
    }
    return inserted;
  }

  private emitStatements(): void {
    const { body, map } = this.scratch;
    const { rewriter, list, debugValues } = this;
    const inserted = this.insertions();
    const firstRecords = new Map(
      rewriter.leading.size === 0 ? [] : map.debugRecords.toReversed().map(({ block, start }) => [block, start]),
    );
    for (let id = body.arguments.length; id < rewriter.originalCount; id++) {
      const instruction = body.values[id];
      const added = inserted.get(instruction);
      const records = debugValues.before.get(instruction);
      if (added === undefined && records === undefined) {
        if (this.isGone(instruction)) list.remove(instruction);
        continue;
      }
      const lines = added?.map(one => this.print(one)) ?? [];
      const ending = added !== undefined && isTerminator(added.at(-1)!.op) ? lines.splice(-1) : [];
      const record = (added && firstRecords.get(added[0].block!)) ?? Infinity;
      if (record < instruction.start) {
        list.insertBefore(record, lines.splice(0, added!.findLastIndex(one => rewriter.leading.has(one)) + 1), instruction.start);
      }
      for (const { head, value, tail } of records ?? []) lines.push(head + this.printDebugOperand(value) + tail);
      lines.push(...ending);
      if (!this.isGone(instruction)) list.insertBefore(instruction.start, lines);
      else if (lines.length > 0) list.replace(instruction, lines);
      else list.remove(instruction);
    }
  }

  /** A constant that cannot be printed, such as a block's address, is given as unknown. */
  private printDebugOperand(original: Value): string {
    const value = this.survivorOf(original);
    const printed = printValue(isConstant(value) && !isPrintable(value) ? this.rewriter.absent(value.type) : value, this.style);
    return `${printType(this.style.usesPointees ? original.writtenType : original.type)} ${printed}`;
  }

  /** A new instruction inherits its origin's source position, and a new branch its loop's metadata too. */
  private print(instruction: Instruction): string {
    const name = instruction.type.kind === TypeKind.Void ? '' : `%${this.style.nameOf(instruction)} = `;
    const parts = [name + printInstruction(instruction, this.style)];
    const origin = this.rewriter.origins.get(instruction)!,
      mayHaveAttachments = this.list.textOf(origin).includes('!');
    for (const attachment of mayHaveAttachments ? new Statement(this.list, origin).attachments : []) {
      const isInherited =
        attachment.kind === 'dbg' || (attachment.kind === 'llvm.loop' && isTerminator(instruction.op) && instruction.blocks.length > 0);
      if (isInherited) parts.push(this.list.textOf(attachment));
    }
    for (let attachment = instruction.attachments; attachment !== undefined; attachment = attachment.next) {
      if (typeof attachment.node === 'number') parts.push(`!${attachment.kind} !${attachment.node}`);
    }
    if (instruction.op === Op.Call) this.noteCallee(calleeOf(instruction));
    return parts.join(', ');
  }

  private noteCallee(callee: Value): void {
    if (isGlobal(callee) && callee.symbol === callee.name && !callee.definition?.isDefined) this.callees.set(callee.symbol, callee);
  }

  private emitChanges(instruction: Instruction, changes: Changes, mentions: readonly Mention[]): void {
    const statement = new Statement(this.list, instruction),
      profile = attachmentOf(instruction, 'prof')?.node;
    if (changes.flags) statement.setFlags();
    if (changes.predicate) statement.setPredicate();
    if (changes.alignment) statement.setAlignment();
    for (const { argument, names } of changes.droppedAttributes) statement.dropAttributes(argument, names, mentions);
    if (changes.edges?.some((edge, i) => edge !== i || instruction.op === Op.Switch) && profile !== undefined) {
      const node = nodeIn(profile, this.scratch.body.module);
      const weights = node?.operands.filter(operand => (operand as Value | null)?.op === Op.Integer).length;
      const hasWeights = node?.operands[0] === 'branch_weights' && weights === mentions.filter(({ role }) => role === Role.Block).length;
      if (hasWeights) statement.reorderWeights(node, changes.edges);
      else changes.droppedAttachments.add('prof');
    }
    statement.dropAttachments(changes.droppedAttachments);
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
      if (this.isGone(user)) continue;
      const isRewritten = this.rewriter.grown.has(user);
      if (isRewritten) this.emitEntries(user, mentions.slice(first, end));
      const kept = this.rewriter.keptEntries.get(user),
        newIndices = kept && new Map(kept.map((original, index) => [original, index]));
      const changes = this.rewriter.changes.get(user);
      if (newIndices !== undefined && !isRewritten) new Statement(this.list, user).removeEntries(mentions.slice(first, end), newIndices);
      if (user.op === Op.Switch && user.operands[0].type !== (mentions[first].target as Value).type) {
        new Statement(this.list, user).retypeCases(mentions.slice(first, end));
      }
      if (changes !== undefined) this.emitChanges(user, changes, mentions.slice(first, end));
      for (let i = first, operand = -1, edge = 0; i < end; i++) {
        const mention = mentions[i];
        if (mention.role === Role.Operand) operand++;
        if (isRewritten && mention.role !== Role.Definition) continue;
        const index = newIndices === undefined ? operand : newIndices.get(operand);
        if (mention.role === Role.Callee && mention.target !== calleeOf(user)) this.noteCallee(calleeOf(user));
        if (mention.role === Role.Callee) this.emitMention(mention, calleeOf(user));
        else if (mention.role === Role.Definition || mention.role === Role.Debug) this.emitMention(mention, mention.target);
        else if (mention.role === Role.Block && user.op !== Op.Phi && user.op !== Op.Switch) this.emitMention(mention, user.blocks[edge++]);
        else if (index !== undefined) this.emitMention(mention, mention.role === Role.Operand ? user.operands[index] : user.blocks[index]);
      }
    }
  }

  /** A constant keeps its spelling, since not every one can be printed. */
  private emitEntries(phi: Instruction, mentions: readonly Mention[]): void {
    const spellings = new Map(mentions.map(mention => [mention.target, this.list.textOf(mention)]));
    const entries = phi.operands.map((operand, i) => {
      const spelling = isConstant(operand) ? spellings.get(operand) : undefined;
      return `[ ${spelling ?? printValue(operand, this.style)}, %${this.style.nameOf(phi.blocks[i])} ]`;
    });
    new Statement(this.list, phi).setEntries(mentions, entries);
  }

  private emitMention(mention: Mention, target: Value | Block): void {
    const now = mention.role === Role.Debug && !(target instanceof Block) ? this.survivorOf(target) : target;
    if (now instanceof Block && (now.erased || (mention.role === Role.Definition && this.layout.heads.has(now)))) return;
    if (now !== mention.target) {
      this.list.replace(mention, [now instanceof Block ? `%${this.style.nameOf(now)}` : printValue(now, this.style)]);
      return;
    }
    const name = this.names.get(now as Instruction | Block);
    if (name !== undefined) this.list.set(mention, now instanceof Block && mention.role === Role.Definition ? name : `%${name}`);
  }

  /** What a debug record should name now. */
  private survivorOf(original: Value): Value {
    let value: Value | undefined = original;
    while (value !== undefined && isErased(value)) value = this.rewriter.replacements.get(value as Instruction);
    // The next record that names it need not walk the chain again.
    if (value !== undefined && value !== original) this.rewriter.replacements.set(original as Instruction, value);
    return value ?? this.rewriter.absent(original.type);
  }

  private emitBlocks(): void {
    const {
        body: { blocks },
        map,
      } = this.scratch,
      { rewired } = this.rewriter;
    if (rewired.size === 0 && !blocks.some(block => block.erased || this.names.has(block))) return;
    const comments = new BlockComments(this.text, blocks, this.style.nameOf, this.list);
    for (const block of blocks) {
      if (!block.erased && !this.layout.heads.has(block)) {
        comments.update(block, rewired.has(block));
        continue;
      }
      const heading = comments.heading(block);
      if (heading !== undefined) this.list.remove(heading, true);
    }
    for (const record of map.debugRecords) if (record.block.erased) this.list.remove(record);
  }
}
