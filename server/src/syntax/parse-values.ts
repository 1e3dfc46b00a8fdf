/** Operands and constants. */
import * as constants from '../ir/constants';
import { DOUBLE, convertExactly, fitsInNumber, numberToFloat } from '../ir/floats';
import { Feature } from '../ir/module';
import { Op, isBinary, isCast, isComparison, isComputation } from '../ir/opcodes';
import { type Type, TypeKind, isBoolean, lengthOf, memberOf } from '../ir/types';
import { type Constant, Instruction, type Value } from '../ir/values';
import { parseComputation, parseFlags } from './parse-computations';
import { parseType } from './parse-types';
import { type Parser, quote, quoteType } from './parser';
import { Token } from './scanner';
import { hasLostBytes } from './strings';
import { SymbolKind } from './symbols';

/** Reads a value of the type written before it, which becomes the instruction's next operand. */
export function parseValue(p: Parser, written: Type): Value {
  const { start, scope } = p;
  if (scope === undefined) return parseConstant(p, written);
  const value =
    p.token !== Token.Local ? parseConstant(p, written) : written.kind === TypeKind.Label ? scope.useBlockAsValue() : scope.use(written);
  scope.mentions?.push({ start, end: p.previousEnd, target: value, role: scope.role, user: undefined });
  return value;
}

export const parseTypedValue = (p: Parser): Value => parseValue(p, parseType(p));
export const parseTypedConstant = (p: Parser): Constant => parseConstant(p, parseType(p));

const mismatch = (p: Parser, what: string, type: Type, start: number, end = p.previousEnd): never =>
  p.fail('verify/constant-type', `expected a value of type ${quoteType(type)}, found ${what}`, start, end);

export function parseConstant(p: Parser, written: Type): Constant {
  const type = written.erased;
  if (p.token === Token.Integer) {
    if (type.kind !== TypeKind.Integer) mismatch(p, 'an integer', written, p.start, p.end);
    const constant = constants.integer(type, Number.isSafeInteger(p.number) ? p.number : BigInt(p.tokenText));
    p.next();
    return constant;
  }
  if (p.token === Token.Global) return parseGlobalAddress(p, written);
  p.descend();
  const constant = parseOtherConstant(p, written);
  p.ascend();
  return written === type ? constant : constants.respelled(constant, written);
}

function parseGlobalAddress(p: Parser, written: Type): Constant {
  if (p.isAssigned) p.expected('a value');
  if (written.kind !== TypeKind.Pointer) mismatch(p, 'the address of a global', written, p.start, p.end);
  return p.reference(SymbolKind.Global, written.count).global!;
}

const HEX_INTEGER = /^([us])0x([\dA-Fa-f]+)$/;

/** Reads an integer of any size if one is there. */
export function acceptBigInteger(p: Parser): bigint | undefined {
  const hex = p.token === Token.Word ? HEX_INTEGER.exec(p.word.text) : null;
  if (hex === null && p.token !== Token.Integer) return undefined;
  const value = BigInt(hex === null ? p.tokenText : `0x${hex[2]}`);
  p.next();
  // A signed hex literal takes its highest set bit for the sign.
  return hex?.[1] === 's' ? BigInt.asIntN(value.toString(2).length, value) : value;
}

export function parseBounds(p: Parser): bigint[] {
  const lower = acceptBigInteger(p) ?? p.expected('the lower bound');
  p.expect(Token.Comma);
  return [lower, acceptBigInteger(p) ?? p.expected('the upper bound')];
}

function parseOtherConstant(p: Parser, written: Type): Constant {
  const { start, keyword } = p,
    type = written.erased;
  switch (p.token) {
    case Token.Float:
      return parseFloat(p, type);
    case Token.OpenBracket:
    case Token.OpenBrace:
    case Token.Less:
      return parseAggregate(p, type);
    case Token.Word:
      break;
    default:
      return p.expected(p.scope === undefined || (p.token === Token.Local && !p.isAssigned) ? 'a constant' : 'a value');
  }
  const simple = (fits: boolean, make: (type: Type) => Constant): Constant => {
    if (!fits) mismatch(p, quote(keyword), written, p.start, p.end);
    p.next();
    return make(type);
  };
  const isData = type.kind !== TypeKind.Label && type.kind !== TypeKind.Function && type.kind !== TypeKind.Metadata;
  switch (keyword) {
    case 'null':
      return simple(type.kind === TypeKind.Pointer, constants.zero);
    case 'true':
    case 'false':
      return simple(isBoolean(type), () => constants.boolean(type, keyword === 'true'));
    case 'zeroinitializer':
      return simple(isData, constants.zero);
    case 'undef':
      return simple(isData, constants.undef);
    case 'poison':
      return simple(isData, constants.poison);
    case 'none':
      return simple(type.kind === TypeKind.Token, constants.zero);
    case 'c':
      return parseByteString(p, type);
    case 'splat':
      return parseSplat(p, type);
    case 'blockaddress':
    case 'dso_local_equivalent':
    case 'no_cfi':
    case 'ptrauth':
      if (type.kind !== TypeKind.Pointer) mismatch(p, 'a pointer', written, p.start, p.end);
      return parseSpecialAddress(p, type);
  }
  const { op } = p.word.meaning;
  if (op !== undefined && isComputation(op) && op !== Op.Freeze) return parseExpression(p, op, written);
  const value = acceptBigInteger(p) ?? p.expected(p.scope === undefined ? 'a constant' : 'a value');
  return type.kind === TypeKind.Integer ? constants.integer(type, value) : mismatch(p, 'an integer', written, start);
}

