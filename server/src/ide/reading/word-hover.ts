/** What a keyword, a literal or a written-out type means. */
import { FLOAT_FORMATS } from '../../ir/floats';
import { Op } from '../../ir/opcodes';
import { nestingChange } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { FLOAT_BITS } from '../../syntax/parse-floats';
import { parseResultType } from '../../syntax/parse-types';
import { parseConstant } from '../../syntax/parse-values';
import { Token } from '../../syntax/scanner';
import type { Document } from '../../document/document';
import type { Lexeme } from '../lexemes';
import { functionAt, instructionAt } from '../locals';
import { decimalOf } from './decimals';
import { describeLayout, describeOffset, describeType } from './layouts';
import { explained, meaningOf, opNamed } from './meanings';
import type { Paragraphs } from './name-hover';

/** Attributes whose arguments are words that mean something else outside them. */
const WORD_LISTS = ['memory', 'captures', 'nofpclass', 'uwtable', 'denormal_fpenv'];

const wordOf = (lexeme: Lexeme | undefined): string => (lexeme?.token === Token.Word ? (lexeme.key as string) : '');

/** The index of the bracket that is open at `index`, or -1. */
function openerBefore(lexemes: readonly Lexeme[], index: number): number {
  let depth = 0;
  while (--index >= 0) if ((depth += nestingChange(lexemes[index].token)) > 0) break;
  return index;
}

/** `lexemes` are those of the line. */
export function describeLexeme(document: Document, chunk: Chunk, lexemes: readonly Lexeme[], index: number): Paragraphs {
  const { source } = document,
    { layout } = source.module,
    lexeme = lexemes[index],
    { token } = lexeme,
    word = wordOf(lexeme);
  const textFrom = (first: number): string => chunk.text.slice(lexemes[first].start, lexemes.at(-1)!.end);
  const isLength = word === 'x' || (token === Token.Integer && wordOf(lexemes[index + 1]) === 'x');
  if (isLength || (nestingChange(token) > 0 && token !== Token.OpenParen)) {
    const isPacked = token === Token.OpenBrace && lexemes[index - 1]?.token === Token.Less;
    const first = isLength ? openerBefore(lexemes, index) : isPacked ? index - 1 : index;
    const type =
      first < 0 || lexemes[first - 1]?.token === Token.Exclaim ? undefined : source.read(chunk, textFrom(first), parseResultType);
    return [type && describeType(type, layout)];
  }
  if (token === Token.Float || FLOAT_BITS.test(word)) return [describeFloat(document, chunk, lexemes, index)];
  if (token !== Token.Word && token !== Token.DebugRecord && token !== Token.MetadataName) return [];
  if (chunk.text[lexeme.end] === ':' || WORD_LISTS.includes(wordOf(lexemes[openerBefore(lexemes, index) - 1]))) {
    const owner = meaningOf(wordOf(lexemes[openerBefore(lexemes, index) - 1]));
    return [owner && explained(owner)];
  }

  const opcodes = lexemes
    .slice(0, index)
    .map(wordOf)
    .filter(other => opNamed(other) !== undefined);
  // The operation of an `atomicrmw` is spelled like an opcode.
  const meaning = meaningOf(chunk.text.slice(lexeme.start, lexeme.end), opcodes[0] === 'atomicrmw' ? opcodes[0] : opcodes.at(-1));
  const paragraphs: Paragraphs = [meaning && explained(meaning)];
  if (word === 'getelementptr') {
    const checked = functionAt(document, { chunk, offset: lexeme.start });
    const gep =
      checked !== undefined && opcodes.length === 0
        ? checked.analyses && instructionAt(checked.body, lexeme.start)
        : source.read(chunk, textFrom(index), p => parseConstant(p, source.module.types.ptr))?.expression;
    if (gep?.op === Op.GetElementPtr) paragraphs.push(describeOffset(gep, layout));
  } else if (source.module.types.primitives.has(word) || /^[ib]\d+$/.test(word)) {
    const type = source.read(chunk, wordOf(lexemes[index + 1]) === 'addrspace' ? textFrom(index) : word, parseResultType);
    paragraphs.push(type && describeLayout(type, layout));
  }
  return paragraphs;
}

function describeFloat({ source }: Document, chunk: Chunk, lexemes: readonly Lexeme[], index: number): string | undefined {
  const text = chunk.text.slice(lexemes[index].start, lexemes[index].end),
    prefix = /^0x([KLMHR]?)\w+$/.exec(text)?.[1];
  const formats = FLOAT_FORMATS.filter(({ hexPrefix, bits }) =>
    text.startsWith('f') ? text.length === 'f0x'.length + bits / 4 : hexPrefix === prefix,
  );
  const written = lexemes
    .slice(0, index)
    .map(wordOf)
    .findLast(word => formats.some(({ name }) => name === word));
  const format = formats.find(({ name }) => name === written) ?? formats.find(({ name }) => name === 'double') ?? formats[0];
  const constant = format && source.read(chunk, text, p => parseConstant(p, source.module.types.primitive(format.name)));
  return constant?.op === Op.Float ? `In decimal: ${decimalOf(format!, constant.bits)}` : undefined;
}
