/** From debug info to the place in the source that it describes. */
import type { Position } from 'vscode-languageserver-textdocument';
import { nodeIn } from '../../analysis/metadata-operands';
import type { MetadataNode } from '../../ir/metadata';
import type { Module } from '../../ir/module';
import { Token } from '../../syntax/scanner';
import type { Document } from '../../document/document';
import type { Host, SourceFile } from '../host';
import { type Lexeme, cursorAt, indexAt, lexemesAround } from '../lexemes';
import { inlineCode, link } from '../markdown';

/** Scopes and inlining chains are followed only this far, since broken metadata may form a cycle. */
const MOST_SCOPES = 200;
const MOST_INLININGS = 8;

const NOUNS: Record<string, string> = {
  DILocalVariable: 'Variable',
  DIGlobalVariable: 'Variable',
  DISubprogram: 'Function',
  DILabel: 'Label',
};

function textIn(node: MetadataNode | undefined, field: string): string | undefined {
  const bytes = node?.fields.get(field);
  return typeof bytes === 'string' ? Buffer.from(bytes, 'latin1').toString() : undefined;
}

function numberIn(node: MetadataNode, field: string): number {
  const value = node.fields.get(field);
  return typeof value === 'bigint' ? Number(value) : 0;
}

/** The node itself, then the scopes around it. */
function scopesOf(module: Module, node: MetadataNode): MetadataNode[] {
  const scopes = [node];
  for (let scope; scopes.length < MOST_SCOPES && (scope = nodeIn(scopes.at(-1)!.fields.get('scope'), module)) !== undefined;)
    scopes.push(scope);
  return scopes;
}

interface SourcePlace {
  readonly file: SourceFile;
  /** These count from 1; 0 is unknown. */
  readonly line: number;
  readonly column: number;
}

function placeOf(module: Module, node: MetadataNode): SourcePlace | undefined {
  const file = scopesOf(module, node)
    .map(scope => (scope.kind === 'DIFile' ? scope : nodeIn(scope.fields.get('file'), module)))
    .find(Boolean);
  const name = textIn(file, 'filename');
  if (name === undefined || (!node.fields.has('line') && node !== file)) return undefined;
  return { file: { name, directory: textIn(file, 'directory') ?? '' }, line: numberIn(node, 'line'), column: numberIn(node, 'column') };
}

const positionOf = ({ line, column }: SourcePlace): Position => ({ line: Math.max(0, line - 1), character: Math.max(0, column - 1) });

/** A global's `!dbg` is a pair of its variable and an expression. */
function subjectOf(module: Module, id: number): MetadataNode | undefined {
  const node = module.metadata(id | 0);
  return node?.kind === 'DIGlobalVariableExpression' ? nodeIn(node.fields.get('var'), module) : node;
}

/** The name of the variable that a node describes. */
export function variableName(module: Module, id: number): string | undefined {
  const node = subjectOf(module, id);
  return node?.kind === 'DILocalVariable' ? textIn(node, 'name') : undefined;
}

/** In Markdown: what the node names and where that is, with a link if the file exists. */
export function describeSource(host: Host, { source: { module } }: Document, uri: string, id: number): string | undefined {
  const describe = (node: MetadataNode): string | undefined => {
    const place = placeOf(module, node);
    if (place === undefined) return undefined;
    const label = inlineCode([place.file.name, place.line, place.line && place.column].filter(Boolean).join(':'));
    const target = host.locate(place.file, uri);
    const owner = textIn(
      scopesOf(module, node)
        .slice(1)
        .find(scope => scope.kind === 'DISubprogram'),
      'name',
    );
    return (
      (target === undefined ? label : link(label, target, positionOf(place))) + (owner === undefined ? '' : ` in ${inlineCode(owner)}`)
    );
  };
  let node = subjectOf(module, id);
  const name = textIn(node, 'name'),
    noun = node && NOUNS[node.kind],
    where = node && describe(node);
  const lines = [[noun && name && `${noun} ${inlineCode(name)}`, where].filter(Boolean).join(', at ')];
  while (lines.length <= MOST_INLININGS && (node = nodeIn(node?.fields.get('inlinedAt'), module)) !== undefined) {
    lines.push(`Inlined at ${describe(node) ?? 'an unknown place'}`);
  }
  return lines[0] === '' ? undefined : lines.join('\n\n');
}

/** The node after the `!dbg` at this index. */
export function debugNodeAt(lexemes: readonly Lexeme[], index: number): number | undefined {
  const here: Lexeme | undefined = lexemes[index],
    next = lexemes[index + 1];
  return here?.token === Token.MetadataName && here.key === 'dbg' && next?.token === Token.MetadataId ? (next.key as number) : undefined;
}

/** Where the `!dbg` at a position leads, if its file exists. */
export function sourceAt(
  host: Host,
  { source }: Document,
  uri: string,
  position: Position,
): { uri: string; position: Position } | undefined {
  const { chunk, offset } = cursorAt(source, position),
    lexemes = lexemesAround(source, chunk, { start: offset, end: offset });
  const id = debugNodeAt(lexemes, indexAt(lexemes, offset)),
    node = id === undefined ? undefined : subjectOf(source.module, id);
  const place = node && placeOf(source.module, node),
    target = place && host.locate(place.file, uri);
  return target === undefined ? undefined : { uri: target, position: positionOf(place!) };
}
