/** Findings about a whole global, which stand on its name. */
import { Feature } from '../ir/module';
import type { Global } from '../ir/values';
import { describe } from '../passes/finding';
import { constantVariables, isRemovableGlobal } from '../passes/sccp/module-findings';
import type { ModuleSolution } from '../analysis/propagation/module-solution';
import type { Definition } from '../syntax/symbols';
import { type SoundFunction, isSound } from '../verify/chunk';
import type { Document } from './document';

export interface GlobalFinding {
  readonly name: 'constant-global' | 'uncalled';
  readonly definition: Definition;
  readonly message: string;
  readonly title: string;
}

export const definitionOf = ({ source }: Document, global: Global): Definition | undefined => source.symbolOf(global).definition;

/** The functions whose text names a definition's symbol. */
export const usersOf = (document: Document, { symbol }: Definition): SoundFunction[] =>
  [...symbol.users].toSorted((a, b) => a.index - b.index).flatMap(chunk => document.check(chunk).functions.filter(isSound));

export function globalFindingsIn(document: Document, solution: ModuleSolution): GlobalFinding[] {
  const { source } = document,
    findings: GlobalFinding[] = [];
  if (source.isFragment || source.module.features & (Feature.NamelessGlobals | Feature.Summary)) return findings;
  const add = (name: GlobalFinding['name'], global: Global, what: string): unknown =>
    findings.push({
      name,
      definition: definitionOf(document, global)!,
      message: `${describe(global)} ${what}`,
      title: `Remove @${global.name}`,
    });
  for (const global of constantVariables(solution))
    add(
      'constant-global',
      global,
      `only ever holds ${describe(global.definition!.initializer!)}: no other file can use it, and no store that is ever executed changes it`,
    );
  for (const global of [...solution.uncalled].filter(isRemovableGlobal)) {
    const { symbol, chunk } = definitionOf(document, global)!;
    if ([...symbol.users].every(user => user === chunk) && chunk.declarations.functions.length === 1)
      add('uncalled', global, 'is internal, and nothing calls it');
  }
  return findings;
}
