/** The call hierarchy, of direct calls. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { TypeKind } from '../../ir/types';
import { Token } from '../../syntax/scanner';
import type { Definition } from '../../syntax/symbols';
import type { Document } from '../../document/document';
import { type Cursor, cursorAt, lexemesNear } from '../lexemes';
import { functionAt } from '../locals';
import type { Steps } from '../../document/steps';
import { type Occurrence, occurrenceAt, occurrencesAmong, occurrencesOf, symbolDefinitionOf } from './names';

export interface Calls {
  /** The caller or the callee. */
  readonly other: Definition;
  /** The callee's name at each call. */
  readonly ranges: Range[];
}

const ARGUMENT_LIST = /\s*\(/y;

function isCall({ chunk, end, isDefinition }: Occurrence): boolean {
  ARGUMENT_LIST.lastIndex = end;
  return !isDefinition && ARGUMENT_LIST.test(chunk.text);
}

function functionAround(document: Document, cursor: Cursor): Definition | undefined {
  const name = functionAt(document, cursor)?.source.name;
  return cursor.chunk.declarations.definitions.find(({ start }) => start === name?.start);
}

/** The function that is named at the position, or else the one around it. */
export function callableAt(document: Document, position: Position): Definition | undefined {
  const here = occurrenceAt(document, position),
    named = here && symbolDefinitionOf(document, here);
  return named?.global?.valueType.kind === TypeKind.Function ? named : functionAround(document, cursorAt(document.source, position));
}

function grouped(calls: readonly Occurrence[], otherOf: (call: Occurrence) => Definition | undefined): Calls[] {
  const groups = new Map<Definition, Calls>();
  for (const call of calls) {
    const other = otherOf(call);
    if (other === undefined) continue;
    if (!groups.has(other)) groups.set(other, { other, ranges: [] });
    groups.get(other)!.ranges.push(call.chunk.rangeOf(call));
  }
  return [...groups.values()];
}

/** `position` is in the function's name. */
export function* callersOf(document: Document, position: Position): Steps<Calls[]> {
  const name = occurrenceAt(document, position)?.name,
    calls = name?.kind === 'global' ? (yield* occurrencesOf(document, name)).filter(isCall) : [];
  return grouped(calls, ({ chunk, start }) => functionAround(document, { chunk, offset: start }));
}

export function calleesOf(document: Document, position: Position): Calls[] {
  const source = functionAt(document, cursorAt(document.source, position))?.source;
  if (source === undefined) return [];
  const globals = occurrencesAmong(
    document,
    source.chunk,
    lexemesNear(document.source, source.chunk, /@/g),
    ({ token, start }) => token === Token.Global && start >= source.bodyStart && start < source.end,
  );
  return grouped(globals.filter(isCall), call => symbolDefinitionOf(document, call));
}
