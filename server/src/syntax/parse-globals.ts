/** Variables, aliases, ifuncs and function headers. */
import { type Attributes, Place, withUnknownAttributes } from '../ir/attributes';
import {
  DLL_STORAGE_CLASSES,
  GlobalDefinition,
  GlobalKind,
  LINKAGES,
  SANITIZER_MARKERS,
  THREAD_LOCAL_MODELS,
  VISIBILITIES,
} from '../ir/globals';
import { appended, emptyList } from '../ir/lists';
import { type Type, TypeKind } from '../ir/types';
import type { Declarations, Parameter } from './chunk';
import { parseAlignment, parseAttributes, parseCallingConvention } from './parse-attributes';
import { define } from './parse-entities';
import { parseAttachment } from './parse-metadata';
import { checkResultType, parseAddressSpace, parseParameterList, parseParameterType, parseResultType, parseType } from './parse-types';
import { parseConstant, parseTypedConstant } from './parse-values';
import { type Parser, quoteType } from './parser';
import { Token } from './scanner';
import { startsEntity } from './split';
import { type Definition, SymbolKind } from './symbols';
import { isNewWord, skipNewWord } from './unknown-words';

const PREEMPTIONS = ['dso_local', 'dso_preemptable'] as const;
const UNNAMED_ADDRESSES = ['unnamed_addr', 'local_unnamed_addr'] as const;

/** Reads the words that every kind of global starts with. Returns whether a linkage was among them. */
function parseLinkage(p: Parser, global: GlobalDefinition): boolean {
  const linkage = p.acceptOneOf(LINKAGES);
  global.linkage = linkage ?? 'external';
  global.dsoLocal = p.acceptOneOf(PREEMPTIONS) === 'dso_local';
  global.visibility = p.acceptOneOf(VISIBILITIES) ?? 'default';
  global.dllStorage = p.acceptOneOf(DLL_STORAGE_CLASSES);
  return linkage !== undefined;
}

const parseUnnamedAddress = (p: Parser): GlobalDefinition['unnamedAddress'] => p.acceptOneOf(UNNAMED_ADDRESSES);

/** Reads a property that functions and variables share, if one is there. */
function acceptProperty(p: Parser, global: GlobalDefinition, name: Definition): boolean {
  if (p.acceptWord('section')) global.section = p.expectString('the name of a section');
  else if (p.acceptWord('partition')) p.expectString('the name of a partition');
  else if (p.acceptWord('align')) global.alignLog = parseAlignment(p);
  else if (p.keyword === 'comdat') parseComdatUse(p, global, name);
  else if (p.keyword === 'prefalign' && global.kind === GlobalKind.Function) parsePreferredAlignment(p);
  else if (isNewWord(p) && !p.isFirstOnLine) skipNewWord(p);
  else return false;
  return true;
}

function parsePreferredAlignment(p: Parser): void {
  p.noteKeywordVersion();
  p.next();
  p.expect(Token.OpenParen);
  parseAlignment(p);
  p.expect(Token.CloseParen);
}

function parseComdatUse(p: Parser, global: GlobalDefinition, name: Definition): void {
  const { start, end } = p;
  global.hasComdat = true;
  p.next();
  if (p.accept(Token.OpenParen)) {
    if (!p.at(Token.Comdat)) p.expected('the name of a comdat');
    p.reference(SymbolKind.Comdat);
    p.expect(Token.CloseParen);
  } else {
    const symbol = p.symbols.byWord(SymbolKind.Comdat, name.symbol.word ?? p.words.ofBytes(''));
    p.unit.references = appended(p.unit.references, { symbol, addressSpace: -1, start, end });
  }
}

