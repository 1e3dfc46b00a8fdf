/** A `uselistorder` directive numbers every use of a value, so LLVM rejects it once the value has gained or lost one. */
import { isErased } from '../analysis/function-analyses';
import { Feature } from '../ir/module';
import { Op } from '../ir/opcodes';
import { Block, type Instruction, type Value, isLocal } from '../ir/values';
import { Role } from '../syntax/local-scope';
import { type Span, spanFinder } from '../syntax/problem';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import type { BlockLayout } from './block-layout';
import { type Edit, EditList } from './edit-list';
import type { Scratch } from './scratch';

/** The directives of a rewritten function for those of its values and blocks that are gone, or have other uses now. */
export function falseLocalOrders({ source, map }: Scratch, layout: BlockLayout): Span[] {
  const directives = source.bodyUnit!.useListOrders;
  if (directives.length === 0) return [];
  const writtenUses = new Map<Value | Block, number>();
  for (const { role, target, user } of map.mentions) {
    // A phi's incoming block is not a use of that block.
    const isUse = role === Role.Operand || role === Role.Callee || (role === Role.Block && user?.op !== Op.Phi);
    if (isUse && user !== undefined) writtenUses.set(target, (writtenUses.get(target) ?? 0) + 1);
  }
  const hasChanged = (local: Instruction | Block): boolean =>
    local instanceof Block
      ? local.erased || layout.heads.has(local) || local.predecessors.length !== writtenUses.get(local)
      : isErased(local) || local.useCount !== writtenUses.get(local);
  const directiveAt = spanFinder(directives);
  return map.mentions.flatMap(({ target, start }) =>
    (target instanceof Block || isLocal(target)) && hasChanged(target) ? (directiveAt(start) ?? []) : [],
  );
}

const CONSTANT_WORDS = new Set(['true', 'false', 'null', 'none', 'undef', 'poison', 'zeroinitializer']);

/** The names of globals, and the literals. Numbers are compared by their value. */
function constantsIn(source: SourceModule, text: string): unknown[] {
  const found: unknown[] = [];
  for (const scanner = source.scan(text); !scanner.at(Token.End); scanner.next()) {
    if (scanner.at(Token.Global)) found.push(scanner.number >= 0 ? `@${scanner.number}` : scanner.word.canonical);
    else if (scanner.at(Token.Integer) || scanner.at(Token.Float)) found.push(Number(scanner.tokenText));
    else if (CONSTANT_WORDS.has(scanner.keyword)) found.push(scanner.keyword);
  }
  return found;
}

/** Removes the directives, anywhere in the module, for the globals and constants that the edits add or take away. */
export function withoutFalseGlobalOrders(source: SourceModule, edits: readonly Edit[]): Edit[] {
  if ((source.module.features & Feature.UseListOrders) === 0) return [...edits];
  const touched = new Set(edits.flatMap(({ chunk, start, end, text }) => constantsIn(source, `${chunk.text.slice(start, end)}\n${text}`)));
  const editedFunctions = new Set(
    [...new Set(edits.map(({ chunk }) => chunk))].flatMap(({ text, declarations }) =>
      declarations.functions.flatMap(({ name }) => constantsIn(source, text.slice(name.start, name.end))),
    ),
  );
  const removals = source.chunks.flatMap(chunk => {
    const list = new EditList(source, chunk);
    for (const directive of chunk.units.flatMap(unit => unit.useListOrders)) {
      const text = list.textOf(directive);
      const suspects = text.startsWith('uselistorder_bb') ? editedFunctions : touched;
      if (constantsIn(source, text.slice(0, text.lastIndexOf('{'))).some(constant => suspects.has(constant))) list.remove(directive);
    }
    return list.finish();
  });
  return [...edits, ...removals];
}
