/** Which attributes fit which types, and each other. Functions and calls share these rules. */
import {
  Access,
  type Attribute,
  type AttributeName,
  type Attributes,
  Location,
  WORST_CASE_ATTRIBUTES,
  findAttribute,
  hasAttribute,
  indexOfAttributes,
} from '../ir/attributes';
import { isUnsized } from '../ir/type-traits';
import { type Type, TypeKind } from '../ir/types';
import { quote, quoteType } from '../syntax/parser';
import { type Verdict, isPowerOfTwo, unless } from './checker';

/** The attributes of a function or a call, with the types that they apply to. */
export interface AttributedSignature {
  /** As written, so with typed pointers. */
  readonly type: Type;
  readonly resultAttributes: Attributes;
  readonly parameterAttributes: readonly Attributes[];
  /** A call may have more arguments than its type has parameters. */
  typeOf(index: number): Type;
  /** Whether the arguments beyond the parameters are those of another call, as a statepoint's are. */
  readonly wrapsCall?: boolean;
}

// prettier-ignore
const FOR_POINTERS = new Set<string>([
  'noalias', 'captures', 'nocapture', 'nonnull', 'readnone', 'readonly', 'dereferenceable', 'dereferenceable_or_null', 'writable',
  'dead_on_unwind', 'dead_on_return', 'initializes', 'nest', 'swifterror', 'preallocated', 'inalloca', 'byval', 'sret', 'byref',
  'elementtype', 'allocptr', 'nofreeobj',
] satisfies AttributeName[]);

type Pair = readonly [AttributeName, AttributeName];

const pairsOf = (names: readonly AttributeName[]): Pair[] => names.flatMap((a, i) => names.slice(i + 1).map((b): Pair => [a, b]));
const WAYS_TO_PASS: readonly AttributeName[] = ['byval', 'inalloca', 'preallocated', 'nest', 'byref'];

const VALUE_CONFLICTS: readonly Pair[] = [
  ...pairsOf([...WAYS_TO_PASS, 'sret']),
  ...WAYS_TO_PASS.map((way): Pair => [way, 'inreg']),
  ...pairsOf(['readnone', 'readonly', 'writeonly']),
  ['inalloca', 'readonly'],
  ['sret', 'returned'],
  ['zeroext', 'signext'],
  ['writable', 'readnone'],
  ['writable', 'readonly'],
];

const RIVALS = new Map<string, AttributeName[]>();
for (const [name, rival] of VALUE_CONFLICTS) RIVALS.set(name, [...(RIVALS.get(name) ?? []), rival]);

const FUNCTION_CONFLICTS: readonly Pair[] = [
  ['noinline', 'alwaysinline'],
  ['optnone', 'optsize'],
  ['optnone', 'minsize'],
  ['optnone', 'optdebug'],
  ['optdebug', 'optsize'],
  ['optdebug', 'minsize'],
  ['sanitize_realtime', 'sanitize_realtime_blocking'],
  ...pairsOf(['"aarch64_pstate_sm_enabled"', '"aarch64_pstate_sm_compatible"']),
  ...['za', 'zt0'].flatMap(state => pairsOf(['new', 'in', 'out', 'inout', 'preserves'].map(use => `"aarch64_${use}_${state}"` as const))),
];

const conflict = (a: string, b: string): string => `${quote(a)} and ${quote(b)} cannot go together`;

function holdsFloats(type: Type): boolean {
  while (type.kind === TypeKind.Array) type = type.element;
  return type.scalar.kind === TypeKind.Float || type.kind === TypeKind.Struct;
}

function fitsType({ name, type: argument }: Attribute, type: Type): boolean {
  switch (name) {
    case 'noundef':
      return type.kind !== TypeKind.Void;
    case 'signext':
    case 'zeroext':
    case 'allocalign':
      return type.kind === TypeKind.Integer || type.kind === TypeKind.Byte;
    case 'align':
      return type.scalar.kind === TypeKind.Pointer;
    case 'range':
      return type.scalar === argument;
    case 'nofpclass':
      return holdsFloats(type);
    default:
      return type.kind === TypeKind.Pointer || !FOR_POINTERS.has(name);
  }
}

function valueProblem(list: Attribute, type: Type): Verdict {
  if (list.suitedType === type) return undefined;
  // A list of one has nothing to conflict with.
  const byName = list.next === undefined ? undefined : indexOfAttributes(list);
  for (let attribute: Attributes = list; attribute !== undefined; attribute = attribute.next) {
    const { name } = attribute;
    // Of two with one name, the one written last counts.
    if (!fitsType(attribute, type) && (byName === undefined || byName.get(name) === attribute))
      return `${quote(name)} does not apply to ${quoteType(type)}`;
    if (attribute.type !== undefined && name !== 'elementtype' && name !== 'sret' && isUnsized(attribute.type)) {
      return `${quote(name)} needs a type with a size, not ${quoteType(attribute.type)}`;
    }
    if (byName === undefined) break;
    const rival = RIVALS.get(name)?.find(other => byName.has(other));
    if (rival !== undefined) return conflict(name, rival);
    if (name !== 'immarg' && name !== 'range' && byName.has('immarg')) return conflict('immarg', name);
  }
  return undefined;
}

