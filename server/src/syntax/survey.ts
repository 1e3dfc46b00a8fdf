/** What only the whole text can tell, function bodies included. Few files need it. */
import { versionOf } from '../ir/versions';
import type { Chunk } from './chunk';
import type { SourceModule } from './source-module';

export interface Survey {
  readonly version: number;
  /** The first chunk that has each unknown word. */
  readonly firstWithWord: ReadonlyMap<string, Chunk>;
}

/** Reads any body that has not been read, so that the answer does not depend on the order in which chunks are checked. */
export function surveyOf(source: SourceModule): Survey {
  const firstWithWord = new Map<string, Chunk>();
  for (const chunk of source.chunks) {
    for (const definition of chunk.declarations.functions) if (definition.bodyUnit === undefined) source.parseBody(definition);
    for (const { text } of chunk.units.flatMap(unit => unit.unknownWords)) if (!firstWithWord.has(text)) firstWithWord.set(text, chunk);
  }
  return { version: versionOf(source.module), firstWithWord };
}

/** Those of the present `chunks` whose problems may differ under the new survey. */
export function chunksAffectedBy(before: Survey, after: Survey, chunks: readonly Chunk[]): readonly Chunk[] {
  if (before.version !== after.version) return chunks;
  return [...before.firstWithWord, ...after.firstWithWord]
    .filter(([word, chunk]) => chunk.index >= 0 && before.firstWithWord.get(word) !== after.firstWithWord.get(word))
    .map(([, chunk]) => chunk);
}
