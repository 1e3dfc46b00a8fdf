/** The module's entities, for the outline, workspace symbols and the call hierarchy. */
import type { Range } from 'vscode-languageserver-textdocument';
import { GlobalKind } from '../../ir/globals';
import { printType } from '../../syntax/printer';
import type { Span } from '../../syntax/problem';
import { type Definition, SymbolKind } from '../../syntax/symbols';
import type { Document } from '../../document/document';
import type { Host } from '../host';
import { mapInSteps } from '../in-steps';
import { extentOf, functionAt } from '../locals';
import type { Steps } from '../../document/steps';
import { textAt } from './names';

export type EntityKind = 'function' | 'declaration' | 'variable' | 'constant' | 'type' | 'comdat' | 'group' | 'block' | 'section';

export interface Entity {
  readonly name: string;
  readonly detail: string;
  readonly kind: EntityKind;
  readonly range: Range;
  readonly nameRange: Range;
  readonly children?: readonly Entity[];
}

const MOST_LINES_WITH_BLOCKS = 30_000;
const MOST_DETAIL = 120;

export const lineCountOf = ({ source: { chunks } }: Document): number =>
  chunks.at(-1)!.firstLine + chunks.at(-1)!.lineBreaks + 1 - chunks[0].firstLine;

/** Editors ask for the outline and the folds after every edit, so those of a long document leave blocks out. */
export const listsBlocks = (document: Document): boolean => lineCountOf(document) <= MOST_LINES_WITH_BLOCKS;

function kindOf({ symbol, global }: Definition): EntityKind {
  if (symbol.kind !== SymbolKind.Global)
    return symbol.kind === SymbolKind.Type ? 'type' : symbol.kind === SymbolKind.Comdat ? 'comdat' : 'group';
  if (global?.kind === GlobalKind.Function) return global.isDefined ? 'function' : 'declaration';
  return global?.isConstant ? 'constant' : 'variable';
}

/** The whole entity, or only its name where it could not be read. */
export function spanOf(definition: Definition): Span {
  const { chunk, signature } = definition,
    source = chunk.declarations.functions.find(({ name }) => name.start === definition.start);
  if (source !== undefined || signature === '') return source ?? definition;
  const start = chunk.text.lastIndexOf(signature, definition.start);
  return { start, end: start + signature.length };
}

const readableName = (host: Host, { symbol }: Definition): string | undefined => symbol.global && host.demangled(symbol.global);

export function entityOf(host: Host, definition: Definition): Entity {
  const { chunk, global } = definition,
    written = textAt(definition),
    readable = readableName(host, definition);
  const detail = readable !== undefined ? written : global === undefined ? '' : printType(global.valueType);
  return {
    name: readable ?? written,
    detail: detail.slice(0, MOST_DETAIL),
    kind: kindOf(definition),
    range: chunk.rangeOf(spanOf(definition)),
    nameRange: chunk.rangeOf(definition),
  };
}

/** An editor searches only the names of symbols, so a demangled name is followed by the one that is written. */
const searchable = (host: Host, definition: Definition, entity: Entity): Entity =>
  readableName(host, definition) === undefined ? entity : { ...entity, name: `${entity.name}  ${textAt(definition)}`, detail: '' };

export function definitionsIn(document: Document): Definition[] {
  // Completion asks at every key, and `flatMap` takes several times as long.
  const definitions: Definition[] = [];
  for (const { declarations } of document.source.chunks) for (const definition of declarations.definitions) definitions.push(definition);
  return definitions;
}

/** Comdats are left out: C++ has one for nearly every function, of the same name. */
export function outlineOf(host: Host, document: Document): Steps<Entity[]> {
  const listed = definitionsIn(document).filter(({ symbol }) => symbol.kind !== SymbolKind.Comdat);
  return mapInSteps(listed, definition => {
    const entity = entityOf(host, definition),
      { chunk } = definition;
    const checked =
      entity.kind === 'function' && listsBlocks(document) ? functionAt(document, { chunk, offset: definition.start }) : undefined;
    const children = checked?.body.blocks
      .filter(({ start, end }) => start < end)
      .map((block): Entity => ({
        name: `${block.name}:`,
        detail: '',
        kind: 'block',
        range: chunk.rangeOf(extentOf(block)),
        nameRange: chunk.rangeOf(block),
      }));
    return { ...searchable(host, definition, entity), children };
  });
}

/** Whether the characters of `query` come in `text` in order, in either case. Editors rank what passes. */
export function matchesLoosely(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  let from = 0;
  for (const character of query.toLowerCase()) if ((from = lower.indexOf(character, from) + 1) === 0) return false;
  return true;
}

export const MOST_FOUND = 500;

/** Those that hold the query as it is come first. */
export function* entitiesMatching(host: Host, document: Document, query: string): Steps<Entity[]> {
  const exact: Definition[] = [],
    loose: Definition[] = [];
  for (const definition of definitionsIn(document)) {
    const names = [textAt(definition), readableName(host, definition) ?? ''];
    if (names.some(name => name.includes(query))) exact.push(definition);
    else if (names.some(name => matchesLoosely(name, query))) loose.push(definition);
    yield;
  }
  return [...exact, ...loose].slice(0, MOST_FOUND).map(definition => searchable(host, definition, entityOf(host, definition)));
}
