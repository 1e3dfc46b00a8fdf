import { Feature } from '../ir/module';
import { MAX_INTEGER_WIDTH, type Type, TypeKind } from '../ir/types';
import { BYTE_TYPES_VERSION, TYPED_POINTERS_VERSION } from '../ir/versions';
import { type Parser, quote, quoteType } from './parser';
import { printString, printType } from './printer';
import { Token } from './scanner';
import { omittedType } from './slips';
import { SymbolKind } from './symbols';

const MAX_ADDRESS_SPACE = 2 ** 24 - 1;

/** Reads any type, `void` included, as it is written. */
export function parseResultType(p: Parser): Type {
  const { start } = p;
  let type = p.token === Token.Word ? p.word.type : undefined;
  if (type === undefined) type = parseBaseType(p);
  else p.next();
  if (type === p.module.types.ptr) {
    p.unit.features |= Feature.OpaquePointers;
    // The last version with typed pointers already read `ptr`, behind an option.
    if (p.module.chosenVersion !== undefined) p.needsVersion(TYPED_POINTERS_VERSION, start, p.previousEnd);
    if (p.keyword === 'addrspace') type = p.module.types.pointer(parseAddressSpace(p));
  }
  if (p.token === Token.Star || p.token === Token.OpenParen || p.keyword === 'addrspace') type = parseSuffixes(p, type);
  p.lastTypeStart = start;
  p.lastTypeEnd = p.previousEnd;
  return (p.lastType = type);
}

/** Reads a type other than `void`, as it is written. */
export function parseType(p: Parser): Type {
  const { start } = p,
    type = parseResultType(p);
  if (type.kind === TypeKind.Void) p.fail('verify/type', 'only the result of a function can be `void`', start);
  return type;
}

/** Reads the type that an operand starts with. */
export const parseOperandType = (p: Parser): Type => (p.token === Token.Local ? omittedType(p) : undefined) ?? parseType(p);

/** Reads `addrspace(N)` if it is there. */
export function parseAddressSpace(p: Parser, otherwise = 0): number {
  if (!p.acceptWord('addrspace')) return otherwise;
  p.expect(Token.OpenParen);
  const { start } = p;
  const space = p.at(Token.String) ? p.module.layout.addressSpaces.get(p.expectString('a name')) : p.expectUnsigned('an address space');
  if (space === undefined) p.fail('verify/address-space', 'the data layout has no address space of this name', start);
  if (space > MAX_ADDRESS_SPACE) p.fail('verify/address-space', `an address space is at most ${MAX_ADDRESS_SPACE}`, start);
  p.expect(Token.CloseParen);
  return space;
}

function parseBaseType(p: Parser): Type {
  if (p.token === Token.Local && !p.isAssigned) return parseNamedType(p);
  if (p.token === Token.Word) return p.keyword === 'target' ? parseTargetType(p) : parsePrimitive(p);
  if (p.token !== Token.OpenBrace && p.token !== Token.OpenBracket && p.token !== Token.Less) p.expected('a type');
  p.descend();
  let type: Type;
  if (p.accept(Token.OpenBracket)) {
    type = parseSequence(p, TypeKind.Array);
  } else {
    const angled = p.accept(Token.Less);
    type = p.at(Token.OpenBrace) ? parseStruct(p, angled) : parseSequence(p, TypeKind.Vector);
  }
  p.ascend();
  return type;
}

function parsePrimitive(p: Parser): Type {
  const { word } = p,
    { types } = p.module,
    width = /^[ib]\d+$/.test(word.text) ? Number(word.text.slice(1)) : undefined;
  if (width === 0 || (width ?? 0) > MAX_INTEGER_WIDTH)
    p.fail('verify/type', `an integer has 1 to ${MAX_INTEGER_WIDTH} bits`, p.start, p.end);
  if (width !== undefined && word.text.startsWith('b')) {
    // It is not kept on the word, so that each mention is seen here.
    p.needsVersion(BYTE_TYPES_VERSION, p.start, p.end);
    p.next();
    return types.byte(width);
  }
  word.type = width === undefined ? (types.primitives.get(word.text) ?? p.expected('a type')) : types.integer(width);
  p.next();
  return word.type;
}

function parseNamedType(p: Parser): Type {
  const { start } = p,
    symbol = p.reference(SymbolKind.Type);
  for (const { alias, chunk, start: definedAt } of symbol.definitions) {
    if (alias !== undefined && (chunk === p.chunk ? definedAt < start : chunk.index < p.chunk.index)) return alias;
  }
  return symbol.struct!;
}

const holdsNoValue = (type: Type): boolean =>
  type.kind === TypeKind.Label || type.kind === TypeKind.Metadata || type.kind === TypeKind.Token || type.kind === TypeKind.Function;

function parseMember(p: Parser, owner: string): Type {
  const { start } = p,
    type = parseType(p);
  if (holdsNoValue(type)) p.fail('verify/type', `${owner} cannot hold ${quoteType(type)}`, start);
  return type;
}

