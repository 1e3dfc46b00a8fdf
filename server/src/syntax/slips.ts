/** The slips of someone who is new to IR. Each gets one error that gives the cause, and a correction. */
import { opaque } from '../ir/constants';
import { type Type, TypeKind } from '../ir/types';
import type { Block, Constant } from '../ir/values';
import type { ProblemCode } from './codes';
import { type Parser, quote, quoteType } from './parser';
import { printType } from './printer';
import type { Correction, Span } from './problem';
import { Token } from './scanner';
import { bytesOf, endOfLine, lineBreakIn, startOfLine } from './strings';
import { SymbolKind } from './symbols';

function reportSlip(p: Parser, code: ProblemCode, message: string, { start, end }: Span, correction: Correction | undefined): void {
  p.add({ code, message, start, end, correction });
}

const writing = (text: string, { start, end }: Span): Correction => ({ title: `Write ${quote(text)}`, start, end, text });

/** Reads a number that is not spelled as one of its type. */
export function mistypedNumber(p: Parser, type: Type): Constant {
  const { start, tokenText } = p,
    isInteger = p.at(Token.Integer);
  if (isInteger && type.kind === TypeKind.Float) {
    const exponent = /^[eE][-+]?\d+/.exec(p.text.slice(p.end, p.end + 8))?.[0] ?? '';
    const span = { start, end: p.end + exponent.length },
      text = `${tokenText}.0${exponent}`;
    reportSlip(p, 'verify/constant-type', `a ${quoteType(type)} constant needs a decimal point: ${quote(text)}`, span, writing(text, span));
    p.seek(span.end);
    return opaque(type);
  }
  if (type.kind === TypeKind.Integer && /^0x[\dA-Fa-f]+$/.test(tokenText)) {
    const message = `\`0x\` starts a floating-point constant; as an integer, this is ${quote(`u${tokenText}`)} or ${BigInt(tokenText)}`;
    reportSlip(p, 'verify/constant-type', message, p, writing(`u${tokenText}`, p));
  } else if (type.kind === TypeKind.Pointer && tokenText === '0') {
    reportSlip(p, 'verify/constant-type', 'the null pointer is written `null`, not `0`', p, writing('null', p));
  } else {
    const found = isInteger ? 'an integer' : 'a floating-point number';
    p.fail('verify/constant-type', `expected a value of type ${quoteType(type)}, found ${found}`, start, p.end);
  }
  p.next();
  return opaque(type);
}

const C_ESCAPES: Readonly<Record<string, string>> = { n: '0A', t: '09', r: '0D', a: '07', b: '08', f: '0C', v: '0B', e: '1B', 0: '00' };
/** The first two choices are the escapes of IR, which stay. */
const ESCAPE = /\\(?:\\|[\dA-Fa-f]{2}|([ntrabfve0]))/g;

/** Reports the string just read, which starts at `start` and is not as long as its type says. */
export function reportStringLength(p: Parser, type: Type, start: number): void {
  const span = { start, end: p.previousEnd },
    written = p.text.slice(start, span.end);
  const slip = [...written.matchAll(ESCAPE)].find(match => match[1] !== undefined);
  const text = written.replace(ESCAPE, (escape, letter?: string) => (letter === undefined ? escape : `\\${C_ESCAPES[letter]}`));
  const { length } = bytesOf(text.slice(text.indexOf('"') + 1, -1), p.encoding),
    fitting = printType(type.table.array(type.element, length));
  const message =
    slip === undefined
      ? `this string has ${length} bytes, but ${quoteType(type)} holds ${type.count}`
      : `${quote(slip[0])} is two characters in IR, so the string does not fit ${quoteType(type)}; a byte is escaped by two hexadecimal digits, as ${quote(`\\${C_ESCAPES[slip[1]]}`)}`;
  const title = slip === undefined ? `Change the type to ${quote(fitting)}` : 'Write the escapes as IR does';
  // Inside an aggregate, the type is also part of the type around it.
  const ownsType =
    p.lastType === type && /\b(?:constant|global)\s+$/.test(p.text.slice(Math.max(0, p.lastTypeStart - 20), p.lastTypeStart));
  const retyped = ownsType ? { title, start: p.lastTypeStart, end: span.end, text: `${fitting} ${text}` } : undefined;
  reportSlip(p, 'verify/constant-type', message, span, length === type.count ? { title, ...span, text } : retyped);
}

