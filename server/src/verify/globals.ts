/** The definitions of types, variables, aliases and functions, short of function bodies. */
import { hasLocalLinkage } from '../analysis/memory/effects';
import { hasAttribute } from '../ir/attributes';
import { containsConstant } from '../ir/constants';
import { type GlobalDefinition, GlobalKind, type Linkage } from '../ir/globals';
import { mayBeIntrinsic } from '../ir/intrinsic-signatures';
import { Op, isUnevaluated } from '../ir/opcodes';
import { Trait, holdsItself, isForeignTargetType, traitsOf } from '../ir/type-traits';
import { type Type, TypeKind } from '../ir/types';
import { type Constant, type Global, isGlobal } from '../ir/values';
import { quote, quoteType } from '../syntax/parser';
import type { Reference } from '../syntax/symbols';
import { checkGlobalAttachments } from './attachments';
import { functionAttributes, functionAttributesProblem, hasParameterWith, suits, valueAttributesProblem } from './attributes';
import { ENTRY_POINT_CONVENTION, isOnlyForIntrinsics } from './calls';
import { type Checker, type Verdict, firstOf, unless } from './checker';
import { keepsDeclaredAttributes } from './intrinsics';

const isReservedUse = ({ symbol: { global } }: Reference): boolean => global !== undefined && reservedUseProblem(global) !== undefined;

export function checkDefinitions(checker: Checker): void {
  const {
    isCurrent,
    chunk: { declarations },
  } = checker;
  const mentionsReserved = isCurrent && declarations.references.some(isReservedUse);
  for (let i = 0; i < declarations.definitions.length; i++) {
    const name = declarations.definitions[i];
    const {
      global: definition,
      symbol: { global, struct },
    } = name;
    if (struct !== undefined && isCurrent && holdsItself(struct)) {
      checker.report('verify/type', 'a struct cannot hold itself, only a pointer', name);
    }
    if (definition === undefined || global === undefined) continue;
    checker.report('verify/linkage', linkageProblem(definition, isCurrent), name);
    if (definition.kind === GlobalKind.Function) {
      checker.report('verify/function', functionProblem(global, definition, isCurrent), name);
      checker.report('verify/attribute', headerAttributesProblem(global, definition, isCurrent), name);
    } else if (definition.kind === GlobalKind.Variable) {
      checker.report(
        'verify/global',
        variableProblem(definition, isCurrent) ?? (global.isReserved ? listProblem(global, definition) : undefined),
        name,
      );
    } else {
      checker.report('verify/global', targetProblem(global, definition, isCurrent), name);
    }
    if (mentionsReserved && definition.initializer !== undefined && !global.isReserved) {
      checker.report('verify/intrinsic', firstOf(globalsIn(definition.initializer), reservedUseProblem), name);
    }
    if (isCurrent && definition.attachments !== undefined) checkGlobalAttachments(checker, definition, name);
  }
}

const globalsIn = (constant: Constant): Global[] => (isGlobal(constant) ? [constant] : constant.operands.flatMap(globalsIn));

const LISTS_OF_GLOBALS = ['llvm.used', 'llvm.compiler.used'],
  LISTS_OF_FUNCTIONS = ['llvm.global_ctors', 'llvm.global_dtors'];

/** What is wrong with using a global as an ordinary operand. */
export function reservedUseProblem({ symbol, isReserved, definition }: Global): Verdict {
  if (!isReserved) return undefined;
  if (definition?.kind === GlobalKind.Function) return `${quote(`@${symbol}`)} is an intrinsic, so it can only be called`;
  return unless(!LISTS_OF_GLOBALS.includes(symbol) && !LISTS_OF_FUNCTIONS.includes(symbol), `nothing may use ${quote(`@${symbol}`)}`);
}

const isOnlyDeclared = ({ isDefined, linkage }: GlobalDefinition): boolean => !isDefined || linkage === 'available_externally';

