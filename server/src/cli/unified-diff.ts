import { OMIT_HEADERS, type StructuredPatchHunk, formatPatch, structuredPatch } from 'diff';
import type { Edit } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';

const CONTEXT = 3;
/** A search for the shortest diff takes time quadratic in its length, and renumbering changes every line of a function. */
const MOST_SEARCHED_CHANGES = 400;

/** As git writes a name: in quotes with octal escapes if it has unusual bytes, and followed by a tab if it has a space. */
function headerName(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  const escaped = bytes.replace(/["\\]/g, '\\$&').replace(/[^ -~]/g, byte => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return (escaped === name ? name : `"${escaped}"`) + (name.includes(' ') ? '\t' : '');
}

/**
 * The diff that normalised edits make. Only the stretches around the edits are compared.
 * It has no `diff --git` line, with which git would look for the file from the top of the repository and not from the current folder.
 */
export function unifiedDiff(name: string, mark: string, chunks: readonly Chunk[], edits: readonly Edit[]): string {
  const text = mark + chunks.map(chunk => chunk.text).join(''),
    chunkStarts = new Map<Chunk, number>(),
    hunks: StructuredPatchHunk[] = [];
  let length = mark.length;
  for (const chunk of chunks) {
    chunkStarts.set(chunk, length);
    length += chunk.text.length;
  }
  const placed = edits.map(({ chunk, start, end, text: replacement }) => ({
    start: chunkStarts.get(chunk)! + start,
    end: chunkStarts.get(chunk)! + end,
    replacement,
  }));
  const linesBack = (offset: number): number => {
    for (let i = 0; i <= CONTEXT && offset >= 0; i++) offset = offset === 0 ? -1 : text.lastIndexOf('\n', offset - 1);
    return offset + 1;
  };
  const linesOn = (offset: number): number => {
    for (let i = 0; i <= CONTEXT; i++) offset = text.indexOf('\n', offset) + 1 || text.length;
    return offset;
  };
  for (let i = 0, line = 0, counted = 0, growth = 0; i < placed.length;) {
    const start = linesBack(placed[i].start),
      pieces: string[] = [];
    let offset = start,
      end = start;
    for (; i < placed.length && (offset === start || linesBack(placed[i].start) <= end); offset = placed[i++].end) {
      pieces.push(text.slice(offset, placed[i].start), placed[i].replacement);
      end = linesOn(placed[i].end);
    }
    const before = text.slice(start, end),
      after = pieces.join('') + text.slice(offset, end);
    line += linesOf(text.slice(counted, start)).length;
    counted = start;
    for (const hunk of structuredPatch('', '', before, after, '', '', { context: CONTEXT, maxEditLength: MOST_SEARCHED_CHANGES })
      ?.hunks ?? [wholeHunk(before, after)]) {
      hunks.push({ ...hunk, oldStart: hunk.oldStart + line, newStart: hunk.newStart + line + growth });
    }
    growth += linesOf(after).length - linesOf(before).length;
  }
  const body = formatPatch({ oldFileName: '', newFileName: '', oldHeader: undefined, newHeader: undefined, hunks }, OMIT_HEADERS);
  return `--- ${headerName(`a/${name}`)}\n+++ ${headerName(`b/${name}`)}\n${body}`;
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Replaces all but the lines that the two texts start and end with. */
function wholeHunk(before: string, after: string): StructuredPatchHunk {
  const old = linesOf(before),
    now = linesOf(after);
  let head = 0,
    tail = 0;
  while (head < CONTEXT && old[head] === now[head]) head++;
  while (tail < CONTEXT && head + tail < Math.min(old.length, now.length) && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const marked = (sign: string, lines: readonly string[]): string[] =>
    lines.flatMap(line => (line.endsWith('\n') ? [sign + line.slice(0, -1)] : [sign + line, '\\ No newline at end of file']));
  const lines = [
    marked(' ', old.slice(0, head)),
    marked('-', old.slice(head, old.length - tail)),
    marked('+', now.slice(head, now.length - tail)),
    marked(' ', old.slice(old.length - tail)),
  ];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: now.length, lines: lines.flat() };
}
