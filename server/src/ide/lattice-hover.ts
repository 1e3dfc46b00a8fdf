/** What is known of a value and why, as Markdown. Text from the file comes in only as quoted code. */
import { type Lattice, OVERDEFINED, State, constantFor, hasRange, join } from '../analysis/facts/lattice';
import { describeFields, describeState, showsRange } from '../analysis/facts/wording';
import { hasLocalLinkage } from '../analysis/memory/effects';
import { causesAtUse, evidenceOfBranches, explain, explainDeadBlock, untakenEdges } from '../analysis/propagation/causes';
import { VALUE, cellReadBy, typeOfCell } from '../analysis/propagation/cells';
import { firstOverdefined } from '../analysis/propagation/overdefined';
import { Solution } from '../analysis/propagation/solver';
import { type Evidence, withLines } from '../analysis/wording';
import type { Document } from '../document/document';
import { definitionOf, usersOf } from '../document/global-findings';
import { GlobalKind } from '../ir/globals';
import { Op } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import type { Block, Constant, Global, Instruction } from '../ir/values';
import { describe } from '../passes/finding';
import { accessesTo, callsTo } from '../passes/sccp/module-findings';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import type { SoundFunction } from '../verify/chunk';
import type { KnownValues, Use } from './known-values';
import { targetWithConstants } from './specialise';

/** Makes a link to a span, in the hovered chunk unless another is given. */
export type Linker = (span: Span, chunk?: Chunk) => string;

const MOST_LINKS = 5;
/** The start of a finding's message, where the hover's heading has said as much. */
const CLAIM_OF_CONSTANT = /^`[^`]*` is always `[^%`][^`]*`: /;
const FOR_THESE_CALLERS = 'for the arguments that this file passes to it';
const WIDENED = 'it keeps changing, so its range was widened and may hold values that never occur';
const MAY_BE_UNDEF = 'on some path it may come from `undef` or from uninitialised memory, and the optimiser may then choose its value';

/** The other ways to read an integer, where they differ. */
function otherReadings({ op, type, bits }: Constant): string {
  if (op !== Op.Integer || type.bits === 1 || !hasRange(type)) return '';
  const readings = [];
  if (BigInt.asIntN(type.bits, bits) < 0n) readings.push(`unsigned \`${bits}\``);
  if (bits > 9n) readings.push(`\`0x${bits.toString(16).toUpperCase()}\``);
  return readings.length === 0 ? '' : ` (${readings.join(', ')})`;
}

function printState(lattice: Lattice, type: Type): string {
  const text = describeState(lattice, type),
    constant = constantFor(lattice, type),
    orUndef = lattice.mayBeUndef && lattice.state !== State.Undef ? ', or `undef`' : '';
  if (constant !== undefined) return `**constant** ${text}${otherReadings(constant)}${orUndef}`;
  switch (lattice.state) {
    case State.Unknown:
      return '**unknown**: it is never computed';
    case State.Range:
      return `${text.startsWith('in ') ? `**range** ${text.slice('in '.length)}` : `**${text}**`}${orUndef}`;
    case State.Fields:
      return `**by field**: ${describeFields(lattice, type)}`;
    case State.Overdefined:
      return '**overdefined**: nothing is known of it';
    default:
      return `**${text.replaceAll('`', '')}**${orUndef}`;
  }
}

function thoseThatRun(
  { moduleAnalysis }: Document,
  { analyses, body }: SoundFunction,
  instructions: readonly Instruction[],
): Instruction[] {
  if (instructions.length === 0 || moduleAnalysis.solution?.neverRun.has(body.global)) return [];
  const solution = Solution.of(analyses, moduleAnalysis.summaryOf(analyses)?.context);
  analyses.release();
  return instructions.filter(({ block }) => solution.isExecutable(block!));
}

/** Links to what `find` picks in each function that uses a global, but for what never runs. */
function linksAmongUsers(
  document: Document,
  global: Global,
  find: (user: SoundFunction) => readonly Instruction[],
  linker: Linker,
): string {
  const definition = definitionOf(document, global),
    links: string[] = [];
  for (const user of definition === undefined ? [] : usersOf(document, definition)) {
    for (const instruction of thoseThatRun(document, user, find(user)))
      if (links.push(linker(instruction, user.source.chunk)) > MOST_LINKS) return `${links.slice(0, MOST_LINKS).join(', ')} and more`;
  }
  return links.join(', ');
}

