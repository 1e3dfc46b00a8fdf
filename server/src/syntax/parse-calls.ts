import { type Attributes, Place, withUnknownAttributes } from '../ir/attributes';
import { opaque } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { NO_ITEMS, emptyList } from '../ir/lists';
import { MetadataNode, type MetadataOperand } from '../ir/metadata';
import { Flag } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Instruction, type OperandBundle, type Value, calleeOf, isGlobal } from '../ir/values';
import { Role } from './local-scope';
import { parseAttributes, parseCallingConvention } from './parse-attributes';
import { parseMetadata } from './parse-metadata';
import { checkResultType, parseAddressSpace, parseParameterList, parseParameterType, parseResultType, parseType } from './parse-types';
import { parseTypedValue, parseValue } from './parse-values';
import { type Parser, quoteType } from './parser';
import { Token } from './scanner';
import { omittedType } from './slips';

const NO_BUNDLES: readonly OperandBundle[] = NO_ITEMS;

export const isDebugIntrinsic = (callee: Value): boolean => isGlobal(callee) && callee.intrinsic?.kind === IntrinsicKind.Debug;

/** Whether a call is a debug record in its old spelling. */
export const isDebugCall = (call: Instruction): boolean => isDebugIntrinsic(calleeOf(call)) && call.type.kind === TypeKind.Void;

/** Reads what `call`, `invoke` and `callbr` share: from the calling convention to the operand bundles. */
export function parseCall(p: Parser, call: Instruction): void {
  const scope = p.scope!,
    { types, layout } = p.module,
    unknownBefore = p.unit.unknownWords.length;
  const convention = parseCallingConvention(p),
    resultAttributes = parseAttributes(p, Place.Result);
  const addressSpace = parseAddressSpace(p, layout.programAddressSpace);
  const { start } = p,
    written = parseResultType(p),
    typeEnd = p.previousEnd;
  if (written.kind !== TypeKind.Function) checkResultType(p, written, start);

  scope.role = Role.Callee;
  const constraints = p.keyword === 'asm' ? parseInlineAssembly(p) : undefined;
  const callee = constraints === undefined ? parseCallee(p, addressSpace) : opaque(types.ptr);
  if (written.element.kind === TypeKind.Function && callee.writtenType === written) reportOldCall(p, start, typeEnd);
  scope.role = isDebugIntrinsic(callee) ? Role.Debug : Role.Operand;

  const operands = emptyList<Value>(),
    argumentTypes = emptyList<Type>(),
    argumentAttributes = emptyList<Attributes>(),
    listStart = p.start;
  let metadata: MetadataOperand[] | undefined;
  const forwardsRest = parseParameterList(p, () => {
    const type = (p.token === Token.Local ? omittedType(p) : undefined) ?? parseParameterType(p);
    argumentTypes.push(type);
    argumentAttributes.push(parseAttributes(p, Place.Parameter));
    const isKept = type.kind === TypeKind.Metadata && scope.role !== Role.Debug;
    operands.push(parseArgument(p, type, isKept ? operand => ((metadata ??= [])[operands.length] = operand) : undefined));
  });
  if (forwardsRest !== ((call.flags & Flag.MustTail) !== 0 && scope.functionType.variant)) {
    p.report(
      'verify/arguments',
      'a `musttail` call in a variadic function ends its arguments with `...`, and no other call does',
      listStart,
    );
  }
  if (written.kind === TypeKind.Function) checkArguments(p, written, argumentTypes, listStart);

  const stated = parseAttributes(p, Place.Function),
    attributes = p.unit.unknownWords.length > unknownBefore ? withUnknownAttributes(stated) : stated;
  const bundles = p.at(Token.OpenBracket) ? parseBundles(p, operands, (metadata ??= [])) : NO_BUNDLES;
  operands.push(callee);
  call.operands = operands.slice();
  call.subjectType = written.kind === TypeKind.Function ? written : types.function(written, argumentTypes, false);
  call.type = call.subjectType.element.erased;
  call.call = {
    convention,
    attributes,
    resultAttributes,
    argumentAttributes: argumentAttributes.slice(),
    bundles,
    constraints,
    metadata,
    isLocated: false,
  };
}

/** LLVM reads such a call, but as one that returns a pointer, so this can only be a warning. */
function reportOldCall(p: Parser, start: number, end: number): void {
  p.add({
    code: 'lint/old-form',
    start,
    end,
    isWarning: true,
    message:
      "this is the syntax from before LLVM 3.7; a call now gives the function's type without the `*`, which would make the result a pointer",
    correction: { title: 'Remove the `*`', start: end - 1, end, text: '' },
  });
}

function parseCallee(p: Parser, addressSpace: number): Value {
  if (p.token === Token.OpenParen) p.expected('the function to call');
  return parseValue(p, addressSpace === 0 ? p.module.types.ptr : p.module.types.pointer(addressSpace));
}

/** Metadata that wraps a value counts as a use of that value. Where `keep` is given, the metadata is built for it. */
export function parseArgument(p: Parser, type: Type, keep?: (operand: MetadataOperand) => void): Value {
  if (type.kind !== TypeKind.Metadata) return parseValue(p, type);
  const { start } = p,
    scope = p.scope!;
  p.buildsMetadata = keep !== undefined;
  const argument = parseMetadata(p, true);
  p.buildsMetadata = false;
  keep?.(argument);
  const isValue = typeof argument === 'object' && argument !== null && !(argument instanceof MetadataNode);
  if (isValue && argument.type.kind !== TypeKind.Label) return argument;
  const stand = opaque(type);
  scope.mentions?.push({ start, end: p.previousEnd, target: stand, role: scope.role, user: undefined });
  return stand;
}

function checkArguments(p: Parser, type: Type, given: readonly Type[], start: number): void {
  const { members } = type;
  if (given.length < members.length || (given.length > members.length && !type.variant)) {
    p.report(
      'verify/arguments',
      `${quoteType(type)} takes ${type.variant ? 'at least ' : ''}${members.length}, but the call gives ${given.length} arguments`,
      start,
    );
    return;
  }
  const wrong = members.findIndex((member, i) => member.erased !== given[i].erased);
  if (wrong >= 0) {
    p.report('verify/arguments', `argument ${wrong + 1} must be ${quoteType(members[wrong])}, but it is ${quoteType(given[wrong])}`, start);
  }
}

/** Returns the constraints. */
function parseInlineAssembly(p: Parser): string {
  p.unit.hasAssembly = true;
  p.next();
  for (const marker of ['sideeffect', 'alignstack', 'inteldialect', 'unwind'] as const) p.acceptWord(marker);
  p.expectString('the assembly text');
  p.expect(Token.Comma);
  return p.expectString('the constraints');
}

function parseBundles(p: Parser, operands: Value[], metadata: MetadataOperand[]): OperandBundle[] {
  const bundles: OperandBundle[] = [],
    keep = (operand: MetadataOperand): void => void (metadata[operands.length] = operand);
  p.next();
  do {
    const tag = p.expectString('the tag of an operand bundle'),
      first = operands.length;
    p.expect(Token.OpenParen);
    if (!p.accept(Token.CloseParen)) {
      do operands.push(p.keyword === 'metadata' ? parseArgument(p, parseType(p), keep) : parseTypedValue(p));
      while (p.continuesList(Token.CloseParen));
    }
    bundles.push({ tag, first, count: operands.length - first });
  } while (p.continuesList(Token.CloseBracket));
  return bundles;
}
