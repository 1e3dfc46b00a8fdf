/** Operands and constants. */
import * as constants from '../ir/constants';
import { appended, emptyList } from '../ir/lists';
import { Feature } from '../ir/module';
import { Op, isCast, isComparison, isComputation, isPointerCast, opcodeName } from '../ir/opcodes';
import { type Type, TypeKind, isBoolean, lengthOf, memberOf } from '../ir/types';
import { type Constant, Instruction, NO_VALUES, type Value } from '../ir/values';
import { SPLAT_VERSION, versionWithoutExpression } from '../ir/versions';
import { Role } from './local-scope';
import { isByteCast, parseComputation, parseFlags } from './parse-computations';
import { FLOAT_BITS, parseFloat } from './parse-floats';
import { parseOperandType, parseType } from './parse-types';
import { type Parser, quote, quoteType } from './parser';
import { Token } from './scanner';
import { mistypedNumber, reportStringLength } from './slips';
import { hasLostBytes } from './strings';
import { SymbolKind } from './symbols';

/** Reads a value of the type written before it, which becomes the instruction's next operand. */
export function parseValue(p: Parser, written: Type): Value {
  const { start, scope } = p;
  if (scope === undefined) return parseConstant(p, written);
  const step = p.draft?.beginValue(written, scope.role);
  const value =
    p.token !== Token.Local ? parseConstant(p, written) : written.kind === TypeKind.Label ? scope.useBlockAsValue() : scope.use(written);
  p.draft?.endValue(step!, value);
  scope.mentions?.push({ start, end: p.previousEnd, target: value, role: scope.role, user: undefined });
  return value;
}

export const parseTypedValue = (p: Parser): Value => parseValue(p, parseOperandType(p));
export const parseTypedConstant = (p: Parser): Constant => parseConstant(p, parseType(p));

const mismatch = (p: Parser, what: string, type: Type, start: number, end = p.previousEnd): never =>
  p.fail('verify/constant-type', `expected a value of type ${quoteType(type)}, found ${what}`, start, end);

