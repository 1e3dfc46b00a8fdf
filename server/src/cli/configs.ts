import { dirname, relative } from 'node:path';
import { type ConfigFile, configFor } from '../lsp/config-files';
import type { Entry } from './entries';
import { ExitCode, complain } from './terminal';

/** Gives each entry its nearest irlens.json, and reports each problem in those once. */
export function withConfigs(entries: readonly Entry[]): Entry[] {
  const byFolder = new Map<string, ConfigFile | undefined>(),
    reported = new Set<string>();
  return entries.map(entry => {
    const folder = dirname(entry.path);
    if (!byFolder.has(folder)) byFolder.set(folder, configFor(entry.path));
    const config = byFolder.get(folder);
    if (config === undefined) return entry;
    for (const { range, message } of reported.has(config.path) ? [] : config.problems)
      complain(`${relative('.', config.path)}:${range.start.line + 1}:${range.start.character + 1}: ${message}`, ExitCode.Failed);
    reported.add(config.path);
    return { ...entry, config };
  });
}
