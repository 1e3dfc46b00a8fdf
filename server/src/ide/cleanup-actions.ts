/** The passes that are off by default, offered as refactorings: for the variable or branch at the cursor, and for its function. */
import type { Document } from '../document/document';
import { type Steps, completed } from '../document/steps';
import { Op } from '../ir/opcodes';
import type { Instruction } from '../ir/values';
import { applyAll, findingAt, findingsIn } from '../passes/driver';
import type { PassName } from '../passes/finding';
import type { Edit } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch, markAddressedBlocks } from '../rewrite/scratch';
import type { Span } from '../syntax/problem';
import { type CheckedFunction, type SoundFunction, isSound } from '../verify/chunk';
import type { Repair } from './repairs/repair';

const FUNCTION_TITLES = new Map<PassName, string>([
  ['mem2reg', 'Promote all variables of this function to registers'],
  ['simplifycfg', 'Simplify the control flow of this function'],
]);

/** A load or store stands for its variable. */
function subjectOf(instruction: Instruction): Instruction {
  const address = instruction.op === Op.Load || instruction.op === Op.Store ? instruction.operands.at(-1) : undefined;
  return address?.op === Op.Alloca ? (address as Instruction) : instruction;
}

function forInstruction(document: Document, { source, analyses }: SoundFunction, pass: PassName, instruction: Instruction): Repair[] {
  const run = { passes: new Set([pass]) };
  const finding = analyses.dominators.isReachable(instruction.block!) ? findingAt(analyses, run, instruction) : undefined;
  if (finding === undefined) return [];
  const edits = (): Edit[] => {
    const scratch = new Scratch(document.source, source);
    scratch.rewriter.apply(findingAt(scratch.rewriter.analyses, run, scratch.body.values[instruction.id])?.rewrite ?? []);
    return emitEdits(scratch);
  };
  return [{ title: finding.rule.title(finding), edits }];
}

function forFunction(document: Document, { source, analyses }: SoundFunction, pass: PassName): Repair[] {
  const run = { passes: new Set([pass]) };
  if (completed(findingsIn(analyses, run, () => true)).length === 0) return [];
  function* edits(): Steps<Edit[]> {
    const scratch = new Scratch(document.source, source);
    yield* applyAll(scratch.rewriter, run);
    return emitEdits(scratch);
  }
  return [{ title: FUNCTION_TITLES.get(pass)!, edits }];
}

/** `line` is the cursor's, in the function's chunk. */
export function cleanupsAt(document: Document, checked: CheckedFunction, line: Span): Repair[] {
  if (!isSound(checked)) return [];
  markAddressedBlocks(document.source, checked.source, checked.body);
  const instruction = checked.body.values.find(({ block, start, end }) => block !== undefined && start < line.end && end > line.start);
  const subject = instruction && subjectOf(instruction);
  // A pass that is turned on has a quick-fix on the line of its finding already.
  const isOffered = (pass: PassName): boolean => document.passes.has(pass) && subject === instruction;
  const passes = [...FUNCTION_TITLES.keys()];
  return [
    ...passes.flatMap(pass => (subject === undefined || isOffered(pass) ? [] : forInstruction(document, checked, pass, subject))),
    ...passes.flatMap(pass => forFunction(document, checked, pass)),
  ];
}
