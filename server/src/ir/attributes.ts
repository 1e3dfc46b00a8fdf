import type { Type } from './types';

/** Where an attribute may stand. */
export const enum Place {
  Function = 1,
  Parameter = 2,
  Result = 4,
  Value = Parameter | Result,
  Anywhere = 7,
}

// prettier-ignore
/** What follows an attribute's name. */
export const enum Argument { None, Alignment, Numbers, Type, Text, Memory, Captures, FloatClasses, Range, Ranges, UnwindTable, OptionalSize, Denormals }

// prettier-ignore
const FUNCTION_MARKERS = [
  'alwaysinline', 'builtin', 'cold', 'convergent', 'coro_elide_safe', 'coro_only_destroy_when_complete',
  'disable_sanitizer_instrumentation', 'fn_ret_thunk_extern', 'hot', 'hybrid_patchable', 'inlinehint', 'jumptable',
  'minsize', 'mustprogress', 'naked', 'nobuiltin', 'nocallback', 'nocf_check', 'nocreateundeforpoison',
  'nodivergencesource', 'noduplicate', 'noimplicitfloat', 'noinline', 'nomerge', 'nonlazybind', 'noprofile',
  'norecurse', 'noredzone', 'noreturn', 'nosanitize_bounds', 'nosanitize_coverage', 'nosync', 'nounwind',
  'null_pointer_is_valid', 'optdebug', 'optforfuzzing', 'optnone', 'optsize', 'presplitcoroutine', 'returns_twice',
  'safestack', 'sanitize_address', 'sanitize_alloc_token', 'sanitize_hwaddress', 'sanitize_memory', 'sanitize_memtag',
  'sanitize_numerical_stability', 'sanitize_realtime', 'sanitize_realtime_blocking', 'sanitize_thread', 'sanitize_type',
  'shadowcallstack', 'skipprofile', 'speculatable', 'speculative_load_hardening', 'ssp', 'sspreq', 'sspstrong',
  'flatten', 'noipa', 'nooutline', 'strictfp', 'willreturn', 'argmemonly', 'inaccessiblememonly', 'inaccessiblemem_or_argmemonly',
] as const;

// prettier-ignore
const PARAMETER_MARKERS = [
  'allocalign', 'allocptr', 'dead_on_unwind', 'immarg', 'nest', 'nocapture', 'returned', 'swiftasync',
  'swifterror', 'swiftself', 'writable',
] as const;

const VALUE_MARKERS = ['inreg', 'noalias', 'noext', 'nofreeobj', 'nonnull', 'noundef', 'signext', 'zeroext'] as const;
const ACCESS_MARKERS = ['nofree', 'readnone', 'readonly', 'writeonly'] as const;
const TYPED = ['byref', 'byval', 'elementtype', 'inalloca', 'sret'] as const;

export interface AttributeSyntax {
  readonly places: number;
  readonly argument: Argument;
}

const group = <Name extends string>(names: readonly Name[], places: number, argument: Argument): Record<Name, AttributeSyntax> =>
  Object.fromEntries(names.map(name => [name, { places, argument }])) as Record<Name, AttributeSyntax>;

export const ATTRIBUTES = {
  ...group(FUNCTION_MARKERS, Place.Function, Argument.None),
  ...group(PARAMETER_MARKERS, Place.Parameter, Argument.None),
  ...group(VALUE_MARKERS, Place.Value, Argument.None),
  ...group(ACCESS_MARKERS, Place.Function | Place.Parameter, Argument.None),
  ...group(TYPED, Place.Parameter, Argument.Type),
  ...group(['preallocated'], Place.Function | Place.Parameter, Argument.Type),
  ...group(['align', 'alignstack'], Place.Anywhere, Argument.Alignment),
  ...group(['dereferenceable', 'dereferenceable_or_null'], Place.Value, Argument.Numbers),
  ...group(['allocsize', 'vscale_range'], Place.Function, Argument.Numbers),
  ...group(['allockind'], Place.Function, Argument.Text),
  ...group(['memory'], Place.Function, Argument.Memory),
  ...group(['uwtable'], Place.Function, Argument.UnwindTable),
  ...group(['captures'], Place.Parameter, Argument.Captures),
  ...group(['nofpclass'], Place.Value, Argument.FloatClasses),
  ...group(['range'], Place.Value, Argument.Range),
  ...group(['dead_on_return'], Place.Parameter, Argument.OptionalSize),
  ...group(['denormal_fpenv'], Place.Function, Argument.Denormals),
  ...group(['initializes'], Place.Parameter, Argument.Ranges),
};

/** A string attribute's name keeps its quotes. */
export type AttributeName = keyof typeof ATTRIBUTES | `"${string}"`;

export const enum Access {
  None = 0,
  Read = 1,
  Write = 2,
  ReadWrite = 3,
}

/** `memory(…)` is stored as one `Access` for each of these, shifted left by the location's value. */
export const enum Location {
  Argument = 0,
  Inaccessible = 2,
  Errno = 4,
  Other = 6,
  Target0 = 8,
  Target1 = 10,
}

