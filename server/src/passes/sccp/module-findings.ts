/** What the module's solution says of globals as a whole, and the rewrites that follow in the functions that use them. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import type { AttributeName } from '../../ir/attributes';
import { poison, sameValue } from '../../ir/constants';
import { Feature, type FunctionBody } from '../../ir/module';
import { Flag, Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Global, type Instruction, argumentCountOf } from '../../ir/values';
import { isExpressible, mustBeReturned } from '../../rewrite/dialect';
import { keepsOperandForms } from '../../rewrite/operand-forms';
import { RESULT, type Rewrite, type Step, erase, replace, setOperand } from '../../rewrite/rewrite';
import { VALUE, accessedVariable, exactCallee, hasOpaqueResult } from '../../analysis/propagation/cells';
import type { ModuleSolution } from '../../analysis/propagation/module-solution';
import { type Finding, NO_EVIDENCE } from '../finding';
import { CONSTANT, UNCHANGED_GLOBAL } from './rules';

/** Removing a numbered global would leave a gap that older LLVM rejects, and a comdat may be named after its member. */
export const isRemovableGlobal = ({ symbol, definition }: Global): boolean => symbol !== '' && !definition!.hasComdat;

/** Whether a variable only ever holds its initial value. */
function isUnchanged(global: Global, solution: ModuleSolution): boolean {
  const { constant, mayBeUndef } = solution.valueOf(global, VALUE);
  return constant !== undefined && !mayBeUndef && sameValue(constant, global.definition!.initializer!);
}

/** The loads and stores of some internal variables. */
export const accessesTo = (globals: ReadonlySet<Global>, { values }: FunctionBody): Instruction[] =>
  values.filter(instruction => {
    const global = instruction.block && accessedVariable(instruction);
    return global !== undefined && globals.has(global);
  });

/** Takes out one load or store of an unchanged variable. */
export const withoutAccess = (access: Instruction): Rewrite =>
  access.op === Op.Load ? replace(access, accessedVariable(access)!.definition!.initializer!) : erase(access);

/** The same as a finding, which the user may have turned off or silenced. */
export const findingWithoutAccess = (access: Instruction): Finding => ({
  rule: access.op === Op.Load ? CONSTANT : UNCHANGED_GLOBAL,
  instruction: access,
  evidence: NO_EVIDENCE,
  rewrite: withoutAccess(access),
});

/** The variables that can go because they only ever hold their initial value. */
export function constantVariables(solution: ModuleSolution): Set<Global> {
  const unchanged = new Set([...solution.accessors.keys()].filter(global => isUnchanged(global, solution) && isRemovableGlobal(global))),
    loaded = new Set<Global>();
  for (const analyses of accessorsOf(unchanged, solution)) {
    const { body } = analyses;
    if (body.module.features & Feature.Summary) break;
    for (const access of accessesTo(unchanged, body)) {
      const global = accessedVariable(access)!,
        rewrite = withoutAccess(access);
      if (access.op === Op.Load) loaded.add(global);
      // An ordered access synchronises, whatever it reads. A function that never runs may store anything, and is left whole.
      const mustStay = access.detail !== undefined || solution.neverRun.has(body.global);
      if (mustStay || !isExpressible(rewrite, body.module) || !keepsOperandForms(rewrite, analyses)) unchanged.delete(global);
    }
  }
  return new Set([...unchanged].filter(global => loaded.has(global)));
}

/** The functions that load or store any of some tracked variables. */
export const accessorsOf = (globals: ReadonlySet<Global>, { accessors }: ModuleSolution): FunctionAnalyses[] => [
  ...new Set([...globals].flatMap(global => accessors.get(global)!)),
];

export const callsTo = (callee: Global, { values }: FunctionBody): Instruction[] =>
  values.filter(instruction => instruction.block !== undefined && exactCallee(instruction) === callee);

const returnsIn = ({ values }: FunctionBody): Instruction[] =>
  values.filter(({ op, operands }) => op === Op.Ret && operands[0].op !== Op.Poison && operands[0].op !== Op.Undef);

/** A `musttail` call ties the results of its two functions together. */
export function hasUnreadResult(body: FunctionBody, callers: readonly FunctionAnalyses[], solution: ModuleSolution): boolean {
  const { global, definition, values } = body;
  if (definition.valueType.element.kind === TypeKind.Void || definition.valueType.element.kind === TypeKind.Token) return false;
  if (
    !solution.tracked.has(global) ||
    solution.uncalled.has(global) ||
    solution.neverRun.has(global) ||
    hasOpaqueResult(body) ||
    values.some(mustBeReturned)
  )
    return false;
  const isUnread = ({ useCount, flags, call }: Instruction): boolean =>
    useCount === 0 && (flags & Flag.MustTail) === 0 && call!.bundles.length === 0;
  return returnsIn(body).length > 0 && callers.every(caller => callsTo(global, caller.body).every(isUnread));
}

/** These make a result that is poison undefined behaviour. */
export const RESULT_PROMISES: readonly AttributeName[] = ['noundef', 'dereferenceable', 'dereferenceable_or_null'];

export const withoutResults = (body: FunctionBody): Rewrite =>
  returnsIn(body).flatMap(ret => setOperand(ret, 0, poison(ret.operands[0].type)));

export const withoutResultPromises = (call: Instruction): Rewrite => [
  { kind: 'drop-attributes', instruction: call, argument: RESULT, names: RESULT_PROMISES },
  { kind: 'drop-attachments', instruction: call, kinds: ['noundef'] },
  ...Array.from({ length: argumentCountOf(call) }, (_, argument): Step => ({
    kind: 'drop-attributes',
    instruction: call,
    argument,
    names: ['returned'],
  })),
];
