import type { Position, Range } from 'vscode-languageserver-textdocument';
import { Block, type Value, isLocal } from '../ir/values';
import { constantIn } from '../passes/sccp/solver';
import { Role } from '../syntax/local-scope';
import { printValue } from '../syntax/printer';
import type { Document } from './document';
import { viewOf } from './function-view';

export interface Hint {
  readonly position: Position;
  readonly label: string;
}

const MOST_CHARACTERS = 40;

/** `= 42` after an instruction that is constant, and after each use of it in an instruction that is not. */
export function hintsIn(document: Document, range: Range): Hint[] {
  const hints: Hint[] = [];
  if (!document.passes.has('sccp')) return hints;
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    const from = chunk.offsetAt(range.start), to = chunk.offsetAt(range.end);
    // A constant is always a finding too, so the other functions need not be read again.
    for (const { function: checked } of document.analyse(chunk)) {
      const { body, mentions, solution } = viewOf(document, checked), found: { offset: number; label: string }[] = [];
      const hint = (offset: number, value: Value): void => {
        const constant = offset >= from && offset <= to ? constantIn(solution!.valueOf(value)) : undefined;
        const text = constant && printValue(constant);
        if (text !== undefined) found.push({ offset, label: `= ${text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text}` });
      };
      for (const instruction of body.values) hint(instruction.end, instruction);
      for (const { target, role, user, end } of mentions) {
        const isUse = role === Role.Operand && user !== undefined && !(target instanceof Block) && isLocal(target);
        if (isUse && constantIn(solution!.valueOf(user)) === undefined) hint(end, target);
      }
      for (const { offset, label } of found.toSorted((a, b) => a.offset - b.offset)) hints.push({ position: chunk.positionAt(offset), label });
    }
  }
  return hints;
}
