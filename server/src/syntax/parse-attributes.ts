import {
  Access,
  Argument,
  Attribute,
  type AttributeName,
  type Attributes,
  CAPTURE_COMPONENTS,
  DENORMAL_MODES,
  EVERY_LOCATION,
  FLOAT_CLASSES,
  Location,
  MEMORY_ACCESSES,
  MEMORY_LOCATIONS,
  Place,
  RETURN_CAPTURE_SHIFT,
  stringAttribute,
  withUnknownAttributes,
} from '../ir/attributes';
import { CALLING_CONVENTIONS } from '../ir/globals';
import { TypeKind } from '../ir/types';
import { type KeywordMeaning, entryIn } from './keywords';
import { parseType } from './parse-types';
import { parseBounds } from './parse-values';
import { type Parser, quote, quoteType } from './parser';
import { Token } from './scanner';
import { SymbolKind } from './symbols';
import { isNewWord, skipArgumentWithNewWord, skipNewWord } from './unknown-words';

const PLACE_NAMES = { [Place.Function]: 'a function', [Place.Parameter]: 'a parameter', [Place.Result]: 'a result' };

export function parseAttributes(p: Parser, place: keyof typeof PLACE_NAMES, inGroup = false): Attributes {
  for (let list: Attributes; ;) {
    if (p.token === Token.String) {
      list = new Attribute(`"${p.expectString('a name')}"`, list);
      list.text = p.accept(Token.Equals) ? p.expectString('a value') : '';
    } else if (p.token === Token.AttributeGroup && place === Place.Function && !inGroup) {
      list = new Attribute('#', list);
      list.group = p.reference(SymbolKind.AttributeGroup);
    } else {
      const syntax = p.keyword === '' ? undefined : p.word.meaning.attribute;
      if (syntax === undefined) {
        // After a call, a word on the next line is an instruction.
        if (!isNewWord(p) || (p.isFirstOnLine && !inGroup)) return list;
        skipNewWord(p);
        list = withUnknownAttributes(list);
        continue;
      }
      if ((syntax.places & place) === 0) {
        p.report('verify/attribute', `${quote(p.keyword)} is not an attribute of ${PLACE_NAMES[place]}`, p.start, p.end);
      }
      const { start } = p,
        { meaning } = p.word;
      p.noteKeywordVersion();
      p.next();
      if (syntax.argument === Argument.None) {
        list = sharedList(p, meaning, undefined, list);
        continue;
      }
      list = new Attribute(meaning.text as AttributeName, list);
      if (p.expectsNewWords && skipArgumentWithNewWord(p)) {
        list = withUnknownAttributes(list.next);
        continue;
      }
      if (syntax.argument === Argument.Denormals) {
        list = parseDenormalModes(p, list);
        continue;
      }
      parseArgument(p, list, syntax.argument, inGroup);
      if (syntax.argument === Argument.OptionalSize && list.numbers !== undefined) p.needsVersion(23, start, p.previousEnd);
      if (syntax.argument === Argument.Type && list.type === undefined) {
        p.reportIfCurrent('verify/attribute', `${quote(list.name)} needs a type, in parentheses`, start);
      }
      const message = argumentProblem(list);
      if (message !== undefined) p.report('verify/attribute', message, start);
      if (list.numbers?.length === 1) list = sharedList(p, meaning, list.numbers, list.next);
    }
  }
}

/** A keyword's id and a number below this make a key that is a small integer. */
const SHARED_NUMBERS = 2 ** 19;
const KEYWORD_IDS = 2 ** 11;

/** Adds an attribute that has at most one number. A file has few distinct lists of those, so each is made once. */
function sharedList(p: Parser, { id, text }: KeywordMeaning, numbers: Attribute['numbers'], rest: Attributes): Attribute {
  const number = numbers === undefined ? 0 : numbers[0];
  const isShared = Number.isInteger(number) && number < SHARED_NUMBERS;
  const lists = !isShared ? undefined : rest === undefined ? p.attributeLists : rest.extensions,
    key = number * KEYWORD_IDS + id;
  let list = lists?.get(key);
  if (list === undefined) {
    list = new Attribute(text as AttributeName, rest);
    list.numbers = numbers;
    if (lists !== undefined) list.extensions = new Map();
    lists?.set(key, list);
  }
  return list;
}

/** LLVM drops `alignstack=0` and `vscale_range(0)` as it reads them. */
export function saysNothing(list: Attributes): boolean {
  while ((list?.name === 'alignstack' || list?.name === 'vscale_range') && list.numbers!.every(number => number === 0)) list = list.next;
  return list === undefined;
}

