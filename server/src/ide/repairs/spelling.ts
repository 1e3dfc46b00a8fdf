/** "Did you mean": the known names that are nearest to an unknown one. */
import leven from 'leven';
import type { GlobalDefinition } from '../../ir/globals';
import { TypeKind } from '../../ir/types';
import { Instruction } from '../../ir/values';
import { intrinsicNames } from '../../ir/intrinsic-signatures';
import { type Edit, EditList } from '../../rewrite/edit-list';
import { KEYWORDS, KEYWORD_CLASSES } from '../../syntax/keywords';
import { Role } from '../../syntax/local-scope';
import { quote } from '../../syntax/parser';
import type { Span } from '../../syntax/problem';
import { startOfLine } from '../../syntax/strings';
import { SymbolKind } from '../../syntax/symbols';
import { viewOf } from '../function-view';
import { textAt } from '../navigation/names';
import { definitionsIn } from '../navigation/outline';
import { GlobalDeclarations } from './missing-globals';
import type { Repair, Trouble } from './repair';

const MOST_SUGGESTED = 3;
/** Longer names are made by compilers, and comparing them takes the square of their length. */
const LONGEST_COMPARED = 200;

function nearest(word: string, candidates: Iterable<string>): string[] {
  // Two letters swapped are two steps.
  const limit = word.replace(/^[%@$]/, '').length < 3 ? 1 : 2,
    folded = word.toLowerCase();
  const close = [...new Set(candidates)]
    .filter(candidate => candidate !== word && Math.abs(candidate.length - word.length) <= limit)
    .map(candidate => ({ candidate, distance: leven(folded, candidate.toLowerCase()) }))
    .filter(({ distance }) => distance <= limit);
  return close
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, MOST_SUGGESTED)
    .map(({ candidate }) => candidate);
}

const definedNames = ({ document }: Trouble, kind: SymbolKind): string[] =>
  definitionsIn(document)
    .filter(({ symbol }) => symbol.kind === kind)
    .map(textAt);

/** The globals that could stand where the missing one does: in its address space, and with the type that its uses need. */
function fittingGlobals({ document, chunk, problem }: Trouble): string[] {
  const { source } = document;
  const reference = chunk.units.flatMap(unit => unit.references).find(({ start }) => start === problem.start)!;
  const needed = new GlobalDeclarations(source, document.check(chunk).functions).valueTypeOf({ ...reference, chunk });
  const fits = ({ addressSpace, valueType }: GlobalDefinition): boolean => {
    if (reference.addressSpace >= 0 && addressSpace !== reference.addressSpace) return false;
    if (needed === undefined) return true;
    if (needed.isUnknown) return valueType.kind !== TypeKind.Function;
    if (source.module.hasTypedPointers) return valueType === needed;
    // An access may be to the first member of an aggregate, and an address may be worked out in bytes or in elements.
    const isAggregate = valueType.kind === TypeKind.Struct || valueType.kind === TypeKind.Array;
    return valueType.erased === needed.erased || (isAggregate && needed.kind !== TypeKind.Function);
  };
  return definitionsIn(document)
    .filter(({ global }) => global !== undefined && fits(global))
    .map(textAt);
}

function candidatesFor(trouble: Trouble): Iterable<string> {
  const { chunk, problem, owner, text } = trouble;
  switch (problem.code) {
    case 'verify/undefined-value': {
      const others = owner!.body.values.filter(({ name, start, end }) => name !== '' && (problem.start < start || problem.start >= end));
      const used = viewOf(trouble.document, owner!).mentions.find(({ start }) => start === problem.start)?.target;
      return others.filter(({ type }) => !(used instanceof Instruction) || type === used.type).map(({ name }) => `%${name}`);
    }
    case 'verify/undefined-block':
      return problem.elsewhere === undefined ? owner!.body.blocks.map(({ name }) => `%${name}`) : [];
    case 'verify/undefined-type':
      return definedNames(trouble, SymbolKind.Type);
    case 'verify/undefined-comdat':
      return text === 'comdat' ? [] : definedNames(trouble, SymbolKind.Comdat);
    case 'verify/undefined-global': {
      const suffix = /^@llvm\.[^.]*(.*)/.exec(text)?.[1];
      return [...fittingGlobals(trouble), ...(suffix === undefined ? [] : intrinsicNames().map(name => `@llvm.${name}${suffix}`))];
    }
    case 'syntax/expected': {
      // A single letter is the end of an unfinished line as often as a word.
      if (!/^[a-z]\w+$/i.test(text) || KEYWORDS.has(text)) return [];
      const isOpcode =
        owner !== undefined && /^\s*(?:%\S+\s*=\s*)?$/.test(chunk.text.slice(startOfLine(chunk.text, problem.start), problem.start));
      return isOpcode ? KEYWORD_CLASSES.opcode : KEYWORDS.keys();
    }
    default:
      return [];
  }
}

/** An unknown name is reported once in a function, so the fix takes in its other mentions there. */
function mentionsOf({ document, chunk, problem, owner, text }: Trouble): readonly Span[] {
  if (owner === undefined || problem.code === 'syntax/expected') return [problem];
  const locals = new Set(
    viewOf(document, owner)
      .mentions.filter(({ role }) => role !== Role.Definition)
      .map(({ start }) => start),
  );
  const fits = (start: number): boolean => text[0] !== '%' || locals.has(start) === locals.has(problem.start);
  return new EditList(document.source, chunk)
    .tokensIn(owner.source)
    .filter(({ start, end }) => end - start === text.length && chunk.text.startsWith(text, start) && fits(start));
}

export function respellings(trouble: Trouble): Repair[] {
  const { chunk, text } = trouble;
  // A number is never a slip for its neighbour.
  if (text.length > LONGEST_COMPARED || /^.\d+$/.test(text)) return [];
  return nearest(text, candidatesFor(trouble))
    .filter(name => !/^[%@]\d+$/.test(name))
    .map(name => ({
      title: `Change ${quote(text)} to ${quote(name)}`,
      edits: (): Edit[] => mentionsOf(trouble).map(({ start, end }) => ({ chunk, start, end, text: name })),
    }));
}