/** Why the callers say what they do of an argument. */
function reasonOfArgument(document: Document, argument: Instruction, solution: Solution, linker: Linker): string | undefined {
  const { global } = solution.analyses.body,
    module = document.moduleAnalysis.isStale ? undefined : document.moduleAnalysis.solution;
  // A name with two definitions has none, so no call is known to be of this function.
  if (module === undefined || global.definition === undefined) return undefined;
  const isKnown = solution.valueOf(argument) !== OVERDEFINED;
  if (module.valueOf(global, argument.id) === OVERDEFINED && isKnown) return undefined;
  if (!hasLocalLinkage(global.definition!)) return `${describe(global)} may be called from outside this file`;
  if (!module.tracked.has(global)) return `${describe(global)} may have callers that irlens cannot see, as through its address`;
  if (module.uncalled.has(global)) return `nothing calls ${describe(global)} yet, so it may be given anything`;
  if (module.neverRun.has(global)) return `no call of ${describe(global)} is ever executed`;
  const calls = linksAmongUsers(document, global, ({ body }) => callsTo(global, body), linker);
  if (!isKnown) return `the analysis finds no limit to what the callers of ${describe(global)} pass: ${calls}`;
  return `that is what its callers pass: ${calls}${module.wasWidened(global, argument.id) ? `; ${WIDENED}` : ''}`;
}

const restsOnCallers = ({ moduleAnalysis: { solution } }: Document, global: Global): boolean =>
  global.definition!.parameterAttributes.some((_, index) => (solution?.valueOf(global, index) ?? OVERDEFINED) !== OVERDEFINED);

/** The reason that lies in other functions, if one does. */
function reasonElsewhere(document: Document, value: Instruction, solution: Solution, linker: Linker): string | undefined {
  if (value.op === Op.Argument) return reasonOfArgument(document, value, solution, linker);
  const read = cellReadBy(value),
    definition = read && solution.cell(read, VALUE) !== OVERDEFINED ? definitionOf(document, read) : undefined;
  if (definition === undefined || document.moduleAnalysis.isStale) return undefined;
  const home = linker(definition, definition.chunk),
    widened = document.moduleAnalysis.solution?.wasWidened(read!, VALUE) ? `; ${WIDENED}` : '';
  const callers = restsOnCallers(document, read!) ? ` ${FOR_THESE_CALLERS}` : '';
  if (value.op !== Op.Load) return `that is what ${describe(read!)} (${home}) returns${callers}${widened}`;
  return `${describe(read!)} holds only its initial value (${home})${andStores(document, read!, linker)}${widened}`;
}

function andStores(document: Document, variable: Global, linker: Linker): string {
  const storesIn = ({ body }: SoundFunction): Instruction[] => accessesTo(new Set([variable]), body).filter(({ op }) => op === Op.Store),
    stores = linksAmongUsers(document, variable, storesIn, linker);
  return stores === '' ? '' : ` and what is stored at ${stores}`;
}

const withLinks = (text: string, linker: Linker): string => withLines(text, start => linker({ start, end: start }));

const withReasons = (heading: string, reasons: readonly string[]): string =>
  [heading, [...new Set(reasons)].map(reason => `- ${reason}`).join('\n')].filter(Boolean).join('\n\n');

/** Whether the range that is shown is still the widened one, and not what a loop's test has left of it. */
function showsWidening(value: Instruction, shown: Lattice, solution: Solution): boolean {
  const phi = solution.promotion.resolve(value) as Instruction,
    { type } = value;
  if (!solution.wasWidened(phi) || solution.valueOf(phi) === OVERDEFINED) return false;
  return !hasRange(type) || (showsRange(shown, type) && shown.rangeIn(type).size * 2n > solution.valueOf(phi).rangeIn(type).size);
}

export interface ValueHover {
  readonly value: Instruction;
  /** At a use, the state is the one that holds there. */
  readonly use: Use | undefined;
  /** Whether another paragraph lists the stores that a load reads. */
  readonly listsStores: boolean;
}

