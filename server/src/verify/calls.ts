/** What `call`, `invoke` and `callbr` must satisfy, beyond the types of their arguments. */
import { type AttributeName, hasAttribute } from '../ir/attributes';
import type { FunctionBody } from '../ir/module';
import { Flag, Op } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type CallSite, type Global, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../ir/values';
import { quote, quoteType } from '../syntax/parser';
import { functionAttributes, functionAttributesProblem, suits, valueAttributesProblem } from './attributes';
import { type Checker, type Verdict, firstOf, mayFoldToLiteral, unless } from './checker';
import { checkIntrinsicCall, isConvertibleCall } from './intrinsics';

export function checkCall(checker: Checker, call: Instruction, body: FunctionBody, hasControlFlow: boolean): void {
  const site = call.call!,
    callee = calleeOf(call),
    { isCurrent } = checker;
  const intrinsic = isGlobal(callee) && callee.isReserved ? callee : undefined;
  const verdict = attributesProblem(call, body, intrinsic !== undefined, isCurrent);
  if (verdict !== undefined && !isConvertibleCall(call)) checker.report('verify/attribute', verdict, call);
  if (intrinsic !== undefined) checkIntrinsicCall(checker, call, intrinsic, body, hasControlFlow);
  else checker.report('verify/call', typeProblem(call.subjectType!, callee), call);
  if (site.bundles.length > 0) checker.report('verify/call', bundlesProblem(call), call);
  if (site.constraints !== undefined && isCurrent) checkConstraints(checker, call, site);
  // Clang 19 still lets one OpenCL kernel call another.
  if (site.convention !== 'ccc' && isCurrent && ENTRY_POINT_CONVENTION.test(site.convention) && !site.convention.endsWith('_kernel')) {
    checker.report('verify/call', `nothing can be called with ${quote(site.convention)}`, call);
  }
  if (call.flags & Flag.MustTail && hasControlFlow) {
    checker.report('verify/musttail', tailProblem(call) ?? prototypeProblem(call, body, intrinsic !== undefined), call);
  }
}

export const ENTRY_POINT_CONVENTION = /^(?:amdgpu_(?:[cegplhv]s|kernel|cs_chain|cs_chain_preserve)|spir_kernel)$/;

export const isOnlyForIntrinsics = ({ kind }: Type): boolean =>
  kind === TypeKind.Token || kind === TypeKind.Metadata || kind === TypeKind.Amx;

function typeProblem(type: Type, callee: Value): Verdict {
  // A function that is declared with such a type has had its error.
  if (isGlobal(callee) && (callee.definition?.valueType ?? type) === type) return undefined;
  const { members, element } = type;
  const wrong = isOnlyForIntrinsics(element)
    ? element
    : members.find(member => member.kind !== TypeKind.Amx && isOnlyForIntrinsics(member));
  return wrong && `only an intrinsic can take or return ${quoteType(wrong)}`;
}

function attributesProblem(call: Instruction, body: FunctionBody, isIntrinsic: boolean, isCurrent: boolean): Verdict {
  const { attributes, resultAttributes, argumentAttributes } = call.call!,
    type = call.subjectType!;
  const isSuited = areArgumentsSuited(call) && (resultAttributes === undefined || suits(resultAttributes, type.element.erased));
  const verdict = isSuited ? undefined : valuesProblem(call, body, isIntrinsic);
  const table = attributes && functionAttributes(attributes);
  if (verdict !== undefined || table === undefined) return verdict;
  if (table.has('align')) return '`align` is not an attribute of a call';
  const callee = calleeOf(call);
  if (!isIntrinsic && table.has('speculatable') && callee.op !== Op.Expression) {
    const declared = isGlobal(callee) ? callee.definition && functionAttributes(callee.definition.attributes) : new Map();
    if (declared?.has('speculatable') === false) return 'a call can be `speculatable` only if its function is';
  }
  return functionAttributesProblem(table, type, argumentAttributes, isCurrent);
}

