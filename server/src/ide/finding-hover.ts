/** The lines that a finding's fix changes, before and after. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { Document } from '../document/document';
import type { Steps } from '../document/steps';
import { type Edit, normalised } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch } from '../rewrite/scratch';
import type { Span } from '../syntax/problem';
import { endOfLine, startOfLine } from '../syntax/strings';
import { applyFinding } from './fixes';
import { covers, cursorAt } from './lexemes';
import { codeLines } from './markdown';

const MOST_LINES = 8;
/** A fix reads its whole function again, which a hover cannot wait for in a longer one. */
const MOST_CHARACTERS = 200_000;
/** What is in the way on both sides. */
const NOISE = /, !dbg !\d+|\s*; preds = .*/g;
const GAP = '; ...';

/** A run of whole lines, and what the edits make of it. */
interface Hunk extends Span {
  readonly before: readonly string[];
  readonly after: readonly string[];
}

const linesOf = (text: string): string[] =>
  text
    .split(/\r\n|\n|\r/)
    .map(line => line.replace(NOISE, '').trim())
    .filter(line => line !== '');

function hunksOf(text: string, edits: readonly Edit[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (let i = 0; i < edits.length;) {
    const start = startOfLine(text, edits[i].start);
    let edited = '',
      offset = start;
    for (; i < edits.length && edits[i].start <= endOfLine(text, offset); i++) {
      edited += text.slice(offset, edits[i].start) + edits[i].text;
      offset = edits[i].end;
    }
    const end = endOfLine(text, offset),
      before = linesOf(text.slice(start, end)),
      after = linesOf(edited + text.slice(offset, end));
    const changed = { before: before.filter(line => !after.includes(line)), after: after.filter(line => !before.includes(line)) };
    if (changed.before.length + changed.after.length > 0) hunks.push({ start, end, ...changed });
  }
  return hunks;
}

function shown(text: string, hunks: readonly Hunk[], side: 'before' | 'after'): string {
  const filled = hunks.filter(hunk => hunk[side].length > 0);
  const isApart = (i: number): boolean => i > 0 && /\S/.test(text.slice(filled[i - 1].end, filled[i].start));
  const lines = filled.flatMap((hunk, i) => (isApart(i) ? [GAP, ...hunk[side]] : hunk[side]));
  return codeLines(lines.length > MOST_LINES + 1 ? [...lines.slice(0, MOST_LINES), '; and more'] : lines);
}

export function* findingHoverAt(document: Document, position: Position): Steps<string | undefined> {
  const { chunk, offset } = cursorAt(document.source, position),
    { text } = chunk;
  if (text.length > MOST_CHARACTERS || (document.isLarge && document.needsSolving)) return undefined;
  yield* document.solveInSteps();
  for (const { function: checked, findings } of yield* document.analyseInTurn(chunk)) {
    const finding = findings.find(({ instruction, rewrite }) => rewrite.length > 0 && covers(instruction, offset));
    if (finding === undefined) continue;
    const scratch = new Scratch(document.source, checked.source);
    // Renumbering would change every later line.
    scratch.keepsNumbers = true;
    applyFinding(document, checked, scratch, finding.instruction.id, finding.rule.pass);
    const hunks = hunksOf(text, normalised(emitEdits(scratch).filter(edit => edit.chunk === chunk)));
    if (hunks.every(({ before }) => before.length === 0)) return undefined;
    if (hunks.every(({ after }) => after.length === 0)) return `The fix removes:\n${shown(text, hunks, 'before')}`;
    return `Before the fix:\n${shown(text, hunks, 'before')}\nAfter it:\n${shown(text, hunks, 'after')}`;
  }
  return undefined;
}
