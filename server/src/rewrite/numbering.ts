import type { FunctionBody } from '../ir/module';
import { TypeKind } from '../ir/types';
import { type Block, Instruction } from '../ir/values';
import { Role } from '../syntax/local-scope';
import { bytesOf } from '../syntax/strings';
import type { BlockLayout } from './block-layout';
import type { Scratch } from './scratch';

type Local = Instruction | Block;

function forEachLocal(body: FunctionBody, blocks: readonly Block[], visit: (local: Local) => void): void {
  body.arguments.forEach(visit);
  for (const block of blocks) {
    visit(block);
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      if (instruction.type.kind !== TypeKind.Void) visit(instruction);
    }
  }
}

/** Whether the numbers run 0, 1, 2… without a gap, as LLVM demanded until version 18. */
export function isConsecutive(body: FunctionBody): boolean {
  let next = 0,
    consecutive = true;
  forEachLocal(body, body.blocks, ({ name }) => {
    if (typeof name === 'number' && name !== next++) consecutive = false;
  });
  return consecutive;
}

/** What a new instruction is named after, if anything. A variable's phis take its name, or the one in its debug info. */
function stemOf(origin: Instruction, { rewriter }: Scratch, sourceNames: ReadonlyMap<Instruction, string>): string | undefined {
  const name = typeof origin.name === 'string' ? origin.name : sourceNames.get(origin);
  if (name === undefined || !/^[-A-Za-z_$.][-\w$.]*$/.test(name)) return undefined;
  return rewriter.promoted.has(origin) ? name.replace(/(?<=.)\.addr$/, '') : name;
}

/**
 * The name that each local has after a rewrite, where it differs from its `name`. Where the numbers had gaps, those
 * that are spelled out stay if they can.
 */
export function renamings(scratch: Scratch, layout: BlockLayout, sourceNames: ReadonlyMap<Instruction, string>): Map<Local, string> {
  const { body, rewriter, map, wasConsecutive } = scratch;
  const spelledOut = new Set(wasConsecutive ? [] : map.mentions.filter(({ role }) => role === Role.Definition).map(({ target }) => target));
  const names = new Map<Local, string>();
  const suffixes = new Map<string, number>();
  let next = scratch.keepsNumbers
    ? [...body.values, ...body.blocks].reduce((last, { name }) => Math.max(last, Number(name) || 0), 0) + 1
    : 0;
  let taken: Set<string> | undefined;
  forEachLocal(body, layout.order, local => {
    const origin = local instanceof Instruction ? rewriter.origins.get(local) : undefined;
    const head = local instanceof Instruction ? undefined : layout.heads.get(local);
    const stem = local.name === '' ? stemOf(origin!, scratch, sourceNames) : undefined;
    if (head !== undefined) {
      names.set(local, names.get(head) ?? String(head.name));
    } else if (stem !== undefined) {
      taken ??= new Set([...body.values, ...body.blocks].map(({ name }) => bytesOf(String(name).replaceAll('"', ''), 'utf8')));
      let suffix = (suffixes.get(stem) ?? 0) + 1;
      while (taken.has(`${stem}.${suffix}`)) suffix++;
      suffixes.set(stem, suffix);
      taken.add(`${stem}.${suffix}`);
      names.set(local, `${stem}.${suffix}`);
    } else if (scratch.keepsNumbers) {
      if (local.name === '') names.set(local, String(next++));
    } else if (typeof local.name === 'number' || local.name === '') {
      if (!wasConsecutive && local.name !== '' && (origin !== undefined || spelledOut.has(local))) next = Math.max(next, local.name);
      if (local.name !== next) names.set(local, String(next));
      next++;
    }
  });
  return names;
}
