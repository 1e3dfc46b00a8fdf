import { endOfDemangledName } from './demangled';
import type { Keyword } from './keywords';
import { type Encoding, bytesOf, closesString } from './strings';
import type { Word, WordTable } from './words';

// prettier-ignore
export const enum Token {
  End, Invalid, Word, Integer, Float, String,
  /** These have a `word`, or else a `number`. */
  Label, Local, Global, Comdat, MetadataName, DebugRecord, MetadataId, AttributeGroup, SummaryId,
  Equals, Comma, Star, Bar, Colon, Exclaim, Ellipsis,
  OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace, Less, Greater,
}

// prettier-ignore
export const enum Char {
  Tab = 9, LineFeed = 10, Return = 13, Space = 32, Exclaim = 33, Quote = 34, Hash = 35, Dollar = 36, Percent = 37, Star = 42,
  Plus = 43, Minus = 45, Dot = 46, Slash = 47, Zero = 48, Nine = 57, Colon = 58, Semicolon = 59, At = 64, Backslash = 92,
  Caret = 94, LowerC = 99, LowerE = 101, LowerI = 105, LowerX = 120, OpenBrace = 123, CloseBrace = 125,
}

const enum Class {
  Other,
  NamePunctuation,
  Digit,
  Letter,
}

const CLASSES = new Uint8Array(0x10000);
CLASSES.fill(Class.Digit, 48, 58).fill(Class.Letter, 65, 91).fill(Class.Letter, 97, 123).fill(Class.Letter, 95, 96);
for (const character of '-$.') CLASSES[character.charCodeAt(0)] = Class.NamePunctuation;

const PUNCTUATION = new Uint8Array(128).fill(Token.Invalid);
// prettier-ignore
export const PUNCTUATION_TEXT = new Map([
  [Token.Equals, '='], [Token.Comma, ','], [Token.Star, '*'], [Token.Bar, '|'], [Token.Colon, ':'], [Token.Exclaim, '!'],
  [Token.OpenParen, '('], [Token.CloseParen, ')'], [Token.OpenBracket, '['], [Token.CloseBracket, ']'],
  [Token.OpenBrace, '{'], [Token.CloseBrace, '}'], [Token.Less, '<'], [Token.Greater, '>'],
]);
for (const [token, text] of PUNCTUATION_TEXT) PUNCTUATION[text.charCodeAt(0)] = token;

/** The literals of LLVM 23 that start like no other number. */
const SPECIAL_FLOAT = /[-+](?:(?:inf|qnan)(?![-\w$.:])|s?nan\(\w*\))|[-+]?0x[\dA-Fa-f]+\.[\dA-Fa-f]*[pP][-+]?\d+/y;

