/** Calls that disagree with the function that they call. */
import { callHas } from '../analysis/memory/effects';
import { type Level, code } from '../analysis/wording';
import { type AttributeName, type Attributes, findAttribute, hasAttribute, hasUnknownAttributes } from '../ir/attributes';
import { GlobalKind, type GlobalDefinition } from '../ir/globals';
import { isIntrinsicSymbol } from '../ir/intrinsics';
import type { Module } from '../ir/module';
import { Flag } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Global, type Instruction, type Value, argumentCountOf, calleeOf } from '../ir/values';
import { printType } from '../syntax/printer';
import type { LintRule, Mistake } from './mistake';
import { counted, nameOf, nameOfType, undefinedBehaviour } from './words';

// prettier-ignore
/** The attributes that decide how a value is passed, on which a call and its function must agree. */
export const PASSING_ATTRIBUTES: readonly AttributeName[] = [
  'inreg', 'byval', 'byref', 'sret', 'inalloca', 'preallocated', 'nest', 'swiftself', 'swiftasync', 'swifterror', 'zeroext', 'signext',
];
const PASSING_BITS = new Map<string, number>(PASSING_ATTRIBUTES.map((name, i) => [name, 1 << i]));

// prettier-ignore
/** The conventions that have both a number and a name in common use. */
const NUMBERED_CONVENTIONS = new Map([
  ['cc0', 'ccc'], ['cc8', 'fastcc'], ['cc9', 'coldcc'], ['cc10', 'ghccc'], ['cc14', 'preserve_mostcc'], ['cc16', 'swiftcc'], ['cc18', 'tailcc'],
]);

/** Objective-C's dispatchers take whatever the method does. */
const DISPATCHER = /^_?objc_msg/;

const MISREAD = undefinedBehaviour('the two may look for a value in different places');

/** The conventions of 32-bit ARM each pass integers as `ccc` does, and any other number may be one with a name. */
function conventionsDiffer(...conventions: string[]): boolean {
  const [a, b] = conventions.map(convention => NUMBERED_CONVENTIONS.get(convention) ?? convention),
    isNumber = (convention: string): boolean => /^cc\d/.test(convention);
  if (a === b || [a, b].every(convention => convention === 'ccc' || convention.startsWith('arm_a'))) return false;
  return isNumber(a) === isNumber(b) || a === 'ccc' || b === 'ccc';
}

/** Linking gives one struct several names, and merging functions takes a pointer for an integer of its size. */
function isPassedAlike(a: Type, b: Type, callee: GlobalDefinition, module: Module): boolean {
  if (a === b) return true;
  const { layout } = module,
    isAddress = ({ kind }: Type): boolean => kind === TypeKind.Pointer || kind === TypeKind.Integer;
  if (isAddress(a) && isAddress(b))
    return callee.isDefined && callee.unnamedAddress === 'unnamed_addr' && layout.bitsOf(a) === layout.bitsOf(b);
  return a.kind === TypeKind.Struct && b.kind === TypeKind.Struct && layout.of(a)?.allocSize === layout.of(b)?.allocSize;
}

interface Disagreement {
  readonly rule: LintRule;
  readonly focus?: Value;
  readonly level?: Level;
  describe(callee: string): string;
}

function typeDisagreement(call: Instruction, definition: GlobalDefinition, module: Module): Disagreement | undefined {
  const own = call.subjectType!.erased,
    declared = definition.valueType.erased,
    { members } = declared,
    count = argumentCountOf(call),
    rule = 'call-signature';
  if (count < members.length || (count > members.length && !declared.variant)) {
    const takes = `${declared.variant ? 'at least ' : ''}${members.length}`;
    return { rule, describe: callee => `This call passes ${counted(count, 'argument')}, but ${callee} takes ${takes}. ${MISREAD}` };
  }
  const index = members.findIndex((type, i) => !isPassedAlike(call.operands[i].type, type, definition, module));
  if (index >= 0) {
    const focus = call.operands[index],
      types = (callee: string): string => `${nameOfType(focus.type)}, but ${callee} takes ${nameOfType(members[index])}`;
    return { rule, focus, describe: callee => `Argument ${index + 1} is ${types(callee)}. ${MISREAD}` };
  }
  if (!isPassedAlike(own.element, declared.element, definition, module)) {
    const types = (callee: string): string => `${nameOfType(own.element)}, but ${callee} returns ${nameOfType(declared.element)}`;
    return { rule, describe: callee => `This call expects the result ${types(callee)}. ${MISREAD}` };
  }
  // A call that is variadic where its function is not is how C calls a function without a prototype.
  if (!declared.variant || (own.variant && own.members.length === members.length)) return undefined;
  return {
    rule,
    describe: callee =>
      `${callee} is variadic, so a call must give its type: ${code(`${printType(definition.valueType)}`)}. ` +
      'Otherwise the arguments are passed as fixed ones, which many targets put elsewhere',
  };
}

/** A bit for each of the passing attributes in a list. */
function passingAttributesIn(list: Attributes): number {
  let bits = 0;
  for (let attribute = list; attribute !== undefined; attribute = attribute.next) bits |= PASSING_BITS.get(attribute.name) ?? 0;
  return bits;
}

/** The size of the type that an attribute names, or -1 where the list lacks the attribute. */
function sizeIn(list: Attributes, name: AttributeName, { layout }: Module): number | undefined {
  const attribute = findAttribute(list, name);
  return attribute === undefined ? -1 : attribute.type && layout.of(attribute.type.erased)?.allocSize;
}

