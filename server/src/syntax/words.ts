import type { Type } from '../ir/types';
import type { Block, Instruction } from '../ir/values';
import { type KeywordMeaning, NOT_A_KEYWORD } from './keywords';
import type { ModuleSymbol } from './symbols';

/** An interned spelling, with everything that it can name, so that looking a name up is reading a field. */
export class Word {
  /** What a quoted spelling stands for: the word with the same bytes. */
  canonical: Word = this;
  /** The type that it spells, once the parser has seen it. */
  type: Type | undefined = undefined;
  /** The local of this name in the function being read. */
  local: Instruction | Block | undefined = undefined;
  /** Indexed by `SymbolKind`. */
  symbols: (ModuleSymbol | undefined)[] | undefined = undefined;

  constructor(
    readonly text: string,
    readonly hash: number,
    readonly meaning: KeywordMeaning,
  ) {}
}

/** V8 copies a shorter piece of a string. */
const SHORTEST_SLICE = 13;

/** A copy that does not keep the text around it alive, as a slice would. */
export const detached = (slice: string): string => (slice.length < SHORTEST_SLICE ? slice : ` ${slice}`.slice(1));

/** From this length, making a slice to compare is quicker than a loop. */
const LONG_WORD = 24;
const MOST_KEPT = 2048;

// oxlint-disable-next-line unicorn/no-new-array -- `Array.from` is ten times slower.
const emptySlots = (count: number): (Word | undefined)[] => new Array<Word | undefined>(count).fill(undefined);

/** Finds a word from its code units, without making a string. */
export class WordTable {
  /** Set once an unquoted demangled name has been met. Until then, no scanner of these words spends time looking for one. */
  hasDemangledNames = false;
  /** Open addressing, with at most half of the slots in use. */
  private slots = emptySlots(1024);
  private count = 0;
  private scratch = new Uint16Array(32);
  private readonly byBytes = new Map<string, Word>();

  constructor(private readonly keywords?: ReadonlyMap<string, KeywordMeaning>) {}

  /** `codes` holds the code units of `text`. */
  find(text: string, codes: Uint16Array, start: number, end: number): Word {
    let hash = (end - start) & 1 ? codes[end - 1] : 0;
    for (let i = start + 1; i < end; i += 2) hash = (Math.imul(hash, 0x01000193) + ((codes[i - 1] << 8) ^ codes[i])) | 0;
    // The top bits of a product depend on all the bits of its factors, and V8 stores thirty bits without allocating.
    hash = Math.imul(hash, 0x9e3779b1) >>> 2;
    const { slots } = this,
      length = end - start;
    for (let slot = hash >> (Math.clz32(slots.length) - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const word = slots[slot];
      if (word === undefined) return this.add(detached(text.slice(start, end)), hash, slot);
      if (word.hash !== hash || word.text.length !== length) continue;
      const spelling = word.text;
      if (length >= LONG_WORD) {
        if (spelling === text.slice(start, end)) return word;
        continue;
      }
      let i = 0;
      while (i < length && spelling.charCodeAt(i) === codes[start + i]) i++;
      if (i === length) return word;
    }
  }

  /** The word for a name's bytes. It is the word of the bare spelling too, where the name has one. */
  ofBytes(bytes: string): Word {
    let word = this.byBytes.get(bytes);
    if (word === undefined) {
      if (bytes.length > this.scratch.length) this.scratch = new Uint16Array(2 * bytes.length);
      const codes = this.scratch;
      for (let i = 0; i < bytes.length; i++) codes[i] = bytes.charCodeAt(i);
      word = this.find(bytes, codes, 0, bytes.length);
      this.byBytes.set(word.text, word);
    }
    return word;
  }

  /** Forgets its words if they no longer fit in the processor's cache. Nothing may rely on the identity of any. */
  trim(): void {
    if (this.count < MOST_KEPT) return;
    this.slots = emptySlots(4 * MOST_KEPT);
    this.count = 0;
    this.byBytes.clear();
  }

  private add(text: string, hash: number, slot: number): Word {
    const word = (this.slots[slot] = new Word(text, hash, this.keywords?.get(text) ?? NOT_A_KEYWORD));
    if (++this.count * 2 > this.slots.length) this.grow();
    return word;
  }

  private grow(): void {
    const old = this.slots,
      slots = (this.slots = emptySlots(old.length * 4)),
      shift = Math.clz32(slots.length) - 1;
    for (let from = 0; from < old.length; from++) {
      const word = old[from];
      if (word === undefined) continue;
      let to = word.hash >> shift;
      while (slots[to] !== undefined) to = (to + 1) & (slots.length - 1);
      slots[to] = word;
    }
  }
}
