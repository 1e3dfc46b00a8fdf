/** Metadata is checked where it stands, without allocating. Tuples are built only when `buildsMetadata` asks. */
import { type Attachment, DEBUG_RECORDS, MetadataNode, type MetadataOperand, NODE_FIELDS } from '../ir/metadata';
import { TypeKind } from '../ir/types';
import { entryIn } from './keywords';
import { Role } from './local-scope';
import { parseType } from './parse-types';
import { acceptBigInteger, parseConstant, parseValue } from './parse-values';
import { type Parser, quote } from './parser';
import { Token } from './scanner';
import type { Word } from './words';

const UNBUILT = new MetadataNode([]);

/** A specialised node's fields as bits, so that one number can say which have been seen. */
interface NodeShape {
  readonly fields: ReadonlyMap<Word, number>;
  readonly required: number;
}

const shapes = new WeakMap<Word, NodeShape>();

function shapeOf(p: Parser): NodeShape {
  let shape = shapes.get(p.word);
  if (shape === undefined) {
    const names = (entryIn(NODE_FIELDS, p.word.text) ?? p.expected('a kind of metadata node')).split(' ').filter(name => name !== '');
    shapes.set(p.word, shape = {
      fields: new Map(names.map((name, i) => [p.words.ofBytes(name.replace('!', '')), 1 << i])),
      required: names.reduce((bits, name, i) => (name.endsWith('!') ? bits | (1 << i) : bits), 0),
    });
  }
  return shape;
}

/** Reads the number of a node, which `!0` and `! 0` both give. */
export function expectNodeNumber(p: Parser): number {
  if (p.token !== Token.MetadataId && !(p.accept(Token.Exclaim) && p.at(Token.Integer) && p.number >= 0)) p.expected('a metadata node');
  return takeNumber(p);
}

function takeNumber(p: Parser): number {
  const id = p.number;
  if (id >= 2 ** 32) p.fail('syntax/number', 'a metadata number is at most 4294967295', p.start, p.end);
  p.next();
  return id | 0;
}

function referToNode(p: Parser): number {
  const { start } = p, id = takeNumber(p);
  p.metadataReferences.push(id);
  p.metadataReferences.push(start);
  return id;
}

/** Reads a reference to a node, or a node written in place. */
export function parseNode(p: Parser): MetadataNode | number {
  if (p.token === Token.MetadataId) return referToNode(p);
  if (p.token === Token.MetadataName) return parseSpecialisedNode(p);
  if (!p.accept(Token.Exclaim)) p.expected('a metadata node');
  return p.at(Token.Integer) ? referToNode(p) : parseTuple(p);
}

/** Reads any metadata. `mayBeLocal` allows a function's values, as a call's argument and a debug record do. */
export function parseMetadata(p: Parser, mayBeLocal: boolean): MetadataOperand {
  if (p.token === Token.MetadataId) return referToNode(p);
  if (p.token === Token.MetadataName) return mayBeLocal && p.word.text === 'DIArgList' ? parseArgumentList(p) : parseSpecialisedNode(p);
  if (p.accept(Token.Exclaim)) {
    if (!p.at(Token.String)) return p.at(Token.Integer) ? referToNode(p) : parseTuple(p);
    if (p.buildsMetadata) return p.expectString('a string');
    p.next();
    return null;
  }
  const { start } = p, type = parseType(p);
  if (type.kind === TypeKind.Metadata) p.fail('syntax/old-metadata', 'since LLVM 3.6, metadata is written without the word `metadata`', start);
  if (!mayBeLocal || p.scope === undefined) return parseConstant(p, type);
  return type.kind === TypeKind.Label ? p.scope.useBlockAsValue() : parseValue(p, type);
}

function parseTuple(p: Parser): MetadataNode {
  const operands: MetadataOperand[] | undefined = p.buildsMetadata ? [] : undefined;
  p.descend();
  p.expect(Token.OpenBrace);
  if (!p.accept(Token.CloseBrace)) {
    do {
      const operand = p.acceptWord('null') ? null : parseMetadata(p, false);
      operands?.push(operand);
    } while (p.continuesList(Token.CloseBrace));
  }
  p.ascend();
  return operands === undefined ? UNBUILT : new MetadataNode(operands);
}

