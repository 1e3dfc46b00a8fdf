/** How a document's characters become the bytes that LLVM would read. */
export type Encoding = 'utf8' | 'latin1';

const NOT_ASCII = /[^\0-\x7f]/;

/** The value of a hexadecimal digit, or -1. */
function hexValue(code: number): number {
  const letter = code | 32;
  return code >= 48 && code <= 57 ? code - 48 : letter >= 97 && letter <= 102 ? letter - 87 : -1;
}

/** The bytes that the text between two quotes stands for, one a character. */
export function bytesOf(content: string, encoding: Encoding): string {
  const raw = NOT_ASCII.test(content) ? Buffer.from(content, encoding).toString('latin1') : content;
  let bytes = '',
    done = 0;
  for (let i = raw.indexOf('\\'); i >= 0 && i + 1 < raw.length; i = raw.indexOf('\\', Math.max(done, i + 1))) {
    const high = hexValue(raw.charCodeAt(i + 1)),
      low = i + 2 < raw.length ? hexValue(raw.charCodeAt(i + 2)) : -1;
    const isHex = high >= 0 && low >= 0;
    if (!isHex && raw[i + 1] !== '\\') continue;
    bytes += raw.slice(done, i) + (isHex ? String.fromCharCode(16 * high + low) : '\\');
    done = i + (isHex ? 3 : 2);
  }
  return bytes + raw.slice(done);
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
