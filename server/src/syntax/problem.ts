/** Offsets in a chunk. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Remark extends Span {
  readonly message: string;
}

/** Something wrong with the text. Unless it is a warning, LLVM rejects it too. */
export interface Problem extends Remark {
  readonly code: `${'syntax' | 'verify' | 'lint'}/${string}`;
  /** The other end of the problem, in the same chunk. */
  readonly related?: Remark;
  /** The text may be valid: it is suspect, or past a limit of irlens. */
  readonly isWarning?: boolean;
}
