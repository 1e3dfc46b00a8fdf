/** What the lints and the passes share for putting a result into words. */
import type { Global, Instruction } from '../ir/values';
import { quote } from '../syntax/parser';
import { escapeOf } from '../syntax/printer';

/** How loudly a rule speaks, unless the user says otherwise. */
export type Level = 'warning' | 'information' | 'hint';

/** An instruction that makes a finding true. */
export interface Evidence {
  readonly instruction: Instruction;
  /** It is shown with a link to the instruction, so it may say "here". */
  readonly note: string;
  /** The function that the instruction is in, if that is another one. */
  readonly owner?: Global;
}

const BREAKS_CODE = /[`\r\n]/;

/** Code in a message. A backtick or a line break in a name is spelled as its escape, so the message is safe as Markdown too. */
export const code = (text: string): string => quote(BREAKS_CODE.test(text) ? text.replace(new RegExp(BREAKS_CODE, 'g'), escapeOf) : text);

/**
 * Stands for "line 12" in a message about the same function. Lines move while a function stays as it is, so the number
 * is filled in only when the message is shown. The marker holds a line break, which no quoted text can.
 */
export const lineOf = ({ start }: { readonly start: number }): string => `\r${start}\r`;

/** Replaces each marker that `lineOf` made. `spell` is given the offset in the function's chunk. */
export const withLines = (message: string, spell: (start: number) => string): string =>
  message.includes('\r') ? message.replace(/\r(\d+)\r/g, (_, start: string) => spell(Number(start))) : message;