const ON_ONE_PARAMETER = new Set<string>(['nest', 'returned', 'sret', 'swiftself', 'swiftasync', 'swifterror'] satisfies AttributeName[]);

function positionProblem(name: string, index: number, { type, parameterAttributes, typeOf, wrapsCall }: AttributedSignature): Verdict {
  if (wrapsCall && name === 'sret' && index >= type.members.length) return undefined;
  if (name === 'inalloca') {
    return unless(index === parameterAttributes.length - 1 || index === type.members.length - 1, '`inalloca` belongs on the last argument');
  }
  if (!ON_ONE_PARAMETER.has(name)) return undefined;
  const isRepeated = parameterAttributes.some((list, i) => i < index && hasAttribute(list, name as AttributeName));
  if (isRepeated && (index < type.members.length || name === 'nest' || name === 'returned'))
    return `only one parameter can be ${quote(name)}`;
  if (name === 'sret') return unless(index < Math.min(2, type.members.length), '`sret` belongs on the first or second parameter');
  const result = type.element.erased,
    passed = typeOf(index);
  const mayConvert = [result, passed].every(({ kind }) => kind === TypeKind.Vector || kind === TypeKind.Amx || kind === TypeKind.Mmx);
  return unless(name !== 'returned' || result === passed || mayConvert, 'a `returned` parameter must have the type of the result');
}

/** The attributes whose rules concern more than the type of their own parameter. */
const CONTEXTUAL = new Set([...ON_ONE_PARAMETER, 'inalloca', 'immarg', 'elementtype']);

/** Whether no rule can object to a list on a value of this type, whatever else the function or call has. */
export function suits(list: Attribute, type: Type): boolean {
  if (list.suitedType === type) return true;
  for (let attribute: Attributes = list; attribute !== undefined; attribute = attribute.next) {
    // An edit may change whether a type has a size.
    if (CONTEXTUAL.has(attribute.name) || (attribute.type !== undefined && attribute.name !== 'range')) return false;
  }
  if (valueProblem(list, type) !== undefined) return false;
  list.suitedType = type;
  return true;
}

export function hasParameterWith(parameterAttributes: readonly Attributes[], name: AttributeName): boolean {
  for (let i = 0; i < parameterAttributes.length; i++) if (findAttribute(parameterAttributes[i], name) !== undefined) return true;
  return false;
}

/** What is wrong with the attributes of the result and the parameters. */
export function valueAttributesProblem(signature: AttributedSignature): Verdict {
  const { type, resultAttributes, parameterAttributes } = signature;
  let verdict = resultAttributes && valueProblem(resultAttributes, type.element.erased);
  for (let i = 0; i < parameterAttributes.length && verdict === undefined; i++) {
    const list = parameterAttributes[i];
    verdict = list && valueProblem(list, signature.typeOf(i));
    for (let attribute = list; attribute !== undefined; attribute = attribute.next)
      verdict ??= positionProblem(attribute.name, i, signature);
  }
  return verdict;
}

export type AttributeTable = ReadonlyMap<string, Attribute>;

const NO_ATTRIBUTES: AttributeTable = new Map();

/** A function's attributes with those of its groups; undefined where a group cannot be read. */
export function functionAttributes(list: Attributes): AttributeTable | undefined {
  if (list === undefined) return NO_ATTRIBUTES;
  const sole = list.next === undefined ? list.group : undefined;
  if (sole !== undefined) return sole.attributes === WORST_CASE_ATTRIBUTES ? undefined : sole.attributesByName;
  const table = new Map<string, Attribute>();
  for (let attribute: Attributes = list; attribute !== undefined; attribute = attribute.next) {
    const inGroup = attribute.group?.attributes;
    if (inGroup === WORST_CASE_ATTRIBUTES) return undefined;
    // A list runs from the last written to the first, and the last one counts. Groups come after all that is written in place.
    for (let member = inGroup; member !== undefined; member = member.next) if (!table.has(member.name)) table.set(member.name, member);
  }
  for (let attribute: Attributes = list; attribute !== undefined; attribute = attribute.next) {
    if (!table.has(attribute.name)) table.set(attribute.name, attribute);
  }
  return table;
}

