/** The files that a command's paths stand for. */
import { fstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../document/config-file';
import { reasonOf } from './terminal';

/** A file to read, or a path that could not be looked at. */
export interface Entry {
  readonly path: string;
  /** 0 where it is not known, as for a pipe. */
  readonly size: number;
  readonly failure?: string;
  /** What the nearest irlens.json says. */
  readonly config?: Config;
}

/** Just under the longest string that V8 can make. */
const MAX_BYTES = 500 * 2 ** 20;

export function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) throw new Error(`irlens reads files of up to ${MAX_BYTES / 2 ** 20} MB`);
}

export function entriesAt(path: string, isLink = false): Entry[] {
  try {
    const status = path === '-' ? fstatSync(0) : statSync(path);
    checkSize(status.size);
    if (!status.isDirectory()) return [{ path, size: status.size }];
    // A link is not followed into a folder, since that may lead round in a circle.
    if (isLink) return [];
    return readdirSync(path, { withFileTypes: true })
      .filter(entry => entry.isDirectory() || entry.name.endsWith('.ll'))
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap(entry => entriesAt(join(path, entry.name), entry.isSymbolicLink()));
  } catch (error) {
    return [{ path, size: 0, failure: reasonOf(error) }];
  }
}

/** The path with its symbolic links resolved, if it is that of a file with text in it. A pipe has no such path. */
export const realPathOf = ({ path, size }: Entry): string => (path === '-' || size === 0 ? path : realpathSync.native(path));

/** Keeps the first of several paths to one file. A diff that changed a file twice would not apply. */
export function distinct(entries: readonly Entry[]): Entry[] {
  const byFile = new Map<string, Entry>();
  for (const entry of entries) {
    const file = realPathOf(entry);
    if (!byFile.has(file)) byFile.set(file, entry);
  }
  return [...byFile.values()];
}

export const totalSize = (entries: readonly Entry[]): number => entries.reduce((sum, { size }) => sum + size, 0);
export const largestSize = (entries: readonly Entry[]): number => entries.reduce((most, { size }) => Math.max(most, size), 0);
