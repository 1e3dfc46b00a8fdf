/** The top level of a chunk. */
import { Place } from '../ir/attributes';
import { DataLayout } from '../ir/data-layout';
import { COMDAT_KINDS } from '../ir/globals';
import { appended } from '../ir/lists';
import type { MetadataNode } from '../ir/metadata';
import { Feature } from '../ir/module';
import { TypeKind } from '../ir/types';
import { type Chunk, Declarations, type NamedMetadata } from './chunk';
import { parseAttributes, saysNothing } from './parse-attributes';
import { parseUseListIndices, parseUseListOrder } from './parse-body';
import { parseFunction, parseGlobal } from './parse-globals';
import { expectNodeNumber, parseNode, skipOldMetadataType } from './parse-metadata';
import { parseType } from './parse-types';
import { parseBlockOfFunction } from './parse-values';
import { type Parser, quote, rethrowUnlessAbandoned } from './parser';
import { skipPlainNodes } from './plain-nodes';
import { Token } from './scanner';
import { startsEntity } from './split';
import { Definition, ModuleSymbol, SymbolKind } from './symbols';

const BYTE_ORDER_MARK = '\ufeff';

/** Reads a chunk but for its function bodies, and enters its definitions under their symbols. */
export function parseDeclarations(p: Parser, chunk: Chunk): Declarations {
  const declarations = new Declarations();
  p.begin(chunk, declarations, chunk.text[0] === BYTE_ORDER_MARK ? 1 : 0);
  // No chunk starts with `target` but the first, so one that comes late follows something in its own chunk.
  for (let isPreamble = true; p.token !== Token.End;) {
    const defined = declarations.definitions.length,
      belongsFirst = p.keyword === 'target' || p.keyword === 'source_filename';
    const { start, end } = p;
    try {
      p.beginStatement();
      if (p.token !== Token.MetadataId || !skipPlainNodes(p)) parseEntity(p, declarations);
      if (belongsFirst && !isPreamble) {
        p.reportIfCurrent('syntax/order', 'this belongs at the top of the file, before all other entities', start, end);
      }
      isPreamble &&= belongsFirst;
    } catch (error) {
      rethrowUnlessAbandoned(error);
      declarations.isRead = false;
      recover(p, declarations.definitions.length > defined);
    }
  }
  declarations.metadataDefinitions = p.metadataDefinitions.take();
  p.finishUnit();
  return declarations;
}

/** Reads a name that is being defined. The definition counts as broken until it is given a signature. */
export function define(p: Parser, kind: SymbolKind): Definition {
  const isNameless = kind === SymbolKind.Global && p.number < 0 && p.word.text === '""';
  if (p.number < 0 && p.word !== p.word.canonical) p.checkName(p.word.canonical.text, p.start, p.end);
  if (isNameless) p.unit.features |= Feature.NamelessGlobals;
  const symbol = isNameless ? new ModuleSymbol(kind, '""', undefined, p.module) : p.symbolHere(kind);
  const definition = new Definition(symbol, p.chunk, p.start, p.end);
  const declarations = p.unit as Declarations;
  symbol.definitions = appended(symbol.definitions, definition);
  declarations.definitions = appended(declarations.definitions, definition);
  p.next();
  return definition;
}

const followsBody = (p: Parser): boolean => p.isFirstOnLine && /^[\r\n]}$/.test(p.text.slice(p.previousEnd - 2, p.previousEnd));

/** Skips to the next entity. The first global that it passes is taken as the broken one's name, lest its uses be errors too. */
function recover(p: Parser, hasName: boolean): void {
  const failedAt = p.start;
  p.seek(p.statementStart);
  let isFirstLine = true;
  do {
    if (!hasName && isFirstLine && p.at(Token.Global) && p.symbolHere(SymbolKind.Global).global!.symbol !== '') {
      define(p, SymbolKind.Global).isGuess = hasName = true;
    } else {
      p.next();
    }
    isFirstLine &&= !p.isFirstOnLine;
  } while (!p.at(Token.End) && (p.start < failedAt || !(startsEntity(p.text, p.start) || followsBody(p))));
}

export function parseEntity(p: Parser, declarations: Declarations): void {
  switch (p.token) {
    case Token.MetadataId:
    case Token.Exclaim:
      return parseNodeDefinition(p);
    case Token.MetadataName:
      declarations.namedMetadata = appended(declarations.namedMetadata, parseNamedMetadata(p));
      return;
    case Token.SummaryId:
      return skipSummaryEntry(p);
    case Token.Global:
      return parseDefinition(p, SymbolKind.Global);
    case Token.Local:
      return parseDefinition(p, SymbolKind.Type);
    case Token.Comdat:
      return parseDefinition(p, SymbolKind.Comdat);
  }
  if (p.keyword === 'define' || p.keyword === 'declare') return parseFunction(p, declarations);
  if (p.keyword === 'uselistorder') return parseUseListOrder(p);
  if (p.acceptWord('attributes')) {
    if (!p.at(Token.AttributeGroup)) p.expected('the number of a group, such as `#0`');
    parseDefinition(p, SymbolKind.AttributeGroup);
  } else if (p.acceptWord('target')) {
    parseTarget(p, declarations);
  } else if (p.acceptWord('source_filename')) {
    p.expect(Token.Equals);
    p.expectString('a file name');
  } else if (p.acceptWord('module')) {
    p.expectWord('asm');
    declarations.hasAssembly = true;
    parseModuleAssembly(p);
  } else if (p.acceptWord('uselistorder_bb')) {
    parseBlockOfFunction(p, false);
    parseUseListIndices(p);
  } else {
    p.expected('a top-level entity such as `define`, `declare` or a global');
  }
}

