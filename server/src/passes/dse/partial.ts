/** Writes of which only a part is dead. */
import { Iteration } from '../../analysis/memory/aliasing';
import type { Location } from '../../analysis/memory/location';
import { argumentAttribute } from '../../analysis/memory/calls';
import { intrinsicOf, isPlainAccess } from '../../analysis/memory/effects';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { WalkStep } from '../../analysis/memory/memory-ssa';
import { linesOf } from '../../analysis/memory/wording';
import { lineOf } from '../../analysis/wording';
import { Access } from '../../ir/attributes';
import { integer } from '../../ir/constants';
import { Flag, Op } from '../../ir/opcodes';
import { addressSpaceOf } from '../../ir/types';
import type { Constant, Instruction } from '../../ir/values';
import { newGep } from '../../rewrite/build';
import type { Step } from '../../rewrite/rewrite';
import { Effect, type Finding, type Pass, type Rule } from '../finding';
import { evidenceOfKills, inTextOrder } from './dead';
import { type Liveness, isOverwrite, livenessOf } from './liveness';
import type { Write } from './writes';

const LENGTH = 2;
const bytes = (count: bigint): string => `${count} byte${count === 1n ? '' : 's'}`;
const newLengthIn = ({ rewrite: [step] }: Finding): bigint => (step.kind === 'operand' ? (step.value as Constant).bits : 0n);

export const PARTLY_DEAD: Rule = {
  pass: 'dse',
  name: 'partly-overwritten',
  effect: Effect.Simplifies,
  level: 'hint',
  message(finding) {
    const length = (finding.instruction.operands[LENGTH] as Constant).bits,
      overwrites = finding.evidence.map(({ instruction }) => instruction);
    const dead = length - newLengthIn(finding);
    return `Partly dead write: nothing reads ${dead} of these ${length} bytes, so it can be shorter. It is overwritten in part on ${linesOf(overwrites, 'and')}`;
  },
  title: finding => `Shorten to ${bytes(newLengthIn(finding))}`,
};

const MERGEABLE: Rule = {
  pass: 'dse',
  name: 'mergeable',
  effect: Effect.Simplifies,
  level: 'hint',
  message: ({ evidence: [wide] }) => `This store can be merged into the wider one on ${lineOf(wide.instruction)}: both store constants`,
  title: () => 'Merge into the wider store',
};

export const isShortenable = ({ instruction, location }: Write): boolean =>
  instruction.op === Op.Call && location.isExact && /^mem(?:set|cpy)/.test(intrinsicOf(instruction)?.name ?? '');

/** Cuts whole units of alignment from the ends of a `memset` or `memcpy`: less than a unit would save nothing. */
export function shorten(
  { instruction: call, location }: Write,
  { kills, liveStart, liveEnd }: Liveness,
  { body, layout }: FunctionAnalyses,
): Finding | undefined {
  if (!kills.some(isOverwrite)) return undefined;
  const { name } = intrinsicOf(call)!,
    { operands } = call,
    pointers = name.startsWith('memcpy') ? [0, 1] : [0];
  const elementSize = name.endsWith('atomic') ? Number((operands[3] as Constant).bits) : 1;
  const unit = Math.max(elementSize, ...pointers.map(index => argumentAttribute(call, index, 'align')?.numbers![0] ?? 1));
  const size = location.end - location.start,
    from = Math.floor(Math.max(0, liveStart - location.start) / unit) * unit;
  const to = Math.min(size, Math.ceil((liveEnd - location.start) / unit) * unit);
  if (!(from < to && to - from < size)) return undefined;
  const { types } = body.module,
    steps: Step[] = [
      { kind: 'operand', instruction: call, index: LENGTH, value: integer(operands[LENGTH].type, to - from) },
      { kind: 'drop-attachments', instruction: call, kinds: ['tbaa', 'tbaa.struct'] },
    ];
  for (const index of from === 0 ? [] : pointers) {
    const pointer = operands[index],
      offset = integer(types.integer(layout.pointer(addressSpaceOf(pointer.type)).indexBits), from);
    steps.push(
      {
        kind: 'operand',
        instruction: call,
        index,
        value: newGep(pointer.writtenType, types.integer(8), [pointer, offset], Flag.InBounds | Flag.Nusw),
      },
      { kind: 'drop-attributes', instruction: call, argument: index, names: ['dereferenceable', 'dereferenceable_or_null'] },
    );
  }
  return { rule: PARTLY_DEAD, instruction: call, evidence: evidenceOfKills(inTextOrder(kills.filter(isOverwrite))), rewrite: steps };
}

