import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
// Types only: the command line prints these too, and must not load the protocol library.
import type { Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import type { Report, Severity } from '../document/reports';

const SEVERITIES: Record<Severity, DiagnosticSeverity> = { error: 1, warning: 2, information: 3, hint: 4 };
const UNNECESSARY = 1;

/** The manual is installed beside `dist/`. */
const MANUAL = pathToFileURL(join(__dirname, '..', 'docs')).href;
/** The pages on which each rule has a heading, by group. */
const RULE_PAGES: Record<string, string | undefined> = {
  dse: 'dead-stores',
  sccp: 'constants',
  instcombine: 'rules',
  lint: 'mistakes',
  mem2reg: 'cleaning-up',
  simplifycfg: 'cleaning-up',
};
/** The lints that are explained with their subject, on another page. */
const OTHER_PAGES: readonly (readonly [codePrefix: string, page: string])[] = [
  ['lint/filecheck', 'filecheck'],
  ['lint/old-form', 'errors'],
  ['lint/foreign-metadata', 'pasting'],
  ['lint/unknown-rule', 'settings'],
];

export function entryFor(code: string): Diagnostic['codeDescription'] {
  const [group, rule] = code.split('/'),
    page = OTHER_PAGES.find(([prefix]) => code.startsWith(prefix))?.[1] ?? RULE_PAGES[group];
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
