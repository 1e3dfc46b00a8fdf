/** A value's lattice state and the reasons for it, as Markdown. Text from the file comes in only through `describe`. */
import type { Fact } from '../analysis/facts/conditions';
import { KnownBits } from '../analysis/facts/known-bits';
import type { Range } from '../analysis/facts/range';
import { ValueFacts } from '../analysis/facts/value-facts';
import { GlobalKind } from '../ir/globals';
import { Op } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import type { Global, Instruction } from '../ir/values';
import { type Evidence, describe } from '../passes/finding';
import { VALUE, cellReadBy, typeOfCell } from '../analysis/propagation/cells';
import { causesOf, describeState, evidenceOfFacts, firstOverdefined } from '../passes/sccp/explain';
import { type Lattice, OVERDEFINED, State, constantFor, hasRange } from '../analysis/facts/lattice';
import { accessesTo, callsTo } from '../passes/sccp/module-findings';
import { Solution } from '../analysis/propagation/solver';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import type { SoundFunction } from '../verify/chunk';
import type { Document } from '../document/document';
import { definitionOf, usersOf } from '../document/global-findings';
import { targetWithConstants } from './specialise';

/** Makes a link to a span, in the hovered chunk unless another is given. */
export type Linker = (span: Span, chunk?: Chunk) => string;

const MOST_LINKS = 5;
const MOST_SHOWN_BITS = 64;

const hex = (bits: bigint): string => `0x${bits.toString(16).toUpperCase()}`;

/** The other ways to read an integer or a range, where they differ. */
function otherReadings(range: Range): string {
  const [low, high] = range.bounds(false),
    isWhole = high - low + 1n === range.size,
    readings: string[] = [];
  const both = (print: (value: bigint) => string): string => (low === high ? `\`${print(low)}\`` : `[${print(low)}, ${print(high)}]`);
  if (range.width === 1 || !isWhole) return '';
  if (range.bounds(true)[0] < 0n && range.bounds(true)[1] < 0n) readings.push(`unsigned ${both(String)}`);
  if (high > 9n) readings.push(both(hex));
  return readings.length === 0 ? '' : ` (${readings.join(', ')})`;
}

function printState(lattice: Lattice, type: Type): string {
  const text = describeState(lattice, type).replace(/^in /, ''),
    orUndef = lattice.mayBeUndef && lattice.state !== State.Undef ? ', or `undef`' : '';
  if (constantFor(lattice, type) !== undefined)
    return `**constant** ${text}${lattice.constant?.op === Op.Integer && hasRange(type) ? otherReadings(lattice.rangeIn(type)) : ''}${orUndef}`;
  switch (lattice.state) {
    case State.Unknown:
      return '**unknown**: it is never computed';
    case State.Range:
      return `**range** ${text}${otherReadings(lattice.rangeIn(type))}${orUndef}`;
    case State.Fields:
      return `**by field** ${text}`;
    default:
      return `**${text.replaceAll('`', '')}**${orUndef}`;
  }
}

function printKnownBits(value: Instruction, at: Instruction, lattice: Lattice, solution: Solution): string | undefined {
  const { type } = value;
  if (type.kind !== TypeKind.Integer || type.bits === 1 || type.bits > MOST_SHOWN_BITS || lattice.state <= State.Constant) return undefined;
  const { zeros, ones } = new ValueFacts(solution.analyses)
    .at(at)
    .bits(value)
    .both(KnownBits.of(lattice.rangeIn(type)));
  const digits = Array.from({ length: type.bits }, (_, i) => 1n << BigInt(type.bits - 1 - i)).map(bit =>
    zeros & bit ? '0' : ones & bit ? '1' : '?',
  );
  return (zeros | ones) === 0n ? undefined : `Known bits: \`${digits.join('').replace(/(?<=.)(?=(?:.{8})+$)/g, ' ')}\``;
}

/** Links to what `find` picks in each function that uses a global. */
function linksAmongUsers(
  document: Document,
  global: Global,
  find: (user: SoundFunction) => readonly Instruction[],
  linker: Linker,
): string {
  const definition = definitionOf(document, global),
    links: string[] = [];
  for (const user of definition === undefined ? [] : usersOf(document, definition)) {
    for (const instruction of find(user))
      if (links.push(linker(instruction, user.source.chunk)) > MOST_LINKS) return `${links.slice(0, MOST_LINKS).join(', ')} and more`;
  }
  return links.join(', ');
}