function parseStruct(p: Parser, packed: boolean): Type {
  const fields: Type[] = [];
  p.expect(Token.OpenBrace);
  if (!p.accept(Token.CloseBrace))
    do fields.push(parseMember(p, 'a struct'));
    while (p.continuesList(Token.CloseBrace));
  if (packed) p.expect(Token.Greater);
  return p.module.types.struct(fields, packed);
}

function parseSequence(p: Parser, kind: TypeKind.Array | TypeKind.Vector): Type {
  const { start } = p,
    scalable = kind === TypeKind.Vector && p.acceptWord('vscale');
  if (scalable) p.expectWord('x');
  const count = p.expectUnsigned('the number of elements');
  p.expectWord('x');
  const element = parseMember(p, kind === TypeKind.Array ? 'an array' : 'a vector');
  if (kind === TypeKind.Array) {
    if (element.kind === TypeKind.Amx) p.fail('verify/type', 'an array cannot hold `x86_amx`', start);
    p.expect(Token.CloseBracket);
    return p.module.types.array(element, count);
  }
  if (count === 0 || count >= 2 ** 32) p.fail('verify/type', 'a vector has 1 to 4294967295 elements', start);
  const isScalar = element.bits > 0 || element.kind === TypeKind.Pointer;
  if (!isScalar && !element.name.startsWith('target("llvm.test.vectorelement"')) {
    p.fail('verify/type', `a vector cannot hold ${quoteType(element)}`, start);
  }
  p.expect(Token.Greater);
  return p.module.types.vector(element, count, scalable);
}

function parseTargetType(p: Parser): Type {
  p.descend();
  p.next();
  p.expect(Token.OpenParen);
  const parts = [printString(p.expectString('the name of the target type'))];
  for (let hasNumber = false; p.continuesList(Token.CloseParen);) {
    hasNumber ||= p.at(Token.Integer);
    parts.push(hasNumber ? String(p.expectUnsigned('an unsigned integer')) : printType(parseResultType(p).erased));
  }
  p.ascend();
  return p.module.types.target(`target(${parts.join(', ')})`);
}

function parseSuffixes(p: Parser, type: Type): Type {
  const { start } = p;
  let suffixes = 0;
  for (; p.at(Token.Star) || p.at(Token.OpenParen) || p.keyword === 'addrspace'; suffixes++) {
    p.descend();
    if (p.at(Token.OpenParen)) {
      type = parseFunctionType(p, type);
      continue;
    }
    const space = parseAddressSpace(p);
    p.expect(Token.Star);
    if (type.kind <= TypeKind.Token || (type.kind === TypeKind.Pointer && type === type.erased)) {
      p.fail('verify/type', `there is no pointer to ${quoteType(type)}; write \`ptr\``, start);
    }
    p.unit.features |= Feature.TypedPointers;
    type = p.module.types.pointer(space, type);
  }
  while (suffixes-- > 0) p.ascend();
  return type;
}

export function checkResultType(p: Parser, type: Type, start: number): void {
  if (holdsNoValue(type) && type.kind !== TypeKind.Token) p.fail('verify/type', `a function cannot return ${quoteType(type)}`, start);
}

export function parseParameterType(p: Parser): Type {
  const { start } = p,
    type = parseType(p);
  if (type.kind === TypeKind.Function) p.fail('verify/type', 'a function is passed by its address, a `ptr`', start);
  if (type.kind === TypeKind.Label) p.reportIfCurrent('verify/type', 'a `label` cannot be passed to a function', start);
  return type;
}

/**
 * Reads the type that `load` and `getelementptr` start with, and its comma. Before LLVM 3.7 they started with the
 * pointer instead; that is reported, and left to be read again.
 */
export function parseAccessedType(p: Parser, opcode: string): Type {
  const { start, previousEnd } = p,
    type = parseType(p),
    pointer = type.scalar;
  if (p.accept(Token.Comma)) return type;
  const valueFollows = p.at(Token.Local) || p.at(Token.Global) || p.keyword !== '';
  if (pointer.kind !== TypeKind.Pointer || pointer === pointer.erased || !valueFollows || p.startsStatement) p.expected('`,`');
  const pointee = printType(pointer.element);
  p.add({
    code: 'syntax/old-form',
    start,
    end: p.previousEnd,
    message: `this is the syntax from before LLVM 3.7; ${quote(opcode)} now starts with the type pointed to, ${quote(`${pointee},`)}`,
    correction: { title: `Insert ${quote(`${pointee},`)}`, start, end: start, text: `${pointee}, ` },
  });
  p.seek(previousEnd);
  return pointer.element;
}

/** Reads a parameter list, calling `parseParameter` for each, and says whether it is variadic. */
export function parseParameterList(p: Parser, parseParameter: () => void): boolean {
  p.expect(Token.OpenParen);
  if (p.accept(Token.CloseParen)) return false;
  do {
    if (p.accept(Token.Ellipsis)) {
      p.expect(Token.CloseParen);
      return true;
    }
    parseParameter();
  } while (p.continuesList(Token.CloseParen));
  return false;
}

function parseFunctionType(p: Parser, result: Type): Type {
  const { start } = p,
    parameters: Type[] = [];
  const variadic = parseParameterList(p, () => parameters.push(parseParameterType(p)));
  checkResultType(p, result, start);
  return p.module.types.function(result, parameters, variadic);
}