function linkageProblem(global: GlobalDefinition, isCurrent: boolean): Verdict {
  const { kind, linkage, visibility, dllStorage, isDefined } = global,
    isExternal = linkage === 'external' || linkage === 'extern_weak';
  if (hasLocalLinkage(global) && visibility !== 'default') return `what is ${quote(linkage)} cannot be ${quote(visibility)} too`;
  if (!isDefined && !isExternal) return `a declaration cannot be ${quote(linkage)}`;
  if (isDefined && linkage === 'extern_weak') return 'only a declaration can be `extern_weak`';
  if (linkage === 'appending' && (kind !== GlobalKind.Variable || global.valueType.kind !== TypeKind.Array)) {
    return 'only an array can be `appending`';
  }
  if (linkage === 'common' && kind !== GlobalKind.Variable) return 'only a variable can be `common`';
  if (global.hasComdat && (isOnlyDeclared(global) || linkage === 'common')) {
    return `${linkage === 'common' ? 'a `common` variable' : 'a declaration'} cannot be in a comdat`;
  }
  if (dllStorage === 'dllimport' && (global.dsoLocal || !isOnlyDeclared(global)))
    return 'what is `dllimport` is defined elsewhere, so it cannot be local or defined here';
  if (dllStorage === undefined || !isCurrent) return undefined;
  const isHidden = hasLocalLinkage(global) || visibility === 'hidden' || (visibility === 'protected' && dllStorage === 'dllimport');
  return unless(!isHidden, `what is ${quote(dllStorage)} cannot be ${quote(hasLocalLinkage(global) ? linkage : visibility)}`);
}

const isSurelyNonzero = (constant: Constant): boolean =>
  constant.op === Op.Aggregate || constant.op === Op.Splat
    ? constant.operands.some(isSurelyNonzero)
    : constant.op === Op.Bytes
      ? /[^\0]/.test(constant.bytes)
      : constant.op === Op.Global || constant.bits !== 0n;

function variableProblem({ valueType, initializer, linkage, isConstant }: GlobalDefinition, isCurrent: boolean): Verdict {
  const traits = traitsOf(valueType.erased);
  if (traits & Trait.Scalable && (isCurrent || valueType.kind === TypeKind.Vector)) return 'a variable cannot hold a scalable vector';
  if (isForeignTargetType(valueType)) return `a variable cannot hold ${quoteType(valueType)}`;
  if (traits & Trait.Unsized && initializer !== undefined && isCurrent)
    return `${quoteType(valueType)} has no size, so it cannot have a value`;
  return unless(
    linkage !== 'common' || (!isConstant && !isSurelyNonzero(initializer!)),
    'a `common` variable starts as zero, and is not `constant`',
  );
}

/** The variables that mean something to LLVM by their names. */
function listProblem({ symbol }: Global, { valueType, initializer, linkage }: GlobalDefinition): Verdict {
  const listsGlobals = LISTS_OF_GLOBALS.includes(symbol),
    { element } = valueType.erased;
  if (!listsGlobals && !LISTS_OF_FUNCTIONS.includes(symbol)) return undefined;
  if (initializer !== undefined && linkage !== 'appending') return `${quote(`@${symbol}`)} must be \`appending\``;
  if (valueType.kind !== TypeKind.Array || element.isUnknown) return undefined;
  if (!listsGlobals) {
    const [priority, ...pointers] = element.kind === TypeKind.Struct ? element.members : [];
    const fits = priority?.name === 'i32' && pointers.length === 2 && pointers.every(({ kind }) => kind === TypeKind.Pointer);
    return unless(fits, `${quote(`@${symbol}`)} is an array of \`{ i32, ptr, ptr }\``);
  }
  const isListed =
    initializer === undefined ||
    (initializer.op === Op.Aggregate && initializer.operands.every(entry => containsConstant(entry, isGlobal)));
  return unless(
    element.kind === TypeKind.Pointer && (isListed || valueType.count === 0),
    `${quote(`@${symbol}`)} is an array of the addresses of globals`,
  );
}

/** Longer chains of aliases are not followed, which keeps the check of many aliases linear. */
const MOST_ALIAS_STEPS = 64;
const INTERPOSABLE: readonly Linkage[] = ['weak', 'linkonce'];

function targetProblem(global: Global, { kind, initializer, linkage }: GlobalDefinition, isCurrent: boolean): Verdict {
  if (initializer!.type.kind !== TypeKind.Pointer) return 'the target must be a pointer';
  if (!isGlobal(initializer!) && !isUnevaluated(initializer!.op)) return 'the target must be a global, or an expression';
  const direct = isGlobal(initializer!) ? initializer.definition : undefined;
  if (kind === GlobalKind.IFunc) {
    const isOffset = initializer!.expression?.op === Op.GetElementPtr && initializer!.operands.slice(1).some(isSurelyNonzero);
    if (!isCurrent || (!isOffset && (direct === undefined || direct.kind === GlobalKind.Alias))) return undefined;
    const resolves = direct?.kind === GlobalKind.Function && !isOnlyDeclared(direct) && direct.valueType.element.kind === TypeKind.Pointer;
    return unless(resolves, 'the resolver must be a function that is defined here and returns a pointer');
  }
  if (linkage === 'available_externally') return undefined;
  let target = initializer!;
  for (let step = 0; step < MOST_ALIAS_STEPS; step++) {
    while (target.op === Op.Expression) target = target.operands[0];
    if (target === global) return 'this alias leads back to itself';
    if (!isGlobal(target) || target.definition === undefined) return undefined;
    const { definition } = target,
      name = quote(`@${target.name}`);
    if (step === 0 && isOnlyDeclared(definition)) return `an alias needs a definition, and ${name} is only declared`;
    if (definition.kind !== GlobalKind.Alias) return undefined;
    if (target === initializer && INTERPOSABLE.includes(definition.linkage)) return `${name} is an alias that the linker may replace`;
    target = definition.initializer!;
  }
  return undefined;
}

