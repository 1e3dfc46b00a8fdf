/** The output of `-print-after-all`, which defines each name many times, in sections under banners. */
import type { Chunk } from '../../syntax/chunk';
import type { Document } from '../../document/document';

interface Point {
  readonly chunk: Chunk;
  readonly start: number;
}

const BANNER = /(?<=^\ufeff?|[\r\n])[;#]? ?\*\*\* IR Dump /g;

const knownBanners = new WeakMap<Chunk, readonly Point[]>();

function bannersIn(chunk: Chunk): readonly Point[] {
  if (!knownBanners.has(chunk)) {
    const matches = chunk.text.includes('*** IR Dump ') ? [...chunk.text.matchAll(BANNER)] : [];
    knownBanners.set(
      chunk,
      matches.map(({ index }) => ({ chunk, start: index })),
    );
  }
  return knownBanners.get(chunk)!;
}

const compare = (a: Point, b: Point): number => a.chunk.index - b.chunk.index || a.start - b.start;

/** In a dump, the one copy that is meant at `from`: that of its section, or else the latest before it, or else the first. Elsewhere, all. */
export function meantAt<Copy extends Point>(document: Document, from: Point, copies: readonly Copy[]): readonly Copy[] {
  if (copies.length <= 1) return copies;
  const inOrder = copies.toSorted(compare),
    banners = document.source.chunks.flatMap(bannersIn);
  if (banners.length === 0) return inOrder;
  const next = banners.find(banner => compare(banner, from) > 0);
  return [inOrder.findLast(copy => next === undefined || compare(copy, next) < 0) ?? inOrder[0]];
}
