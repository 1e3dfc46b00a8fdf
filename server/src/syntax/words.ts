import type { Attribute } from '../ir/attributes';
import type { Type } from '../ir/types';
import type { Block, Instruction } from '../ir/values';
import { KEYWORDS, type KeywordMeaning, NOT_A_KEYWORD } from './keywords';
import type { ModuleSymbol } from './symbols';

/** An interned spelling, with everything that it can name, so that looking a name up is reading a field. */
export class Word {
  readonly meaning: KeywordMeaning;
  /** What a quoted spelling stands for: the word with the same bytes. */
  canonical: Word = this;
  /** The type that it spells, once the parser has seen it. */
  type: Type | undefined = undefined;
  /** The list of just the attribute that it spells. */
  soleAttribute: Attribute | undefined = undefined;
  /** The local of this name in the function being read. */
  local: Instruction | Block | undefined = undefined;
  /** Indexed by `SymbolKind`. */
  symbols: (ModuleSymbol | undefined)[] | undefined = undefined;

  constructor(readonly text: string) {
    this.meaning = KEYWORDS.get(text) ?? NOT_A_KEYWORD;
  }
}

/** A copy that does not keep the text around it alive, as a slice would. */
export const detached = (slice: string): string => ` ${slice}`.slice(1);

/** A slot of the table is four numbers. */
const enum Slot {
  Hash,
  /** 0 in an empty slot. */
  WordNumber,
  Offset,
  Length,
  Size,
}

/** Finds a word from its code units, without making a string. */
export class WordTable {
  /** Set once an unquoted demangled name has been met. Until then, no scanner of these words spends time looking for one. */
  hasDemangledNames = false;
  private readonly words: Word[] = [];
  private slots = new Int32Array(1024 * Slot.Size);
  private pool = new Uint16Array(4096);
  private poolSize = 0;
  private readonly byBytes = new Map<string, Word>();

  /** `hash` is `h * 31 + code` over the code units, in 32 bits. */
  find(text: string, codes: Uint16Array, start: number, end: number, hash: number): Word {
    const { slots, pool } = this,
      length = end - start;
    for (let slot = homeOf(hash, slots); ; slot = (slot + Slot.Size) & (slots.length - 1)) {
      if (slots[slot + Slot.WordNumber] === 0) return this.add(text, codes, start, end, hash, slot);
      if (slots[slot + Slot.Hash] !== hash || slots[slot + Slot.Length] !== length) continue;
      let i = 0;
      for (const offset = slots[slot + Slot.Offset]; i < length && pool[offset + i] === codes[start + i];) i++;
      if (i === length) return this.words[slots[slot + Slot.WordNumber] - 1];
    }
  }

  /** The word for a name's bytes. It is the word of the bare spelling too, where the name has one. */
  ofBytes(bytes: string): Word {
    let word = this.byBytes.get(bytes);
    if (word === undefined) {
      const codes = new Uint16Array(bytes.length);
      let hash = 0;
      for (let i = 0; i < bytes.length; i++) hash = (Math.imul(hash, 31) + (codes[i] = bytes.charCodeAt(i))) | 0;
      word = this.find(bytes, codes, 0, bytes.length, hash);
      this.byBytes.set(word.text, word);
    }
    return word;
  }

  private add(text: string, codes: Uint16Array, start: number, end: number, hash: number, slot: number): Word {
    const word = new Word(detached(text.slice(start, end))),
      { slots, poolSize } = this;
    this.poolSize += end - start;
    if (this.poolSize > this.pool.length) {
      const larger = new Uint16Array(2 * this.poolSize);
      larger.set(this.pool);
      this.pool = larger;
    }
    for (let i = start, { pool } = this; i < end; i++) pool[poolSize + i - start] = codes[i];
    slots[slot + Slot.Hash] = hash;
    slots[slot + Slot.WordNumber] = this.words.push(word);
    slots[slot + Slot.Offset] = poolSize;
    slots[slot + Slot.Length] = end - start;
    if (this.words.length * 2 * Slot.Size > slots.length) this.grow();
    return word;
  }

  private grow(): void {
    const old = this.slots,
      slots = (this.slots = new Int32Array(old.length * 4));
    for (let from = 0; from < old.length; from += Slot.Size) {
      if (old[from + Slot.WordNumber] === 0) continue;
      let to = homeOf(old[from + Slot.Hash], slots);
      while (slots[to + Slot.WordNumber] !== 0) to = (to + Slot.Size) & (slots.length - 1);
      for (let i = 0; i < Slot.Size; i++) slots[to + i] = old[from + i];
    }
  }
}

/** The top bits of a product depend on all the bits of the hash. */
const homeOf = (hash: number, slots: Int32Array): number => (Math.imul(hash, 0x9e3779b1) >>> (Math.clz32(slots.length) + 1)) & -Slot.Size;
