/** The findings that a document shows, by chunk, with their counts. */
import type { Chunk } from '../syntax/chunk';
import type { Entry } from './reports';
import type { Severity } from './settings';

export type Counts = Record<Severity, number>;

export const noCounts = (): Counts => ({ error: 0, warning: 0, information: 0, hint: 0 });

export const totalOf = ({ error, warning, information, hint }: Counts): number => error + warning + information + hint;

const NO_ENTRIES: readonly Entry[] = [];

export class ShownFindings {
  readonly counts = noCounts();
  private readonly byChunk = new Map<Chunk, readonly Entry[]>();

  in(chunk: Chunk): readonly Entry[] {
    return this.byChunk.get(chunk) ?? NO_ENTRIES;
  }

  has(chunk: Chunk): boolean {
    return this.byChunk.has(chunk);
  }

  set(chunk: Chunk, entries: readonly Entry[]): void {
    for (const { severity } of this.in(chunk)) this.counts[severity]--;
    for (const { severity } of entries) this.counts[severity]++;
    if (entries.length > 0) this.byChunk.set(chunk, entries);
    else this.byChunk.delete(chunk);
  }

  clear(): void {
    this.byChunk.clear();
    Object.assign(this.counts, noCounts());
  }
}
