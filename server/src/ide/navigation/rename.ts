import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { Feature } from '../../ir/module';
import { BlockComments } from '../../rewrite/block-comments';
import { type Edit, EditList, normalised } from '../../rewrite/edit-list';
import { printString } from '../../syntax/printer';
import { bytesOf } from '../../syntax/strings';
import type { CheckedFunction } from '../../verify/chunk';
import type { Document } from '../../document/document';
import { mapInSteps } from '../in-steps';
import { type Key, covers } from '../lexemes';
import { keyOf, localsOf, spelledOut } from '../locals';
import type { Steps } from '../../document/steps';
import { type Name, type Occurrence, SIGILS, chunksWithLocalsOf, localOf, occurrencesLike, occurrencesOf, symbolOf, textAt } from './names';
import type { TextFile } from '../../document/text-file';
import { checkMentionsOf } from './filecheck';
import { definitionsIn } from './outline';

/** Its message is for the user. */
export class RenameRefusal extends Error {}

function refuse(reason: string): never {
  throw new RenameRefusal(reason);
}

const BARE_NAME = /^[-a-zA-Z$._][-\w$.]*$/;
const LARGEST_NUMBER = 2 ** 32 - 2;

const spellingOf = (key: Key): string => (typeof key === 'number' || BARE_NAME.test(key) ? String(key) : printString(key));
const isIntrinsic = ({ kind, key }: Name): boolean => kind === 'global' && typeof key === 'string' && isIntrinsicSymbol(key);

/** Throws where no new name could be given. */
export function checkRenamable(document: Document, name: Name): void {
  const { kind, key, scope } = name;
  if (document.placement?.isFragment && (scope === undefined || scope.source.global.name === '0'))
    refuse('This section of the dump does not hold every use of the name.');
  if (isIntrinsic(name)) refuse("An intrinsic's name is its meaning, so it cannot be renamed.");
  if (kind === 'list') refuse('Named metadata is found by its name, so it cannot be renamed.');
  if (key === '' || (kind === 'global' && typeof key === 'number' && document.source.module.features & Feature.NamelessGlobals)) {
    refuse('An empty name takes its number from its place. Spell that number out first.');
  }
  const hasErrors =
    scope !== undefined &&
    document.check(scope.source.chunk).problems.some(problem => !problem.isWarning && covers(scope.source, problem.start));
  if (typeof key === 'number' && hasErrors) refuse('The later values must be renumbered, so fix the errors in this function first.');
}

/** Reads what the user typed: a name with or without its sigil and quotes. */
function requestedKey({ kind }: Name, typed: string): Key {
  const trimmed = typed.trim(),
    text = trimmed.startsWith(SIGILS[kind]) ? trimmed.slice(1) : trimmed,
    isNumber = /^\d+$/.test(text);
  if (kind === 'group' || kind === 'metadata' || kind === 'summary') {
    return isNumber && Number(text) <= LARGEST_NUMBER ? Number(text) : refuse(`This takes a number, such as ${SIGILS[kind]}7.`);
  }
  if (isNumber) refuse('Numbers follow the order of the text. Choose a name, or put the digits in quotes.');
  const bytes = /^"[^"]*"$/.test(text) ? bytesOf(text.slice(1, -1), 'utf8') : Buffer.from(text).toString('latin1');
  return bytes === '' || bytes.includes('\0') ? refuse('A name cannot be empty or hold a zero byte.') : bytes;
}

/** The edits that give a name the one that the user typed. Throws a `RenameRefusal` where that would break the module. */
export function* renameEdits(document: Document, name: Name, typed: string): Steps<Edit[]> {
  checkRenamable(document, name);
  const key = requestedKey(name, typed);
  if (key === name.key) return [];
  if (isIntrinsic({ ...name, key })) refuse('Names that start with "llvm." are reserved for intrinsics.');
  // On some targets a comdat must have the name of one of its globals, so the two go together.
  const comdat: Name = { kind: 'comdat', key: name.key };
  const names = name.kind === 'global' && symbolOf(document, comdat)!.definitions.length > 0 ? [name, comdat] : [name];
  for (const one of names)
    if ((yield* occurrencesOf(document, { ...one, key })).length > 0) refuse(`${SIGILS[one.kind]}${spellingOf(key)} is taken.`);
  let edits: Edit[] = [];
  for (const one of names) edits = edits.concat(yield* respelled(document, one, key));
  return normalised(name.kind === 'comdat' ? [...edits, ...implicitComdatUses(document, name, key)] : edits);
}