function parseFloat(p: Parser, type: Type): Constant {
  const { start, tokenText } = p,
    { format } = type;
  const hex = /^0x([KLMHR]?)([\dA-Fa-f]+)$/.exec(tokenText);
  if (hex === null && tokenText.startsWith('0x')) p.expected('a hexadecimal floating-point number');
  p.next();
  if (format === undefined) return mismatch(p, 'a floating-point number', type, start);
  if (hex?.[1]) {
    const [, prefix, digits] = hex;
    if (prefix !== format.hexPrefix) mismatch(p, 'a number of another floating-point type', type, start);
    // LLVM reads the wide formats in two halves, and gives a short literal no obvious meaning.
    if (!fitsInNumber(format) && digits.length !== format.bits / 4) return constants.opaque(type);
    const ordered = format.bits === 128 ? digits.slice(16) + digits.slice(0, 16) : digits;
    return constants.float(type, BigInt.asUintN(format.bits, BigInt(`0x${ordered}`)));
  }
  if (!fitsInNumber(format)) {
    p.fail('verify/constant-type', `${quoteType(type)} constants are written as \`0x${format.hexPrefix}\` and their bits`, start);
  }
  const double = hex === null ? numberToFloat(DOUBLE, Number(tokenText)) : BigInt(`0x${hex[2]}`);
  const bits = double >> 64n ? undefined : convertExactly(DOUBLE, double, format);
  return constants.float(type, bits ?? p.fail('verify/inexact-float', `${quoteType(type)} cannot hold ${quote(tokenText)} exactly`, start));
}

function parseByteString(p: Parser, type: Type): Constant {
  const { start } = p;
  p.next();
  const isUnknown = hasLostBytes(p.tokenText),
    bytes = p.expectString('a string');
  if (isUnknown) return constants.opaque(type);
  const { types } = p.module,
    actual = types.array(types.integer(8), bytes.length);
  return actual === type ? constants.byteString(type, bytes) : mismatch(p, `a string of type ${quoteType(actual)}`, type, start);
}

function parseSplat(p: Parser, type: Type): Constant {
  const { start } = p;
  p.unit.features |= Feature.SplatConstants;
  p.next();
  p.expect(Token.OpenParen);
  const element = parseTypedConstant(p);
  p.expect(Token.CloseParen);
  const fits = type.kind === TypeKind.Vector && (element.type === type.element || element.op === Op.Global);
  return fits ? constants.splat(type, element) : mismatch(p, `a splat of ${quoteType(element.type)}`, type, start);
}

/** What is wrong with these as the elements of `type`. */
export function elementMismatch(type: Type, elements: readonly Constant[]): string | undefined {
  if (elements.length !== lengthOf(type))
    return `${quoteType(type)} has ${lengthOf(type)} elements, but this constant has ${elements.length}`;
  // A global's address space is checked with its reference, since its definition may come later.
  const wrong = elements.findIndex((element, i) =>
    element.op === Op.Global ? memberOf(type, i)!.kind !== TypeKind.Pointer : element.type !== memberOf(type, i),
  );
  return wrong < 0
    ? undefined
    : `element ${wrong} must be ${quoteType(memberOf(type, wrong)!)}, but it is ${quoteType(elements[wrong].type)}`;
}

