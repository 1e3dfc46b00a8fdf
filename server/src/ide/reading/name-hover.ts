/** What the module says of a name: its declaration, layout, attributes, predecessors or place in the source. */
import { Op } from '../../ir/opcodes';
import { Block } from '../../ir/values';
import { endOfLine } from '../../syntax/strings';
import type { CheckedFunction } from '../../verify/chunk';
import type { Document } from '../../document/document';
import type { Host } from '../host';
import { successorsOf } from '../locals';
import { codeBlock, inlineCode } from '../markdown';
import {
  type Name,
  type Occurrence,
  definitionsOf,
  localOf,
  occurrencesIn,
  symbolDefinitionOf,
  symbolOf,
  textAt,
} from '../navigation/names';
import { completed } from '../../document/steps';
import { describeSource, variableName } from './debug-info';
import { describeLayout, describeOffset } from './layouts';
import { explained, intrinsicMeaning, meaningOf } from './meanings';

export type Paragraphs = (string | undefined)[];

const MOST_LISTED = 40;

const listed = (items: readonly string[]): string =>
  items.slice(0, MOST_LISTED).map(inlineCode).join(', ') + (items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : '');

export function describeName(host: Host, document: Document, uri: string, occurrence: Occurrence): Paragraphs {
  const { source } = document,
    { name, isDefinition } = occurrence,
    symbol = symbolOf(document, name),
    signature = symbolDefinitionOf(document, occurrence)?.signature;
  const declaration = signature && !isDefinition ? codeBlock(signature) : undefined;
  switch (name.kind) {
    case 'local':
      return describeLocal(document, name);
    case 'list':
      return [];
    case 'summary': {
      const [entry] = isDefinition ? [] : definitionsOf(document, occurrence);
      return [entry && codeBlock(textAt({ ...entry, end: endOfLine(entry.chunk.text, entry.end) }))];
    }
    case 'comdat':
      return [declaration];
    case 'group':
      return describeGroup(signature ?? '');
    case 'type':
      return [declaration, describeLayout(symbol!.definition?.alias ?? symbol!.struct!, source.module.layout)];
    case 'global': {
      const readable = host.demangled(symbol!.global!),
        meaning = intrinsicMeaning(symbol!.global!.symbol);
      return [readable && inlineCode(readable), declaration, meaning && explained(meaning)];
    }
    case 'metadata': {
      const id = name.key as number,
        [node] = source.metadata.ownersOf(id).map(chunk => ({ chunk, ...source.metadata.spanIn(chunk, id | 0) }));
      return [node && !isDefinition ? codeBlock(textAt(node)) : undefined, describeSource(host, document, uri, id)];
    }
  }
}

const ATTRIBUTE = /"[^"]*"(?:\s*=\s*"[^"]*")?|(\w+)(?:\([^)]*\)|=\d+)?|;.*/g;

function describeGroup(signature: string): Paragraphs {
  const attributes = [...signature.slice(signature.indexOf('{') + 1).matchAll(ATTRIBUTE)].filter(([text]) => !text.startsWith(';'));
  const words = attributes.filter(([, word]) => word !== undefined).slice(0, MOST_LISTED);
  return [
    words.map(([text, word]) => `- ${[inlineCode(text), meaningOf(word)?.text].filter(Boolean).join(': ')}`).join('\n'),
    listed(attributes.filter(([, word]) => word === undefined).map(([text]) => text)),
  ];
}

function describeLocal(document: Document, name: Name): Paragraphs {
  const local = localOf(name),
    scope = name.scope!;
  if (local === undefined) return [];
  if (local instanceof Block) return describeBlock(scope, local);
  const isOffset = local.op === Op.GetElementPtr && scope.analyses !== undefined,
    variables = variablesHeldBy(document, name);
  return [
    isOffset ? describeOffset(local, document.source.module.layout) : undefined,
    variables.length > 0 ? `In the source: ${listed(variables)}.` : undefined,
  ];
}

function describeBlock({ body, analyses }: CheckedFunction, block: Block): Paragraphs {
  if (block.id === 0) return ['The entry block.'];
  const predecessors = body.blocks.filter(other => successorsOf(other).includes(block)).map(({ name }) => `%${name}`);
  const dominator = analyses?.dominators.parentOf(analyses.body.blocks[block.id]);
  return [
    predecessors.length === 0 ? 'No predecessors.' : `Predecessors: ${listed(predecessors)}.`,
    dominator && `Immediate dominator: ${inlineCode(`%${dominator.name}`)}.`,
  ];
}

/** What follows a value in a debug record, in either spelling, that gives it to a variable as it is. */
const DEBUG_RECORD_TAIL = /^, (?:metadata )?!(\d+), (?:metadata )?!DIExpression\(\)/;

function variablesHeldBy(document: Document, name: Name): string[] {
  const names = completed(occurrencesIn(document, name, [name.scope!.source.chunk])).flatMap(({ chunk: { text }, end }) => {
    const id = DEBUG_RECORD_TAIL.exec(text.slice(end, endOfLine(text, end)))?.[1];
    return (id === undefined ? undefined : variableName(document.source.module, Number(id))) ?? [];
  });
  return [...new Set(names)];
}
