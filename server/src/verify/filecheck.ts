/** FileCheck ignores a directive that it does not recognise, so a typo in one silently weakens a test. */
import type { Checker } from './checker';

const SUFFIXES = ['NEXT', 'SAME', 'NOT', 'DAG', 'LABEL', 'EMPTY'];

/** A comment that starts with something like a directive: `check` in any case, or any word with a suffix like one of FileCheck's. */
const CANDIDATE =
  /^([ \t]*;+[ \t]*)(check[-\w]*|chekc[-\w]*|chek[-\w]*|chcek[-\w]*|[A-Z][-A-Z\d_]*-(?:next|same|not|dag|label|empty))([ \t]*:|;|\{LITERAL\}:)?(.*)/gim;

/** Listed, not computed: `CHECK-SME`, `CHECK-SAFE` and `CHECK-NOEXT` are as near to a suffix, and are prefixes in real tests. */
const SLIPS = new Map(
  Object.entries({
    NEXT: 'NXT NEX NETX NXET NEXTT NEXY',
    LABEL: 'LABLE LABL LABE LAEBL LBAEL LABELL',
    SAME: 'SMAE SAEM',
    EMPTY: 'EMTPY EMPY',
  }).flatMap(([suffix, slips]) => slips.split(' ').map(slip => [slip, suffix])),
);

/** What the author most likely meant by `word`; the word itself where it may well be a prefix of the test's own. */
function intended(word: string): string {
  const [, head, separator, tail] = /^(.*?)(?:([-_])([A-Za-z]+))?$/.exec(word)!,
    upper = tail?.toUpperCase();
  const suffix = SUFFIXES.find(known => known === upper) ?? SLIPS.get(upper);
  const prefix = /^CHE(?:CK|KC|K)$|^CHCEK$/i.test(head) ? 'CHECK' : head;
  if (suffix === undefined) return tail === undefined ? prefix : word;
  return `${prefix}${prefix === 'CHECK' ? '-' : separator}${suffix}`;
}

const LIKE_DIRECTIVE = /[ \t]*(?:C[Hh][EeCc]|[-\w]+-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY))/y;

/** Compiler output has next to none of these words, and `indexOf` crosses it much faster than a pattern does. */
function mayHaveDirectives(text: string): boolean {
  for (let comment = text.indexOf(';'); comment >= 0; comment = text.indexOf(';', comment + 1)) {
    LIKE_DIRECTIVE.lastIndex = comment + 1;
    if (LIKE_DIRECTIVE.test(text)) return true;
  }
  return false;
}

export function checkDirectives({ chunk: { text }, problems }: Checker): void {
  if (!mayHaveDirectives(text)) return;
  for (const { index, 1: lead, 2: word, 3: ending, 4: rest } of text.matchAll(CANDIDATE)) {
    // Prose has small letters throughout, or after the first: `Check: …`, `check-next`.
    if (!/^[A-Z][A-Z\d]/.test(word) && !/-[A-Z]{3}/.test(word)) continue;
    const meant = intended(word),
      hasSuffix = SUFFIXES.some(suffix => meant.endsWith(`-${suffix}`));
    const isEnded = ending === ':' || ending?.startsWith('{');
    // Without a colon, it is a directive only if IR or a pattern follows, and not a sentence about one.
    const looksLikePattern = /^[ \t]+(?:[@%!#{[]|(?:define|declare|ret|br|call|store|load)\b)/.test(rest);
    if (isEnded ? meant === word : (meant !== 'CHECK' && !hasSuffix) || (ending === undefined && !looksLikePattern)) continue;
    const start = index + lead.length,
      end = start + word.length + (isEnded ? 0 : (ending?.length ?? 0));
    const replacement = isEnded ? meant : `${meant}:`;
    problems.push({
      code: 'lint/filecheck',
      start,
      end,
      isWarning: true,
      message: `FileCheck ignores this line: ${meant === word ? 'a directive needs a colon right after it' : `\`${word}\` looks like a slip for \`${meant}\``}`,
      correction: { title: `Write \`${meant}:\``, start, end, text: replacement },
    });
  }
}