/** What the `edits` that rename a global need in the `CHECK` lines. In a `split-file` test, another part may have the name too. */
export function checkRenameEdits(file: TextFile, here: Occurrence, edits: readonly Edit[]): Edit[] {
  const renamed = edits.find(({ chunk, start }) => chunk === here.chunk && start === here.start)?.text.slice(1),
    { kind, key } = here.name;
  if (kind !== 'global' || typeof key === 'number' || renamed === undefined || file.testText.length === 0) return [];
  const owners = [...file.documents()].filter(document => symbolOf(document, here.name)!.definitions.length > 0);
  if (owners.length > 1) return [];
  const withComdat = edits.some(({ text }) => text === `$${renamed}`);
  return checkMentionsOf(file.testText, textAt(here).slice(1), withComdat).map(({ piece, start, end, isIr }) => ({
    chunk: piece,
    start,
    end,
    text: isIr ? renamed : renamed.replaceAll('"', ''),
  }));
}

function* respelled(document: Document, name: Name, key: Key): Steps<Edit[]> {
  const spellings = new Map([[name.key, spellingOf(key)], ...renumbered(document, name)]);
  const occurrences = yield* spellings.size === 1 ? occurrencesOf(document, name) : occurrencesOfAll(document, name, spellings);
  const edits = yield* mapInSteps(occurrences, (found): Edit => {
    const isLabel = name.kind === 'local' && !textAt(found).startsWith('%');
    return {
      chunk: found.chunk,
      start: found.start,
      end: found.end,
      text: (isLabel ? '' : SIGILS[name.kind]) + spellings.get(found.name.key),
    };
  });
  const local = localOf(name);
  if (local === undefined) return edits;
  const isImplicit = !occurrences.some(found => found.isDefinition && found.name.key === name.key);
  const definition = isImplicit ? [spelledOut(name.scope!.source.chunk, local, spellingOf(key))] : [];
  return [...edits, ...definition, ...updatedComments(document, name.scope!, spellings)];
}

/** When a numbered local or global gets a name, the later numbers close up: unnamed values count on, and old LLVM allows no gap. */
function renumbered(document: Document, { kind, key, scope }: Name): [Key, string][] {
  if (typeof key !== 'number' || (kind !== 'local' && kind !== 'global')) return [];
  const keys =
    scope === undefined
      ? definitionsIn(document).map(definition => Number(/^@(\d+)$/.exec(textAt(definition))?.[1] ?? -1))
      : [...localsOf(scope.body).keys()];
  if (!keys.includes(key)) return [];
  const numbers = keys.filter(other => typeof other === 'number');
  const shift = key - numbers.reduce((previous, number) => (number < key ? Math.max(previous, number) : previous), -1);
  return numbers.filter(number => number > key).map(number => [number, String(number - shift)]);
}

/** Of several names with the kind and scope of `name`, in one reading of each chunk. */
function* occurrencesOfAll(document: Document, name: Name, keys: ReadonlyMap<Key, unknown>): Steps<Occurrence[]> {
  if (name.scope === undefined) return yield* occurrencesLike(document, name, keys, /@/g, document.source.chunks);
  return yield* occurrencesLike(document, name, keys, /[%:]/g, yield* chunksWithLocalsOf(document, name.scope));
}

function updatedComments(document: Document, scope: CheckedFunction, spellings: ReadonlyMap<Key, string>): Edit[] {
  const { chunk } = scope.source,
    { blocks } = scope.body,
    list = new EditList(document.source, chunk);
  const comments = new BlockComments(chunk.text, blocks, ({ name }) => spellings.get(keyOf(name)) ?? String(name), list);
  for (const block of blocks) comments.update(block, false);
  return list.finish();
}

/** A bare `comdat` means the one with its global's name, which it has no longer. */
function implicitComdatUses(document: Document, name: Name, key: Key): Edit[] {
  const comdat = symbolOf(document, name)!;
  return [...comdat.users].flatMap(chunk =>
    chunk.declarations.references
      .filter(({ symbol, start }) => symbol === comdat && chunk.text.startsWith('comdat', start))
      .map(({ end }) => ({ chunk, start: end, end, text: `($${spellingOf(key)})` })),
  );
}
