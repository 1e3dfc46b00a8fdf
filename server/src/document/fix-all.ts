import type { Edit } from '../rewrite/edit-list';
import type { Document } from './document';
import { ModuleRewriter } from './module-rewriter';
import type { Steps } from './steps';
import type { TextFile } from './text-file';

/** Normalised edits. The steps must be dropped if the document is edited or configured. */
export function* moduleFixEdits(document: Document, passes = document.passes): Steps<Edit[]> {
  yield* document.solveInSteps();
  const rewriter = new ModuleRewriter(document, passes);
  yield* rewriter.fixEverything();
  return yield* rewriter.finish();
}

/** The same for every module of a file, in the order of the text. */
export function* fixAllEdits(file: TextFile): Steps<Edit[]> {
  const edits: Edit[] = [];
  for (const document of file.documents()) (yield* moduleFixEdits(document)).forEach(edit => edits.push(edit));
  return edits;
}
