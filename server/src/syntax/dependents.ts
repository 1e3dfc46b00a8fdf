/** What else has to be checked again after an edit. */
import type { Chunk, Unit } from './chunk';
import type { MetadataIndex } from './metadata-index';
import type { SourceModule } from './source-module';
import type { ModuleSymbol } from './symbols';

/** For each symbol that the chunks define, a text that differs whenever its meaning may. */
export function meaningsIn(chunks: readonly Chunk[]): Map<ModuleSymbol, string> {
  const meanings = new Map<ModuleSymbol, string>();
  for (const chunk of chunks) {
    for (const { symbol, signature, isGuess } of chunk.declarations.definitions) {
      meanings.set(symbol, `${meanings.get(symbol) ?? ''}\0${isGuess || signature}`);
    }
  }
  return meanings;
}

export function metadataCountsIn(metadata: MetadataIndex, chunks: readonly Chunk[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const {
    declarations: { metadataDefinitions: triples },
  } of chunks) {
    for (let i = 0; i < triples.length; i += 3) counts.set(triples[i], metadata.count(triples[i]));
  }
  return counts;
}

/** The chunks that define or mention these symbols, or mention one whose declaration does, and so on. Extends `changed`. */
export function dependentsOf(changed: Set<ModuleSymbol>): Set<Chunk> {
  const dependents = new Set<Chunk>(),
    spread = new Set<Chunk>();
  for (const symbol of changed) {
    for (const { chunk } of symbol.definitions) dependents.add(chunk);
    for (const chunk of symbol.users) {
      dependents.add(chunk);
      if (spread.has(chunk) || !chunk.declarations.references.some(reference => changed.has(reference.symbol))) continue;
      spread.add(chunk);
      for (const definition of chunk.declarations.definitions) changed.add(definition.symbol);
    }
  }
  return dependents;
}

export function addMetadataDependents({ chunks, metadata }: SourceModule, ids: readonly number[], dependents: Set<Chunk>): void {
  if (ids.length === 0) return;
  const sought = new Set(ids),
    lowest = ids.reduce((a, b) => Math.min(a, b)),
    highest = ids.reduce((a, b) => Math.max(a, b));
  const mentionsAny = ({ metadataReferences: pairs }: Unit): boolean => {
    for (let i = 0; i < pairs.length; i += 2) if (pairs[i] >= lowest && pairs[i] <= highest && sought.has(pairs[i])) return true;
    return false;
  };
  for (const chunk of chunks) if (chunk.units.some(mentionsAny)) dependents.add(chunk);
  for (const id of ids) for (const chunk of metadata.ownersOf(id)) dependents.add(chunk);
}
