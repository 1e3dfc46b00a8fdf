import type { FunctionBody } from '../ir/module';
import { TypeKind } from '../ir/types';
import { type Block, Instruction } from '../ir/values';
import { bytesOf } from '../syntax/strings';
import type { Rewriter } from './rewriter';

type Local = Instruction | Block;

function forEachLocal(body: FunctionBody, visit: (local: Local) => void): void {
  body.arguments.forEach(visit);
  for (const block of body.blocks) {
    if (block.erased) continue;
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
  forEachLocal(body, ({ name }) => {
    if (typeof name === 'number' && name !== next++) consecutive = false;
  });
  return consecutive;
}

/**
 * The name that each local has after a rewrite, where it differs from its `name`. Where the numbers had gaps, those
 * that are spelled out stay if they can.
 */
export function renamings(rewriter: Rewriter, wasConsecutive: boolean, spelledOut: ReadonlySet<Local>): Map<Local, string> {
  const { body } = rewriter.analyses,
    names = new Map<Local, string>(),
    suffixes = new Map<Instruction, number>();
  let next = 0,
    taken: Set<string> | undefined;
  forEachLocal(body, local => {
    const origin = local instanceof Instruction ? rewriter.origins.get(local) : undefined;
    if (local.name === '' && typeof origin!.name === 'string' && /^[-\w$.]+$/.test(origin!.name)) {
      taken ??= new Set([...body.values, ...body.blocks].map(({ name }) => bytesOf(String(name).replaceAll('"', ''), 'utf8')));
      let suffix = (suffixes.get(origin!) ?? 0) + 1;
      while (taken.has(`${origin!.name}.${suffix}`)) suffix++;
      suffixes.set(origin!, suffix);
      taken.add(`${origin!.name}.${suffix}`);
      names.set(local, `${origin!.name}.${suffix}`);
    } else if (typeof local.name === 'number' || local.name === '') {
      if (!wasConsecutive && local.name !== '' && (origin !== undefined || spelledOut.has(local))) next = Math.max(next, local.name);
      if (local.name !== next) names.set(local, String(next));
      next++;
    }
  });
  return names;
}
