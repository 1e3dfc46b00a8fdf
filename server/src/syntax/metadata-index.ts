import { appended } from '../ir/lists';
import type { MetadataNode } from '../ir/metadata';
import type { Chunk } from './chunk';
import { expectNodeNumber } from './parse-metadata';
import { parseNodeBody } from './parse-entities';
import type { Parser } from './parser';
import type { Span } from './problem';

/** A node that someone has asked for. */
interface Entry {
  readonly node: MetadataNode | undefined;
  isAnalysed: boolean;
}

/** JavaScript takes 2³² − 1 for a property, not an index, so that number does not count towards an array's length. */
const countOf = (id: number): number => (id === 2 ** 32 - 1 ? 0 : 1);

/** Which chunk defines each numbered node, and the nodes that someone has asked for. */
export class MetadataIndex {
  /** By node number. A list only for a number that is defined more than once. */
  private readonly owners: (Chunk | Chunk[] | undefined)[] = [];
  private readonly built = new Map<number, Entry>();
  /** The nodes that the check of each chunk has read. One may be listed several times. */
  private readonly readBy = new Map<Chunk, number[]>();
  /** By the kind of check, what is wrong with each numbered node, or `null`. Thousands of functions may share one `!tbaa` tag. */
  private readonly verdicts = new Map<string, Map<number, string | null>>();
  private readonly verdictReaders = new Set<Chunk>();
  /** How many definitions repeat a number. */
  private repeats = 0;
  /** How many of the places in `owners` are taken. */
  private definedCount = 0;

  get hasRepeats(): boolean {
    return this.repeats > 0;
  }

  /** They hold until a built node changes, and `reader` is then checked again. */
  verdictsFor(kind: string, reader: Chunk): Map<number, string | null> {
    this.verdictReaders.add(reader);
    let verdicts = this.verdicts.get(kind);
    if (verdicts === undefined) this.verdicts.set(kind, (verdicts = new Map()));
    return verdicts;
  }

  /** How many definitions the number has. */
  count(id: number): number {
    const owner = this.owners[id >>> 0];
    return owner === undefined ? 0 : Array.isArray(owner) ? owner.length : 1;
  }

  /** Whether every node in a unit's `metadataReferences` is defined. */
  definesAll(pairs: Int32Array): boolean {
    const { owners } = this;
    // LLVM numbers nodes without gaps, and the owners need then not be fetched from memory.
    const hasGaps = this.definedCount !== owners.length;
    for (let i = 0; i < pairs.length; i += 2) {
      const id = pairs[i] >>> 0;
      if ((hasGaps || id >= owners.length) && owners[id] === undefined) return false;
    }
    return true;
  }

  ownersOf(id: number): readonly Chunk[] {
    const owner = this.owners[id >>> 0] ?? [];
    return Array.isArray(owner) ? [...owner] : [owner];
  }

  add(chunk: Chunk): void {
    const { owners } = this,
      triples = chunk.declarations.metadataDefinitions;
    for (let i = 0; i < triples.length; i += 3) {
      const id = triples[i] >>> 0,
        known = id < owners.length ? owners[id] : undefined;
      if (known === undefined) {
        owners[id] = chunk;
        this.definedCount += countOf(id);
      } else {
        if (Array.isArray(known)) known.push(chunk);
        else owners[id] = [known, chunk];
        this.repeats++;
      }
    }
  }

  remove(chunk: Chunk): void {
    this.readBy.delete(chunk);
    this.verdictReaders.delete(chunk);
    const triples = chunk.declarations.metadataDefinitions;
    for (let i = 0; i < triples.length; i += 3) {
      const id = triples[i] >>> 0,
        known = this.owners[id];
      if (known === chunk) {
        this.owners[id] = undefined;
        this.definedCount -= countOf(id);
      }
      if (!Array.isArray(known)) continue;
      this.repeats--;
      known.splice(known.lastIndexOf(chunk), 1);
      if (known.length === 1) this.owners[id] = known[0];
    }
  }