const FIXED_ARITY_CONVENTION = /^(?:fastcc|coldcc|intel_ocl_bicc|ptx_kernel|ptx_device|spir_kernel|amdgpu_(?:[cghpv]s|kernel|cs_chain.*))$/;

const isBodiless = (type: Type): boolean => type.opaque && !type.isUnknown;

function functionProblem({ symbol, isReserved }: Global, definition: GlobalDefinition, isCurrent: boolean): Verdict {
  const {
    valueType: { element: result, members, variant },
    convention,
    parameterAttributes,
    isDefined,
  } = definition;
  if (!isDefined && definition.personality !== undefined) return 'a declaration cannot have a `personality`';
  // LLVM drops the body of an intrinsic that it knows, if it has to mend the name.
  if (isReserved) {
    return unless(!isDefined || mayBeIntrinsic(symbol), 'a name that starts with `llvm.` is that of an intrinsic, which cannot be defined');
  }
  const special = isOnlyForIntrinsics(result) ? result : members.find(isOnlyForIntrinsics);
  if (special !== undefined) return `only an intrinsic can take or return ${quoteType(special)}`;
  const bodiless = isCurrent ? members.find(isBodiless) : undefined;
  if (bodiless !== undefined) return `${quoteType(bodiless)} is opaque, so it cannot be passed by value`;
  if (result.kind !== TypeKind.Void && hasParameterWith(parameterAttributes.slice(0, 2), 'sret')) {
    return 'a function with `sret` returns `void`';
  }
  if (convention === 'ccc') return undefined;
  if (variant && FIXED_ARITY_CONVENTION.test(convention)) return `a ${quote(convention)} function cannot be variadic`;
  const returnsNothing = ENTRY_POINT_CONVENTION.test(convention) && /kernel|chain/.test(convention);
  if (returnsNothing && result.kind !== TypeKind.Void) return `a ${quote(convention)} function returns \`void\``;
  const needsFrame = isCurrent && convention === 'x86_intrcc' && members.length > 0;
  return unless(!needsFrame || hasAttribute(parameterAttributes[0], 'byval'), 'the first parameter of an interrupt handler is `byval`');
}

function headerAttributesProblem(global: Global, definition: GlobalDefinition, isCurrent: boolean): Verdict {
  const { valueType: type, resultAttributes, parameterAttributes } = definition,
    isIntrinsic = global.isReserved;
  if (isIntrinsic && !keepsDeclaredAttributes(global)) return undefined;
  const isSuited = areParametersSuited(definition) && (resultAttributes === undefined || suits(resultAttributes, type.element.erased));
  const misplaced = isSuited || isIntrinsic ? undefined : FOR_INTRINSICS.find(name => hasParameterWith(parameterAttributes, name));
  if (misplaced !== undefined) return `${quote(misplaced)} is only for intrinsics`;
  const table = functionAttributes(definition.attributes);
  if (table?.has('builtin')) return '`builtin` is an attribute of calls';
  if (table?.has('jumptable') && definition.unnamedAddress !== 'unnamed_addr') return '`jumptable` needs `unnamed_addr`';
  const verdict = isSuited
    ? undefined
    : valueAttributesProblem({ type, resultAttributes, parameterAttributes, typeOf: index => type.members[index].erased });
  return verdict ?? (table && functionAttributesProblem(table, type, parameterAttributes, isCurrent));
}

const FOR_INTRINSICS = ['immarg', 'elementtype'] as const;

function areParametersSuited({ valueType, parameterAttributes: lists }: GlobalDefinition): boolean {
  for (let i = 0; i < lists.length; i++) if (lists[i] !== undefined && !suits(lists[i]!, valueType.members[i].erased)) return false;
  return true;
}
