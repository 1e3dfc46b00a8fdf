/** The part of a large module that says most about a few functions, found without reading the other bodies. */
import { hasLocalLinkage } from '../analysis/memory/effects';
import type { Global } from '../ir/values';
import { usageOf } from '../analysis/propagation/usage';
import type { Chunk } from '../syntax/chunk';
import type { SourceModule } from '../syntax/source-module';
import { type CheckedChunk, isSound } from '../verify/chunk';

/** Beyond the functions themselves. Reading and solving this much takes some 20 ms from cold. */
const MOST_CHARACTERS = 40_000;

export class Surroundings {
  /** Every chunk whose unread text or assembly may name a global, and those that edits have replaced since. */
  private readonly namers = new Map<Global, Chunk[]>();
  private readonly skimmed = new WeakSet<Chunk>();

  /** It serves until a global is defined or removed, since assembly names only those that exist. */
  constructor(
    private readonly source: SourceModule,
    private readonly check: (chunk: Chunk) => CheckedChunk,
  ) {}

  /** The chunks, with the callers of their internal functions and then the functions whose results they take, as far as those fit. */
  of(centre: readonly Chunk[]): Set<Chunk> {
    this.skimNewChunks();
    const functions = centre.flatMap(chunk => this.check(chunk).functions.filter(isSound)),
      chunks = new Set(centre);
    const callers = functions.filter(({ body }) => hasLocalLinkage(body.definition)).map(({ body }) => this.chunksNaming(body.global));
    const callees = functions
      .flatMap(({ body }) => usageOf(body).reads)
      .map(global => this.source.symbolOf(global).definitions.map(({ chunk }) => chunk));
    let room = MOST_CHARACTERS;
    for (const group of [...callers, ...callees]) {
      const size = group.reduce((sum, chunk) => sum + (chunks.has(chunk) ? 0 : chunk.text.length), 0);
      if (size > room) continue;
      room -= size;
      for (const chunk of group) chunks.add(chunk);
    }
    return chunks;
  }

  /** Whether text outside `chunks` may name the global. */
  isNamedOutside(global: Global, chunks: ReadonlySet<Chunk>): boolean {
    return this.chunksNaming(global).some(chunk => !chunks.has(chunk));
  }

  private skimNewChunks(): void {
    const { source, skimmed } = this;
    for (const chunk of source.chunks) {
      const { functions, isRead, hasAssembly } = chunk.declarations;
      if ((functions.length === 0 && isRead && !hasAssembly) || skimmed.has(chunk)) continue;
      skimmed.add(chunk);
      const add = (global: Global): void => {
        const chunks = this.namers.get(global);
        if (chunks === undefined) this.namers.set(global, [chunk]);
        else if (chunks[chunks.length - 1] !== chunk) chunks.push(chunk);
      };
      source.forEachPossibleGlobal(chunk.text, add);
      source.globalsInAssemblyOf(chunk.text).forEach(add);
    }
  }

  private chunksNaming(global: Global): Chunk[] {
    return [...(this.namers.get(global) ?? []).filter(({ index }) => index >= 0), ...this.source.symbolOf(global).users];
  }
}