/** The reason that lies in other functions, if one does. */
function reasonElsewhere(document: Document, value: Instruction, solution: Solution, linker: Linker): string | undefined {
  if (document.moduleAnalysis.isStale) return undefined;
  const { global } = solution.analyses.body,
    module = document.moduleAnalysis.solution,
    read = cellReadBy(value);
  if (value.op === Op.Argument) {
    if (!module?.tracked.has(global)) return `${describe(global)} may be called from outside this file, or through its address`;
    if (module.uncalled.has(global)) return `nothing calls ${describe(global)} yet, so it may be given anything`;
    return `that is what its callers pass: ${linksAmongUsers(document, global, ({ body }) => callsTo(global, body), linker)}`;
  }
  const definition = read && solution.valueOf(value) !== OVERDEFINED ? definitionOf(document, read) : undefined;
  if (definition === undefined) return undefined;
  if (value.op !== Op.Load) return `that is what ${describe(read!)} returns: ${linker(definition, definition.chunk)}`;
  const stores = linksAmongUsers(
    document,
    read!,
    ({ body }) => accessesTo(new Set([read!]), body).filter(({ op }) => op === Op.Store),
    linker,
  );
  return `${describe(read!)} holds only its initial value (${linker(definition, definition.chunk)})${stores === '' ? '' : ` and what is stored at ${stores}`}`;
}

/** Whether the operand is ever read. A phi reads it on an edge. */
export const isLiveUse = (solution: Solution, user: Instruction, index: number): boolean =>
  user.op === Op.Phi ? solution.isFeasible(user.blocks[index], user.block!) : solution.isExecutable(user.block!);

/** At a use, the state is the one that holds there. */
export function explainLattice(
  document: Document,
  value: Instruction,
  use: readonly [Instruction, number] | undefined,
  solution: Solution,
  linker: Linker,
): string {
  const [user, index] = use ?? [],
    facts: Fact[] = [],
    item = ({ instruction, note }: Evidence): string => `${note} (${linker(instruction)})`;
  const isLive = user !== undefined && isLiveUse(solution, user, index!);
  const defined = solution.valueOf(value),
    narrowed = isLive ? solution.valueAtUse(user, index!, facts) : defined;
  const lattice = narrowed.state === State.Unknown ? defined : narrowed,
    reasons = lattice === defined ? [] : evidenceOfFacts(facts).map(item);
  if (defined !== OVERDEFINED && defined.state !== State.Unknown) {
    reasons.push(...[reasonElsewhere(document, value, solution, linker) ?? []].flat(), ...causesOf(value, solution).map(item));
  } else if (lattice === OVERDEFINED) {
    const cause = firstOverdefined(value, solution),
      why = cause.instruction.op === Op.Argument ? reasonElsewhere(document, cause.instruction, solution, linker) : undefined;
    reasons.push(
      item(cause) +
        (why === undefined ? '' : `; ${why.replace('that is what its callers pass', 'its callers pass too many different values')}`),
    );
  }
  const at = isLive && user.op !== Op.Phi ? user : value.block === undefined ? solution.analyses.body.blocks[0].first! : value;
  const bits = solution.isExecutable(at.block!) ? printKnownBits(value, at, lattice, solution) : undefined;
  const heading = `Lattice value${lattice === defined ? '' : ' here'}: ${printState(lattice, value.type)}`;
  return [heading, bits, reasons.map(reason => `- ${reason}`).join('\n')].filter(Boolean).join('\n\n');
}

/** What the callee does for this call's constant arguments. */
export function explainCall(document: Document, call: Instruction, caller: Solution): string | undefined {
  const target = targetWithConstants(document, call, caller);
  if (target === undefined) return undefined;
  const { analyses, source } = target.callee,
    solution = Solution.of(analyses, target.context),
    { result } = solution,
    { blocks } = analyses.body;
  const dead = blocks.filter(block => !solution.isExecutable(block)).length;
  const outcome =
    call.type.kind === TypeKind.Void
      ? ''
      : result.state === State.Unknown
        ? 'never returns, and '
        : result === OVERDEFINED
          ? 'may return anything, and '
          : `returns ${describeState(result, call.type).replace(/^(?=in |not )/, 'a value ')}, and `;
  analyses.release();
  return `For these arguments ${describe(source.global)} ${outcome}${dead === 0 ? 'may run' : `never runs ${dead} of`} its ${blocks.length === 1 ? 'one block' : `${blocks.length} blocks`}.`;
}

/** What a variable of the file holds, or a function returns. The module must be solved. */
export function explainGlobal(document: Document, global: Global): string | undefined {
  const lattice = document.moduleAnalysis.solution?.valueOf(global, VALUE) ?? OVERDEFINED;
  if (lattice === OVERDEFINED) return undefined;
  return `${global.definition!.kind === GlobalKind.Function ? 'Returns' : 'Holds'}: ${printState(lattice, typeOfCell(global, VALUE))}`;
}
