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

  constructor(
    readonly text: string,
    readonly hash: number,
    readonly offset: number,
  ) {
    this.meaning = KEYWORDS.get(text) ?? NOT_A_KEYWORD;
  }
}

/** A copy that does not keep the text around it alive, as a slice would. */
export const detached = (slice: string): string => ` ${slice}`.slice(1);

/** Finds a word from its code units, without making a string. */
export class WordTable {
  private slots: (Word | undefined)[] = Array.from({ length: 1024 });
  private size = 0;
  private pool = new Uint16Array(4096);
  private poolSize = 0;
  private readonly byBytes = new Map<string, Word>();

  /** `hash` is `h * 31 + code` over the code units, in 32 bits. */
  find(text: string, codes: Uint16Array, start: number, end: number, hash: number): Word {
    const { slots, pool } = this,
      mask = slots.length - 1,
      length = end - start;
    hash = Math.imul(hash, 0x9e3779b1) >>> 2;
    for (let slot = (hash >> 6) & mask; ; slot = (slot + 1) & mask) {
      const word = slots[slot];
      if (word === undefined) return this.add(new Word(detached(text.slice(start, end)), hash, this.poolSize), codes.subarray(start, end));
      if (word.hash !== hash || word.text.length !== length) continue;
      let i = 0;
      for (const { offset } = word; i < length && pool[offset + i] === codes[start + i];) i++;
      if (i === length) return word;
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

  private add(word: Word, codes: Uint16Array): Word {
    if (this.poolSize + codes.length > this.pool.length) {
      const larger = new Uint16Array(2 * (this.poolSize + codes.length));
      larger.set(this.pool);
      this.pool = larger;
    }
    this.pool.set(codes, this.poolSize);
    this.poolSize += codes.length;
    if (++this.size * 2 > this.slots.length) {
      const old = this.slots;
      this.slots = Array.from({ length: old.length * 4 });
      for (const known of old) if (known !== undefined) this.place(known);
    }
    this.place(word);
    return word;
  }

  private place(word: Word): void {
    const mask = this.slots.length - 1;
    let slot = (word.hash >> 6) & mask;
    while (this.slots[slot] !== undefined) slot = (slot + 1) & mask;
    this.slots[slot] = word;
  }
}
