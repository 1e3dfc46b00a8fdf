/** FileCheck ignores a directive that it does not recognise, so a typo or a forgotten prefix silently weakens a test. */
import leven from 'leven';
import { code } from '../../analysis/wording';
import type { Problem, Span } from '../../syntax/problem';
import { SUFFIX, SUFFIXES } from './directives';
import { type Piece, cachedByPiece } from './pieces';

export interface IgnoredLines {
  readonly slips: readonly Problem[];
  /** Well-formed directives whose prefix nothing enables. */
  readonly disabled: readonly (Span & { readonly prefix: string })[];
}

const NONE: IgnoredLines = { slips: [], disabled: [] };

/** A comment's first word, what ends that word, and the rest of the line. */
const COMMENT = /^([ \t]*;+[ \t]*)([A-Za-z][-\w]*)([ \t]*:|;|\{LITERAL\}:)?(.*)/gm;
const WITH_SUFFIX = new RegExp(`^(.+?)(${SUFFIX})?$`);
/** Without a colon, a line is a directive only if IR or a pattern follows, and not a sentence about one. */
const LIKE_PATTERN = /^[ \t]+(?:[@%!#{[]|(?:define|declare|ret|br|call|store|load)\b)/;
const LIKE_DIRECTIVE = /[ \t]*(?:C[Hh][EeCc]|[-\w]+-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY))/y;
/** Authors put such a word into a prefix to turn its lines off. */
const TURNED_OFF = /(?:^|[-_])(?:TODO|FIXME|XFAIL|DISABLED?|SKIP|COM|NOTE|DONT|XXX)(?:$|[-_])/i;

/** Without `RUN:` lines only these count: `CHECK-SME`, `CHECK-SAFE` and `CHECK-NOEXT` are as near to a suffix, and are real prefixes. */
const SLIPS = new Map(
  Object.entries({
    NEXT: 'NXT NEX NETX NXET NEXTT NEXY',
    LABEL: 'LABLE LABL LABE LAEBL LBAEL LABELL',
    SAME: 'SMAE SAEM',
    EMPTY: 'EMTPY EMPY',
  }).flatMap(([suffix, slips]) => slips.split(' ').map(slip => [slip, suffix])),
);

const sorted = (word: string): string => [...word].toSorted().join('');
/** One letter is wrong, missing or extra, or the letters are out of order. */
const isNear = (word: string, known: string): boolean => leven(word, known) <= 1 || sorted(word) === sorted(known);

/** What the author most likely meant by `word`; the word itself where it may well be a prefix of the test's own. */
function intended(word: string, enabled: ReadonlySet<string> | undefined): string {
  const [, head, separator, tail] = /^(.*?)(?:([-_])([A-Za-z]+))?$/.exec(word)!;
  const upper = tail?.toUpperCase();
  const isCheck = /^CHE(?:CK|KC|K)$|^CHCEK$/i.test(head) && !enabled?.has(head);
  const prefix = isCheck ? 'CHECK' : head;
  if (tail === undefined) return prefix;
  if (TURNED_OFF.test(tail)) return word;
  const isEnabled = enabled?.has(prefix) ?? prefix === 'CHECK';
  const isOwn = enabled === undefined ? /^CHECK/i.test(prefix) || (separator === '-' && SUFFIXES.includes(upper)) : isEnabled;
  if (!isEnabled && !isOwn) return word;
  const suffix = SUFFIXES.find(known => known === upper) ?? SLIPS.get(upper) ?? (enabled && SUFFIXES.find(known => isNear(upper, known)));
  return suffix === undefined ? word : `${prefix}${isEnabled ? '-' : separator}${suffix}`;
}

/** Compiler output has next to none of these words, and `indexOf` crosses it much faster than a pattern does. */
function mayHaveDirectives(text: string): boolean {
  for (let comment = text.indexOf(';'); comment >= 0; comment = text.indexOf(';', comment + 1)) {
    LIKE_DIRECTIVE.lastIndex = comment + 1;
    if (LIKE_DIRECTIVE.test(text)) return true;
  }
  return false;
}

function slip(start: number, word: string, meant: string, ending: string | undefined, isEnded: boolean): Problem {
  const end = start + word.length + (isEnded ? 0 : (ending?.length ?? 0));
  const reason = meant === word ? 'a directive needs a colon right after it' : `${code(word)} looks like a slip for ${code(meant)}`;
  return {
    code: 'lint/filecheck',
    start,
    end,
    isWarning: true,
    message: `FileCheck ignores this line: ${reason}`,
    correction: { title: `Write ${code(`${meant}:`)}`, start, end, text: isEnded ? meant : `${meant}:` },
  };
}

/** `enabled` has the prefixes of the `RUN:` lines, where all are known. */
export const ignoredLinesIn = cachedByPiece(({ text }: Piece, enabled: ReadonlySet<string> | undefined): IgnoredLines => {
  if (enabled === undefined && !mayHaveDirectives(text)) return NONE;
  const slips: Problem[] = [];
  const disabled: IgnoredLines['disabled'][number][] = [];
  const isRead = (word: string): boolean => enabled !== undefined && (enabled.has(word) || enabled.has(WITH_SUFFIX.exec(word)![1]));
  for (const { index, 1: lead, 2: word, 3: ending, 4: rest } of text.matchAll(COMMENT)) {
    const isEnded = ending === ':' || ending === '{LITERAL}:';
    // Prose has small letters throughout, or after the first: `Check: …`, `check-next`.
    if ((isEnded && isRead(word)) || (!/^[A-Z][A-Z\d]/.test(word) && !/-[A-Z]{3}/.test(word))) continue;
    if (ending === undefined && !LIKE_PATTERN.test(rest)) continue;
    const start = index + lead.length;
    const meant = isRead(word) ? word : intended(word, enabled);
    const wouldBeRead = enabled === undefined ? meant === 'CHECK' || WITH_SUFFIX.exec(meant)![2] !== undefined : isRead(meant);
    if (wouldBeRead && (meant !== word || !isEnded)) {
      slips.push(slip(start, word, meant, ending, isEnded));
    } else if (isEnded && enabled !== undefined) {
      const [, prefix, suffix] = WITH_SUFFIX.exec(word)!;
      const head = prefix.split(/[-_]/)[0];
      const isDirective = suffix !== undefined || head === 'CHECK' || enabled.has(head);
      if (isDirective && !TURNED_OFF.test(prefix)) disabled.push({ prefix, start, end: start + prefix.length });
    }
  }
  return { slips, disabled };
});