/** Reads what follows `@name =`. */
export function parseGlobal(p: Parser, name: Definition): GlobalDefinition {
  const global = new GlobalDefinition(p.module.types.void);
  global.isDefined = !parseLinkage(p, global) || (global.linkage !== 'external' && global.linkage !== 'extern_weak');
  global.threadLocal = p.acceptWord('thread_local');
  if (global.threadLocal && p.accept(Token.OpenParen)) {
    if (p.acceptOneOf(THREAD_LOCAL_MODELS) === undefined) p.expected(`a model (${THREAD_LOCAL_MODELS.join(', ')})`);
    p.expect(Token.CloseParen);
  }
  global.unnamedAddress = parseUnnamedAddress(p);
  if (p.keyword === 'alias' || p.keyword === 'ifunc') parseAlias(p, global);
  else parseVariable(p, global);
  while (p.accept(Token.Comma)) {
    if (p.at(Token.MetadataName)) global.attachments = parseAttachment(p, global.attachments);
    else if (p.acceptWord('code_model')) p.expectString('a code model');
    else if (!acceptProperty(p, global, name) && !p.acceptOneOf(SANITIZER_MARKERS)) p.expected('a property such as `align` or `section`');
  }
  global.attributes = parseAttributes(p, Place.Function);
  return global;
}

function parseVariable(p: Parser, global: GlobalDefinition): void {
  global.addressSpace = parseAddressSpace(p);
  global.externallyInitialized = p.acceptWord('externally_initialized');
  global.isConstant = (p.acceptOneOf(['global', 'constant']) ?? p.expected('`global`, `constant`, `alias` or `ifunc`')) === 'constant';
  const { start } = p,
    type = (global.valueType = parseType(p));
  if (type.kind === TypeKind.Function || type.kind <= TypeKind.Amx)
    p.fail('verify/type', `a variable cannot hold ${quoteType(type)}`, start);
  if (global.isDefined) global.initializer = parseConstant(p, type);
}

function parseAlias(p: Parser, global: GlobalDefinition): void {
  global.kind = p.keyword === 'alias' ? GlobalKind.Alias : GlobalKind.IFunc;
  global.isDefined = true;
  p.next();
  global.valueType = parseType(p);
  p.expect(Token.Comma);
  // A cast or an offset may stand here without its type in front.
  const type = p.keyword !== '' && p.word.meaning.op !== undefined ? undefined : parseType(p);
  global.initializer = type === undefined ? parseConstant(p, untypedTargetType(p)) : parseConstant(p, type);
  global.addressSpace = (type ?? global.initializer.type).count;
}

/** Looks ahead for the type of a cast, which follows its `to`, or of a `getelementptr`, which is that of its base. */
function untypedTargetType(p: Parser): Type {
  const { previousEnd } = p,
    isOffset = p.keyword === 'getelementptr';
  for (let depth = 0; depth !== 1 || !(isOffset ? p.at(Token.Comma) : p.keyword === 'to'); p.next()) {
    if (p.at(Token.End)) p.expected('the target of the alias');
    if (p.token >= Token.OpenParen) depth += (p.token - Token.OpenParen) % 2 === 0 ? 1 : -1;
    if (p.keyword === 'inrange' && depth === 0) while (!p.at(Token.CloseParen) && !p.at(Token.End)) p.next();
  }
  p.next();
  const type = parseType(p);
  p.seek(previousEnd);
  return type;
}