const ALLOCATION_KINDS = /^"(?:(?:alloc|realloc|free|uninitialized|zeroed|aligned)(?:,(?!")|"$))+$/;

const NONE: readonly never[] = [];

/** What is wrong with an attribute's argument, wherever the attribute stands. */
function argumentProblem({ name, numbers = NONE, bounds = NONE, type }: Attribute): string | undefined {
  switch (name) {
    case 'dereferenceable':
    case 'dereferenceable_or_null':
      return numbers.length === 1 && numbers[0] > 0 ? undefined : `${quote(name)} takes one number, above 0`;
    case 'allocsize':
      return numbers[0] === numbers[1] ? '`allocsize` cannot name one parameter twice' : undefined;
    case 'nofpclass':
      return numbers[0] > 0 && numbers[0] <= FLOAT_CLASSES.all ? undefined : `a mask of classes is from 1 to ${FLOAT_CLASSES.all}`;
    case 'range': {
      const [lower, upper] = bounds.map(bound => BigInt.asUintN(type!.bits, bound));
      if (bounds.some(bound => (bound < 0n ? ~bound * 2n : bound) >> BigInt(type!.bits) !== 0n)) {
        return `a bound does not fit in ${quoteType(type!)}`;
      }
      return lower === upper && lower !== 0n ? 'equal bounds are written `0, 0`, for the empty range' : undefined;
    }
    case 'initializes':
      return bounds.every((bound, i) => i === 0 || bound > bounds[i - 1])
        ? undefined
        : 'the ranges must rise, with a gap between any two, and none may be empty';
    default:
      return undefined;
  }
}

/** Reads the number of an alignment, and gives its logarithm. */
export function parseAlignment(p: Parser): number {
  const { start } = p,
    align = p.expectUnsigned('an alignment'),
    log = align === 2 ** 32 ? 32 : 31 - Math.clz32(align);
  if (log < 0 || (log < 31 ? 1 << log : 2 ** log) !== align) {
    p.report('verify/alignment', 'an alignment is a power of two, up to 4294967296', start);
  }
  return log;
}

function parseAlignmentInBytes(p: Parser): number {
  const log = parseAlignment(p);
  return log >= 0 && log < 31 ? 1 << log : 2 ** log;
}

function parseArgument(p: Parser, attribute: Attribute, argument: Argument, inGroup: boolean): void {
  if (argument === Argument.Alignment && inGroup && p.accept(Token.Equals)) {
    // In this spelling LLVM takes any number, and rounds it down to a power of two.
    const align = p.expectUnsigned('an alignment');
    attribute.numbers = [align === 0 ? 0 : 2 ** (31 - Math.clz32(align | 1))];
    return;
  }
  if (argument === Argument.Alignment && !inGroup && !p.at(Token.OpenParen)) {
    attribute.numbers = [parseAlignmentInBytes(p)];
    return;
  }
  if ((argument === Argument.UnwindTable || argument === Argument.Type || argument === Argument.OptionalSize) && !p.at(Token.OpenParen))
    return;
  p.expect(Token.OpenParen);
  switch (argument) {
    case Argument.Alignment:
      attribute.numbers = [parseAlignmentInBytes(p)];
      break;
    case Argument.Numbers:
      attribute.numbers = [p.expectUnsigned('a number')];
      if (p.accept(Token.Comma)) attribute.numbers = [attribute.numbers[0], p.expectUnsigned('a number')];
      break;
    case Argument.OptionalSize:
      attribute.numbers = [p.expectUnsigned('a number of bytes')];
      break;
    case Argument.Type:
      attribute.type = parseType(p).erased;
      break;
    case Argument.Text:
      if (!ALLOCATION_KINDS.test(p.tokenText)) p.expected('a string of kinds (alloc, realloc, free, uninitialized, zeroed, aligned)');
      attribute.text = p.expectString('a list of kinds');
      break;
    case Argument.UnwindTable:
      attribute.text = p.acceptOneOf(['sync', 'async']) ?? p.expected('`sync` or `async`');
      break;
    case Argument.Memory:
      attribute.numbers = [parseMemoryEffects(p)];
      break;
    case Argument.Captures:
      attribute.numbers = [parseCaptures(p)];
      break;
    case Argument.FloatClasses:
      attribute.numbers = [parseFloatClasses(p)];
      break;
    case Argument.Range: {
      const { start } = p;
      attribute.type = parseType(p);
      if (attribute.type.kind !== TypeKind.Integer) p.fail('verify/attribute', 'a range is of an integer type', start);
      attribute.bounds = parseBounds(p);
      break;
    }
    default:
      attribute.bounds = parseRanges(p);
  }
  p.expect(Token.CloseParen);
}

