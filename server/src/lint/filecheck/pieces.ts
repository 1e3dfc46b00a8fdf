import type { Span } from '../../syntax/problem';

/**
 * Whole lines of a test, such as a chunk. A test is given as its pieces in order. What is read from a piece is kept for
 * as long as the object lives, so an edit costs only the pieces that it replaces.
 */
export interface Piece {
  readonly text: string;
}

export interface Place<P extends Piece = Piece> extends Span {
  readonly piece: P;
}

/** `read` runs again for a piece only when `key` is another than the last time. */
export function cachedByPiece<Result, Rest extends unknown[]>(
  read: (piece: Piece, ...rest: Rest) => Result,
): (piece: Piece, key: string, ...rest: Rest) => Result {
  const known = new WeakMap<Piece, { readonly key: string; readonly result: Result }>();
  return (piece, key, ...rest) => {
    let entry = known.get(piece);
    if (entry?.key !== key) known.set(piece, (entry = { key, result: read(piece, ...rest) }));
    return entry.result;
  };
}

export const escapedForRegExp = (text: string): string => text.replace(/[^\w-]/g, '\\$&');
