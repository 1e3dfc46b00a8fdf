import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Range } from 'vscode-languageserver-textdocument';
import { version } from '../../../package.json';
import type { Report } from '../document/reports';

const LEVELS = { error: 'error', warning: 'warning', information: 'note', hint: 'note' };

function locationOf(path: string, { start, end }: Range): object {
  // Code-scanning services match a relative path against the repository.
  const uri = isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/');
  const region = { startLine: start.line + 1, startColumn: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
const plain = (message: string): object => ({ text: message.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') });

export function toSarif(files: readonly { path: string; reports: readonly Report[] }[]): object {
  const results = files.flatMap(({ path, reports }) =>
    reports.map(({ code, severity, message, range, related }) => ({
      ruleId: code,
      level: LEVELS[severity],
      message: plain(message),
      locations: [locationOf(path, range)],
      relatedLocations: related.map((other, id) => ({ id, ...locationOf(path, other.range), message: plain(other.message) })),
    })),
  );
  const rules = [...new Set(results.map(result => result.ruleId))].toSorted().map(id => ({ id }));
  return { version: '2.1.0', runs: [{ tool: { driver: { name: 'irlens', version, rules } }, columnKind: 'utf16CodeUnits', results }] };
}