/** Text without a brace that could end a body. The limit bounds the stack that the match takes. */
const WITHIN_BODY = /(?:[^{}";/]+|"[^"\r\n]*"|;[^\r\n]*|\{[^{}";/\r\n]*\}){0,4096}/y;

/**
 * Pulls one token at a time into a few fields. It allocates only for a word that it has not seen before.
 * A loop starts from `offset | 0`, since V8 would otherwise box and unbox its counter at every step.
 */
export class Scanner {
  text = '';
  token = Token.End;
  start = 0;
  end = 0;
  previousEnd = 0;
  /** The keyword that a `Word` token spells; otherwise empty. */
  keyword: Keyword | '' = '';
  word: Word;
  /** An integer's value, exact only where it is a safe integer; the number of a numbered name, or -1. */
  number: number;
  /** The text's code units and a final 0: reading a typed array is much faster than reading a sliced string. */
  codes = new Uint16Array(0);
  private buffer = Buffer.alloc(0);
  /** Failed searches, remembered so that a long run of bad text is not searched again from each of its characters. */
  private unlabelledStart = 0;
  private unlabelledEnd = 0;
  private unclosedCommentStart = Infinity;

  constructor(
    readonly words: WordTable,
    /** Of labels and of names after `%`. Most of those are of use in one function only, so they are kept apart, and not for long. */
    readonly localWords: WordTable,
    readonly encoding: Encoding,
  ) {
    this.word = words.ofBytes('');
    // A field that has only held numbers turns to floating point at the first large one, and V8 then boxes all that come from it.
    this.number = undefined!;
    this.number = 0;
  }

  /** Starts on a new text. Call `seek` next. */
  load(text: string): void {
    // One line may hold thousands of functions, each of which is read from the same chunk.
    if (text === this.text && text !== '') return;
    if (text.length + 4 > this.codes.length) {
      this.codes = new Uint16Array(Math.ceil(text.length * 1.25) + 4);
      this.buffer = Buffer.from(this.codes.buffer);
    }
    this.buffer.write(text, 'utf16le');
    for (let i = 0; i < 4; i++) this.codes[text.length + i] = 0;
    this.text = text;
    this.unlabelledEnd = 0;
    this.unclosedCommentStart = Infinity;
  }

  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** A method, not a comparison, because TypeScript would take the field to be unchanged after `next`. */
  at(token: Token): boolean {
    return this.token === token;
  }

  get tokenText(): string {
    return this.text.slice(this.start, this.end);
  }

  get isFirstOnLine(): boolean {
    const { codes } = this;
    let i = this.start - 1;
    while (i >= 0 && (codes[i] === Char.Space || codes[i] === Char.Tab)) i--;
    return i < 0 || codes[i] === Char.LineFeed || codes[i] === Char.Return;
  }

  /** Whether `=` comes next on this line. */
  get isAssigned(): boolean {
    const { codes } = this;
    let i = this.end;
    while (codes[i] === Char.Space || codes[i] === Char.Tab) i++;
    return codes[i] < 128 && PUNCTUATION[codes[i]] === Token.Equals;
  }

  next(): void {
    const { codes } = this;
    let i = (this.previousEnd = this.end),
      code = codes[i];
    while (code === Char.Space || code === Char.LineFeed) code = codes[++i];
    if (code < Char.Space || code === Char.Semicolon || code === Char.Slash) code = codes[(i = this.skipTrivia(i))];
    this.start = i;
    this.keyword = '';
    const kind = CLASSES[code];
    if (kind === Class.Letter) this.scanWord(i);
    else if (code === Char.Percent) this.scanName(Token.Local, i + 1);
    else if (kind === Class.Digit) this.scanNumber(i);
    else if (code === Char.Exclaim) this.scanMetadata(i + 1);
    else if (code >= 128 || PUNCTUATION[code] === Token.Invalid) this.scanOther(code, i);
    else {
      this.token = PUNCTUATION[code];
      this.end = i + 1;
    }
  }

  /**
   * Moves to the next brace outside strings and comments, or to the end, without making tokens of what lies between.
   * It may pass over a pair of braces on one line.
   */
  skipToBrace(): void {
    const { codes, text } = this;
    for (let i = this.end; ;) {
      WITHIN_BODY.lastIndex = i;
      WITHIN_BODY.test(text);
      i = WITHIN_BODY.lastIndex;
      const code = codes[i];
      if (i >= text.length || code === Char.OpenBrace || code === Char.CloseBrace) return this.seek(i);
      if (code === Char.Quote) i = Math.abs(this.endOfString(i));
      else if (code === Char.Slash) i = Math.max(i + 1, this.skipTrivia(i));
    }
  }

  private finish(token: Token, end: number): void {
    this.token = token;
    this.end = end;
  }

  private skipTrivia(start: number): number {
    const { codes } = this,
      { length } = this.text;
    for (let i = start | 0; i < length; i++) {
      const code = codes[i];
      if (code === Char.Semicolon) {
        while (i < length && codes[i] !== Char.LineFeed && codes[i] !== Char.Return) i++;
      } else if (code === Char.Slash) {
        if (codes[i + 1] !== Char.Star || i >= this.unclosedCommentStart) return i;
        const close = this.text.indexOf('*/', i + 2);
        if (close < 0) return (this.unclosedCommentStart = i);
        i = close + 1;
      } else if (code !== Char.Space && code !== Char.LineFeed && code !== Char.Return && code !== Char.Tab && code !== 0) {
        return i;
      }
    }
    return length;
  }

  private scanWord(start: number): void {
    const { codes } = this;
    let i = start | 0,
      code = codes[i];
    const afterPrefix = code === Char.LowerI ? i + 1 : code === Char.LowerC && codes[i + 1] === code ? i + 2 : i;
    if (CLASSES[codes[afterPrefix]] === Class.Digit) return this.scanNumberedWord(start, afterPrefix);
    do code = codes[++i];
    while (CLASSES[code] >= Class.Digit);
    if (CLASSES[code] === Class.NamePunctuation && this.scanLabel(start)) return;
    if (code === Char.Colon) {
      this.intern(this.localWords, start, i);
      this.finish(Token.Label, i + 1);
    } else {
      this.word = this.words.find(this.text, codes, start, i);
      this.keyword = this.word.meaning.text;
      this.token = Token.Word;
      this.end = i;
    }
  }

  /** An integer type or a numbered convention ends at its last digit, so `i1true` is two tokens. */
  private scanNumberedWord(start: number, firstDigit: number): void {
    const { codes } = this,
      end = this.scanDigits(firstDigit);
    if ((CLASSES[codes[end]] !== Class.Other || codes[end] === Char.Colon) && this.scanLabel(start)) return;
    this.word = this.words.find(this.text, codes, start, end);
    this.number = -1;
    this.token = Token.Word;
    this.end = end;
  }

  private scanLabel(start: number): boolean {
    if (start >= this.unlabelledStart && start < this.unlabelledEnd) return false;
    let i = start | 0;
    while (CLASSES[this.codes[i]] !== Class.Other) i++;
    if (this.codes[i] !== Char.Colon) {
      this.unlabelledStart = start;
      this.unlabelledEnd = i;
      return false;
    }
    this.intern(this.localWords, start, i);
    this.finish(Token.Label, i + 1);
    return true;
  }

  private intern(words: WordTable, start: number, end: number): void {
    this.word = words.find(this.text, this.codes, start, end);
    this.number = -1;
  }

  private internQuoted(words: WordTable, start: number, end: number): void {
    this.intern(words, start, end);
    const { word } = this;
    if (word.canonical === word) word.canonical = words.ofBytes(bytesOf(word.text.slice(1, -1), this.encoding));
  }

  /** Sets `number` to the value of the digits at `start`, and gives their end. */
  scanDigits(start: number): number {
    const { codes } = this;
    let i = start | 0,
      value = 0;
    for (let code = codes[i]; code >= Char.Zero && code <= Char.Nine; code = codes[++i]) value = value * 10 + (code - Char.Zero);
    this.number = value;
    return i;
  }

  /** Scans what follows a sigil. */
  scanName(token: Token, start: number): void {
    const { codes } = this;
    let i = start | 0,
      code = codes[i];
    if (CLASSES[code] === Class.Digit) {
      this.token = token;
      this.end = this.scanDigits(i);
      return;
    }
    const words = token === Token.Local ? this.localWords : this.words;
    if (code === Char.Quote) {
      const end = this.endOfString(i);
      if (end > 0) this.internQuoted(words, i, end);
      return this.finish(end > 0 ? token : Token.Invalid, Math.abs(end));
    }
    while (CLASSES[code] !== Class.Other) code = codes[++i];
    this.word = words.find(this.text, codes, start, i);
    this.number = -1;
    this.token = i === start ? Token.Invalid : token;
    this.end = i;
  }

  private scanMetadata(start: number): void {
    const { codes } = this;
    if (CLASSES[codes[start]] === Class.Digit) return this.finish(Token.MetadataId, this.scanDigits(start));
    let i = start | 0;
    while (CLASSES[codes[i]] !== Class.Other || codes[i] === Char.Backslash) i++;
    if (i > start) this.intern(this.words, start, i);
    this.finish(i > start ? Token.MetadataName : Token.Exclaim, i);
  }

  private scanNumber(start: number): void {
    const { codes } = this,
      signed = CLASSES[codes[start]] !== Class.Digit;
    let i = this.scanDigits(signed ? start + 1 : start);
    if (codes[i] === Char.Colon && !signed) return this.finish(Token.Label, i + 1);
    if (codes[start] === Char.Minus) this.number = 0 - this.number;
    if (CLASSES[codes[i]] !== Class.Other || codes[i] === Char.Colon) {
      if (this.scanLabel(start)) return;
      if (codes[i] === Char.Dot) {
        i = this.scanDigits(i + 1);
        const digits = codes[i + 1] === Char.Plus || codes[i + 1] === Char.Minus ? i + 2 : i + 1;
        return this.finish(
          Token.Float,
          (codes[i] | 32) === Char.LowerE && CLASSES[codes[digits]] === Class.Digit ? this.scanDigits(digits) : i,
        );
      }
      if (codes[i] === Char.LowerX && this.scanSpecialFloat(start)) return;
      if (codes[start] === Char.Zero && codes[start + 1] === Char.LowerX && CLASSES[codes[start + 2]] >= Class.Digit) {
        while (CLASSES[codes[i]] >= Class.Digit) i++;
        return this.finish(Token.Float, i);
      }
    }
    this.token = codes[start] === Char.Plus ? Token.Invalid : Token.Integer;
    this.end = i;
  }

  private scanSpecialFloat(start: number): boolean {
    SPECIAL_FLOAT.lastIndex = start;
    if (!SPECIAL_FLOAT.test(this.text)) return false;
    this.finish(Token.Float, SPECIAL_FLOAT.lastIndex);
    return true;
  }

  /** Gives the name the word that it would have in quotes. */
  private scanDemangledName(token: Token, sigil: number): boolean {
    const end = this.codes[sigil + 1] === Char.Quote ? -1 : endOfDemangledName(this.text, sigil);
    if (end < 0) return false;
    const quoted = this.text.slice(sigil + 1, end).replaceAll('"', '\\22');
    this.word = this.words.ofBytes(`"${quoted}"`);
    this.word.canonical = this.words.ofBytes(bytesOf(quoted, this.encoding));
    this.number = -1;
    this.finish(token, end);
    return true;
  }

  /** The offset after the closing quote; or, negated, the end of the line where the string is left open. */
  private endOfString(opening: number): number {
    const { codes } = this,
      { length } = this.text;
    let i = opening + 1;
    for (let code = codes[i]; code !== Char.Quote; code = codes[++i]) {
      if (code <= Char.Return && (code === Char.LineFeed || code === Char.Return || i >= length)) {
        const closing = this.text.indexOf('"', i);
        return closing >= 0 && closesString(this.text, closing) ? closing + 1 : -i;
      }
    }
    return i + 1;
  }

  private scanOther(code: number, i: number): void {
    const { codes } = this,
      digitFollows = CLASSES[codes[i + 1]] === Class.Digit;
    if (code === Char.Quote) {
      const end = this.endOfString(i);
      if (end < 0 || codes[end] !== Char.Colon) return this.finish(end < 0 ? Token.Invalid : Token.String, Math.abs(end));
      this.internQuoted(this.localWords, i, end);
      return this.finish(Token.Label, end + 1);
    }
    const isSigil = code === Char.At || code === Char.Dollar;
    if (isSigil && this.words.hasDemangledNames && this.scanDemangledName(code === Char.At ? Token.Global : Token.Comdat, i)) return;
    if (code === Char.At) return this.scanName(Token.Global, i + 1);
    if (code === Char.Hash) return this.scanName(digitFollows ? Token.AttributeGroup : Token.DebugRecord, i + 1);
    if (code === Char.Caret && digitFollows) return this.scanName(Token.SummaryId, i + 1);
    if ((code === Char.Minus || code === Char.Plus) && digitFollows) return this.scanNumber(i);
    if (CLASSES[code] === Class.NamePunctuation && this.scanLabel(i)) return;
    if ((code === Char.Minus || code === Char.Plus) && this.scanSpecialFloat(i)) return;
    if (code === Char.Dollar) return this.scanName(Token.Comdat, i + 1);
    if (this.text.startsWith('...', i)) return this.finish(Token.Ellipsis, i + 3);
    if (i >= this.text.length) return this.finish(Token.End, i);
    this.finish(Token.Invalid, i + (this.text.codePointAt(i)! > 0xffff ? 2 : 1));
  }
}
