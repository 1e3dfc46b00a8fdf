/** SARIF 2.1.0, with what GitHub's code scanning asks for. */
import type { Range } from 'vscode-languageserver-textdocument';
import { version } from '../../../package.json';
import type { Report } from '../document/reports';
import { type Input, functionNameAt, lineText } from './input';
import { manualEntries } from './manual';
import { sarifUri } from './paths';

/** Code scanning refuses a run with more results than this. */
export const MOST_RESULTS = 25_000;
/** It also limits a rule's descriptions. */
const MOST_DESCRIPTION = 1024;
const MOST_HASHED_COLUMNS = 1000;

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', information: 'note', hint: 'note' };

export interface SarifResult {
  readonly ruleId: string;
  readonly level: string;
  readonly message: object;
  readonly locations: readonly object[];
  readonly relatedLocations: readonly object[];
  readonly partialFingerprints: { readonly primaryLocationLineHash: string };
}

function locationOf(uri: string, { start, end }: Range): object {
  const region = { startLine: start.line + 1, startColumn: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
const plain = (message: string): object => ({ text: message.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') });

/** Turns a file's reports into results. Call it in the order of the text, which tells equal lines apart. */
export function sarifResults(input: Input): (report: Report) => SarifResult {
  const { createHash }: typeof import('node:crypto') = require('node:crypto');
  const uri = sarifUri(input.path, process.cwd()),
    occurrences = new Map<string, number>();
  // It holds no line number, indentation or numbered name, since all of those change when other lines do.
  const fingerprintOf = ({ code, range: { start } }: Report): string => {
    const line = lineText(input, start.line, 0, MOST_HASHED_COLUMNS).replace(/(?<=[%@!#])\d+|\s+/g, '');
    const hash = createHash('sha256')
      .update(`${uri}\n${code}\n${functionNameAt(input, start.line)}\n${line}`)
      .digest('hex')
      .slice(0, 16);
    occurrences.set(hash, (occurrences.get(hash) ?? 0) + 1);
    return `${hash}:${occurrences.get(hash)}`;
  };
  return report => ({
    ruleId: report.code,
    level: LEVELS[report.severity],
    message: plain(report.message),
    locations: [locationOf(uri, report.range)],
    relatedLocations: report.related.map((other, id) => ({ id, ...locationOf(uri, other.range), message: plain(other.message) })),
    partialFingerprints: { primaryLocationLineHash: fingerprintOf(report) },
  });
}

export function toSarif(results: readonly SarifResult[]): object {
  const codes = [...new Set(results.map(result => result.ruleId))].toSorted();
  const rules = manualEntries(codes).map(({ code, sentence, paragraph, markdown }) => ({
    id: code,
    shortDescription: { text: sentence.slice(0, MOST_DESCRIPTION) },
    fullDescription: { text: paragraph.slice(0, MOST_DESCRIPTION) },
    help: { text: markdown, markdown },
  }));
  return {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'irlens', version, rules } }, columnKind: 'utf16CodeUnits', results }],
  };
}