const choice = (...values: string[]): [RegExp, string] => [
  new RegExp(`^(?:${values.join('|')})$`),
  `one of ${values.map(value => `"${value}"`).join(', ')}`,
];
const DENORMAL_MODE = '(?:ieee|preserve-sign|positive-zero|dynamic)?';
const each = (names: string, rule: [RegExp, string]): [string, [RegExp, string]][] => names.split(/\s+/).map(name => [`"${name}"`, rule]);

const STRING_VALUES = new Map([
  ...each('frame-pointer', choice('all', 'non-leaf', 'non-leaf-no-reserve', 'none', 'reserved')),
  ...each('sign-return-address', choice('none', 'all', 'non-leaf')),
  ...each('sign-return-address-key', choice('a_key', 'b_key')),
  ...each(
    `branch-target-enforcement branch-protection-pauth-lr guarded-control-stack less-precise-fpmad no-infs-fp-math no-nans-fp-math
    no-signed-zeros-fp-math no-jump-tables no-inline-line-tables profile-sample-accurate use-sample-profile`,
    choice('true', 'false', ''),
  ),
  ...each('patchable-function-prefix patchable-function-entry warn-stack-size', [/^\d+$/, 'an unsigned number']),
  ...each('alloc-variant-zeroed patchable-function-entry-section', [/./s, 'a name']),
  ...each('denormal-fp-math denormal-fp-math-f32', [
    new RegExp(`^${DENORMAL_MODE}(?:,${DENORMAL_MODE})?$`),
    'one or two of ieee, preserve-sign, positive-zero and dynamic',
  ]),
]);

function argumentProblem({ name, numbers, text }: Attribute, type: Type, parameterAttributes: readonly Attributes[]): Verdict {
  switch (name) {
    case 'allocsize':
      return unless(
        numbers!.every(index => type.members[index]?.kind === TypeKind.Integer),
        '`allocsize` must name integer parameters',
      );
    case 'memory': {
      const mayWrite = ((numbers![0] >> Location.Argument) & Access.Write) !== 0;
      return unless(
        mayWrite || !hasParameterWith(parameterAttributes, 'writable'),
        '`writable` needs a `memory` that lets arguments be written',
      );
    }
    case 'vscale_range': {
      const [least, most = least] = numbers!;
      return unless(
        least + most === 0 || (isPowerOfTwo(least) && (most === 0 || (isPowerOfTwo(most) && most >= least))),
        '`vscale_range` takes rising powers of two',
      );
    }
    case 'allockind': {
      const kinds = new Set(text!.split(',')),
        actions = ['alloc', 'realloc', 'free'].filter(action => kinds.has(action));
      if (actions.length !== 1) return '`allockind` needs exactly one of alloc, realloc and free';
      return kinds.has('free')
        ? unless(kinds.size === 1, 'free takes no other kind')
        : unless(!kinds.has('zeroed') || !kinds.has('uninitialized'), conflict('zeroed', 'uninitialized'));
    }
  }
  const [pattern, what] = STRING_VALUES.get(name) ?? [];
  return pattern === undefined || pattern.test(text!) ? undefined : `the value of ${quote(name)} must be ${what}`;
}

/** For each table that has once been found right, the attributes whose rules depend on the signature. An edited group has a new table. */
const dependentAttributes = new WeakMap<AttributeTable, readonly Attribute[]>();

/** What is wrong with the attributes that follow the parameters. Several of these rules are newer than LLVM 14. */
export function functionAttributesProblem(
  table: AttributeTable,
  type: Type,
  parameterAttributes: readonly Attributes[],
  isCurrent: boolean,
): Verdict {
  const dependent = dependentAttributes.get(table);
  if (dependent !== undefined) return isCurrent ? argumentsProblem(dependent, type, parameterAttributes) : undefined;
  const conflicts = FUNCTION_CONFLICTS.filter(pair => table.has(pair[0]) && table.has(pair[1]));
  const pair = conflicts.find(([name]) => isCurrent || name[0] !== '"');
  if (pair !== undefined) return conflict(...pair);
  if (table.has('optnone') && !table.has('noinline')) return '`optnone` needs `noinline`';
  const attributes = [...table.values()],
    verdict = argumentsProblem(attributes, type, parameterAttributes);
  if (verdict === undefined && conflicts.length === 0) dependentAttributes.set(table, attributes.filter(dependsOnSignature));
  return isCurrent ? verdict : undefined;
}

const dependsOnSignature = ({ name }: Attribute): boolean => name === 'allocsize' || name === 'memory';

function argumentsProblem(attributes: readonly Attribute[], type: Type, parameterAttributes: readonly Attributes[]): Verdict {
  let verdict: Verdict;
  for (let i = 0; i < attributes.length; i++) verdict ??= argumentProblem(attributes[i], type, parameterAttributes);
  return verdict;
}
