/** The fixes that the parser or the verifier gave with the problem. */
import { Op, isBinary, isComparison } from '../../ir/opcodes';
import { isLocal } from '../../ir/values';
import type { Edit } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import type { Correction, Problem } from '../../syntax/problem';
import type { Repair, Trouble } from './repair';

const isOldForm = ({ code }: Problem): boolean => code.endsWith('/old-form');
const editOf = (chunk: Chunk, { start, end, text }: Correction): Edit => ({ chunk, start, end, text });

export function corrections(trouble: Trouble): Repair[] {
  const { document, chunk, problem } = trouble,
    { correction } = problem;
  if (correction === undefined || (problem.code === 'verify/type-mismatch' && !canRetype(trouble, correction))) return [];
  const single: Repair = { title: correction.title, isPreferred: true, edits: () => [editOf(chunk, correction)] };
  if (!isOldForm(problem)) return [single];
  const everyOldForm = (): Edit[] =>
    [...document.withProblems].flatMap(other =>
      document
        .check(other)
        .problems.filter(isOldForm)
        .map(old => editOf(other, old.correction!)),
    );
  return [single, { title: 'Update all old syntax in the file', edits: everyOldForm }];
}

/** Not where another operand shares the written type and fits it, nor with a `ptr` in a file that has none. */
function canRetype({ document, problem, owner }: Trouble, { text }: Correction): boolean {
  if (document.source.module.hasTypedPointers && /\bptr\b/.test(text)) return false;
  const user = owner?.body.values.find(({ start, end }) => start <= problem.start && problem.end <= end);
  const sharesType = user !== undefined && (isBinary(user.op) || isComparison(user.op) || user.op === Op.Phi);
  return !sharesType || !user.operands.some(operand => isLocal(operand) && operand.op !== Op.Forward && operand !== user);
}
