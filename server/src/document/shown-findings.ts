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
  private inOrder: readonly Chunk[] | undefined = undefined;

  /** Those that have entries, in the order of the text. No edit changes the order of the chunks that it keeps. */
  get chunks(): readonly Chunk[] {
    return (this.inOrder ??= [...this.byChunk.keys()].toSorted((a, b) => a.index - b.index));
  }

  in(chunk: Chunk): readonly Entry[] {
    return this.byChunk.get(chunk) ?? NO_ENTRIES;
  }

  has(chunk: Chunk): boolean {
    return this.byChunk.has(chunk);
  }

  set(chunk: Chunk, entries: readonly Entry[]): void {
    const hasEntries = entries.length > 0;
    if (hasEntries !== this.has(chunk)) this.inOrder = undefined;
    for (const { severity } of this.in(chunk)) this.counts[severity]--;
    for (const { severity } of entries) this.counts[severity]++;
    if (hasEntries) this.byChunk.set(chunk, entries);
    else this.byChunk.delete(chunk);
  }

  clear(): void {
    this.byChunk.clear();
    this.inOrder = undefined;
    Object.assign(this.counts, noCounts());
  }
}
