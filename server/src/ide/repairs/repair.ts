import type { Edit } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import type { Problem } from '../../syntax/problem';
import type { CheckedFunction } from '../../verify/chunk';
import type { Document } from '../../document/document';
import type { Steps } from '../../document/steps';

/** A fix for an error, or a refactoring. Its edits are made only on request, and need not be in order. */
export interface Repair {
  readonly title: string;
  /** Whether it is surely what the user wants. */
  readonly isPreferred?: boolean;
  /** In steps where that may take long. */
  edits(): Edit[] | Steps<Edit[]>;
}

export interface Trouble {
  readonly document: Document;
  readonly chunk: Chunk;
  readonly problem: Problem;
  /** The text that the problem marks. */
  readonly text: string;
  /** The function that it is in. */
  readonly owner: CheckedFunction | undefined;
}
