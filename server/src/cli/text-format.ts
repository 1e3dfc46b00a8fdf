import { styleText } from 'node:util';
import type { Range } from 'vscode-languageserver-textdocument';
import type { Report } from '../document/reports';
import { type Input, lineText } from './input';
import { harmless } from './terminal';

const COLOURS = { error: 'red', warning: 'yellow', information: 'cyan', hint: 'gray' } as const;
const MOST_COLUMNS = 200;

/** Reports as a compiler prints them: the place, the code and the message, then the line with the span marked. */
export function* textOf(input: Input, reports: Iterable<Report>, isColoured: boolean): Generator<string> {
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    isColoured ? styleText(style, text, { validateStream: false }) : text;
  const name = harmless(input.path === '-' ? '<stdin>' : input.path);
  const placeOf = ({ start }: Range): string => paint('bold', `${name}:${start.line + 1}:${start.character + 1}:`);
  const excerpt = ({ start, end }: Range, colour: (typeof COLOURS)[keyof typeof COLOURS]): string => {
    const from = start.character > MOST_COLUMNS - 20 ? start.character - 40 : 0;
    const line = harmless(lineText(input, start.line, from, MOST_COLUMNS)),
      column = start.character - from;
    const width = Math.min(line.length, end.line === start.line ? end.character - from : Infinity) - column;
    return `${line}\n${line.slice(0, column).replace(/[^\t ]/gu, ' ')}${paint(colour, '^'.padEnd(width, '~'))}\n`;
  };
  for (const { range, severity, code, message, related } of reports) {
    const colour = COLOURS[severity];
    let text = `${placeOf(range)} ${paint(colour, `${severity} ${code}`)}: ${harmless(message)}\n${excerpt(range, colour)}`;
    for (const other of related) text += `${placeOf(other.range)} ${paint('gray', 'note')}: ${harmless(other.message)}\n`;
    yield text;
  }
}
