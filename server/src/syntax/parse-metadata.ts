/**
 * Metadata is checked where it stands, without allocating. Nodes are built only when `buildsMetadata` asks.
 * A node that is written in place may hold any constant, so its statement gives no template.
 */
import { type Attachment, DEBUG_RECORDS, MetadataNode, type MetadataOperand } from '../ir/metadata';
import { Feature } from '../ir/module';
import { TypeKind } from '../ir/types';
import { DEBUG_RECORDS_VERSION, versionInIdent } from '../ir/versions';
import { Declarations } from './chunk';
import { entryIn } from './keywords';
import { Role } from './local-scope';
import { parseSpecialisedNode } from './parse-specialised';
import { parseType } from './parse-types';
import { parseConstant, parseValue } from './parse-values';
import type { Parser } from './parser';
import { Token } from './scanner';

const INTERPOSITION = '"SemanticInterposition"';

export const UNBUILT = new MetadataNode([]);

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
  if (p.isAssigned) p.expected('metadata');
  p.draft?.noteNode();
  const { start } = p,
    id = takeNumber(p);
  p.metadataReferences.pushPair(id, start);
  return id;
}

/** Reads a reference to a node, or a node written in place. */
export function parseNode(p: Parser, isDistinct = false): MetadataNode | number {
  if (p.token === Token.MetadataId) return referToNode(p);
  if (p.token === Token.MetadataName) return parseSpecialisedNode(p, isDistinct);
  if (!p.accept(Token.Exclaim)) p.expected('a metadata node');
  return p.at(Token.Integer) ? referToNode(p) : parseTuple(p);
}

/** Reads any metadata. `mayBeLocal` allows a function's values, as a call's argument and a debug record do. */
export function parseMetadata(p: Parser, mayBeLocal: boolean): MetadataOperand {
  if (p.token === Token.MetadataId) return referToNode(p);
  if (p.token === Token.MetadataName)
    return mayBeLocal && p.word.text === 'DIArgList' ? parseArgumentList(p) : parseSpecialisedNode(p, false);
  if (p.accept(Token.Exclaim)) {
    if (!p.at(Token.String)) return p.at(Token.Integer) ? referToNode(p) : parseTuple(p);
    if (p.end - p.start === INTERPOSITION.length && p.tokenText === INTERPOSITION) p.unit.features |= Feature.SemanticInterposition;
    if (p.text[p.end] === '}') noteIdent(p);
    if (p.buildsMetadata) return p.expectString('a string');
    p.next();
    return null;
  }
  if (skipOldMetadataType(p)) return parseMetadata(p, mayBeLocal);
  const type = parseType(p);
  if (!mayBeLocal || p.scope === undefined) return parseConstant(p, type);
  return type.kind === TypeKind.Label ? p.scope.useBlockAsValue() : parseValue(p, type);
}

/** An entry of `!llvm.ident` is a node of one string. */
function noteIdent({ unit, tokenText }: Parser): void {
  if (unit instanceof Declarations) unit.identVersion = Math.max(unit.identVersion, versionInIdent(tokenText));
}

function noteLocation(p: Parser, location: MetadataNode | number): void {
  if (typeof location !== 'number') return;
  p.unit.noteLocation(location);
  p.draft?.noteLocation();
}

/** Reports the word `metadata` in front of a node or string, and says whether it was there. */
export function skipOldMetadataType(p: Parser): boolean {
  const { start, end } = p;
  if (!p.acceptWord('metadata')) return false;
  if (p.keyword === 'metadata') p.expected('metadata');
  p.add({
    code: 'syntax/old-form',
    start,
    end,
    message: 'this is the syntax from before LLVM 3.6; the word `metadata` is no longer written here',
    correction: { title: 'Remove `metadata`', start, end: p.text[end] === ' ' ? end + 1 : end, text: '' },
  });
  return true;
}

export function parseTuple(p: Parser): MetadataNode {
  const operands: MetadataOperand[] | undefined = p.buildsMetadata ? [] : undefined;
  p.draft = undefined;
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
  const scope = p.scope!,
    { role } = scope;
  p.next();
  p.expect(Token.OpenParen);
  scope.role = Role.Debug;
  if (!p.accept(Token.CloseParen))
    do parseValue(p, parseType(p));
    while (p.continuesList(Token.CloseParen));
  scope.role = role;
  return UNBUILT;
}

/** Reads `!kind !node`, and gives `rest` with it in front. */
export function parseAttachment(p: Parser, rest?: Attachment): Attachment | undefined {
  if (p.token !== Token.MetadataName) p.expected('a metadata attachment');
  const { word } = p,
    isKept = word !== p.debugLocationWord;
  p.next();
  if (!isKept) p.unit.features |= Feature.DebugLocations;
  p.buildsMetadata = isKept;
  const node = parseNode(p);
  p.buildsMetadata = false;
  if (!isKept && p.scope !== undefined) noteLocation(p, node);
  if (typeof node !== 'number') p.draft = undefined;
  else if (isKept) p.draft?.noteAttachment(word.text);
  return isKept ? { kind: word.text, node, next: rest } : rest;
}

export function parseDebugRecord(p: Parser): undefined {
  const count = (p.number < 0 ? entryIn<number>(DEBUG_RECORDS, p.word.text) : undefined) ?? p.expected('a debug record');
  p.scope!.role = Role.Debug;
  p.needsVersion(DEBUG_RECORDS_VERSION, p.start, p.end);
  p.next();
  p.expect(Token.OpenParen);
  for (let i = 0; i < count; i++) {
    if (i > 0) p.expect(Token.Comma);
    const isValue = count > 2 && (i === 0 || i === 4);
    if (isValue) parseMetadata(p, true);
    else if (i === count - 1) noteLocation(p, parseNode(p));
    else parseNode(p);
  }
  p.expect(Token.CloseParen);
}
