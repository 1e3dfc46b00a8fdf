import type { MetadataNode } from '../ir/metadata';
import type { Chunk } from './chunk';
import { expectNodeNumber } from './parse-metadata';
import { parseNodeBody } from './parse-entities';
import type { Parser } from './parser';
import type { Span } from './problem';

/** A node that someone has asked for. */
interface Entry {
  readonly text: string | undefined;
  /** Null until it is built. */
  node: MetadataNode | undefined | null;
  isAnalysed: boolean;
}

/** Which chunk defines each numbered node, and the nodes that someone has asked for. */
export class MetadataIndex {
  /** By node number. A list only for a number that is defined more than once. */
  private readonly owners: (Chunk | Chunk[] | undefined)[] = [];
  private readonly built = new Map<number, Entry>();
  /** The nodes that the check of each chunk has read. */
  private readonly readBy = new Map<Chunk, Set<number>>();
  /** What the verifier has found of numbered nodes, by the kind of check, or `null` for nothing. Thousands of functions may share one `!tbaa` tag. */
  private readonly verdicts = new Map<string, Map<number, string | null>>();
  private readonly verdictReaders = new Set<Chunk>();
  /** How many definitions repeat a number. */
  private repeats = 0;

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
    for (let i = 0; i < pairs.length; i += 2) if (owners[pairs[i] >>> 0] === undefined) return false;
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
      if (known !== undefined) this.repeats++;
      if (known === undefined) owners[id] = chunk;
      else if (Array.isArray(known)) known.push(chunk);
      else owners[id] = [known, chunk];
    }
  }

  remove(chunk: Chunk): void {
    this.readBy.delete(chunk);
    this.verdictReaders.delete(chunk);
    const triples = chunk.declarations.metadataDefinitions;
    for (let i = 0; i < triples.length; i += 3) {
      const id = triples[i] >>> 0,
        known = this.owners[id];
      if (known === chunk) this.owners[id] = undefined;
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
    const entry = this.entryFor(id, reader);
    if (entry.node === null)
      entry.node = entry.text === undefined ? undefined : p.readApart(this.owners[id >>> 0] as Chunk, entry.text, build);
    return entry.node;
  }

  /** The text of a node's definition, for a check that need not build it. `reader` is checked again when it changes. */
  textFor(id: number, reader: Chunk): string | undefined {
    return this.entryFor(id, reader).text;
  }

  private entryFor(id: number, reader: Chunk | undefined): Entry {
    let entry = this.built.get(id);
    if (entry === undefined) this.built.set(id, (entry = { text: this.textOf(id), node: null, isAnalysed: false }));
    if (reader === undefined) entry.isAnalysed = true;
    else this.noteReading(reader, id);
    return entry;
  }

  private noteReading(reader: Chunk, id: number): void {
    const read = this.readBy.get(reader);
    if (read === undefined) this.readBy.set(reader, new Set<number>().add(id));
    else read.add(id);
  }

  /** Forgets the built nodes among `ids` whose text has changed, and adds their readers to `readers`. Says whether an analysis read one. */
  dropChanged(ids: Iterable<number>, readers: Set<Chunk>): boolean {
    const changed = [...ids].filter(id => this.built.has(id) && this.built.get(id)!.text !== this.textOf(id));
    const wasAnalysed = changed.some(id => this.built.get(id)!.isAnalysed);
    if (changed.length === 0) return false;
    for (const id of changed) this.built.delete(id);
    this.verdicts.clear();
    for (const reader of this.verdictReaders) readers.add(reader);
    for (const [reader, read] of this.readBy) if (changed.some(id => read.has(id))) readers.add(reader);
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
