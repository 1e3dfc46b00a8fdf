/** The outline, workspace symbols, the call hierarchy, folding, selection ranges and semantic tokens. */
import {
  type CallHierarchyItem,
  type DocumentSymbol,
  LSPErrorCodes,
  type Range,
  ResponseError,
  type SelectionRange,
  type SemanticTokens,
  SemanticTokensBuilder,
  type ServerCapabilities,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import type { Document } from '../document/document';
import { mapInSteps } from '../ide/in-steps';
import { callableAt, calleesOf, callersOf } from '../ide/navigation/calls';
import { type Entity, type EntityKind, entitiesMatching, entityOf, lineCountOf, outlineOf } from '../ide/navigation/outline';
import { foldsOf, selectionsAt } from '../ide/navigation/structure';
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
};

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

const toSymbol = ({ name, detail, kind, range, nameRange, children }: Entity): DocumentSymbol => ({
  name,
  detail,
  kind: SYMBOL_KINDS[kind],
  range,
  selectionRange: nameRange,
  children: children?.map(toSymbol),
});

const toFlatSymbol = (uri: string, { name, kind, range }: Entity): SymbolInformation => ({
  name,
  kind: SYMBOL_KINDS[kind],
  location: { uri, range },
});

const toItem = (uri: string, definition: Definition): CallHierarchyItem => ({ ...toSymbol(entityOf(host, definition)), uri });

function semanticTokens(document: Document, range: Range): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  for (const {
    range: { start, end },
    role,
    isDefinition,
  } of tokensIn(document, range)) {
    const [type, ...modifiers] = TOKENS[role];
    const bits = modifiers.reduce((sum, modifier) => sum | (1 << MODIFIERS.indexOf(modifier)), Number(isDefinition));
    if (start.line === end.line)
      builder.push(start.line, start.character, end.character - start.character, TOKEN_TYPES.indexOf(type), bits);
  }
  return { data: builder.build().data };
}

export function serveStructure(server: Server): void {
  const { connection, documents } = server,
    { callHierarchy, semanticTokens: tokens } = connection.languages;

  connection.onDocumentSymbol(
    server.inSteps('listing symbols', function* ({ document, uri }) {
      const outline = yield* outlineOf(host, document),
        nests = server.client.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport;
      return nests ? yield* mapInSteps(outline, toSymbol) : outline.map(entity => toFlatSymbol(uri, entity));
    }),
  );

  connection.onWorkspaceSymbol(async ({ query }, token) => {
    const searches = [...documents.values()].map(async open => {
      const entities = await server.run(open, 'finding symbols', entitiesMatching(host, open.document, query), token);
      return entities.map(entity => toFlatSymbol(open.uri, entity));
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
    const open = documents.get(uri),
      calls = open ? calleesOf(open.document, selectionRange.start) : [];
    return calls.map(({ other, ranges }) => ({ to: toItem(uri, other), fromRanges: ranges }));
  });

  connection.onFoldingRanges(
    server.inSteps('finding folds', function* ({ document }) {
      return (yield* foldsOf(document)).map(({ first, last }) => ({ startLine: first, endLine: last }));
    }),
  );

  connection.onSelectionRanges(
    server.inDocument(({ document }, { positions }) =>
      positions.map(position =>
        selectionsAt(document, position).reduceRight<SelectionRange | undefined>((parent, range) => ({ range, parent }), undefined)!,
      ),
    ),
  );

  tokens.onRange(server.inDocument(({ document }, { range }) => semanticTokens(document, range)));

  tokens.on(
    server.inDocument(({ document }) => {
      // After an empty answer VS Code would stop asking for the range in view; after a cancelled one it goes on.
      if (lineCountOf(document) > MOST_LINES_AT_ONCE) throw new ResponseError(LSPErrorCodes.ServerCancelled, 'Ask for tokens by range.');
      return semanticTokens(document, { start: { line: 0, character: 0 }, end: { line: Infinity, character: 0 } });
    }),
  );
}