function parseAggregate(p: Parser, type: Type): Constant {
  const { start } = p,
    angled = p.accept(Token.Less);
  const kind = p.accept(Token.OpenBrace) ? TypeKind.Struct : !angled && p.accept(Token.OpenBracket) ? TypeKind.Array : TypeKind.Vector;
  const closer = kind === TypeKind.Struct ? Token.CloseBrace : kind === TypeKind.Array ? Token.CloseBracket : Token.Greater;
  const elements: Constant[] = [];
  if (!p.accept(closer))
    do elements.push(parseTypedConstant(p));
    while (p.continuesList(closer));
  if (kind === TypeKind.Struct && angled) p.expect(Token.Greater);
  const isNamed = kind === TypeKind.Struct && type.name !== '';
  if (kind !== type.kind || (!isNamed && type.variant !== (angled && kind === TypeKind.Struct))) {
    mismatch(
      p,
      kind === TypeKind.Struct ? `a${angled ? ' packed' : 'n unpacked'} struct` : kind === TypeKind.Array ? 'an array' : 'a fixed vector',
      type,
      start,
    );
  }
  const wrong = isNamed ? undefined : elementMismatch(type, elements);
  if (wrong !== undefined) p.fail('verify/constant-type', wrong, start);
  const constant = constants.aggregate(type, elements);
  if (isNamed) p.unit.structConstants.push({ constant, isPacked: angled, start, end: p.previousEnd });
  return constant;
}

/** Reads `@function, %block`, as `blockaddress` and `uselistorder_bb` have it. */
export function parseBlockOfFunction(p: Parser, mayBeNumbered = true): Constant {
  if (!p.at(Token.Global)) p.expected('a function');
  const symbol = p.reference(SymbolKind.Global);
  p.expect(Token.Comma);
  if (!p.at(Token.Local) || (!mayBeNumbered && p.number >= 0)) p.expected(mayBeNumbered ? 'a block' : 'a named block');
  p.unit.blockAddresses.push({ function: symbol, block: p.localKey, start: p.start, end: p.end });
  p.next();
  return symbol.global!;
}

function parseSpecialAddress(p: Parser, type: Type): Constant {
  const { start, keyword } = p,
    parts: Constant[] = [];
  p.next();
  if (keyword === 'blockaddress') {
    p.expect(Token.OpenParen);
    parts.push(parseBlockOfFunction(p));
    p.expect(Token.CloseParen);
  } else if (keyword === 'ptrauth') {
    p.expect(Token.OpenParen);
    do parts.push(parseTypedConstant(p));
    while (p.continuesList(Token.CloseParen));
    const [pointer, key, discriminator] = parts,
      isInteger = (part: Constant, bits: number): boolean => part.type === p.module.types.integer(bits);
    if (
      pointer.type.kind !== TypeKind.Pointer ||
      key === undefined ||
      !isInteger(key, 32) ||
      (discriminator && !isInteger(discriminator, 64))
    ) {
      p.report('verify/operand', '`ptrauth` takes a pointer, an `i32` key and perhaps an `i64` discriminator', start);
    }
  } else {
    parts.push(p.at(Token.Global) ? parseGlobalAddress(p, type) : p.expected('a global'));
  }
  const address = constants.opaque(type, parts);
  if (keyword === 'blockaddress') {
    const { block } = p.unit.blockAddresses.at(-1)!;
    address.bytes = `%${typeof block === 'number' ? block : block.text}`;
  }
  return address;
}

function parseExpression(p: Parser, op: Op, written: Type): Constant {
  const { start } = p,
    computation = new Instruction(op, written.erased, []);
  const looksLikeInstruction = p.startsStatement,
    { previousEnd } = p;
  p.next();
  computation.flags = parseFlags(p, op);
  const hasRange = p.acceptWord('inrange');
  if (hasRange) {
    p.expect(Token.OpenParen);
    const { indexBits } = p.module.layout.pointer(written.erased.scalar.count),
      [lower, upper] = parseBounds(p).map(bound => BigInt.asIntN(indexBits, bound));
    p.expect(Token.CloseParen);
    if (lower >= upper) p.report('verify/operand', 'an `inrange` must end after it starts', start);
  }
  if (looksLikeInstruction && !p.at(Token.OpenParen) && !isComparison(op)) {
    p.seek(previousEnd);
    p.expected('a value');
  }
  const isPlain = parseComputation(p, computation, true) && !hasRange;
  const operands = computation.operands as Constant[];
  // Where a global's address space or a named struct's fields decide the type, it is not known yet.
  if (
    op !== Op.GetElementPtr &&
    op !== Op.ExtractValue &&
    operands.every(operand => operand.op !== Op.Global || isCast(op)) &&
    computation.type !== written.erased
  ) {
    mismatch(p, `an expression of type ${quoteType(computation.type)}`, written, start);
  }
  p.unit.expressions.push(
    Object.assign(new Instruction(op, computation.type, operands), computation, { writtenType: written, start, end: p.previousEnd }),
  );
  computation.type = written.erased;
  computation.writtenType = written;
  // The other expressions are gone from LLVM, and some of them could trap.
  const isCurrent =
    op === Op.GetElementPtr || op === Op.Trunc || (isCast(op) && op >= Op.PtrToInt) || (isBinary(op) && (op <= Op.Sub || op === Op.Xor));
  return isPlain && isCurrent ? constants.expression(computation) : constants.opaque(written.erased, operands);
}
