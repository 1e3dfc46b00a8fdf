/** The call hierarchy, of direct calls and those through an alias. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { GlobalKind } from '../../ir/globals';
import { Op } from '../../ir/opcodes';
import { type Constant, isGlobal } from '../../ir/values';
import { definitionsIn } from './outline';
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

/** What an alias stands for in the end; anything else stands for itself. */
function behindAliases(document: Document, definition: Definition | undefined): Definition | undefined {
  for (const seen = new Set<Definition>(); definition?.global?.kind === GlobalKind.Alias && !seen.has(definition);) {
    seen.add(definition);
    let aliasee: Constant | undefined = definition.global.initializer;
    while (aliasee?.expression?.op === Op.BitCast) aliasee = aliasee.operands[0];
    if (aliasee === undefined || !isGlobal(aliasee)) break;
    definition = document.source.symbolOf(aliasee).definition;
  }
  return definition;
}

/** The function that is named at the position, or else the one around it. */
export function callableAt(document: Document, position: Position): Definition | undefined {
  const here = occurrenceAt(document, position),
    named = here && behindAliases(document, symbolDefinitionOf(document, here));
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
  const here = occurrenceAt(document, position);
  if (here?.name.kind !== 'global') return [];
  const callee = symbolDefinitionOf(document, here);
  const aliases = definitionsIn(document).filter(
    other => other !== callee && other.global?.kind === GlobalKind.Alias && behindAliases(document, other) === callee,
  );
  let calls: Occurrence[] = [];
  for (const { name } of [here, ...aliases.flatMap(({ chunk, start }) => occurrenceAt(document, chunk.positionAt(start)) ?? [])])
    calls = calls.concat((yield* occurrencesOf(document, name)).filter(isCall));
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
  return grouped(globals.filter(isCall), call => behindAliases(document, symbolDefinitionOf(document, call)));
}
