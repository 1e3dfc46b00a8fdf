/** A function or a document beside what fix-all would make of it. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { PassName } from '../../passes/finding';
import { applyEdits } from '../../rewrite/edit-list';
import { Document } from '../../document/document';
import { editsInSteps } from '../fixes';
import { cursorAt } from '../lexemes';
import { functionAt } from '../locals';
import { settingsWithOnly } from '../../document/settings';
import type { Steps } from '../../document/steps';

export interface Preview {
  readonly before: string;
  readonly after: string;
}

/** The same text, and so the same chunks, under one pass. Only a document with `sccp` turned on solves the module. */
const withOnly = ({ source, onFault }: Document, pass: PassName): Document =>
  new Document(source.text.text, { settings: settingsWithOnly([pass]), onFault });

/** Without a position it is of the whole document, and without a pass it is of those that the settings turn on. */
export function* previewOf(original: Document, position: Position | undefined, pass: PassName | undefined): Steps<Preview | undefined> {
  const document = pass === 'sccp' && !original.passes.has(pass) ? withOnly(original, pass) : original,
    passes = pass === undefined ? document.passes : new Set([pass]),
    { source } = document;
  if (position === undefined)
    return { before: source.text.text, after: applyEdits(source.chunks, yield* editsInSteps(document, { scope: 'document' }, passes)) };
  const checked = functionAt(document, cursorAt(source, position));
  if (checked === undefined) return undefined;
  const { chunk, start, end } = checked.source;
  const edits = (yield* editsInSteps(document, { scope: 'function', chunk: chunk.index, start }, passes)).filter(
    edit => edit.chunk === chunk && edit.start >= start && edit.start < end,
  );
  const fixed = applyEdits([chunk], edits);
  return { before: `${chunk.text.slice(start, end)}\n`, after: `${fixed.slice(start, end + fixed.length - chunk.text.length)}\n` };
}
