/** How a document's characters become the bytes that LLVM would read. */
export type Encoding = 'utf8' | 'latin1';

const NEEDS_DECODING = /[^ -[\]-~]/;
const ESCAPE = /\\(?:([\dA-Fa-f]{2})|\\)/g;

/** The bytes that the text between two quotes stands for, one a character. */
export function bytesOf(content: string, encoding: Encoding): string {
  if (!NEEDS_DECODING.test(content)) return content;
  return Buffer.from(content, encoding)
    .toString('latin1')
    .replace(ESCAPE, (_, hex?: string) => (hex === undefined ? '\\' : String.fromCharCode(parseInt(hex, 16))));
}

/** Whether the editor has put U+FFFD for bytes that were not UTF-8, so that their number and values are unknown. */
export const hasLostBytes = (content: string): boolean => content.includes('\ufffd');

/** The line break that a text uses. */
export const lineBreakIn = (text: string): string => /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';

export const endOfLine = (text: string, offset: number): number => {
  while (offset < text.length && text[offset] !== '\n' && text[offset] !== '\r') offset++;
  return offset;
};

export const startOfLine = (text: string, offset: number): number => {
  while (offset > 0 && text[offset - 1] !== '\n' && text[offset - 1] !== '\r') offset--;
  return offset;
};

/**
 * Whether the quote at `closing`, the first after a line that left a string open, ends that string. Strings may span
 * lines, but a quote that the user has not closed yet must not pair up with the start of the next string.
 */
export function closesString(text: string, closing: number): boolean {
  if (text[closing + 1] === ',' || text[closing + 1] === '=') return true;
  let opening = -1;
  for (let i = closing + 1, end = endOfLine(text, i); i < end && (opening >= 0 || text[i] !== ';'); i++) {
    if (text[i] === '"') opening = opening < 0 ? i : -1;
    else if (opening < 0 && text.startsWith('/*', i)) i = text.indexOf('*/', i + 2) + 1 || end;
  }
  // A quote that is left over may start another string that spans lines, if both quotes stand as such quotes do.
  return opening < 0 || (/[\s)\]}]/.test(text[closing + 1]) && /(?:[\s!@%$=(]|\sc)$/.test(text.slice(opening - 2, opening)));
}