function areArgumentsSuited({ call, operands }: Instruction): boolean {
  const lists = call!.argumentAttributes;
  for (let i = 0; i < lists.length; i++) if (lists[i] !== undefined && !suits(lists[i]!, operands[i].type)) return false;
  return true;
}

function valuesProblem(call: Instruction, body: FunctionBody, isIntrinsic: boolean): Verdict {
  const { operands } = call,
    { resultAttributes, argumentAttributes, constraints } = call.call!;
  let verdict = valueAttributesProblem({
    type: call.subjectType!,
    resultAttributes,
    parameterAttributes: argumentAttributes,
    typeOf: index => operands[index].type,
    wrapsCall: isIntrinsic && (calleeOf(call) as Global).symbol.startsWith('llvm.experimental.gc.statepoint'),
  });
  for (let i = 0; i < argumentAttributes.length; i++) {
    for (let attribute = argumentAttributes[i]; attribute !== undefined; attribute = attribute.next) {
      verdict ??= argumentProblem(attribute.name, operands[i], body, isIntrinsic || constraints !== undefined);
    }
  }
  return verdict;
}

function argumentProblem(name: string, argument: Value, body: FunctionBody, isBuiltIn: boolean): Verdict {
  if (name === 'immarg' || name === 'elementtype') return isBuiltIn ? undefined : `${quote(name)} is only for intrinsics`;
  if ((name !== 'inalloca' && name !== 'swifterror') || !isLocal(argument)) return undefined;
  const isMarked =
    argument.op === Op.Alloca
      ? (argument.flags & (name === 'inalloca' ? Flag.InAlloca : Flag.SwiftError)) !== 0
      : name === 'inalloca' || argument.op !== Op.Argument || hasAttribute(body.definition.parameterAttributes[argument.id], name);
  return isMarked ? undefined : `what is passed as ${quote(name)} must be marked so where it is defined`;
}

// prettier-ignore
const SINGLE_BUNDLES = new Set([
  'deopt', 'gc-transition', 'gc-live', 'funclet', 'cfguardtarget', 'ptrauth', 'kcfi', 'preallocated', 'clang.arc.attachedcall',
]);

function bundlesProblem(call: Instruction): Verdict {
  const seen = new Set<string>();
  const isKey = (value: Value): boolean => value.type.name === 'i32' && (value.op === Op.Integer || mayFoldToLiteral(value));
  return firstOf(call.call!.bundles, ({ tag, first, count }) => {
    if (SINGLE_BUNDLES.has(tag) && seen.has(tag)) return `a call can have only one "${tag}" bundle`;
    seen.add(tag);
    const [value, second] = call.operands.slice(first, first + count);
    switch (tag) {
      case 'funclet':
        return unless(
          count === 1 && [Op.CatchPad, Op.CleanupPad, Op.Forward].includes(value.op),
          '"funclet" takes one `catchpad` or `cleanuppad`',
        );
      case 'cfguardtarget':
      case 'preallocated':
        return unless(count === 1, `"${tag}" takes one operand`);
      case 'kcfi':
        return unless(count === 1 && isKey(value), '"kcfi" takes one constant `i32`');
      case 'ptrauth':
        return unless(count === 2 && isKey(value) && second.type.name === 'i64', '"ptrauth" takes a constant `i32` and an `i64`');
      default:
        return undefined;
    }
  });
}

/** `o` for an output, `p` for one through a pointer, `i` for an input, `l` for a label and `c` for a clobber. */
function letterOf(constraint: string): string {
  if (constraint[0] === '=') return constraint[1] === '*' ? 'p' : 'o';
  return constraint[0] === '~' ? 'c' : constraint[0] === '!' ? 'l' : 'i';
}

/** Calls that share a site have the same type and as many targets. A type that is edited gives new sites. */
const validAssembly = new WeakSet<CallSite>();

function checkConstraints(checker: Checker, call: Instruction, site: CallSite): void {
  if (validAssembly.has(site)) return;
  const verdict = constraintsProblem(call, site);
  checker.report('verify/inline-asm', verdict, call);
  if (verdict === undefined) validAssembly.add(site);
}

