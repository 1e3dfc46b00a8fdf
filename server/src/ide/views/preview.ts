/** A function or a document beside what fix-all would make of it. Values keep their numbers, so a diff marks only real changes. */
import type { Position } from 'vscode-languageserver-textdocument';
import { Document } from '../../document/document';
import { settingsWithOnly } from '../../document/settings';
import type { Steps } from '../../document/steps';
import type { PassName } from '../../passes/finding';
import { type Edit, applyEdits, editedTexts } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { lineBreakIn } from '../../syntax/strings';
import { editsInSteps } from '../fixes';
import { cursorAt } from '../lexemes';
import { functionAt } from '../locals';
import { align } from './alignment';

export interface Preview {
  readonly before: string;
  readonly after: string;
  /** Of the function, with its `@`, where the preview is of one. */
  readonly name?: string;
}

/** An editor's diff gives up on much more than this, and marks everything. */
const MOST_LINES = 20_000;

/** The same text, and so the same chunks, under one pass. Only a document with `sccp` turned on solves the module. */
const withOnly = ({ source, onFault }: Document, pass: PassName): Document =>
  new Document(source.text.text, { settings: settingsWithOnly([pass]), onFault });

const withOldNumbers = (before: string, after: string): string => align(before, after, 'locals').respelled;

/** A long file shows only what has changed, and only as much of that as fits. */
function* previewOfFile(chunks: readonly Chunk[], edits: readonly Edit[]): Steps<Preview> {
  const isLong = chunks.reduce((sum, { lineBreaks }) => sum + lineBreaks, 0) > MOST_LINES;
  const candidates = isLong ? [...new Set(edits.map(({ chunk }) => chunk))] : chunks;
  let before = '';
  let after = '';
  let shown = 0;
  let lines = 0;
  for (const edited of editedTexts(candidates, edits)) {
    const { text, lineBreaks, declarations } = candidates[shown];
    lines += lineBreaks;
    if (shown > 0 && lines > MOST_LINES) break;
    shown++;
    before += text;
    after += declarations.functions.length === 1 ? withOldNumbers(text, edited) : edited;
    yield;
  }
  if (!isLong) return { before, after };
  const left = candidates.slice(shown).reduce((sum, { declarations }) => sum + declarations.functions.length, 0);
  const rest = left === 0 ? '' : ` ${left} more ${left === 1 ? 'function changes' : 'functions change'} too: preview any of them by itself.`;
  const heading = `; This file is long, so only what changes is shown.${rest}${lineBreakIn(before).repeat(2)}`;
  return { before: heading + before, after: heading + after };
}

/** Without a position it is of the whole document, and without a pass it is of those that the settings turn on. */
export function* previewOf(original: Document, position: Position | undefined, pass: PassName | undefined): Steps<Preview | undefined> {
  const document = pass === 'sccp' && !original.passes.has(pass) ? withOnly(original, pass) : original;
  const passes = pass === undefined ? document.passes : new Set([pass]);
  const { source } = document;
  if (position === undefined) return yield* previewOfFile(source.chunks, yield* editsInSteps(document, { scope: 'document' }, passes));
  const checked = functionAt(document, cursorAt(source, position));
  if (checked === undefined) return undefined;
  const { chunk, start, end, global } = checked.source;
  const edits = yield* editsInSteps(document, { scope: 'function', chunk: chunk.index, start }, passes);
  const fixed = applyEdits([chunk], edits.filter(edit => edit.chunk === chunk && edit.start >= start && edit.start < end));
  const before = `${chunk.text.slice(start, end)}\n`;
  const after = `${fixed.slice(start, end + fixed.length - chunk.text.length)}\n`;
  return { before, after: withOldNumbers(before, after), name: `@${global.name}` };
}
