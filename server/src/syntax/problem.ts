/** Offsets in a chunk. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Remark extends Span {
  readonly message: string;
}

/** Something wrong with the text. Unless `isRefusal` says otherwise, LLVM rejects it too. */
export interface Problem extends Remark {
  readonly code: `${'syntax' | 'verify'}/${string}`;
  /** The other end of the problem, in the same chunk. */
  readonly related?: Remark;
  /** The text may be valid, but it is past a limit of irlens. */
  readonly isRefusal?: boolean;
}
