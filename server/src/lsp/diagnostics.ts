// Types only: the command line prints these too, and must not load the protocol library.
import type { Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import type { Report, Severity } from '../ide/reports';

const SEVERITIES: Record<Severity, DiagnosticSeverity> = { error: 1, warning: 2, information: 3, hint: 4 };
const UNNECESSARY = 1;

export function toDiagnostic({ range, severity, code, message, isFaded, related }: Report, uri: string): Diagnostic {
  return {
    range, severity: SEVERITIES[severity], code, source: 'irlens', message,
    tags: isFaded ? [UNNECESSARY] : undefined,
    relatedInformation: related.length === 0 ? undefined : related.map(other => ({ location: { uri, range: other.range }, message: other.message })),
  };
}
