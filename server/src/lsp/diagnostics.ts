import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
// Types only: the command line prints these too, and must not load the protocol library.
import type { Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import type { Report, Severity } from '../document/reports';

const SEVERITIES: Record<Severity, DiagnosticSeverity> = { error: 1, warning: 2, information: 3, hint: 4 };
const UNNECESSARY = 1;

/** The manual is installed beside `dist/`. */
const MANUAL = pathToFileURL(join(__dirname, '..', 'docs')).href;
const PAGES: Record<string, string | undefined> = { instcombine: 'rules', lint: 'rules', dse: 'findings', sccp: 'findings' };

export function entryFor(code: string): Diagnostic['codeDescription'] {
  const [group, rule] = code.split('/'),
    page = code === 'lint/filecheck' || code === 'lint/old-form' ? undefined : PAGES[group];
  return { href: page === undefined ? `${MANUAL}/errors.md` : `${MANUAL}/${page}.md#${rule}` };
}

export function toDiagnostic({ range, severity, code, message, isFaded, related }: Report, uri: string): Diagnostic {
  return {
    range,
    severity: SEVERITIES[severity],
    code,
    codeDescription: entryFor(code),
    source: 'irlens',
    message,
    tags: isFaded ? [UNNECESSARY] : undefined,
    relatedInformation:
      related.length === 0 ? undefined : related.map(other => ({ location: { uri, range: other.range }, message: other.message })),
  };
}