/** Where an operand's type should stand and the operand does, it reports that and gives the type. It reads nothing. */
export function omittedType(p: Parser): Type | undefined {
  if (p.isAssigned || p.module.isFragment || p.symbolHere(SymbolKind.Type).definitions.length > 0) return undefined;
  const type = p.scope?.typeOf(p.localKey);
  // A type that the file lacks may have the name of a value. Then a value follows it.
  const isLast = /^[ \t]*(?:[,);\r\n]|to\b|$)/.test(p.text.slice(p.end, p.end + 40));
  if (type !== undefined && isLast) reportOmittedType(p, type);
  return isLast ? type : undefined;
}

export function reportOmittedType(p: Parser, type: Type): void {
  const { start, tokenText } = p,
    text = printType(type);
  const correction = { title: `Insert ${quote(text)}`, start, end: start, text: `${text} ` };
  reportSlip(p, 'syntax/missing-type', `an operand is written with its type: ${quote(`${text} ${tokenText}`)}`, p, correction);
}

const SCALAR_TYPE = String.raw`(?:i\d+|half|float|double|ptr)`;
const PLAIN_VALUE = new RegExp(String.raw`^(?:(${SCALAR_TYPE})[ \t]+)?(-?\d[\w.+-]*|true|false|null|[%@][-\w$.]+)(?=[ \t]*(?:;|$))`);

/** The type that is written before the first use of a name after `from`. */
function typeAtFirstUse(p: Parser, name: string, from: number): string | undefined {
  const rest = p.text.slice(from, p.scope!.end);
  let use = rest.indexOf(name);
  while (use >= 0 && /[-\w$.]/.test(rest[use + name.length] ?? '')) use = rest.indexOf(name, use + 1);
  return rest
    .slice(startOfLine(rest, use), Math.max(0, use))
    .match(new RegExp(String.raw`(?<![%@\w.])${SCALAR_TYPE}\b`, 'g'))
    ?.at(-1);
}

/** Fails if the `=` after `name` is followed by a plain value, as in `%limit = 16`. */
export function rejectNamedValue(p: Parser, name: string): void {
  if (p.keyword.endsWith('tail')) return;
  const { start } = p,
    match = p.isFirstOnLine ? null : PLAIN_VALUE.exec(p.text.slice(start, endOfLine(p.text, start)));
  if (match === null) return;
  const [whole, written, value] = match,
    span = { start, end: start + whole.length };
  const known = p.at(Token.Local) ? p.scope!.typeOf(p.localKey) : undefined;
  const guessed = /^(?:@|null)/.test(value) ? 'ptr' : /^[tf]/.test(value) ? 'i1' : value.includes('.') ? 'double' : 'i32';
  const type = written ?? (known && printType(known)) ?? typeAtFirstUse(p, name, span.end) ?? guessed;
  const text = /^i\d+$/.test(type) ? `add ${type} ${value}, 0` : `bitcast ${type} ${value} to ${type}`;
  const what = value.startsWith('%') ? 'a copy of a value' : 'a constant';
  const message = `only the result of an instruction has a name, and ${what} has none; write ${quote(value)} wherever ${quote(name)} is used`;
  reportSlip(p, 'syntax/named-constant', message, span, { title: `Compute it with ${quote(text)}`, ...span, text });
  p.abandon();
}

/** Reports a number that is taken, because code without a label follows a terminator and so starts a block of that number. */
export function reportCodeAfterTerminator(p: Parser, block: Block, { start, end }: Span): void {
  const lineStart = startOfLine(p.text, block.start),
    isFirstOnLine = p.text.slice(lineStart, block.start).trim() === '';
  let label = 'after';
  for (let suffix = 1; p.text.includes(`${label}:`) || p.text.includes(`%${label}`); suffix++) label = `after${suffix}`;
  const at = isFirstOnLine ? lineStart : block.start,
    text = `${label}:${isFirstOnLine ? lineBreakIn(p.text) : ' '}`;
  p.add({
    code: 'verify/duplicate',
    message: `${quote(`%${block.name}`)} is already taken: a terminator ends its block, so the code after it starts an unnamed block, which takes the next number`,
    start,
    end,
    related: { message: 'the unnamed block starts here', start: block.start, end: block.end },
    correction: { title: 'Give the code after the terminator a label', start: at, end: at, text },
  });
}
