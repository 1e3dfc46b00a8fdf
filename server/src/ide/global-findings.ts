/** Findings about a whole global, which stand on its name. */
import { GlobalKind } from '../ir/globals';
import { Feature } from '../ir/module';
import { Op } from '../ir/opcodes';
import type { Global } from '../ir/values';
import { describe } from '../passes/finding';
import { accessesTo, isRemovableGlobal, isUnchanged, withoutAccess } from '../passes/sccp/module-findings';
import type { ModuleSolution } from '../passes/sccp/module-solver';
import { isExpressible } from '../rewrite/dialect';
import { type Definition, SymbolKind } from '../syntax/symbols';
import type { Document } from './document';
import { type SoundFunction, isSound } from './module-analysis';

export interface GlobalFinding {
  readonly name: 'constant-global' | 'uncalled';
  readonly definition: Definition;
  readonly message: string;
  readonly title: string;
}

export const definitionOf = ({ source }: Document, { symbol, name }: Global): Definition | undefined =>
  source.symbol(SymbolKind.Global, symbol === '' ? Number(name) : symbol).definition;

/** The functions whose text names a definition's symbol. */
export const usersOf = (document: Document, { symbol }: Definition): SoundFunction[] =>
  [...symbol.users].toSorted((a, b) => a.index - b.index).flatMap(chunk => document.check(chunk).functions.filter(isSound));

export function globalFindingsIn(document: Document, solution: ModuleSolution): GlobalFinding[] {
  const { source } = document, findings: GlobalFinding[] = [];
  if (source.module.features & (Feature.UseListOrders | Feature.NamelessGlobals)) return findings;
  for (const global of solution.tracked) {
    const isFunction = global.definition!.kind === GlobalKind.Function;
    if (!(isFunction ? solution.uncalled.has(global) : isUnchanged(global, solution)) || !isRemovableGlobal(global)) continue;
    const definition = definitionOf(document, global)!, name = describe(global), title = `Remove @${global.name}`;
    if (isFunction) {
      const isAlone = [...definition.symbol.users].every(chunk => chunk === definition.chunk) && definition.chunk.declarations.functions.length === 1;
      if (isAlone) findings.push({ name: 'uncalled', definition, message: `${name} is internal, and nothing calls it`, title });
      continue;
    }
    const accesses = usersOf(document, definition).flatMap(({ body }) => accessesTo(global, body));
    // An ordered access synchronises, whatever it reads.
    if (accesses.every(access => access.detail === undefined && isExpressible(withoutAccess(access, global), source.module)) && accesses.some(({ op }) => op === Op.Load)) {
      findings.push({ name: 'constant-global', definition, message: `${name} only ever holds ${describe(global.definition!.initializer!)}`, title });
    }
  }
  return findings;
}