function constraintsProblem(call: Instruction, { constraints, argumentAttributes }: CallSite): Verdict {
  const { members, element: result, variant } = call.subjectType!,
    parts = constraints === '' ? [] : constraints!.split(',');
  if (variant) return 'inline assembly cannot be variadic';
  if (parts.includes('')) return 'a constraint cannot be empty';
  const order = parts.map(letterOf).join('');
  if (!/^[op]*[il]*c*$/.test(order)) return 'the constraints must give the outputs first, and the clobbers last';
  const countOf = (letter: string): number => order.split(letter).length - 1,
    outputs = countOf('o');
  const returned = result.kind === TypeKind.Void ? 0 : result.kind === TypeKind.Struct ? result.members.length : 1;
  if ((returned !== outputs || (result.kind === TypeKind.Struct && outputs < 2)) && !result.isUnknown) {
    return `the constraints give ${outputs} outputs, but the result is ${quoteType(result)}`;
  }
  const inputs = parts.filter((_, i) => order[i] === 'p' || order[i] === 'i');
  if (inputs.length !== members.length) return `the constraints take ${inputs.length} arguments, but the call gives ${members.length}`;
  if (countOf('l') !== (call.op === Op.CallBr ? call.blocks.length - 1 : 0)) {
    return 'there must be one `!` constraint for each indirect target of a `callbr`';
  }
  return firstOf(inputs, (input, i) =>
    unless(
      /^=?\*/.test(input) === hasAttribute(argumentAttributes[i], 'elementtype'),
      `argument ${i + 1} must have \`elementtype\` if its constraint is indirect, and only then`,
    ),
  );
}

function tailProblem(call: Instruction): Verdict {
  if (call.call!.constraints !== undefined) return 'inline assembly cannot be `musttail`';
  const result = call.next!.op === Op.BitCast && call.next!.operands[0] === call ? call.next! : call;
  const {
    op,
    operands: [returned],
  } = result.next!;
  const returnsResult = returned === undefined || returned === result || [Op.Undef, Op.Poison, Op.Forward].includes(returned.op);
  return unless(op === Op.Ret && returnsResult, 'a `musttail` call must be followed by a `ret` of its result');
}

// prettier-ignore
const ABI_ATTRIBUTES: readonly AttributeName[] = ['sret', 'byval', 'inalloca', 'inreg', 'swiftself', 'swiftasync', 'swifterror',
  'preallocated', 'byref'];
const BARRED_FROM_TAIL_CONVENTIONS: readonly AttributeName[] = ['inalloca', 'inreg', 'swifterror', 'preallocated', 'byref'];

/** A `musttail` call reuses its caller's frame, so the two must pass everything alike. */
function prototypeProblem(call: Instruction, { definition }: FunctionBody, isIntrinsic: boolean): Verdict {
  const own = definition.valueType.erased,
    called = call.subjectType!.erased,
    { convention, argumentAttributes } = call.call!;
  const differs = (what: string): string => `a \`musttail\` call must have the ${what} of the function that it is in`;
  if (own.element !== called.element || own.variant !== called.variant) return differs('type');
  // A convention may be given by its number.
  if ([convention, definition.convention].some(name => /^cc\d/.test(name))) return undefined;
  if (convention !== definition.convention) return differs('calling convention');
  if (convention === 'tailcc' || convention === 'swifttailcc') {
    const barred = BARRED_FROM_TAIL_CONVENTIONS.find(name =>
      [...definition.parameterAttributes, ...argumentAttributes].some(list => hasAttribute(list, name)),
    );
    return barred === undefined
      ? unless(!own.variant, `a ${quote(convention)} tail call cannot be variadic`)
      : `a ${quote(convention)} tail call cannot have ${quote(barred)}`;
  }
  if (isIntrinsic) return undefined;
  if (own !== called) return differs('type');
  return firstOf(definition.parameterAttributes, (list, i) =>
    firstOf(ABI_ATTRIBUTES, name =>
      unless(hasAttribute(list, name) === hasAttribute(argumentAttributes[i], name), differs(`${quote(name)} parameters`)),
    ),
  );
}
