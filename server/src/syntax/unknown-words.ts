/** In a file for a later LLVM than irlens knows, an unknown word is more likely new than misspelt. It is skipped and noted. */
import { appended } from '../ir/lists';
import { KEYWORDS } from './keywords';
import type { Parser } from './parser';
import { Token } from './scanner';

/** Types, numbered conventions and hexadecimal constants are words, but no keywords. */
const NUMBERED_WORD = /^(?:[ib]\d+|cc\d+|[usf]0x\w+)$/;

/** Whether the token is a word that should be taken for a new one. */
export const isNewWord = (p: Parser): boolean =>
  p.expectsNewWords && p.token === Token.Word && p.keyword === '' && !NUMBERED_WORD.test(p.word.text);

export function noteNewWord(p: Parser, text = p.word.text): void {
  p.unit.unknownWords = appended(p.unit.unknownWords, { text, start: p.start, end: p.end });
}

/** Skips to the first token that `ends` accepts, or that closes a bracket which was already open. */
function skipUntil(p: Parser, ends: () => boolean): void {
  for (let depth = 0; !p.at(Token.End); p.next()) {
    const closes = p.at(Token.CloseParen) || p.at(Token.CloseBrace) || p.at(Token.CloseBracket);
    if (depth === 0 && (closes || ends())) return;
    if (closes) depth--;
    else if (p.at(Token.OpenParen) || p.at(Token.OpenBrace) || p.at(Token.OpenBracket)) depth++;
  }
}

/** Skips the parentheses or the `=N` after a new word, if there are any. */
function skipArgument(p: Parser): void {
  if (p.accept(Token.Equals)) return p.next();
  if (!p.accept(Token.OpenParen)) return;
  skipUntil(p, () => false);
  p.expect(Token.CloseParen);
}

export function skipNewWord(p: Parser): void {
  noteNewWord(p);
  p.next();
  skipArgument(p);
}

export function skipNewField(p: Parser): void {
  noteNewWord(p);
  skipUntil(p, () => p.at(Token.Comma));
}

/** Skips a known attribute's parentheses if they hold a new word, as `memory(newmem: read)` does. Says whether it has. */
export function skipArgumentWithNewWord(p: Parser): boolean {
  if (!p.expectsNewWords || !p.at(Token.OpenParen)) return false;
  const { previousEnd } = p,
    isNew = (): boolean => isNewWord(p) || (p.at(Token.Label) && p.number < 0 && !KEYWORDS.has(p.word.text));
  p.next();
  skipUntil(p, isNew);
  const hasNewWord = isNew();
  if (hasNewWord) noteNewWord(p);
  p.seek(previousEnd);
  if (hasNewWord) skipArgument(p);
  return hasNewWord;
}
