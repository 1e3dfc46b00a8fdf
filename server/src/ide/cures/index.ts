/** The quick-fixes for mistakes. They change behaviour on purpose, so fix-all never applies them. */
import type { Range } from 'vscode-languageserver-textdocument';
import type { Document } from '../../document/document';
import { definitionOf } from '../../document/global-findings';
import { reportMistake } from '../../document/reports';
import type { Steps } from '../../document/steps';
import { Op } from '../../ir/opcodes';
import { type Global, type Instruction, calleeOf } from '../../ir/values';
import type { Mistake } from '../../lint/mistake';
import { mismatchOf } from '../../lint/signatures';
import { type Edit, EditList } from '../../rewrite/edit-list';
import { emitEdits } from '../../rewrite/emit';
import { newInstruction, replace } from '../../rewrite/rewrite';
import { Scratch } from '../../rewrite/scratch';
import type { CheckedFunction } from '../../verify/chunk';
import type { OfferedRepair } from '../repairs/offer';
import type { Repair } from '../repairs/repair';
import { canMatchCallee, matchCallee } from './match-callee';
import { terminatorEdits } from './terminate-string';

/** A selection may hold thousands of mistakes, and a menu cannot. */
const MOST_MISTAKES = 10;

function matchingEdits(document: Document, { source, body }: CheckedFunction, calls: readonly Instruction[], callee: Global): Edit[] {
  const list = new EditList(document.source, source.chunk),
    taken = new Set([...body.values, ...body.blocks].map(({ name }) => String(name).replaceAll('"', '')));
  let suffix = 0;
  const freshName = (): string => {
    for (;;) {
      const name = suffix++ === 0 ? 'unused' : `unused.${suffix}`;
      if (!taken.has(name)) return name;
    }
  };
  for (const call of calls) matchCallee(call, callee.definition!, list, freshName);
  return list.finish();
}

/** By function, the calls to `callee` that disagree with it and can be made to agree. */
function* mismatchedCalls(document: Document, callee: Global): Generator<[CheckedFunction, Instruction[]]> {
  for (const chunk of definitionOf(document, callee)!.symbol.users) {
    for (const checked of document.check(chunk).functions) {
      const { body, analyses } = checked;
      const calls = (analyses === undefined ? [] : body.values).filter(
        call =>
          (call.op === Op.Call || call.op === Op.Invoke) &&
          calleeOf(call) === callee &&
          mismatchOf(call, callee, body.module) !== undefined &&
          canMatchCallee(call, callee.definition!, body),
      );
      yield [checked, calls];
    }
  }
}

function hasOtherMismatch(document: Document, callee: Global, call: Instruction): boolean {
  for (const [, calls] of mismatchedCalls(document, callee)) if (calls.some(other => other !== call)) return true;
  return false;
}

function* everyMatchingEdit(document: Document, callee: Global): Steps<Edit[]> {
  const edits: Edit[][] = [];
  for (const [checked, calls] of mismatchedCalls(document, callee)) {
    if (calls.length > 0) edits.push(matchingEdits(document, checked, calls, callee));
    yield;
  }
  return edits.flat();
}

function withoutTail(document: Document, { source }: CheckedFunction, call: Instruction): Edit[] {
  const list = new EditList(document.source, source.chunk),
    tokens = list.tokensIn(call),
    index = tokens.findIndex(({ keyword }) => keyword === 'tail');
  list.replace({ start: tokens[index].start, end: tokens[index + 1].start }, ['']);
  return list.finish();
}

/** It goes after the allocas that open the entry block. The rewriter renumbers what lies between. */
function movedToEntry(document: Document, { source }: CheckedFunction, { id }: Instruction): Edit[] {
  const scratch = new Scratch(document.source, source),
    alloca = scratch.body.values[id],
    { type, operands, flags, name, alignLog, subjectType, writtenType } = alloca;
  let anchor = scratch.body.blocks[0].first!;
  while (anchor.op === Op.Alloca) anchor = anchor.next!;
  const added = Object.assign(newInstruction(Op.Alloca, type, [...operands], flags), { name, alignLog, subjectType, writtenType });
  scratch.rewriter.apply([{ kind: 'insert', instruction: anchor, added }, ...replace(alloca, added)]);
  return emitEdits(scratch);
}

function curesOf(document: Document, checked: CheckedFunction, { cure, instruction }: Mistake): Repair[] {
  switch (cure?.kind) {
    case 'match-callee': {
      const { callee } = cure;
      if (!canMatchCallee(instruction, callee.definition!, checked.body)) return [];
      const single = {
          title: `Make this call match @${callee.name}`,
          edits: () => matchingEdits(document, checked, [instruction], callee),
        },
        all = { title: `Make all calls to @${callee.name} match it`, edits: () => everyMatchingEdit(document, callee) };
      return hasOtherMismatch(document, callee, instruction) ? [single, all] : [single];
    }
    case 'drop-tail':
      return [{ title: 'Remove tail from this call', edits: () => withoutTail(document, checked, instruction) }];
    case 'move-to-entry':
      // The printer writes no address space for an alloca.
      return instruction.type.count !== 0
        ? []
        : [{ title: `Move %${instruction.name} to the entry block`, edits: () => movedToEntry(document, checked, instruction) }];
    case 'terminate-string': {
      const edits = terminatorEdits(document, cure.string);
      return edits === undefined ? [] : [{ title: `Add \\00 to the end of @${cure.string.name}`, edits: () => edits }];
    }
    default:
      return [];
  }
}

/** The cures for the mistakes on the lines of a range. */
export function curesAt(document: Document, { start, end }: Range): OfferedRepair[] {
  const offered: OfferedRepair[] = [];
  let count = 0;
  for (const chunk of document.chunksIn({ first: start.line, last: end.line })) {
    if (count >= MOST_MISTAKES) break;
    const from = chunk.offsetAt({ line: start.line, character: 0 }),
      to = chunk.offsetAt({ line: end.line + 1, character: 0 });
    for (const { function: checked, mistakes } of document.analyse(chunk)) {
      for (const mistake of mistakes) {
        if (mistake.cure === undefined || mistake.instruction.end <= from || mistake.instruction.start >= to || count++ >= MOST_MISTAKES)
          continue;
        for (const cure of curesOf(document, checked, mistake)) offered.push({ ...cure, report: reportMistake(document, chunk, mistake) });
      }
    }
  }
  // A cure for all calls, or for a string, is offered by each mistake that it mends.
  return offered.filter(({ title }, i) => offered.findIndex(other => other.title === title) === i);
}