const MOST_MERGED_BITS = 128;

const storesWholeBytes = (store: Instruction): boolean =>
  store.op === Op.Store && store.operands[0].op === Op.Integer && store.operands[0].type.bits % 8 === 0 && isPlainAccess(store);

/** The constant store that is the last to write the location on every path to `store`, if it writes more than that. */
function widerStoreBefore(store: Instruction, location: Location, { aliasing, memory }: FunctionAnalyses): Instruction | undefined {
  const access = memory.accessOf(store, location.address.object),
    start = access && memory.stateBefore(access, location);
  let wide: Instruction | undefined;
  const isFound =
    start !== undefined &&
    memory.walkBack(start, memory.rankOf(location), ({ instruction: earlier }, iteration) => {
      if (earlier?.block === undefined || (aliasing.accessTo(earlier, location, iteration) & Access.Write) === 0) return WalkStep.Continue;
      if (
        iteration === Iteration.Stale ||
        (wide ??= earlier) !== earlier ||
        !storesWholeBytes(earlier) ||
        earlier.operands[0].type.bits > MOST_MERGED_BITS
      )
        return WalkStep.Fail;
      const outer = aliasing.locationOf(earlier),
        isWider = outer.end - outer.start > location.end - location.start;
      return isWider && outer.address.base === location.address.base && outer.start <= location.start && location.end <= outer.end
        ? WalkStep.EndPath
        : WalkStep.Fail;
    });
  return isFound ? wide : undefined;
}

/** Folds a narrow constant store into the wider one before it, where nothing needs the wider one's own bytes there. */
const examiner: Pass['examiner'] = analyses => store => {
  if (!storesWholeBytes(store) || store.operands[0].type.bits >= MOST_MERGED_BITS) return undefined;
  const { aliasing } = analyses;
  const variable = aliasing.addresses.variables.at(store.operands[1]);
  if (variable?.hasOneType) return undefined;
  const location = aliasing.locationOf(store);
  if (variable === undefined && !aliasing.overlaps.mayBeWrittenBefore(store, location)) return undefined;
  const wide = widerStoreBefore(store, location.withoutType(), analyses);
  if (wide === undefined) return undefined;
  const outer = aliasing.locationOf(wide),
    [old, part] = [wide.operands[0] as Constant, store.operands[0] as Constant];
  if (
    livenessOf({ instruction: wide, location: outer.withBounds(location.start, location.end), extent: undefined }, analyses).use !==
    undefined
  )
    return undefined;
  const shift = BigInt(8 * (analyses.layout.bigEndian ? outer.end - location.end : location.start - outer.start));
  const merged = (old.bits & ~(BigInt.asUintN(part.type.bits, -1n) << shift)) | (part.bits << shift);
  return {
    rule: MERGEABLE,
    instruction: store,
    evidence: [{ instruction: wide, note: 'the wider store' }],
    rewrite: [
      { kind: 'operand', instruction: wide, index: 0, value: integer(old.type, merged) },
      // What was promised of the wide access need not hold for the narrow one.
      { kind: 'drop-attachments', instruction: wide, kinds: ['tbaa', 'alias.scope', 'noalias', 'invariant.group'] },
      { kind: 'erase', instruction: store },
    ],
  };
};

export const mergeStores: Pass = { name: 'dse', rules: [MERGEABLE], looksAt: op => op === Op.Store, screen: () => () => false, examiner };
