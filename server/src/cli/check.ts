import { pathToFileURL } from 'node:url';
import { type Report, finalReports } from '../document/reports';
import { toDiagnostic } from '../lsp/diagnostics';
import type { Input } from './inputs';
import { print } from './output';
import { toSarif } from './sarif';
import { ExitCode, raiseExitCode } from './terminal';
import { textOf } from './text-format';

export const FORMATS = ['text', 'json', 'sarif'] as const;

export function check(inputs: Iterable<Input>, format: (typeof FORMATS)[number], deniesFindings: boolean): void {
  function* reportsOf({ document }: Input): Generator<Report> {
    for (const report of finalReports(document)) {
      if (report.severity === 'error' || (deniesFindings && !report.isAdvisory)) raiseExitCode(ExitCode.Errors);
      yield report;
    }
  }
  if (format === 'json') {
    const pieces = jsonOf(inputs, reportsOf);
    // On a terminal, progress would overwrite an unfinished line.
    return print(process.stdout.isTTY ? [...pieces] : pieces, process.stdout);
  }
  if (format === 'sarif') {
    const files = Array.from(inputs, input => ({ path: input.path, reports: [...reportsOf(input)] }));
    return print([JSON.stringify(toSarif(files)), '\n'], process.stdout);
  }
  for (const input of inputs) print(textOf(input, reportsOf(input), process.stdout), process.stdout);
}

/** In pieces, since the whole may be longer than a string can be. */
function* jsonOf(inputs: Iterable<Input>, reportsOf: (input: Input) => Iterable<Report>): Generator<string> {
  let files = 0;
  yield '[';
  for (const input of inputs) {
    const uri = pathToFileURL(input.path).href;
    let count = 0;
    yield `${files++ > 0 ? ',' : ''}{"path":${JSON.stringify(input.path)},"diagnostics":[`;
    for (const report of reportsOf(input)) yield (count++ > 0 ? ',' : '') + JSON.stringify(toDiagnostic(report, uri));
    yield ']}';
  }
  yield ']\n';
}
