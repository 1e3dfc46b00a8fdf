/** Text from the user's file goes into Markdown only through these, so that it stays text. */
import type { Position, Range } from 'vscode-languageserver-textdocument';

export interface Hover {
  readonly range: Range;
  readonly markdown: string;
}

const fenceFor = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(run => run.length + 1)));

const MOST_SHOWN = 400;

function shortened(text: string): string {
  return (text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text).replace(/[\r\n]+/g, ' ');
}

export function inlineCode(text: string): string {
  const shown = shortened(text),
    fence = fenceFor(shown, 1),
    padding = fence.length > 1 ? ' ' : '';
  return fence + padding + shown + padding + fence;
}

export function codeBlock(text: string): string {
  const shown = shortened(text),
    fence = fenceFor(shown, 3);
  return `${fence}llvm\n${shown}\n${fence}`;
}

/** A link to a place in a file. `label` is Markdown. */
export const link = (label: string, uri: string, { line, character }: Position): string =>
  `[${label}](${uri.replace(/[()<> ]/g, unsafe => `%${unsafe.charCodeAt(0).toString(16)}`)}#L${line + 1},${character + 1})`;