/** Multiplied by an `Access`, gives that access to every location. */
export const EVERY_LOCATION = 0b010101010101;

export const MEMORY_ACCESSES = { none: Access.None, read: Access.Read, write: Access.Write, readwrite: Access.ReadWrite } as const;

export const MEMORY_LOCATIONS = {
  argmem: Location.Argument,
  inaccessiblemem: Location.Inaccessible,
  errnomem: Location.Errno,
  target_mem0: Location.Target0,
  target_mem1: Location.Target1,
} as const;

/** The modes of `denormal_fpenv(…)`, each with its name in the older `"denormal-fp-math"`. The parser stores both spellings. */
export const DENORMAL_MODES = { ieee: 'ieee', preservesign: 'preserve-sign', positivezero: 'positive-zero', dynamic: 'dynamic' } as const;

/** `captures(…)` is stored as these bits, with those of its `ret:` part shifted left by `RETURN_CAPTURE_SHIFT`. */
export const CAPTURE_COMPONENTS = { none: 0, address_is_null: 1, address: 3, read_provenance: 4, provenance: 12 } as const;
export const RETURN_CAPTURE_SHIFT = 4;

// prettier-ignore
export const FLOAT_CLASSES = {
  snan: 1, qnan: 2, ninf: 4, nnorm: 8, nsub: 16, nzero: 32, pzero: 64, psub: 128, pnorm: 256, pinf: 512,
  nan: 3, inf: 516, norm: 264, sub: 144, zero: 96, all: 1023,
} as const;

/** One attribute and the rest of its list. */
export class Attribute {
  /** An alignment, a bit set, or the numbers in parentheses. */
  numbers: readonly number[] | undefined = undefined;
  /** Lower and upper bounds, in turn. */
  bounds: readonly bigint[] | undefined = undefined;
  type: Type | undefined = undefined;
  text: string | undefined = undefined;
  group: AttributeGroup | undefined = undefined;
  /** Only in a list that the parser shares between all places that spell it: the shared lists with one more attribute. */
  extensions: Map<number, Attribute> | undefined = undefined;
  /** A type that the verifier has found the whole list to suit, at any parameter or result of any function or call. */
  suitedType: Type | undefined = undefined;

  constructor(
    readonly name: AttributeName | '#',
    readonly next: Attributes,
  ) {}
}

export type Attributes = Attribute | undefined;

/** `#0`. It keeps its identity while its definition is edited. */
export interface AttributeGroup {
  attributes: Attributes;
  /** The same attributes. A group is long, and is asked about at every call. */
  attributesByName: ReadonlyMap<string, Attribute> | undefined;
  /** What `analysis/memory/effects.ts` has read from the attributes, or -1 until it has. */
  summary: number;
}

export function indexOfAttributes(list: Attributes): Map<string, Attribute> {
  const index = new Map<string, Attribute>();
  for (let attribute = list; attribute !== undefined; attribute = attribute.next)
    if (!index.has(attribute.name)) index.set(attribute.name, attribute);
  return index;
}

export function findAttribute(list: Attributes, name: AttributeName): Attribute | undefined {
  for (let attribute = list; attribute !== undefined; attribute = attribute.next) {
    if (attribute.name === name) return attribute;
    const inGroup = attribute.group?.attributesByName?.get(name);
    if (inGroup !== undefined) return inGroup;
  }
  return undefined;
}

export const hasAttribute = (list: Attributes, name: AttributeName): boolean => findAttribute(list, name) !== undefined;

export function stringAttribute(name: `"${string}"`, text: string, next: Attributes): Attribute {
  const attribute = new Attribute(name, next);
  attribute.text = text;
  return attribute;
}

const FORBIDDING: readonly AttributeName[] = ['returns_twice', 'nobuiltin', 'strictfp', 'null_pointer_is_valid', 'noipa', 'convergent'];

/** Stands for a group that cannot be read: everything that forbids a rewrite, and nothing that allows one. */
export const WORST_CASE_ATTRIBUTES = FORBIDDING.reduce<Attributes>(
  (next, name) => new Attribute(name, next),
  stringAttribute('"denormal-fp-math"', 'dynamic', stringAttribute('"no-builtins"', '', undefined)),
);

export const UNKNOWN_GROUP: AttributeGroup = {
  attributes: WORST_CASE_ATTRIBUTES,
  attributesByName: indexOfAttributes(WORST_CASE_ATTRIBUTES),
  summary: -1,
};

/** Adds to a list that it has attributes which are missing from the text, or which irlens does not know. */
export function withUnknownAttributes(list: Attributes): Attribute {
  const attribute = new Attribute('#', list);
  attribute.group = UNKNOWN_GROUP;
  return attribute;
}

export function namesGroup(list: Attributes, test: (group: AttributeGroup) => boolean): boolean {
  while (list !== undefined && (list.group === undefined || !test(list.group))) list = list.next;
  return list !== undefined;
}

export const hasUnknownAttributes = (list: Attributes): boolean => namesGroup(list, group => group.attributes === WORST_CASE_ATTRIBUTES);
