/** A function or a document beside what fix-all would make of it. Values keep their numbers, so a diff marks only real changes. */
import type { Position } from 'vscode-languageserver-textdocument';
import { Document } from '../../document/document';
import { settingsWithOnly } from '../../document/settings';
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import type { PassName } from '../../passes/finding';
import { type Edit, applyEdits, editedTexts } from '../../rewrite/edit-list';
import { lineBreakIn } from '../../syntax/strings';
import { type FixTarget, editsInSteps } from '../fixes';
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

/** Only a document with `sccp` turned on solves the module, so its preview may need a copy. The same text gives the same chunks. */
function* editsUnder(original: Document, target: FixTarget, pass: PassName | undefined): Steps<Edit[]> {
  if (pass === undefined) return yield* editsInSteps(original, target);
  if (pass !== 'sccp' || original.passes.has(pass)) return yield* editsInSteps(original, target, new Set([pass]));
  const { source, settings, onFault } = original;
  const copy = new Document(source.text.text, { settings: { ...settingsWithOnly([pass]), llvmVersion: settings.llvmVersion }, onFault });
  return (yield* editsInSteps(copy, target)).map(edit => ({ ...edit, chunk: source.chunks[edit.chunk.index] }));
}

const withOldNumbers = (before: string, after: string): string => align(before, after, 'locals').respelled;

/** A long file shows only what has changed, and only as much of that as fits. */
function* previewOfFile(file: TextFile, pass: PassName | undefined): Steps<Preview> {
  const ofModules: Edit[][] = [];
  for (const document of file.documents()) ofModules.push(yield* editsUnder(document, { scope: 'document' }, pass));
  const edits = ofModules.flat();
  const isLong = file.lineCount > MOST_LINES;
  const candidates = isLong ? [...new Set(edits.map(({ chunk }) => chunk))] : file.chunks;
  let before = '';
  let after = '';
  let shown = 0;
  let lines = 0;
  for (const edited of editedTexts(candidates, edits)) {
    const { text, lineBreaks, declarations } = candidates[shown];
    lines += lineBreaks;
    if (isLong && shown > 0 && lines > MOST_LINES) break;
    shown++;
    before += text;
    after += declarations.functions.length === 1 ? withOldNumbers(text, edited) : edited;
    yield;
  }
  if (!isLong) return { before, after };
  const left = candidates.slice(shown).reduce((sum, { declarations }) => sum + declarations.functions.length, 0);
  const rest =
    left === 0 ? '' : ` ${left} more ${left === 1 ? 'function changes' : 'functions change'} too: preview any of them by itself.`;
  const heading = `; This file is long, so only what changes is shown.${rest}${lineBreakIn(before).repeat(2)}`;
  return { before: heading + before, after: heading + after };
}

/** Without a position it is of the whole file, and without a pass it is of those that the settings turn on. */
export function* previewOf(file: TextFile, position: Position | undefined, pass: PassName | undefined): Steps<Preview | undefined> {
  if (position === undefined) return yield* previewOfFile(file, pass);
  const document = file.documentAt(position.line);
  const checked = document && functionAt(document, cursorAt(document.source, position));
  if (document === undefined || checked === undefined) return undefined;
  const { chunk, start, end, global } = checked.source;
  const edits = yield* editsUnder(document, { scope: 'function', chunk: chunk.index, start }, pass);
  const fixed = applyEdits(
    [chunk],
    edits.filter(edit => edit.chunk === chunk && edit.start >= start && edit.start < end),
  );
  const before = `${chunk.text.slice(start, end)}\n`;
  const after = `${fixed.slice(start, end + fixed.length - chunk.text.length)}\n`;
  return { before, after: withOldNumbers(before, after), name: `@${global.name}` };
}
