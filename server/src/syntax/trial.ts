/**
 * Asks the parser what it makes of a statement that stops short. Completion tries each candidate this way, so there is
 * one grammar, and ordinary parsing pays nothing for it.
 */
import type { Type } from '../ir/types';
import { type Chunk, Declarations, type FunctionSource } from './chunk';
import { LocalScope, type Mention } from './local-scope';
import { parseLoneStatement } from './parse-body';
import { parseEntity } from './parse-entities';
import { type Parser, rethrowUnlessAbandoned } from './parser';
import type { Problem } from './problem';
import { Token } from './scanner';
import type { Reference } from './symbols';

export interface Trial {
  /** Whether the parser read all of the text. It may have wanted more. */
  readonly isConsumed: boolean;
  /** Whether it read a whole statement, perhaps with text left over. */
  readonly isComplete: boolean;
  /** All but the problem that the text stops short. */
  readonly problems: readonly Problem[];
  /** The operands, blocks and callee of an instruction. */
  readonly mentions: readonly Mention[];
  readonly references: readonly Reference[];
  /** The type that was read last, and where it ends. */
  readonly lastType: Type | undefined;
  readonly lastTypeEnd: number;
}

/** Reads `text` as one statement of the function `owner`, or else as an entity. The module learns nothing of it. */
export function tryStatement(p: Parser, chunk: Chunk, text: string, owner: FunctionSource | undefined): Trial {
  const unit = new Declarations(),
    mentions: Mention[] = [],
    { layout } = p.module;
  p.begin(chunk, unit, 0, text);
  p.beginStatement();
  p.lastType = undefined;
  const scope = (p.scope = owner && new LocalScope(p, text.length, owner.definition.valueType, mentions));
  let isComplete = true;
  try {
    if (owner === undefined) parseEntity(p, unit);
    else parseLoneStatement(p, owner);
  } catch (error) {
    rethrowUnlessAbandoned(error);
    isComplete = false;
  } finally {
    scope?.release();
    p.finishUnit();
    p.metadataDefinitions.take();
    p.module.layout = layout;
    for (const own of unit.definitions) own.symbol.definitions = own.symbol.definitions.filter(other => other !== own);
  }
  const isConsumed = p.at(Token.End),
    problems = [...unit.problems, ...unit.newerProblems].filter(({ code }) => !isConsumed || code !== 'syntax/expected');
  return { isConsumed, isComplete, problems, mentions, references: unit.references, lastType: p.lastType, lastTypeEnd: p.lastTypeEnd };
}