const ASSEMBLY_PROPERTIES = ['target_features', 'target_cpu'];

/** From LLVM 23, `module asm` may have properties and several strings. */
function parseModuleAssembly(p: Parser): void {
  const { start } = p;
  if (p.accept(Token.OpenParen)) {
    do {
      if (!p.at(Token.Label) || !(p.expectsNewWords || ASSEMBLY_PROPERTIES.includes(p.word.text)))
        p.expected('`target_features:` or `target_cpu:`');
      p.next();
      p.expectString('the value of the property');
    } while (p.continuesList(Token.CloseParen));
    p.needsVersion(23, start, p.previousEnd);
  }
  p.expectString('the assembly text');
  for (; p.at(Token.String); p.next()) p.needsVersion(23, p.start, p.end);
}

function parseDefinition(p: Parser, kind: SymbolKind): void {
  const definition = define(p, kind);
  p.expect(Token.Equals);
  if (kind === SymbolKind.Global) {
    definition.global = parseGlobal(p, definition);
  } else if (kind === SymbolKind.Type) {
    parseTypeBody(p, definition);
  } else if (kind === SymbolKind.Comdat) {
    p.expectWord('comdat');
    if (p.acceptOneOf(COMDAT_KINDS) === undefined) p.expected(`a selection kind (${COMDAT_KINDS.join(', ')})`);
  } else {
    p.expect(Token.OpenBrace);
    definition.attributes = parseAttributes(p, Place.Function, true);
    if (definition.attributes === undefined) p.expected('an attribute');
    if (!p.accept(Token.CloseBrace)) p.expected('an attribute or `}`');
    if (saysNothing(definition.attributes))
      p.report('verify/attribute', 'a group cannot be empty, and an attribute of 0 counts as absent', p.statementStart);
  }
  definition.signature = p.text.slice(p.statementStart, p.previousEnd);
}

function parseTypeBody(p: Parser, definition: Definition): void {
  p.expectWord('type');
  if (p.acceptWord('opaque')) return;
  const isLiteral = !p.at(Token.Local),
    type = parseType(p);
  if (isLiteral && type.kind === TypeKind.Struct) definition.body = type;
  else definition.alias = type;
}

function parseTarget(p: Parser, declarations: Declarations): void {
  const what = p.acceptOneOf(['triple', 'datalayout']) ?? p.expected('`triple` or `datalayout`');
  p.expect(Token.Equals);
  const { start } = p,
    description = p.expectString(what === 'triple' ? 'a target triple' : 'a data layout');
  const { layout } = p.module;
  declarations.dataLayout = `${declarations.dataLayout ?? ''}${what} ${description}\n`;
  if (what === 'triple') {
    p.module.layout = new DataLayout(layout.description, description);
    return;
  }
  // The entities after it in this chunk are read under it.
  const { malformed } = (p.module.layout = new DataLayout(description, layout.triple));
  declarations.hasLateLayout = p.chunk.index > 0 || declarations.definitions.length > 0;
  if (malformed === undefined) return;
  if (p.expectsNewWords) p.unit.unknownWords = appended(p.unit.unknownWords, { text: malformed, start, end: p.previousEnd });
  else p.report('verify/data-layout', `${quote(malformed)} is not a data layout specification`, start);
}

function parseNodeDefinition(p: Parser): void {
  const { start, metadataDefinitions } = p;
  metadataDefinitions.push(expectNodeNumber(p));
  metadataDefinitions.push(start);
  try {
    parseNodeBody(p);
  } finally {
    metadataDefinitions.push(p.previousEnd);
  }
}

/** Reads what follows the number in `!0 = …`. */
export function parseNodeBody(p: Parser): MetadataNode {
  p.expect(Token.Equals);
  skipOldMetadataType(p);
  const isDistinct = p.acceptWord('distinct');
  if (p.token === Token.MetadataId) p.expected('`!{` or a specialised node');
  const node = parseNode(p, isDistinct);
  if (typeof node === 'number') return p.expected('`!{` or a specialised node');
  if (p.buildsMetadata) node.isDistinct = isDistinct;
  return node;
}

function parseNamedMetadata(p: Parser): NamedMetadata {
  const { start, word } = p,
    entries: NamedMetadata['entries'][number][] = [];
  if (word.text === 'nvvmir.version') p.unit.features |= Feature.Nvvm;
  p.next();
  p.expect(Token.Equals);
  p.expect(Token.Exclaim);
  p.expect(Token.OpenBrace);
  p.buildsMetadata = true;
  if (!p.accept(Token.CloseBrace)) {
    do entries.push({ start: p.start, node: parseNode(p), end: p.previousEnd });
    while (p.continuesList(Token.CloseBrace));
  }
  return { name: word.text, entries, start, end: p.previousEnd };
}

/** A summary entry says nothing about the module's code, so only its outline is checked. */
function skipSummaryEntry(p: Parser): void {
  p.unit.features |= Feature.Summary;
  p.next();
  p.expect(Token.Equals);
  if (!p.accept(Token.Label)) {
    if (!p.accept(Token.Word)) p.expected('the kind of summary entry');
    p.expect(Token.Colon);
  }
  if (p.accept(Token.Integer)) return;
  p.expect(Token.OpenParen);
  for (let depth = 1; depth > 0; p.next()) {
    if (p.at(Token.End) || p.at(Token.Invalid)) p.expected('`)`');
    depth += p.at(Token.OpenParen) ? 1 : p.at(Token.CloseParen) ? -1 : 0;
  }
}