/** Reads a `declare` or `define` up to its body, which it only steps over. */
export function parseFunction(p: Parser, declarations: Declarations): void {
  const { start, chunk } = p,
    unknownBefore = p.unit.unknownWords.length,
    global = new GlobalDefinition(p.module.types.void);
  global.kind = GlobalKind.Function;
  global.isDefined = p.keyword === 'define';
  p.next();
  while (!global.isDefined && p.at(Token.MetadataName)) global.attachments = parseAttachment(p, global.attachments);
  parseLinkage(p, global);
  global.convention = parseCallingConvention(p);
  global.resultAttributes = parseAttributes(p, Place.Result);
  const resultStart = p.start,
    result = parseResultType(p);
  checkResultType(p, result, resultStart);
  if (!p.at(Token.Global) || p.isAssigned) p.expected('the name of the function');
  const name = define(p, SymbolKind.Global);

  const parameters = emptyList<Parameter>(),
    parameterTypes = emptyList<Type>(),
    parameterAttributes = emptyList<Attributes>();
  const variadic = parseParameterList(p, () => {
    const typeStart = p.start,
      type = parseParameterType(p);
    parameterTypes.push(type);
    parameterAttributes.push(parseAttributes(p, Place.Parameter));
    const isNamed = p.at(Token.Local);
    parameters.push({
      type,
      key: isNamed ? p.localIdentity : undefined,
      start: isNamed ? p.start : typeStart,
      end: isNamed ? p.end : p.previousEnd,
    });
    if (isNamed) p.next();
  });
  global.valueType = p.module.types.function(result, parameterTypes, variadic);
  global.parameterAttributes = parameterAttributes.slice();
  global.unnamedAddress = parseUnnamedAddress(p);
  global.addressSpace = parseAddressSpace(p, p.module.layout.programAddressSpace);
  global.attributes = parseAttributes(p, Place.Function);
  while (acceptProperty(p, global, name));
  global.hasCollector = p.acceptWord('gc');
  if (global.hasCollector) p.expectString('the name of a garbage collector');
  if (p.acceptWord('prefix')) parseTypedConstant(p);
  if (p.acceptWord('prologue')) parseTypedConstant(p);
  if (p.acceptWord('personality')) global.personality = parseTypedConstant(p);
  let subprogram: number | undefined;
  while (global.isDefined && p.at(Token.MetadataName)) {
    const isDebugInfo = p.word === p.debugLocationWord;
    global.attachments = parseAttachment(p, global.attachments);
    const number = isDebugInfo ? /^!(\d+)$/.exec(p.text.slice(p.text.lastIndexOf('!', p.previousEnd - 1), p.previousEnd)) : null;
    if (number !== null) subprogram = Number(number[1]) | 0;
  }
  if (p.unit.unknownWords.length > unknownBefore) global.attributes = withUnknownAttributes(global.attributes);
  if (global.isDefined && !p.at(Token.OpenBrace)) p.expected('`{`');
  name.global = global;
  name.signature = p.text.slice(start, p.previousEnd);
  if (!global.isDefined) return;

  const bodyStart = p.end,
    closing = findClosingBrace(p),
    { symbol } = name;
  if (closing < 0) p.report('syntax/unclosed-function', 'this function has no closing `}`', bodyStart - 1, bodyStart);
  const bodyEnd = closing < 0 ? p.text.length : closing,
    end = closing < 0 ? bodyEnd : bodyEnd + 1;
  declarations.functions = appended(declarations.functions, {
    chunk,
    start,
    end,
    name,
    symbol,
    global: symbol.global!,
    definition: global,
    parameters: parameters.slice(),
    subprogram,
    bodyStart,
    bodyEnd,
    bodyUnit: undefined,
  });
  p.seek(end);
}

/** The offset of the brace that ends the body, or -1. A stray or missing brace inside does not move it. */
function findClosingBrace(p: Parser): number {
  // Most bodies have no other brace, and `indexOf` shows that many times faster than a scan.
  const { text } = p,
    first = text.indexOf('}', p.end);
  if (text[first - 1] === '\n' && !text.includes('}', first + 1)) return first;
  let lastOnOwnLine = -1;
  for (let depth = 1; ;) {
    p.skipToBrace();
    if (p.at(Token.End)) return lastOnOwnLine;
    if (p.at(Token.OpenBrace)) {
      depth++;
      continue;
    }
    const { start, end, isFirstOnLine } = p;
    if (depth === 1) {
      if (isFirstOnLine) return start;
      p.next();
      if (startsEntityOrEnd(p)) return start;
      p.end = end;
    } else {
      depth--;
      if (isFirstOnLine) lastOnOwnLine = start;
    }
  }
}

/** Like `startsEntity`, but by tokens, which may have any white space and comments between them. It moves the scanner. */
function startsEntityOrEnd(p: Parser): boolean {
  const { token, keyword } = p;
  if (token === Token.End || keyword === 'uselistorder' || keyword === 'module' || startsEntity(p.text, p.start)) return true;
  p.next();
  if (keyword === 'target') return p.at(Token.Word);
  if (token === Token.Exclaim) p.accept(Token.Integer);
  return token !== Token.String && p.accept(Token.Equals) && (token !== Token.Local || p.keyword === 'type');
}