  /**
   * Builds a node, for the check of the chunk `reader` or else for an analysis. The parser must not be in the middle
   * of a unit.
   */
  node(p: Parser, id: number, reader?: Chunk): MetadataNode | undefined {
    let entry = this.built.get(id);
    if (entry === undefined) {
      const text = this.textOf(id),
        node = text === undefined ? undefined : p.readApart(this.owners[id >>> 0] as Chunk, text, build);
      this.built.set(id, (entry = { node, isAnalysed: false }));
    }
    if (reader === undefined) entry.isAnalysed = true;
    else this.noteReading(reader, id);
    return entry.node;
  }

  /** The text of a node's definition, for a check that need not build it. `reader` is checked again when it changes. */
  textFor(id: number, reader: Chunk): string | undefined {
    this.noteReading(reader, id);
    return this.textOf(id);
  }

  /** Call before a chunk is checked, since it will then read its nodes again. */
  forgetReader(reader: Chunk): void {
    this.readBy.delete(reader);
  }

  private noteReading(reader: Chunk, id: number): void {
    this.readBy.set(reader, appended(this.readBy.get(reader), id));
  }

  /** The text of each node that some chunks of the index define, or undefined for one that has several definitions. */
  textsIn(chunks: readonly Chunk[]): Map<number, string | undefined> {
    const texts = new Map<number, string | undefined>();
    for (const { declarations, text } of chunks) {
      const triples = declarations.metadataDefinitions;
      for (let i = 0; i < triples.length; i += 3)
        texts.set(triples[i], this.count(triples[i]) === 1 ? text.slice(triples[i + 1], triples[i + 2]) : undefined);
    }
    return texts;
  }

  /** Forgets those of `ids` whose text may not be what it was, and adds their readers to `readers`. Says whether an analysis read one. */
  dropChanged(ids: Iterable<number>, before: ReadonlyMap<number, string | undefined>, readers: Set<Chunk>): boolean {
    const edited = [...ids],
      after = this.textsIn([...new Set(edited.flatMap(id => (this.count(id) === 1 ? this.ownersOf(id) : [])))]);
    const changed = new Set(edited.filter(id => !before.has(id) || before.get(id) !== after.get(id)));
    if (changed.size === 0) return false;
    for (const [reader, read] of this.readBy) if (read.some(id => changed.has(id))) readers.add(reader);
    const dropped = [...changed].filter(id => this.built.has(id)),
      wasAnalysed = dropped.some(id => this.built.get(id)!.isAnalysed);
    if (dropped.length === 0) return false;
    for (const id of dropped) this.built.delete(id);
    this.verdicts.clear();
    for (const reader of this.verdictReaders) readers.add(reader);
    return wasAnalysed;
  }

  /** Call when the same text may now read differently. */
  dropAll(): void {
    this.built.clear();
    this.verdicts.clear();
  }

  /** Where a chunk first defines a node. */
  spanIn(chunk: Chunk, id: number): Span {
    const triples = chunk.declarations.metadataDefinitions;
    let i = 0;
    while (triples[i] !== id) i += 3;
    return { start: triples[i + 1], end: triples[i + 2] };
  }

  private textOf(id: number): string | undefined {
    const chunk = this.owners[id >>> 0];
    if (chunk === undefined || Array.isArray(chunk)) return undefined;
    // The numbers in a chunk mostly rise one by one.
    const triples = chunk.declarations.metadataDefinitions,
      guess = 3 * (id - triples[0]);
    if (guess >= 0 && guess < triples.length && triples[guess] === id) return chunk.text.slice(triples[guess + 1], triples[guess + 2]);
    const { start, end } = this.spanIn(chunk, id);
    return chunk.text.slice(start, end);
  }
}

function build(p: Parser): MetadataNode | undefined {
  p.buildsMetadata = true;
  expectNodeNumber(p);
  const node = parseNodeBody(p);
  return p.unit.problems.length === 0 ? node : undefined;
}
