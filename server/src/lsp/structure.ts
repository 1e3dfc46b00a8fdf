/** The outline, workspace symbols, the call hierarchy, folding, selection ranges and semantic tokens. */
import {
  type CallHierarchyItem,
  type DocumentSymbol,
  LSPErrorCodes,
  type Range,
  ResponseError,
  type SelectionRange,
  type SelectionRangeParams,
  type SemanticTokens,
  type SemanticTokensRangeParams,
  SemanticTokensBuilder,
  type ServerCapabilities,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import type { TextFile } from '../document/text-file';
import { mapInSteps } from '../ide/in-steps';
import { callableAt, calleesOf, callersOf } from '../ide/navigation/calls';
import { type Entity, type EntityKind, entityOf } from '../ide/navigation/outline';
import { fileEntitiesMatching, fileFoldsOf, fileOutlineOf } from '../ide/navigation/file-outline';
import { selectionsAt } from '../ide/navigation/structure';
import { type TokenRole, tokensIn } from '../ide/navigation/token-roles';
import type { Definition } from '../syntax/symbols';
import { host } from './host';
import { type Server, WITH_PROGRESS } from './server';

const SYMBOL_KINDS: Record<EntityKind, SymbolKind> = {
  function: SymbolKind.Function,
  declaration: SymbolKind.Interface,
  variable: SymbolKind.Variable,
  constant: SymbolKind.Constant,
  type: SymbolKind.Struct,
  comdat: SymbolKind.Namespace,
  group: SymbolKind.Property,
  block: SymbolKind.Key,
  section: SymbolKind.Module,
};

/** The kinds that a client need not announce. */
const FIRST_KINDS: readonly SymbolKind[] = Array.from({ length: SymbolKind.Array }, (_, i) => (i + 1) as SymbolKind);

function symbolKindOf(kind: EntityKind, known = FIRST_KINDS): SymbolKind {
  if (known.includes(SYMBOL_KINDS[kind])) return SYMBOL_KINDS[kind];
  return kind === 'type' ? SymbolKind.Class : SymbolKind.Field;
}

const MODIFIERS = ['declaration', 'static', 'readonly', 'defaultLibrary'];

/** A token's type, then its modifiers. */
const TOKENS: Record<TokenRole, readonly string[]> = {
  value: ['variable'],
  argument: ['parameter'],
  block: ['label'],
  function: ['function'],
  intrinsic: ['function', 'defaultLibrary'],
  variable: ['variable', 'static'],
  constant: ['variable', 'static', 'readonly'],
  type: ['struct'],
  comdat: ['namespace'],
  group: ['decorator'],
  metadata: ['property'],
  opcode: ['keyword'],
  modifier: ['modifier'],
  primitive: ['type'],
  number: ['number'],
};
const TOKEN_TYPES = [...new Set(Object.values(TOKENS).map(([type]) => type))];

/** An editor asks for every token after each edit, and other requests wait meanwhile. */
const MOST_LINES_AT_ONCE = 3000;

export const STRUCTURE: ServerCapabilities = {
  documentSymbolProvider: WITH_PROGRESS,
  workspaceSymbolProvider: true,
  callHierarchyProvider: WITH_PROGRESS,
  foldingRangeProvider: WITH_PROGRESS,
  selectionRangeProvider: true,
  semanticTokensProvider: { legend: { tokenTypes: TOKEN_TYPES, tokenModifiers: MODIFIERS }, full: true, range: true },
};

const toSymbol = ({ name, detail, kind, range, nameRange, children }: Entity, kinds?: SymbolKind[]): DocumentSymbol => ({
  name,
  detail,
  kind: symbolKindOf(kind, kinds),
  range,
  selectionRange: nameRange,
  children: children?.map(child => toSymbol(child, kinds)),
});

const toFlatSymbol = (uri: string, { name, kind, range }: Entity, kinds?: SymbolKind[]): SymbolInformation => ({
  name,
  kind: symbolKindOf(kind, kinds),
  location: { uri, range },
});

const toItem = (uri: string, definition: Definition): CallHierarchyItem => ({ ...toSymbol(entityOf(host, definition)), uri });

function semanticTokens(file: TextFile, range: Range): SemanticTokens {
  const builder = new SemanticTokensBuilder(),
    documents = file.documents({ first: range.start.line, last: range.end.line });
  for (const {
    range: { start, end },
    role,
    isDefinition,
  } of [...documents].flatMap(document => [...tokensIn(document, range)])) {
    const [type, ...modifiers] = TOKENS[role];
    const bits = modifiers.reduce((sum, modifier) => sum | (1 << MODIFIERS.indexOf(modifier)), Number(isDefinition));
    if (start.line === end.line)
      builder.push(start.line, start.character, end.character - start.character, TOKEN_TYPES.indexOf(type), bits);
  }
  return { data: builder.build().data };
}

export function serveStructure(server: Server): void {
  const { connection, files } = server,
    { callHierarchy, semanticTokens: tokens } = connection.languages;

  connection.onDocumentSymbol(
    server.inFile('listing symbols', function* ({ file, uri }) {
      const outline = yield* fileOutlineOf(host, file),
        { hierarchicalDocumentSymbolSupport: nests, symbolKind } = server.client.textDocument?.documentSymbol ?? {};
      if (nests) return yield* mapInSteps(outline, entity => toSymbol(entity, symbolKind?.valueSet));
      const flat = outline.flatMap(entity => (entity.kind === 'section' ? [entity, ...(entity.children ?? [])] : entity));
      return flat.map(entity => toFlatSymbol(uri, entity, symbolKind?.valueSet));
    }),
  );

  connection.onWorkspaceSymbol(async ({ query }, token) => {
    const searches = [...files.values()].map(async open => {
      const entities = await server.run(open, 'finding symbols', fileEntitiesMatching(host, open.file, query), token);
      return entities.map(entity => toFlatSymbol(open.uri, entity, server.client.workspace?.symbol?.symbolKind?.valueSet));
    });
    return (await Promise.all(searches)).flat();
  });

  callHierarchy.onPrepare(
    server.inDocument(({ document, uri }, { position }) => {
      const definition = callableAt(document, position);
      return definition && [toItem(uri, definition)];
    }),
  );

  const incomingCalls = server.inSteps('finding callers', function* ({ document, uri }, { position }: TextDocumentPositionParams) {
    const calls = yield* callersOf(document, position);
    return yield* mapInSteps(calls, ({ other, ranges }) => ({ from: toItem(uri, other), fromRanges: ranges }));
  });
  callHierarchy.onIncomingCalls(({ item }, token, reporter) =>
    incomingCalls({ textDocument: item, position: item.selectionRange.start }, token, reporter),
  );

  callHierarchy.onOutgoingCalls(({ item: { uri, selectionRange } }) => {
    const document = files.get(uri)?.file.documentAt(selectionRange.start.line),
      calls = document ? calleesOf(document, selectionRange.start) : [];
    return calls.map(({ other, ranges }) => ({ to: toItem(uri, other), fromRanges: ranges }));
  });

  connection.onFoldingRanges(
    server.inFile('finding folds', function* ({ file }) {
      return (yield* fileFoldsOf(file)).map(({ first, last }) => ({ startLine: first, endLine: last }));
    }),
  );

  connection.onSelectionRanges(({ textDocument, positions }: SelectionRangeParams) => {
    const file = files.get(textDocument.uri)?.file;
    return positions.map(position => {
      const document = file?.documentAt(position.line),
        ranges = document === undefined ? [{ start: position, end: position }] : selectionsAt(document, position);
      return ranges.reduceRight<SelectionRange | undefined>((parent, range) => ({ range, parent }), undefined)!;
    });
  });

  tokens.onRange(({ textDocument, range }: SemanticTokensRangeParams) => {
    const open = server.fileOf({ textDocument, range });
    return open === undefined ? null : semanticTokens(open.file, range);
  });

  tokens.on(({ textDocument }) => {
    const file = files.get(textDocument.uri)?.file;
    if (file !== undefined && file.lineCount <= MOST_LINES_AT_ONCE)
      return semanticTokens(file, { start: { line: 0, character: 0 }, end: { line: Infinity, character: 0 } });
    // After an empty answer VS Code would stop asking for the range in view. Other editors log a refusal as a fault.
    if (file !== undefined && server.isExtension) throw new ResponseError(LSPErrorCodes.ServerCancelled, 'Ask for tokens by range.');
    return null;
  });
}
