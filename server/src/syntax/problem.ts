import type { Chunk } from './chunk';
import type { ProblemCode } from './codes';

/** Offsets in a chunk. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Remark extends Span {
  readonly message: string;
}

export interface Replacement extends Span {
  readonly text: string;
}

/** A quick-fix that was plain when the problem was found. */
export interface Correction extends Replacement {
  readonly title: string;
}

/** Something wrong with the text. Unless it is a warning, LLVM rejects it too. */
export interface Problem extends Remark {
  readonly code: ProblemCode;
  /** The other end of the problem, in the same chunk. */
  readonly related?: Remark;
  /** The other end, in any chunk. It is looked up when it is shown, since that chunk may be edited while this one is not. */
  readonly elsewhere?: () => (Remark & { readonly chunk: Chunk }) | undefined;
  readonly correction?: Correction;
  /** The text may be valid: it is suspect, or past a limit of irlens. */
  readonly isWarning?: boolean;
}

/** What is a problem only if the file's LLVM turns out to be older than `validFrom`. */
export interface OlderProblem extends Problem {
  readonly validFrom: number;
  /** Whether the spelling itself shows that version, unless the file has typed pointers or the user has set another. */
  readonly isEvidence: boolean;
}

export const inOrder = <Item extends Span>(spans: readonly Item[]): Item[] => spans.toSorted((a, b) => a.start - b.start);

/** Finds the span that holds each of a rising series of offsets. Of nested spans it gives the outer. */
export function spanFinder<Found extends Span>(spans: readonly Found[]): (offset: number) => Found | undefined {
  const sorted = inOrder(spans);
  let next = 0;
  return offset => {
    while (next < sorted.length && sorted[next].end <= offset) next++;
    return sorted[next]?.start <= offset ? sorted[next] : undefined;
  };
}
