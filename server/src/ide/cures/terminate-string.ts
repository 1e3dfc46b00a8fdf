/** Adds `\00` to a constant string, and makes its type one byte longer. */
import type { Document } from '../../document/document';
import { definitionOf } from '../../document/global-findings';
import type { Global } from '../../ir/values';
import { type Edit, EditList, type TokenSpan } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { Token } from '../../syntax/scanner';

/** The length in `[2 x i8]`, where that type ends just before `tokens[end]`. */
function lengthBefore(tokens: readonly TokenSpan[], end: number): TokenSpan | undefined {
  const isArray = end >= 5 && tokens[end - 1].token === Token.CloseBracket && tokens[end - 5].token === Token.OpenBracket;
  return isArray ? tokens[end - 4] : undefined;
}

/**
 * With typed pointers each mention spells the string's type. Gives the lengths that must change with it, or undefined
 * where a mention passes that type on to another value.
 */
function lengthsInMentions(document: Document, chunk: Chunk, string: Global): TokenSpan[] | undefined {
  const list = new EditList(document.source, chunk),
    tokens = list.tokensIn({ start: 0, end: chunk.text.length }),
    lengths: (TokenSpan | undefined)[] = [];
  for (const [i, token] of tokens.entries()) {
    if (tokens[i - 1]?.token !== Token.Star || token.token !== Token.Global || list.textOf(token) !== `@${string.name}`) continue;
    lengths.push(lengthBefore(tokens, i - 1));
    const isCast = tokens[i + 1]?.keyword === 'to',
      isIndexedTwice = tokens[i - 7]?.token === Token.Comma && tokens[i + 1]?.token === Token.Comma && tokens[i + 4]?.token === Token.Comma;
    if (!isCast) lengths.push(isIndexedTwice ? lengthBefore(tokens, i - 7) : undefined);
  }
  return lengths.every(length => length !== undefined) ? lengths : undefined;
}

/** Undefined where the text is not of a form that this can change. */
export function terminatorEdits(document: Document, string: Global): Edit[] | undefined {
  const definition = definitionOf(document, string)!,
    { chunk, start, signature, symbol } = definition,
    tokens = new EditList(document.source, chunk).tokensIn({ start, end: start + signature.length });
  const index = tokens.findIndex(({ token }, i) => token === Token.String && lengthBefore(tokens, i - 1) !== undefined);
  if (index < 0) return undefined;
  const text = String(definition.global!.valueType.count + 1),
    closingQuote = tokens[index].end - 1;
  const edits: Edit[] = [
    { ...lengthBefore(tokens, index - 1)!, chunk, text },
    { chunk, start: closingQuote, end: closingQuote, text: '\\00' },
  ];
  for (const user of document.source.module.hasTypedPointers ? symbol.users : []) {
    const lengths = lengthsInMentions(document, user, string);
    if (lengths === undefined) return undefined;
    for (const length of lengths) edits.push({ ...length, chunk: user, text });
  }
  return edits;
}
