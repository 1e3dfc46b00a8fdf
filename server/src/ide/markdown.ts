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

export function codeLines(lines: readonly string[]): string {
  const shown = lines.map(shortened).join('\n'),
    fence = fenceFor(shown, 3);
  return `${fence}llvm\n${shown}\n${fence}`;
}

export const codeBlock = (text: string): string => codeLines([text]);

/** For text that is not code, such as the name of a pass. */
export const escaped = (text: string): string => shortened(text).replace(/[^\w\s]|_/g, '\\$&');

/** A link to a place in a file. `label` is Markdown. */
export const link = (label: string, uri: string, { line, character }: Position): string =>
  `[${label}](${uri.replace(/[()<> ]/g, unsafe => `%${unsafe.charCodeAt(0).toString(16)}`)}#L${line + 1},${character + 1})`;

const MARKUP = /^(`{3,})\w*\n([^]*?)\n\1$|(`+) ?(.*?) ?\3(?!`)|\[((?:\\.|[^\]\\])*)\]\([^)]*\)|\*{1,2}|\\(.)/gm;

/** For a client that shows no Markdown: code loses its fences, and a link keeps its label. */
export const toPlainText = (markdown: string): string =>
  markdown.replace(
    MARKUP,
    (_, _fence, block?: string, _ticks?: string, span?: string, label?: string, character?: string) =>
      block ?? span ?? (label && toPlainText(label)) ?? character ?? '',
  );
