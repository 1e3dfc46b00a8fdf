import { type Attributes, Place } from '../ir/attributes';
import { opaque } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { MetadataNode } from '../ir/metadata';
import { type Type, TypeKind } from '../ir/types';
import { type Instruction, type OperandBundle, type Value, calleeOf, isGlobal } from '../ir/values';
import { Role } from './local-scope';
import { parseAttributes, parseCallingConvention } from './parse-attributes';
import { parseMetadata } from './parse-metadata';
import { checkResultType, parseAddressSpace, parseParameterList, parseResultType, parseType } from './parse-types';
import { parseTypedValue, parseValue } from './parse-values';
import { type Parser, quoteType } from './parser';
import { Token } from './scanner';

const NO_BUNDLES: readonly OperandBundle[] = [];

const isDebugIntrinsic = (callee: Value): boolean => isGlobal(callee) && callee.intrinsic?.kind === IntrinsicKind.Debug;

/** Whether a call is a debug record in its old spelling. */
export const isDebugCall = (call: Instruction): boolean => isDebugIntrinsic(calleeOf(call)) && call.type.kind === TypeKind.Void;

/** Reads what `call`, `invoke` and `callbr` share: from the calling convention to the operand bundles. */
export function parseCall(p: Parser, call: Instruction): void {
  const scope = p.scope!, { types, layout } = p.module;
  const convention = parseCallingConvention(p), resultAttributes = parseAttributes(p, Place.Result);
  const addressSpace = parseAddressSpace(p, layout.programAddressSpace);
  const { start } = p, written = parseResultType(p);
  if (written.kind !== TypeKind.Function) checkResultType(p, written, start);

  scope.role = Role.Callee;
  const callee = p.keyword === 'asm' ? parseInlineAssembly(p) : parseCallee(p, addressSpace);
  scope.role = isDebugIntrinsic(callee) ? Role.Debug : Role.Operand;

  const operands: Value[] = [], argumentTypes: Type[] = [], argumentAttributes: Attributes[] = [], listStart = p.start;
  parseParameterList(p, () => {
    const type = parseType(p);
    argumentTypes.push(type);
    argumentAttributes.push(parseAttributes(p, Place.Parameter));
    operands.push(parseArgument(p, type));
  });
  if (written.kind === TypeKind.Function) checkArguments(p, written, argumentTypes, listStart);

  const attributes = parseAttributes(p, Place.Function);
  const bundles = p.at(Token.OpenBracket) ? parseBundles(p, operands) : NO_BUNDLES;
  operands.push(callee);
  call.operands = operands.slice();
  call.subjectType = written.kind === TypeKind.Function ? written : types.function(written, argumentTypes, false);
  call.type = call.subjectType.element.erased;
  call.call = { convention, attributes, resultAttributes, argumentAttributes: argumentAttributes.slice(), bundles };
}

function parseCallee(p: Parser, addressSpace: number): Value {
  if (p.token === Token.OpenParen) p.expected('the function to call');
  return parseValue(p, addressSpace === 0 ? p.module.types.ptr : p.module.types.pointer(addressSpace));
}

/** Metadata that wraps a value counts as a use of that value. */
export function parseArgument(p: Parser, type: Type): Value {
  if (type.kind !== TypeKind.Metadata && type.kind !== TypeKind.Label) return parseValue(p, type);
  const { start } = p, scope = p.scope!;
  const argument = type.kind === TypeKind.Label ? scope.useBlockAsValue() : parseMetadata(p, true);
  const isValue = typeof argument === 'object' && argument !== null && !(argument instanceof MetadataNode);
  if (isValue && argument.type.kind !== TypeKind.Label) return argument;
  const stand = opaque(type);
  scope.mentions?.push({ start, end: p.previousEnd, target: stand, role: scope.role, user: undefined });
  return stand;
}

function checkArguments(p: Parser, type: Type, given: readonly Type[], start: number): void {
  const { members } = type;
  if (given.length < members.length || (given.length > members.length && !type.variant)) {
    p.report('verify/arguments', `${quoteType(type)} takes ${type.variant ? 'at least ' : ''}${members.length}, but the call gives ${given.length} arguments`, start);
    return;
  }
  const wrong = members.findIndex((member, i) => member.erased !== given[i].erased);
  if (wrong >= 0) p.report('verify/arguments', `argument ${wrong + 1} must be ${quoteType(members[wrong])}, but it is ${quoteType(given[wrong])}`, start);
}

function parseInlineAssembly(p: Parser): Value {
  p.next();
  for (const marker of ['sideeffect', 'alignstack', 'inteldialect', 'unwind'] as const) p.acceptWord(marker);
  p.expectString('the assembly text');
  p.expect(Token.Comma);
  p.expectString('the constraints');
  return opaque(p.module.types.ptr);
}

function parseBundles(p: Parser, operands: Value[]): OperandBundle[] {
  const bundles: OperandBundle[] = [];
  p.next();
  do {
    const tag = p.expectString('the tag of an operand bundle'), first = operands.length;
    p.expect(Token.OpenParen);
    if (!p.accept(Token.CloseParen)) do operands.push(p.keyword === 'metadata' ? parseArgument(p, parseType(p)) : parseTypedValue(p)); while (p.continuesList(Token.CloseParen));
    bundles.push({ tag, first, count: operands.length - first });
  } while (p.continuesList(Token.CloseBracket));
  return bundles;
}
