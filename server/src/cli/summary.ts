/** What `check` has found, counted over all its files. */
import { SEVERITIES, type Severity } from '../document/settings';
import type { SarifResult } from './sarif';

const NOUNS: Record<Severity, readonly [one: string, several: string]> = {
  error: ['error', 'errors'],
  warning: ['warning', 'warnings'],
  information: ['information', 'information'],
  hint: ['hint', 'hints'],
};
const MOST_RULES_LISTED = 5;

export interface Summary {
  files: number;
  readonly bySeverity: Record<Severity, number>;
  readonly byCode: Map<string, number>;
  /** SARIF is printed at the end, since it puts the gravest results of all files first. */
  readonly results: Record<Severity, SarifResult[]>;
}

export const emptySummary = (): Summary => ({
  files: 0,
  bySeverity: { error: 0, warning: 0, information: 0, hint: 0 },
  byCode: new Map(),
  results: { error: [], warning: [], information: [], hint: [] },
});

/** Keeps at most `mostResults` SARIF results of each severity. */
export function addTo(total: Summary, part: Summary, mostResults: number): void {
  total.files += part.files;
  for (const [code, count] of part.byCode) total.byCode.set(code, (total.byCode.get(code) ?? 0) + count);
  for (const severity of SEVERITIES) {
    total.bySeverity[severity] += part.bySeverity[severity];
    const results = total.results[severity];
    for (const result of part.results[severity].slice(0, mostResults - results.length)) results.push(result);
  }
}

/** With commas between the thousands. `toLocaleString` would first load its locale, which takes longer than a small check. */
export const grouped = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');

const counted = (count: number, [one, several]: readonly [string, string]): string => `${grouped(count)} ${count === 1 ? one : several}`;

/** The end of the text format: the counts of the severities that are printed, then the commonest rules. A clean run stays silent. */
export function summaryText({ files, bySeverity, byCode }: Summary, least: Severity): string {
  if (byCode.size === 0) return '';
  const printed = SEVERITIES.slice(0, SEVERITIES.indexOf(least) + 1);
  const counts = printed.map(severity => counted(bySeverity[severity], NOUNS[severity])).join(', ');
  const commonest = [...byCode].toSorted(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1)).slice(0, MOST_RULES_LISTED);
  const width = grouped(commonest[0][1]).length;
  const rows = commonest.map(([code, count]) => `  ${grouped(count).padStart(width)}  ${code}\n`);
  return `\n${counts} in ${counted(files, ['file', 'files'])}. The commonest rules:\n${rows.join('')}`;
}