/** Reads `name:` if it is there, and gives the entry that `table` has for the name. */
function acceptPrefix<Entry>(p: Parser, table: Readonly<Record<string, Entry>>): Entry | undefined {
  const isLabel = p.at(Token.Label),
    entry = (isLabel && p.number < 0) || p.at(Token.Word) ? entryIn(table, p.word.text) : undefined;
  if (entry === undefined) return undefined;
  p.next();
  if (!isLabel) p.expect(Token.Colon);
  return entry;
}

/** Reads the parentheses of `denormal_fpenv`, and adds the string attributes that said the same until LLVM 23. */
function parseDenormalModes(p: Parser, list: Attribute): Attribute {
  p.expect(Token.OpenParen);
  for (let isLast = false; !isLast;) {
    const isForFloat = acceptPrefix(p, { float: true }) ?? false,
      output = p.expectEntry(DENORMAL_MODES, 'a way to treat subnormals');
    const input = p.accept(Token.Bar) ? p.expectEntry(DENORMAL_MODES, 'a way to treat subnormals') : output;
    list = stringAttribute(isForFloat ? '"denormal-fp-math-f32"' : '"denormal-fp-math"', `${output},${input}`, list);
    isLast = isForFloat || !p.accept(Token.Comma);
  }
  p.expect(Token.CloseParen);
  return list;
}

/** By its name, the bits of `memory(…)` that a location takes. */
const LOCATION_MASKS = {
  ...Object.fromEntries(Object.entries(MEMORY_LOCATIONS).map(([name, location]) => [name, Access.ReadWrite << location])),
  target_mem: (Access.ReadWrite << Location.Target0) | (Access.ReadWrite << Location.Target1),
};

function parseMemoryEffects(p: Parser): number {
  let effects = 0,
    hasLocation = false;
  do {
    const { start } = p,
      location = acceptPrefix(p, LOCATION_MASKS),
      access = p.expectEntry(MEMORY_ACCESSES, 'a kind of access');
    if (location === undefined && hasLocation) p.report('verify/attribute', 'the default access comes before any location', start);
    hasLocation ||= location !== undefined;
    effects = location === undefined ? access * EVERY_LOCATION : (effects & ~location) | ((access * EVERY_LOCATION) & location);
  } while (p.accept(Token.Comma));
  return effects;
}

function parseCaptures(p: Parser): number {
  let captured = 0,
    shift = 0,
    previous: number | undefined;
  do {
    const { start } = p,
      prefix = shift === 0 ? acceptPrefix(p, { ret: RETURN_CAPTURE_SHIFT }) : undefined;
    const component = p.expectEntry(CAPTURE_COMPONENTS, 'what is captured');
    if (prefix === undefined && previous !== undefined && (previous === 0 || component === 0)) {
      p.report('verify/attribute', '`none` must stand alone', start);
    }
    shift = prefix ?? shift;
    captured |= component << shift;
    previous = component;
  } while (p.accept(Token.Comma));
  return shift === 0 ? captured | (captured << RETURN_CAPTURE_SHIFT) : captured;
}

function parseFloatClasses(p: Parser): number {
  if (p.at(Token.Integer)) return p.expectUnsigned('a mask of classes');
  let classes = 0;
  do classes |= p.expectEntry(FLOAT_CLASSES, 'a floating-point class');
  while (p.at(Token.Word));
  return classes;
}

function parseRanges(p: Parser): bigint[] {
  const bounds: bigint[] = [];
  do {
    p.expect(Token.OpenParen);
    bounds.push(...parseBounds(p));
    p.expect(Token.CloseParen);
  } while (p.accept(Token.Comma));
  return bounds;
}

const CONVENTIONS = new Set<string>(CALLING_CONVENTIONS);

export function parseCallingConvention(p: Parser): string {
  if (p.token !== Token.Word || p.word.type !== undefined) return 'ccc';
  if (p.acceptWord('cc')) return `cc${p.expectUnsigned('the number of a calling convention')}`;
  const name = p.keyword || p.word.text;
  if (!CONVENTIONS.has(name) && (p.keyword !== '' || !/^cc\d+$/.test(name))) return 'ccc';
  p.next();
  if (name !== 'riscv_vls_cc' || !p.accept(Token.OpenParen)) return name;
  const length = p.expectUnsigned('a vector length');
  p.expect(Token.CloseParen);
  return length === 128 ? name : `${name}(${length})`;
}
