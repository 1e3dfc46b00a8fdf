/** Looks a word up, and says what it means with a link to LangRef. */
import { ATTRIBUTES, Place } from '../../ir/attributes';
import { intrinsicSignatures } from '../../ir/intrinsic-signatures';
import { OPCODES, Op, isCast, isComparison, isMemoryInstruction, predicatesOf } from '../../ir/opcodes';
import { entryIn } from '../../syntax/keywords';
import { ATTRIBUTE_MEANINGS } from './attribute-words';
import {
  ATOMIC_RESULTS,
  FAST_MATH_MEANINGS,
  FLAG_MEANINGS,
  OPCODE_MEANINGS,
  ORDERING_MEANINGS,
  predicateMeaning,
} from './instruction-words';
import { INTRINSIC_MEANINGS, intrinsicSection } from './intrinsic-words';
import { MEANINGS_BY_SECTION } from './module-words';

export interface Meaning {
  readonly text: string;
  /** An anchor in LangRef. */
  readonly section: string;
}

export const explained = ({ text, section }: Meaning): string => `${text} [LangRef](https://llvm.org/docs/LangRef.html#${section})`;

export const opNamed = (word: string): Op | undefined => entryIn<readonly [Op, number?]>(OPCODES, word)?.[0];

const meaning = (text: string | undefined, section: string): Meaning | undefined => (text === undefined ? undefined : { text, section });
const sectionOf = (opcode: string): string => `${opcode.replace('_', '-')}${isCast(opNamed(opcode)!) ? '-to' : ''}-instruction`;

/** The meaning that a word has only after this opcode. */
function meaningAfter(opcode: string, word: string): Meaning | undefined {
  const op = opNamed(opcode)!,
    section = sectionOf(opcode);
  const predicate = isComparison(op) ? entryIn(predicatesOf(op), word) : undefined;
  if (predicate !== undefined) return { text: predicateMeaning(predicate, op === Op.FCmp), section };
  const stored = op === Op.AtomicRMW ? entryIn(ATOMIC_RESULTS, word) : undefined;
  if (stored !== undefined) return { text: `Stores ${stored}.`, section };
  if (word === 'align' && isMemoryInstruction(op)) return { text: ATTRIBUTE_MEANINGS.align, section };
  if (Object.hasOwn(ATTRIBUTES, word) && op !== Op.Alloca) return undefined;
  return meaning(entryIn(FLAG_MEANINGS, word), Object.hasOwn(FAST_MATH_MEANINGS, word) ? 'fast-math-flags' : section);
}

/** `opcode` is the nearest one before the word in its statement. */
export function meaningOf(word: string, opcode?: string): Meaning | undefined {
  const special = meaningAfter(opcode ?? 'call', word);
  if (special !== undefined && (opcode !== undefined || word.endsWith('tail'))) return special;
  if (opNamed(word) !== undefined) return meaning(entryIn(OPCODE_MEANINGS, word), sectionOf(word));
  const attribute = entryIn(ATTRIBUTES, word);
  if (attribute !== undefined) {
    return meaning(entryIn(ATTRIBUTE_MEANINGS, word), attribute.places === Place.Function ? 'function-attributes' : 'parameter-attributes');
  }
  if (/^i\d+$/.test(word)) {
    return meaning(`An integer of width ${word.slice(1)}. Instructions, and not the type, say whether it is signed.`, 'integer-type');
  }
  if (/^b\d+$/.test(word)) {
    return meaning(`${word.slice(1)} bits of raw memory. Each may be part of a number, part of a pointer, or poison.`, 'byte-type');
  }
  const [section, words] = Object.entries(MEANINGS_BY_SECTION).find(([, table]) => Object.hasOwn(table, word)) ?? [
    'atomic-memory-ordering-constraints',
    ORDERING_MEANINGS,
  ];
  return meaning(entryIn(words, word), section);
}

export function intrinsicMeaning(symbol: string): Meaning | undefined {
  const name = intrinsicSignatures(symbol)[0]?.name;
  return name === undefined ? undefined : meaning(entryIn(INTRINSIC_MEANINGS, name), intrinsicSection(name));
}