function parseArgumentList(p: Parser): MetadataNode {
  const scope = p.scope!, { role } = scope;
  p.next();
  p.expect(Token.OpenParen);
  scope.role = Role.Debug;
  if (!p.accept(Token.CloseParen)) do parseValue(p, parseType(p)); while (p.continuesList(Token.CloseParen));
  scope.role = role;
  return UNBUILT;
}

function parseSpecialisedNode(p: Parser): MetadataNode {
  const { start, end, word: kind } = p;
  if (kind.text === 'DIExpression') return parseExpression(p);
  const { fields, required } = shapeOf(p);
  let seen = 0;
  p.descend();
  p.next();
  p.expect(Token.OpenParen);
  if (!p.accept(Token.CloseParen)) {
    do {
      const field = (p.token === Token.Label && p.number < 0 ? fields.get(p.word.canonical) : undefined) ?? p.expected(`a field of ${quote(`!${kind.text}`)}`);
      if (seen & field) p.report('verify/metadata-field', `the field ${quote(p.word.text)} is given twice`, p.start, p.end);
      seen |= field;
      p.next();
      parseFieldValue(p);
    } while (p.continuesList(Token.CloseParen));
  }
  p.ascend();
  if ((required & ~seen) !== 0) {
    const [missing] = [...fields].find(([, field]) => field & required & ~seen)!;
    p.report('verify/metadata-field', `${quote(`!${kind.text}`)} needs the field ${quote(missing.text)}`, start, end);
  }
  return UNBUILT;
}

function parseFieldValue(p: Parser): void {
  if (p.token === Token.String) return p.next();
  if (p.token === Token.OpenBrace && p.word.text === 'operands') return void parseTuple(p);
  const isScalar = p.token === Token.Integer || (p.token === Token.Word && p.word.type === undefined && !startsTypedValue(p));
  if (!isScalar) return void parseMetadata(p, false);
  do {
    if (!p.accept(Token.Integer) && !p.accept(Token.Word)) p.expected('a flag');
  } while (p.accept(Token.Bar));
}

/** Tells `i32 1` from `DW_TAG_member`, for a type whose word the parser has not met yet. */
function startsTypedValue(p: Parser): boolean {
  if (p.keyword !== '') return p.keyword === 'target' || p.module.types.primitives.has(p.keyword);
  return p.word.text.charCodeAt(0) === 105 && /^i\d+$/.test(p.word.text);
}

function parseExpression(p: Parser): MetadataNode {
  p.next();
  p.expect(Token.OpenParen);
  if (p.accept(Token.CloseParen)) return UNBUILT;
  do {
    if (p.token === Token.Integer || (p.token === Token.Word && p.word.text.startsWith('DW_'))) p.next();
    else if (acceptBigInteger(p) === undefined) p.expected('a DWARF operation or a number');
  } while (p.continuesList(Token.CloseParen));
  return UNBUILT;
}

/** Reads `!kind !node`, and gives `rest` with it in front. */
export function parseAttachment(p: Parser, rest?: Attachment): Attachment | undefined {
  if (p.token !== Token.MetadataName) p.expected('a metadata attachment');
  const { word } = p, isKept = word !== p.debugLocationWord;
  p.next();
  p.buildsMetadata = isKept;
  const node = parseNode(p);
  p.buildsMetadata = false;
  return isKept ? { kind: word.text, node, next: rest } : rest;
}

export function parseDebugRecord(p: Parser): void {
  const count = (p.number < 0 ? entryIn<number>(DEBUG_RECORDS, p.word.text) : undefined) ?? p.expected('a debug record');
  p.scope!.role = Role.Debug;
  p.next();
  p.expect(Token.OpenParen);
  for (let i = 0; i < count; i++) {
    if (i > 0) p.expect(Token.Comma);
    parseMetadata(p, true);
  }
  p.expect(Token.CloseParen);
}
