import { opaque } from '../ir/constants';
import { emptyList } from '../ir/lists';
import { Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { Block, type Constant, Instruction, type LocalName, NO_VALUES, type Value, isLocal } from '../ir/values';
import type { LocalKey } from './chunk';
import { type Parser, quote, quoteType } from './parser';
import { printType } from './printer';
import type { Span } from './problem';
import { Token } from './scanner';
import { reportCodeAfterTerminator } from './slips';
import type { Word } from './words';

export const enum Role {
  /** The span of a label leaves out the colon. */
  Definition,
  /** The nth such mention in an instruction is its nth operand, but for a callee. */
  Operand,
  Callee,
  /** A successor, or a phi's incoming block. */
  Block,
  /** Names its target without keeping it alive, as a debug record does. */
  Debug,
}

/** A place in a function's text that stands for a value or block. */
export interface Mention extends Span {
  target: Value | Block;
  readonly role: Role;
  user: Instruction | undefined;
}

/** The first use of a local that had not been defined yet. */
interface ForwardUse extends Span {
  readonly key: LocalKey;
  readonly placeholder: Instruction | Block;
  /** Where the type that it was used with is written. */
  readonly typeSpan: Span | undefined;
}

/** JavaScript takes a number from this one on for a property, not an index, so it does not count towards an array's length. */
const FIRST_UNCOUNTED = 2 ** 32 - 1;

/** The names of the function that is being read. */
export class LocalScope {
  /** How the operands now being read count. */
  role = Role.Operand;
  /** Whether the current instruction has an operand that is not defined yet. */
  usedForward = false;
  /** Names in text that recovery has skipped. One of them may be a definition, so none is reported as undefined. */
  private excused: Set<LocalKey> | undefined = undefined;
  private nextNumber = 0;
  private highestNumber = -1;
  /** Apart, so that each use still finds what it means when a value and a block have been given one number. */
  private readonly numberedValues: (Instruction | undefined)[] = emptyList();
  private readonly numberedBlocks: (Block | undefined)[] = emptyList();
  private readonly usedWords: Word[] = emptyList();
  private readonly forwardUses: ForwardUse[] = emptyList();

  /** `end` is the offset of the closing brace. Mentions are recorded only where a list is given for them. */
  constructor(
    private readonly p: Parser,
    readonly end: number,
    readonly functionType: Type,
    readonly mentions: Mention[] | undefined,
  ) {}

  /** Reads the name of a value. */
  use(written: Type): Instruction {
    const { p } = this;
    if (p.isAssigned) p.expected('a value');
    const value = this.valueNamed(p.localKey, written, p.start, p.end);
    p.next();
    return value;
  }

  /** Counts a use of the name between `start` and `end`. */
  valueNamed(key: LocalKey, written: Type, start: number, end: number): Instruction {
    const type = written.erased;
    const value =
      this.find(key, false) ?? this.forward(key, new Instruction(Op.Forward, type, NO_VALUES), start, end, this.spanOf(written));
    if (value instanceof Block) return this.failAt(start, 'is a block, not a value');
    if (value.type !== type) return this.misuse(key, value, written, start, end);
    if (value.op === Op.Forward) this.usedForward = true;
    if (this.role !== Role.Debug) value.useCount++;
    if (this.role !== Role.Callee) value.writtenType = written;
    return value;
  }

  /** The type of the value that has this name so far. */
  typeOf(key: LocalKey): Type | undefined {
    const local = this.definition(key, false);
    return local instanceof Instruction ? local.writtenType : undefined;
  }

  /** Reads the name of a block. */
  useBlock(role = Role.Block): Block {
    const { p } = this;
    if (p.token !== Token.Local || p.isAssigned) p.expected('the name of a block');
    p.draft?.noteBlock();
    const block = this.blockNamed(p.localKey, role, p.start, p.end);
    p.next();
    return block;
  }

  blockNamed(key: LocalKey, role: Role, start: number, end: number): Block {
    const block = this.find(key, true) ?? this.forward(key, new Block(''), start, end, undefined);
    if (!(block instanceof Block)) return this.failAt(start, 'is a value, not a block');
    this.mentions?.push({ start, end, target: block, role, user: undefined });
    return block;
  }

  useBlockAsValue(): Constant {
    this.p.draft = undefined;
    this.useBlock(Role.Debug).addressTaken = true;
    return opaque(this.p.module.types.primitive('label'));
  }

  /** Names `value` by the token at `start`, or by the next number where `key` is undefined. */
  defineValue(value: Instruction, key: LocalKey | undefined, spelling: LocalName, start: number, end: number): void {
    const isImplicit = key === undefined || spelling === '""';
    const claimed = isImplicit ? this.nextNumber : key,
      known = this.find(claimed, false);
    value.name = isImplicit ? (claimed as number) : spelling;
    if (key !== undefined) this.mentions?.push({ start, end, target: value, role: Role.Definition, user: value });
    if (known !== undefined && known instanceof Instruction && known.op === Op.Forward) known.next = value;
    if (this.claim(claimed, known, value.name, start, end)) this.bind(claimed, value);
  }

  /** Starts a block, at its label if the token is one. */
  defineBlock(): Block {
    const { p } = this,
      { start } = p,
      isLabelled = p.token === Token.Label,
      end = isLabelled ? p.end - 1 : start;
    const isImplicit = !isLabelled || (p.number < 0 && p.word.text === '""');
    const key = isImplicit ? this.nextNumber : p.localKey,
      known = this.find(key, true);
    const block = known instanceof Block && known.id < 0 ? known : new Block('');
    block.name = typeof key === 'number' ? key : p.word.text;
    if (this.claim(key, known, block.name, start, end)) this.bind(key, block);
    block.start = start;
    block.end = isLabelled ? p.end : start;
    if (isLabelled) {
      this.mentions?.push({ start, end, target: block, role: Role.Definition, user: undefined });
      p.next();
    }
    return block;
  }

  excuse(key: LocalKey): void {
    (this.excused ??= new Set()).add(key);
  }

  /** Reports what was never defined, and puts definitions in the place of placeholders. */
  finish(forwardUsers: readonly Instruction[]): void {
    const { forwardUses, mentions } = this;
    for (let i = 0; i < forwardUses.length; i++) if (forwardUses[i].placeholder.id < 0) this.settle(forwardUses[i]);
    for (let i = 0; i < forwardUsers.length; i++) {
      const { operands } = forwardUsers[i];
      for (let j = 0; j < operands.length; j++) {
        const value = operands[j];
        if (isLocal(value) && value.op === Op.Forward && value.next?.type === value.type) operands[j] = value.next;
      }
    }
    if (mentions === undefined || forwardUses.every(use => use.placeholder instanceof Block)) return;
    for (let i = 0; i < mentions.length; i++) {
      const { target } = mentions[i];
      if (target instanceof Instruction && target.op === Op.Forward) mentions[i].target = target.next ?? target;
    }
  }

  /** Words are shared by the whole module, so a function must leave none of its locals on them. */
  release(): void {
    const { usedWords } = this;
    for (let i = 0; i < usedWords.length; i++) usedWords[i].local = undefined;
  }

  private settle({ key, placeholder, typeSpan, start, end }: ForwardUse): void {
    const isBlock = placeholder instanceof Block;
    const defined = (isBlock ? undefined : placeholder.next) ?? this.definition(key, isBlock) ?? this.definition(key, !isBlock);
    if (!isBlock && defined instanceof Instruction && defined.type === placeholder.type) {
      defined.useCount += placeholder.useCount;
      defined.writtenType = placeholder.writtenType;
      return;
    }
    if (this.mayBeMisnumbered(key)) return;
    const { p } = this,
      name = quote(p.text.slice(start, end));
    if (defined === undefined) {
      // Each undefined name is reported once, though it may have been used with several types.
      if (placeholder !== this.find(key, isBlock) || this.excused?.has(key)) return;
      p.report(isBlock ? 'verify/undefined-block' : 'verify/undefined-value', `${name} is not defined in this function`, start, end);
    } else if (isBlock || defined instanceof Block) {
      const what = defined instanceof Block ? 'a block, not a value' : 'a value, not a block';
      p.report('verify/type-mismatch', `${name} is ${what}`, start, end);
    } else {
      this.reportMismatch(defined, placeholder.type, typeSpan, start, end);
    }
  }

  /** Gives up on the statement at a name that is of the wrong kind. */
  private failAt(start: number, what: string): never {
    const { p } = this;
    p.seek(start);
    return p.fail('verify/type-mismatch', `${quote(p.tokenText)} ${what}`, p.start, p.end);
  }

  /** Whether skipped text may have taken a number, so that those after it are off. */
  private mayBeMisnumbered(key: LocalKey): boolean {
    return typeof key === 'number' && this.excused !== undefined && this.excused.has(-1);
  }

  private find(key: LocalKey, isBlock: boolean): Instruction | Block | undefined {
    if (typeof key !== 'number') return key.local;
    const numbered = isBlock ? this.numberedBlocks : this.numberedValues;
    return key < numbered.length || key >= FIRST_UNCOUNTED ? numbered[key] : undefined;
  }

  /** Like `find`, but never a placeholder. */
  private definition(key: LocalKey, isBlock: boolean): Instruction | Block | undefined {
    const local = this.find(key, isBlock);
    return local !== undefined && local.id >= 0 ? local : undefined;
  }

  private bind(key: LocalKey, local: Instruction | Block): void {
    if (typeof key === 'number') {
      if (local instanceof Block) this.numberedBlocks[key] = local;
      else this.numberedValues[key] = local;
    } else {
      key.local = local;
      this.usedWords.push(key);
    }
  }

  private forward<Local extends Instruction | Block>(
    key: LocalKey,
    placeholder: Local,
    start: number,
    end: number,
    typeSpan: Span | undefined,
  ): Local {
    this.bind(key, placeholder);
    this.forwardUses.push({ key, placeholder, typeSpan, start, end });
    return placeholder;
  }

  /**
   * Checks a definition's name, and says whether later uses mean this definition. Numbers must rise, though they may
   * leave gaps. Of two with one number the later counts from then on, as whoever inserted a line would expect.
   */
  private claim(key: LocalKey, found: Instruction | Block | undefined, name: LocalName, start: number, end: number): boolean {
    if (typeof key !== 'number') {
      const known = found !== undefined && found.id >= 0 ? found : undefined;
      if (name !== key.text) this.p.checkName(key.text, start, end);
      if (known !== undefined) this.reportDuplicate(known, name, start, end);
      return known === undefined;
    }
    const known = key > this.highestNumber ? undefined : (this.definition(key, false) ?? this.definition(key, true));
    // Skipped text may have had a label, in whose place a block has been numbered.
    if (this.excused === undefined) {
      if (known !== undefined) this.reportDuplicate(known, name, start, end);
      else if (key < this.nextNumber)
        this.p.report('verify/numbering', `numbers must rise: expected %${this.nextNumber} or higher here`, start, end);
    }
    if (key > this.highestNumber) this.highestNumber = key;
    this.nextNumber = key + 1;
    return true;
  }

  private reportDuplicate(known: Instruction | Block, name: LocalName, start: number, end: number): void {
    const isImplicit = known instanceof Block ? known.start === known.end : this.p.text[known.start] !== '%';
    if (isImplicit && known instanceof Block && known.id > 0) return reportCodeAfterTerminator(this.p, known, { start, end });
    const what = known instanceof Block ? 'block' : known.op === Op.Argument ? 'parameter' : 'instruction';
    this.p.add({
      code: 'verify/duplicate',
      start,
      end,
      message: `${quote(`%${name}`)} ${isImplicit ? `is already taken by an unnamed ${what}` : 'is already defined'}`,
      related: { message: 'first defined here', start: known.start, end: known.end },
    });
  }

  private spanOf(written: Type): Span | undefined {
    const { p } = this;
    return p.lastType === written && this.role !== Role.Callee && p.lastTypeStart >= p.statementStart
      ? { start: p.lastTypeStart, end: p.lastTypeEnd }
      : undefined;
  }

  private misuse(key: LocalKey, value: Instruction, written: Type, start: number, end: number): Instruction {
    const stand = new Instruction(Op.Forward, written.erased, NO_VALUES),
      typeSpan = this.spanOf(written);
    // Until the definition is read, there is no telling which of two uses is the wrong one.
    if (value.op === Op.Forward) this.forwardUses.push({ key, placeholder: stand, typeSpan, start, end });
    else if (!this.mayBeMisnumbered(key)) this.reportMismatch(value, stand.type, typeSpan, start, end);
    return stand;
  }

  private reportMismatch(value: Instruction, usedAs: Type, typeSpan: Span | undefined, start: number, end: number): void {
    const name = quote(this.p.text.slice(start, end)),
      text = printType(value.writtenType);
    this.p.add({
      code: 'verify/type-mismatch',
      start,
      end,
      message: `${name} is ${quoteType(value.type)}, but it is used as ${quoteType(usedAs)}`,
      correction: typeSpan && { ...typeSpan, text, title: `Use the type of ${name}, ${quote(text)}` },
      related: { message: 'defined here', start: value.start, end: value.end },
    });
  }
}
