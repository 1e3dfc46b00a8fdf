/** What the grammar cannot tell from a name's spelling, for semantic tokens. */
import type { Range } from 'vscode-languageserver-textdocument';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { Block } from '../../ir/values';
import type { Document } from '../document';
import { lexemesAround } from '../lexemes';
import { type Name, localOf, occurrencesAmong, symbolOf } from './names';

export type NameRole = 'value' | 'argument' | 'block' | 'function' | 'intrinsic' | 'variable' | 'constant' | 'type' | 'comdat' | 'group' | 'metadata';

export interface RoledName {
  readonly range: Range;
  readonly role: NameRole;
  readonly isDefinition: boolean;
}

function roleOf(document: Document, name: Name): NameRole {
  if (name.kind === 'local') {
    const local = localOf(name);
    return local instanceof Block ? 'block' : local?.op === Op.Argument ? 'argument' : 'value';
  }
  if (name.kind !== 'global') return name.kind;
  const { symbol, definition } = symbolOf(document, name)!.global!;
  if (isIntrinsicSymbol(symbol) && (definition === undefined || definition.valueType.kind === TypeKind.Function)) return 'intrinsic';
  return definition?.valueType.kind === TypeKind.Function ? 'function' : definition?.isConstant ? 'constant' : 'variable';
}

/** The names on the lines of the range, in order. */
export function namesIn(document: Document, { start, end }: Range): RoledName[] {
  return document.chunksIn({ first: start.line, last: end.line }).flatMap(chunk => {
    const lexemes = lexemesAround(document.source, chunk, { start: chunk.offsetAt(start), end: chunk.offsetAt(end) });
    return occurrencesAmong(document, chunk, lexemes, ({ key }) => key !== '')
      .map(found => ({ range: chunk.rangeOf(found), role: roleOf(document, found.name), isDefinition: found.isDefinition }));
  });
}
