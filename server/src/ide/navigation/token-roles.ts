/** The part that each token plays, for semantic tokens. */
import type { Range } from 'vscode-languageserver-textdocument';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { Block } from '../../ir/values';
import type { Chunk } from '../../syntax/chunk';
import { KEYWORD_CLASSES } from '../../syntax/keywords';
import { Token } from '../../syntax/scanner';
import type { Document } from '../../document/document';
import { type Key, type Lexeme, lexemesAround } from '../lexemes';
import { type Name, localOf, occurrencesAmong, symbolOf } from './names';

export type TokenRole =
  | 'value'
  | 'argument'
  | 'block'
  | 'function'
  | 'intrinsic'
  | 'variable'
  | 'constant'
  | 'type'
  | 'comdat'
  | 'group'
  | 'metadata'
  | 'opcode'
  | 'modifier'
  | 'primitive'
  | 'number';

export interface RoledToken {
  readonly range: Range;
  readonly role: TokenRole;
  readonly isDefinition: boolean;
}

function roleOf(document: Document, name: Name): TokenRole {
  if (name.kind === 'local') {
    const local = localOf(name);
    return local instanceof Block ? 'block' : local?.op === Op.Argument ? 'argument' : 'value';
  }
  if (name.kind === 'list' || name.kind === 'summary') return 'metadata';
  if (name.kind !== 'global') return name.kind;
  const { symbol, definition } = symbolOf(document, name)!.global!;
  if (isIntrinsicSymbol(symbol) && (definition === undefined || definition.valueType.kind === TypeKind.Function)) return 'intrinsic';
  return definition?.valueType.kind === TypeKind.Function ? 'function' : definition?.isConstant ? 'constant' : 'variable';
}

// prettier-ignore
const KEYWORD_ROLES: Record<keyof typeof KEYWORD_CLASSES, TokenRole> = {
  entity: 'modifier', opcode: 'opcode', type: 'primitive', constant: 'modifier', flag: 'modifier', predicate: 'modifier', attribute: 'modifier',
  modifier: 'modifier', connective: 'modifier',
};

/** Reversed, because a word's first class counts. */
const WORD_ROLES = new Map<Key, TokenRole>(
  Object.entries(KEYWORD_CLASSES)
    .toReversed()
    .flatMap(([kind, words]) => words.map(word => [word, KEYWORD_ROLES[kind as keyof typeof KEYWORD_ROLES]] as const)),
);

/** Words and numbers count too: VS Code turns the grammar off in a large file, and other editors may have none. */
function plainRoleOf({ text }: Chunk, { token, key, end }: Lexeme): TokenRole | undefined {
  if (token === Token.Integer || token === Token.Float) return 'number';
  if (token !== Token.Word || text[end] === ':') return undefined;
  return WORD_ROLES.get(key) ?? (/^i\d+$/.test(key as string) ? 'primitive' : undefined);
}

/** The tokens on the lines of the range, in order. */
export function tokensIn(document: Document, { start, end }: Range): RoledToken[] {
  return document.chunksIn({ first: start.line, last: end.line }).flatMap(chunk => {
    const lexemes = lexemesAround(document.source, chunk, { start: chunk.offsetAt(start), end: chunk.offsetAt(end) });
    const names = new Map(
      occurrencesAmong(document, chunk, lexemes, ({ token }) => token >= Token.Label).map(found => [found.start, found]),
    );
    return lexemes.flatMap(lexeme => {
      const found = names.get(lexeme.start),
        role = found === undefined ? plainRoleOf(chunk, lexeme) : roleOf(document, found.name);
      return role === undefined ? [] : { range: chunk.rangeOf(lexeme), role, isDefinition: found?.isDefinition ?? false };
    });
  });
}