function firstDifference(own: Attributes, declared: Attributes, isResult: boolean, module: Module): AttributeName | undefined {
  for (let i = 0, left = passingAttributesIn(own) | passingAttributesIn(declared); left !== 0; i++, left >>= 1) {
    const name = PASSING_ATTRIBUTES[i];
    if ((left & 1) === 0 || sizeIn(own, name, module) === sizeIn(declared, name, module)) continue;
    // A caller need not rely on its callee to extend the result.
    if (!isResult || name === 'inreg' || hasAttribute(own, name)) return name;
  }
  return undefined;
}

const isExtension = (name: AttributeName): boolean => name === 'zeroext' || name === 'signext';
const isExtended = (list: Attributes): boolean => hasAttribute(list, 'zeroext') || hasAttribute(list, 'signext');

export function spellAttribute(list: Attributes, name: AttributeName): string | undefined {
  const attribute = findAttribute(list, name);
  return attribute && name + (attribute.type === undefined ? '' : `(${printType(attribute.type)})`);
}

function attributeDisagreement(call: Instruction, definition: GlobalDefinition, module: Module): Disagreement | undefined {
  const { argumentAttributes, resultAttributes } = call.call!,
    { parameterAttributes } = definition;
  for (let i = -1; i < parameterAttributes.length; i++) {
    const own = i < 0 ? resultAttributes : argumentAttributes[i],
      declared = i < 0 ? definition.resultAttributes : parameterAttributes[i],
      name = own === declared ? undefined : firstDifference(own, declared, i < 0, module);
    if (name !== undefined) return disagreementOn(name, call, i, own, declared);
  }
  return undefined;
}

/** `index` is that of the argument, or -1 for the result. */
function disagreementOn(name: AttributeName, call: Instruction, index: number, own: Attributes, declared: Attributes): Disagreement {
  const [here, there] = [own, declared].map(list => spellAttribute(list, name)),
    subject = index < 0 ? 'The result' : `Argument ${index + 1}`;
  const clash = (callee: string): string =>
    here === undefined
      ? `lacks ${code(there!)}, which ${callee} declares for it`
      : `is ${code(here)}, but ${callee} declares it ${there === undefined ? 'without that' : code(there)}`;
  return {
    rule: 'passing-attribute',
    focus: index < 0 ? undefined : call.operands[index],
    // LLVM extends the argument of a direct call if either side asks for it, and several front ends rely on that.
    level: index >= 0 && isExtension(name) && !(isExtended(own) && isExtended(declared)) ? 'hint' : undefined,
    describe: callee => `${subject} ${clash(callee)}. The attribute decides how the value is passed, so the two must agree`,
  };
}

/** `callee` is the global that the call is known to reach, whether or not it names it. */
export function mismatchOf(call: Instruction, callee: Global, module: Module): Mistake | undefined {
  const { definition } = callee;
  if (definition?.kind !== GlobalKind.Function) return undefined;
  const disagreement = disagreementOf(call, callee, definition, module);
  if (disagreement === undefined || isIntrinsicSymbol(callee.symbol)) return undefined;
  // An attribute that irlens does not know may be the very one that is missed.
  if (disagreement.rule === 'passing-attribute' && [definition.attributes, call.call!.attributes].some(hasUnknownAttributes))
    return undefined;
  return {
    rule: disagreement.rule,
    instruction: call,
    focus: disagreement.focus,
    level: disagreement.level,
    evidence: [],
    declarations: [{ global: callee, note: `${definition.isDefined ? 'defined' : 'declared'} here` }],
    cure: calleeOf(call) === callee ? { kind: 'match-callee', callee } : undefined,
    message: () => disagreement.describe(nameOf(callee)),
  };
}

function disagreementOf(call: Instruction, callee: Global, definition: GlobalDefinition, module: Module): Disagreement | undefined {
  const { convention } = call.call!,
    declared = definition.valueType.erased;
  if (convention !== definition.convention && conventionsDiffer(convention, definition.convention)) {
    // The two differ only in who removes the arguments after the return, and clang throws exceptions on Windows so.
    if (convention === 'ccc' && definition.convention === 'x86_stdcallcc' && callHas(call, 'noreturn')) return undefined;
    const consequence = definition.isDefined ? undefinedBehaviour('the optimiser may replace the call with `unreachable`') : MISREAD;
    const used = convention === 'ccc' ? 'the C calling convention' : code(convention),
      expected = definition.convention === 'ccc' ? 'has the C calling convention' : `is ${code(definition.convention)}`;
    return {
      rule: 'calling-convention',
      describe: name => `This call uses ${used}, but ${name} ${expected}. ${consequence}`,
    };
  }
  // A declaration without parameters, `(...)`, is a C function without a prototype, and says nothing of the arguments.
  if (declared.variant && declared.members.length === 0) return undefined;
  if (call.subjectType!.erased === declared) return attributeDisagreement(call, definition, module);
  // A cast in the text, a thunk and a function in assembly take another type on purpose.
  const isMeant =
    calleeOf(call) !== callee ||
    (call.flags & Flag.MustTail) !== 0 ||
    DISPATCHER.test(callee.symbol) ||
    hasAttribute(definition.attributes, '"thunk"') ||
    hasAttribute(definition.attributes, 'naked');
  return isMeant ? undefined : typeDisagreement(call, definition, module);
}
