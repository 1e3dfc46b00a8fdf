import { pathToFileURL } from 'node:url';
import { finalReports } from '../document/file-reports';
import type { Report } from '../document/reports';
import type { Severity } from '../document/settings';
import { toDiagnostic } from '../lsp/diagnostics';
import type { Input } from './input';
import type { Output } from './output';
import { MOST_RESULTS, sarifResults } from './sarif';
import { emptySummary } from './summary';
import { ExitCode } from './terminal';
import { textOf } from './text-format';

export const FORMATS = ['text', 'json', 'sarif'] as const;

export interface CheckOptions {
  readonly command: 'check';
  readonly format: (typeof FORMATS)[number];
  /** The least severity that is printed. */
  readonly least: Severity;
  readonly deniesFindings: boolean;
  readonly isColoured: boolean;
}

/** Prints one file's part of the output, and sends its counts. */
export function check(input: Input, { format, least, deniesFindings, isColoured }: CheckOptions, output: Output): void {
  const summary = { ...emptySummary(), files: 1 };
  let code = ExitCode.Fine;
  function* reports(): Generator<Report> {
    for (const report of finalReports(input.file, least)) {
      if (report.severity === 'error' || (deniesFindings && !report.isAdvisory)) code = ExitCode.Errors;
      summary.bySeverity[report.severity]++;
      summary.byCode.set(report.code, (summary.byCode.get(report.code) ?? 0) + 1);
      yield report;
    }
  }
  if (format === 'sarif') {
    const resultOf = sarifResults(input);
    for (const report of reports()) {
      const results = summary.results[report.severity];
      if (results.length < MOST_RESULTS) results.push(resultOf(report));
    }
  } else {
    output.print(format === 'json' ? jsonOf(input, reports()) : textOf(input, reports(), isColoured));
  }
  output.send({ kind: 'exit', code });
  output.send({ kind: 'summary', summary });
}

/** One element of the array, on a line of its own. It comes in pieces, since it may be longer than a string can be. */
function* jsonOf({ path }: Input, reports: Iterable<Report>): Generator<string> {
  const uri = pathToFileURL(path).href;
  let count = 0;
  yield `{"path":${JSON.stringify(path)},"diagnostics":[`;
  for (const report of reports) yield (count++ > 0 ? ',' : '') + JSON.stringify(toDiagnostic(report, uri));
  yield ']}\n';
}