export function parseConstant(p: Parser, written: Type): Constant {
  const type = written.erased;
  if (p.token === Token.Integer) {
    if (type.kind !== TypeKind.Integer) return type.kind === TypeKind.Byte ? parseByte(p, type) : mistypedNumber(p, written);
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

/** The passes know nothing of the values of byte types. */
function parseByte(p: Parser, type: Type): Constant {
  p.next();
  return constants.opaque(type);
}

function parseGlobalAddress(p: Parser, written: Type): Constant {
  if (p.isAssigned) p.expected('a value');
  if (written.kind !== TypeKind.Pointer) mismatch(p, 'the address of a global', written, p.start, p.end);
  const { global, definitions } = p.reference(SymbolKind.Global, written.count);
  // Without a declaration, the mention is all that says which address space it is in.
  if (definitions.length === 0 && p.scope !== undefined && p.scope.role !== Role.Callee) {
    global!.type = written.erased;
    global!.writtenType = written;
  }
  return global!;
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

/** Reads a constant that is one keyword. */
function expectFitting(p: Parser, fits: boolean, written: Type): void {
  if (!fits) mismatch(p, quote(p.keyword), written, p.start, p.end);
  p.next();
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
  const isData = type.kind !== TypeKind.Label && type.kind !== TypeKind.Function && type.kind !== TypeKind.Metadata;
  switch (keyword) {
    case 'null':
      expectFitting(p, type.kind === TypeKind.Pointer, written);
      return p.module.layout.pointer(type.count).isNullZero ? constants.zero(type) : constants.opaque(type);
    case 'true':
    case 'false':
      expectFitting(p, isBoolean(type), written);
      return constants.boolean(type, keyword === 'true');
    case 'zeroinitializer':
    case 'none':
      expectFitting(p, keyword === 'none' ? type.kind === TypeKind.Token : isData, written);
      return constants.zero(type);
    case 'undef':
      expectFitting(p, isData, written);
      return constants.undef(type);
    case 'poison':
      p.noteKeywordVersion();
      expectFitting(p, isData, written);
      return constants.poison(type);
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
  if (FLOAT_BITS.test(p.word.text)) return parseFloat(p, type);
  const value = acceptBigInteger(p) ?? p.expected(p.scope === undefined ? 'a constant' : 'a value');
  if (type.kind === TypeKind.Byte) return constants.opaque(type);
  return type.kind === TypeKind.Integer ? constants.integer(type, value) : mismatch(p, 'an integer', written, start);
}

function parseByteString(p: Parser, type: Type): Constant {
  const { start } = p;
  p.next();
  const isUnknown = hasLostBytes(p.tokenText),
    bytes = p.expectString('a string');
  if (isUnknown) return constants.opaque(type);
  const { types } = p.module,
    actual = types.array(types.integer(8), bytes.length);
  if (actual === type) return constants.byteString(type, bytes);
  if (type.kind !== TypeKind.Array || !['i8', 'b8'].includes(type.element.name))
    mismatch(p, `a string of type ${quoteType(actual)}`, type, start);
  if (type.count !== bytes.length) reportStringLength(p, type, start);
  return constants.opaque(type);
}

function parseSplat(p: Parser, type: Type): Constant {
  const { start } = p;
  p.unit.features |= Feature.SplatConstants;
  p.needsVersion(SPLAT_VERSION, start, p.end);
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
  for (let i = 0; i < elements.length; i++) {
    const element = elements[i],
      member = memberOf(type, i)!;
    const fits = element.op === Op.Global ? member.kind === TypeKind.Pointer : element.type === member;
    if (!fits) return `element ${i} must be ${quoteType(member)}, but it is ${quoteType(element.type)}`;
  }
  return undefined;
}

function parseAggregate(p: Parser, type: Type): Constant {
  const { start } = p,
    angled = p.accept(Token.Less);
  const kind = p.accept(Token.OpenBrace) ? TypeKind.Struct : !angled && p.accept(Token.OpenBracket) ? TypeKind.Array : TypeKind.Vector;
  const closer = kind === TypeKind.Struct ? Token.CloseBrace : kind === TypeKind.Array ? Token.CloseBracket : Token.Greater;
  const elements = emptyList<Constant>();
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
  const constant = constants.aggregate(type, elements.slice());
  if (isNamed) p.unit.structConstants = appended(p.unit.structConstants, { constant, isPacked: angled, start, end: p.previousEnd });
  return constant;
}

/** Reads `@function, %block`, as `blockaddress` and `uselistorder_bb` have it. */
export function parseBlockOfFunction(p: Parser, mayBeNumbered = true): Constant {
  if (!p.at(Token.Global)) p.expected('a function');
  const symbol = p.reference(SymbolKind.Global);
  p.expect(Token.Comma);
  if (!p.at(Token.Local) || (!mayBeNumbered && p.number >= 0)) p.expected(mayBeNumbered ? 'a block' : 'a named block');
  p.unit.blockAddresses = appended(p.unit.blockAddresses, { function: symbol, block: p.localIdentity, start: p.start, end: p.end });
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
    address.bytes = `%${block}`;
  }
  return address;
}

function parseExpression(p: Parser, op: Op, written: Type): Constant {
  const { start } = p,
    computation = new Instruction(op, written.erased, NO_VALUES);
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
  p.unit.expressions = appended(p.unit.expressions, copyToCheck(computation, written, start, p.previousEnd));
  computation.type = written.erased;
  computation.writtenType = written;
  const removal = versionWithoutExpression(opcodeName(op));
  if ((p.module.chosenVersion ?? 0) >= removal)
    p.report('verify/version', `LLVM ${removal} dropped ${quote(opcodeName(op))} as a constant expression`, start);
  // The other expressions are gone from LLVM, and some of them could trap.
  const isCurrent = isPointerCast(op) || MODELLED_EXPRESSIONS.includes(op);
  return isPlain && isCurrent && !isByteCast(computation) ? constants.expression(computation) : constants.opaque(written.erased, operands);
}

/** The verifier needs the type that the operands give, which may not be the written one. */
function copyToCheck({ op, type, operands, flags, subjectType }: Instruction, written: Type, start: number, end: number): Instruction {
  const copy = new Instruction(op, type, operands);
  copy.flags = flags;
  copy.subjectType = subjectType;
  copy.writtenType = written;
  copy.start = start;
  copy.end = end;
  return copy;
}

const MODELLED_EXPRESSIONS = [Op.GetElementPtr, Op.Trunc, Op.BitCast, Op.Add, Op.Sub, Op.Xor];
