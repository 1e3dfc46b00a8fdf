import { pathToFileURL } from 'node:url';
import { type Report, allReports } from '../ide/reports';
import { toDiagnostic } from '../lsp/diagnostics';
import type { Input } from './inputs';
import { toSarif } from './sarif';
import { ExitCode, clearProgress, raiseExitCode } from './terminal';
import { formatText } from './text-format';

export const FORMATS = ['text', 'json', 'sarif'] as const;

export function check(inputs: Iterable<Input>, format: (typeof FORMATS)[number], deniesFindings: boolean): void {
  const files: { path: string; reports: Report[] }[] = [];
  for (const input of inputs) {
    input.document.work();
    const reports = allReports(input.document);
    if (reports.some(({ severity, isAdvisory }) => (deniesFindings && !isAdvisory) || severity === 'error')) raiseExitCode(ExitCode.Errors);
    clearProgress();
    if (format === 'text') process.stdout.write(formatText(input, reports, process.stdout));
    else files.push({ path: input.path, reports });
  }
  if (format === 'text') return;
  const result =
    format === 'sarif'
      ? toSarif(files)
      : files.map(({ path, reports }) => {
          const uri = pathToFileURL(path).href;
          return { path, diagnostics: reports.map(report => toDiagnostic(report, uri)) };
        });
  process.stdout.write(`${JSON.stringify(result)}\n`);
}