export function explainValue(document: Document, { value, use, listsStores }: ValueHover, values: KnownValues, linker: Linker): string {
  const { solution } = values,
    defined = values.atDefinition(value),
    known = use !== undefined && values.isLive(use) ? values.atUse(use) : defined;
  const item = ({ instruction, note }: Evidence): string => `${note} (${linker(instruction)})`;
  // The conditions that narrow a phi's definition hold on its edges, where the phi may still have its value of the last round.
  const isPhi = value.op === Op.Phi,
    conditions = isPhi ? (known === defined ? [] : known.conditions) : [...known.conditions, ...defined.conditions];
  const reasons = evidenceOfBranches(conditions, value, solution).map(item);
  if (defined.finding !== undefined) {
    reasons.push(withLinks(defined.finding.rule.message(defined.finding).replace(CLAIM_OF_CONSTANT, ''), linker));
  } else if (defined.solved !== OVERDEFINED && defined.solved.state !== State.Unknown) {
    const elsewhere = reasonElsewhere(document, value, solution, linker),
      { reason, evidence } = explain(value, solution);
    if (elsewhere !== undefined || evidence.length === 0) reasons.push(elsewhere ?? withLinks(reason, linker));
    else reasons.push(...evidence.filter(({ instruction }) => !listsStores || !isWrite(instruction)).map(item));
    if (showsWidening(value, known.state, solution)) reasons.push(WIDENED);
  } else if (value.block !== undefined && !solution.isExecutable(value.block)) {
    reasons.push(`its block is never executed: ${withLinks(explainDeadBlock(value.block, solution).reason, linker)}`);
  } else if (known.state === OVERDEFINED) {
    const cause = firstOverdefined(value, solution),
      why = cause.instruction.op === Op.Argument ? reasonOfArgument(document, cause.instruction, solution, linker) : undefined;
    reasons.push((cause.instruction === value && use === undefined ? cause.note : item(cause)) + (why === undefined ? '' : `; ${why}`));
    if (isPhi) reasons.push(...untakenEdges(value, solution).map(item));
    if (value.op === Op.ICmp && cause.instruction === value)
      reasons.push(...[0, 1].flatMap(i => causesAtUse(value, i, solution)).map(item));
  }
  if (known.state.mayBeUndef && known.state.state !== State.Undef) reasons.push(MAY_BE_UNDEF);
  if (isPhi)
    reasons.push(
      ...evidenceOfBranches(defined.conditions, value, solution).map(
        each => `a test on the way to the phi narrows it further: ${item(each)}`,
      ),
    );
  return withReasons(`Lattice value${known === defined ? '' : ' here'}: ${printState(known.state, value.type)}`, reasons);
}

export const explainBlock = (block: Block, solution: Solution, linker: Linker): string | undefined =>
  block.id < 0 || solution.isExecutable(block)
    ? undefined
    : `This block is never executed: ${withLinks(explainDeadBlock(block, solution).reason, linker)}.`;

const isWrite = ({ op, type, useCount }: Instruction): boolean =>
  op === Op.Store || (op === Op.Call && type.kind === TypeKind.Void && useCount === 0);

export interface CallExplanation {
  readonly text: string;
  /** Whether it says more of the result than holds for every call. */
  readonly refinesResult: boolean;
}

/** What the callee does for this call's constant arguments, where that is less than it may do for any. */
export function explainCall(document: Document, call: Instruction, values: KnownValues): CallExplanation | undefined {
  const target = targetWithConstants(document, call, values.solution);
  if (target === undefined) return undefined;
  const { analyses, source } = target.callee,
    solution = Solution.of(analyses, target.context),
    forAnyCall = Solution.of(analyses, document.moduleAnalysis.summaryOf(analyses)?.context),
    { result } = solution,
    { blocks } = analyses.body;
  const dead = blocks.filter(block => !solution.isExecutable(block)).length,
    hasResult = call.type.kind !== TypeKind.Void,
    general = values.atDefinition(call).state;
  analyses.release();
  const refinesResult = hasResult && !result.equals(general) && join(general, result, call.type) === general,
    outcomes: string[] = [];
  if (refinesResult && result.state === State.Unknown) outcomes.push('never returns');
  else if (refinesResult) outcomes.push(`returns ${describeState(result, call.type).replace(/^(?=in |not |odd)/, 'a value that is ')}`);
  if (blocks.some(block => forAnyCall.isExecutable(block) && !solution.isExecutable(block)))
    outcomes.push(`never runs ${dead} of its ${blocks.length} blocks`);
  return outcomes.length === 0
    ? undefined
    : { text: `For these arguments ${describe(source.global)} ${outcomes.join(', and ')}.`, refinesResult };
}

/** What a variable of the file holds, or a function returns. The module must be solved. */
export function explainGlobal(document: Document, global: Global, linker: Linker): string | undefined {
  const module = document.moduleAnalysis.solution,
    lattice = module?.valueOf(global, VALUE) ?? OVERDEFINED;
  if (lattice === OVERDEFINED) return undefined;
  const { kind } = global.definition!,
    state = printState(lattice, typeOfCell(global, VALUE)),
    widened = module!.wasWidened(global, VALUE) ? [WIDENED] : [];
  if (kind !== GlobalKind.Function)
    return withReasons(`Holds: ${state}`, [
      `no other file can use it, so it has only its initial value${andStores(document, global, linker)}`,
      ...widened,
    ]);
  return withReasons(`Returns: ${state}`, [...(restsOnCallers(document, global) ? [FOR_THESE_CALLERS] : []), ...widened]);
}
