/** Calls to intrinsics against their signatures. */
import { findAttribute, hasAttribute } from '../ir/attributes';
import { GlobalKind } from '../ir/globals';
import { type IntrinsicSignature, intrinsicSignatures, isChosenType, isUnlistedIntrinsic } from '../ir/intrinsic-signatures';
import type { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { type Type, TypeKind, shapedLike } from '../ir/types';
import { type Constant, type Global, type Instruction, type Value, calleeOf, isGlobal } from '../ir/values';
import { quote, quoteType } from '../syntax/parser';
import { type Checker, type Verdict, firstOf, mayFoldToLiteral, unless } from './checker';
import { INTRINSIC_RULES, exclusiveAccessProblem, floatModesProblem } from './intrinsic-rules';

interface Match {
  readonly signature: IntrinsicSignature | undefined;
  readonly verdict: Verdict;
  readonly mayBeConverted: boolean;
}

/** The match depends on nothing but the name and the function type, so it outlives edits. */
const matches = new WeakMap<Global, Map<Type, Match>>();

function matchOf(intrinsic: Global, type: Type): Match {
  let match = matches.get(intrinsic)?.get(type);
  if (match === undefined) {
    const signatures = intrinsicSignatures(intrinsic.symbol);
    const signature = signatures.find(({ parameters }) => parameters.length === type.members.length) ?? signatures[0];
    const isOld = signature?.isFormer ?? isUnlistedIntrinsic(intrinsic.symbol);
    match = { signature, verdict: signature && signatureProblem(signature, type), mayBeConverted: isOld };
    matches.set(intrinsic, (matches.get(intrinsic) ?? new Map<Type, Match>()).set(type, match));
  }
  return match;
}

/** LLVM puts its own attributes on an intrinsic that it knows, whatever the declaration says. */
export const keepsDeclaredAttributes = ({ symbol }: Global): boolean =>
  !isUnlistedIntrinsic(symbol) && intrinsicSignatures(symbol).length === 0;

/** Whether LLVM may replace an instruction as it reads it, and lose its attributes and attachments unchecked. */
export function isConvertibleCall(call: Instruction): boolean {
  const callee = call.op === Op.Call ? calleeOf(call) : undefined;
  return callee !== undefined && isGlobal(callee) && callee.isReserved && matchOf(callee, call.subjectType!.erased).mayBeConverted;
}

export function checkIntrinsicCall(
  checker: Checker,
  call: Instruction,
  intrinsic: Global,
  body: FunctionBody,
  hasControlFlow: boolean,
): void {
  const { definition } = intrinsic,
    type = call.subjectType!.erased;
  if (definition !== undefined && definition.kind !== GlobalKind.Function) return;
  if (definition !== undefined && definition.valueType.erased !== type) {
    if (matchOf(intrinsic, definition.valueType.erased).mayBeConverted) return;
    return checker.reportAbout(
      intrinsic,
      'verify/intrinsic',
      `the call is of type ${quoteType(type)}, but the intrinsic is declared as ${quoteType(definition.valueType)}`,
      call,
    );
  }
  // LLVM often changes the signature of an intrinsic.
  if (!checker.isCurrent || checker.source.isNewerThanKnown) return;
  const { signature, verdict } = matchOf(intrinsic, type);
  if (verdict !== undefined) return checker.reportAbout(intrinsic, 'verify/intrinsic', verdict, call);
  const context = { checker, call, body, hasControlFlow, operands: call.operands };
  const found =
    signature === undefined
      ? (declaredImmediatesProblem(call, intrinsic) ?? exclusiveAccessProblem(intrinsic.symbol, call))
      : (firstOf(signature.immediates, index => literalProblem(call.operands[index], index)) ??
        INTRINSIC_RULES.get(signature.name)?.(context) ??
        floatModesProblem(signature.name, call));
  checker.report('verify/intrinsic', found, call);
}

const literalProblem = (argument: Value, index: number): Verdict =>
  argument.op === Op.Integer || argument.op === Op.Float || mayFoldToLiteral(argument)
    ? undefined
    : `argument ${index + 1} must be a literal number`;

function declaredImmediatesProblem(call: Instruction, intrinsic: Global): Verdict {
  const lists = intrinsic.definition?.parameterAttributes ?? [];
  if (!lists.some(list => hasAttribute(list, 'immarg')) || !keepsDeclaredAttributes(intrinsic)) return undefined;
  return firstOf(lists, (list, index) => {
    const argument = call.operands[index],
      [lower, upper] = findAttribute(list, 'range')?.bounds ?? [];
    if (!hasAttribute(list, 'immarg') || argument.type.kind === TypeKind.Vector) return undefined;
    if (argument.op !== Op.Integer || lower === undefined) return literalProblem(argument, index);
    const fromLower = (value: bigint): bigint => BigInt.asUintN(argument.type.bits, value - lower);
    return unless(
      fromLower((argument as Constant).bits) < fromLower(upper),
      `argument ${index + 1} must be from ${lower} to ${upper - 1n}`,
    );
  });
}

const CHOICES: Readonly<Record<string, readonly [what: string, fits: (type: Type) => boolean]>> = {
  int: ['an integer', type => type.scalar.kind === TypeKind.Integer],
  fp: ['a floating-point number', type => type.scalar.kind === TypeKind.Float],
  vector: ['a vector', type => type.kind === TypeKind.Vector || type.kind === TypeKind.Mmx],
  pointer: ['a pointer', type => type.kind === TypeKind.Pointer],
  any: ['', () => true],
};

function signatureProblem({ name, results, parameters, isVariadic, isFormer }: IntrinsicSignature, type: Type): Verdict {
  const shown = quote(`llvm.${name}`),
    result = type.element,
    { table } = type;
  if (parameters.length !== type.members.length || isVariadic !== type.variant) {
    return `${shown} has ${parameters.length} parameter${parameters.length === 1 ? '' : 's'}${isVariadic ? ', then `...`' : type.variant ? ', and no `...`' : ''}`;
  }
  if (results.length > 1) {
    // LLVM converts a named struct, whose fields an edit may change.
    if (result.kind === TypeKind.Struct && result.name !== '') return undefined;
    if (result.kind !== TypeKind.Struct || result.members.length !== results.length) {
      return `${shown} returns a struct of ${results.length} fields`;
    }
  }
  const patterns = [...(results.length === 0 ? ['void'] : results), ...parameters];
  const actual = [...(results.length > 1 ? result.members : [result]), ...type.members],
    resultCount = actual.length - parameters.length;
  const chosen = actual.filter((_, i) => isChosenType(patterns[i]));
  const mismatch = (index: number, what: string): string =>
    `${index < resultCount ? 'the result' : `parameter ${index - resultCount + 1}`} of ${shown} must be ${what}, not ${quoteType(actual[index])}`;
  return (
    firstOf(patterns, (pattern, i) =>
      !isChosenType(pattern) || CHOICES[pattern][1](actual[i]) ? undefined : mismatch(i, CHOICES[pattern][0]),
    ) ??
    firstOf(patterns, (pattern, i) => {
      // The result of `coro.end` was an `i1` until LLVM 22.
      if (pattern === '_' || isChosenType(pattern) || (i < resultCount && (isFormer || name.startsWith('coro.end')))) return undefined;
      const [form, position] = pattern.split('$'),
        other = chosen[Number(position)];
      const expected =
        position === undefined
          ? (table.primitives.get(form) ?? table.integer(Number(form.slice(1))))
          : form === ''
            ? other
            : form === 'lane'
              ? other.scalar
              : shapedLike(other, table.boolean);
      return expected === actual[i] || other?.kind === TypeKind.Mmx ? undefined : mismatch(i, quoteType(expected));
    })
  );
}
