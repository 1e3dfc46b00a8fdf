/** The lines that a finding's fix changes, before and after. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { Document } from '../document/document';
import type { Steps } from '../document/steps';
import { applyEdits } from '../rewrite/edit-list';
import { editsInSteps } from './fixes';
import { covers, cursorAt } from './lexemes';
import { codeLines } from './markdown';
import { align } from './views/alignment';

const MOST_LINES = 8;
/** A fix reads its whole function again, which a hover cannot wait for in a longer one. */
const MOST_CHARACTERS = 200_000;
/** The same on both sides, and in the way. */
const DEBUG_LOCATION = /, !dbg !\d+/;

const linesOf = (text: string): string[] => text.split(/\r\n|\n|\r/);

function shown(lines: readonly string[]): string {
  const first = lines.slice(0, MOST_LINES).map(line => line.trim().replace(DEBUG_LOCATION, ''));
  return codeLines(lines.length > MOST_LINES ? [...first, `; and ${lines.length - MOST_LINES} more lines`] : first);
}

export function* findingHoverAt(document: Document, position: Position): Steps<string | undefined> {
  const { chunk, offset } = cursorAt(document.source, position);
  if (chunk.text.length > MOST_CHARACTERS || (document.isLarge && document.needsSolving)) return undefined;
  yield* document.solveInSteps();
  for (const { function: checked, findings } of yield* document.analyseInTurn(chunk)) {
    const finding = findings.find(({ instruction, rewrite }) => rewrite.length > 0 && covers(instruction, offset));
    if (finding === undefined) continue;
    const place = { chunk: chunk.index, start: checked.source.start },
      edits = yield* editsInSteps(document, { scope: 'finding', ...place, instruction: finding.instruction.id, pass: finding.rule.pass });
    const fixed = applyEdits(
      [chunk],
      edits.filter(edit => edit.chunk === chunk),
    );
    // Values keep their present numbers, so that only the real changes show.
    const { lines, respelled } = align(chunk.text, fixed),
      changed = lines.filter(({ kind }) => kind !== 'kept');
    const pick = (text: string, side: 'before' | 'after'): string[] => {
      const all = linesOf(text);
      return changed.map(line => all[line[side] ?? -1] ?? '').filter(line => line.trim() !== '');
    };
    const before = pick(chunk.text, 'before'),
      after = pick(respelled, 'after');
    if (before.length === 0) return undefined;
    return after.length === 0 ? `The fix removes:\n${shown(before)}` : `Before the fix:\n${shown(before)}\nAfter it:\n${shown(after)}`;
  }
  return undefined;
}
