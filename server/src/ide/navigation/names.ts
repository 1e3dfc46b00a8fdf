/** What each name in the text stands for, and where else it stands. */
import type { Position } from 'vscode-languageserver-textdocument';
import { Block } from '../../ir/values';
import type { Chunk, FunctionSource } from '../../syntax/chunk';
import type { Span } from '../../syntax/problem';
import { Token } from '../../syntax/scanner';
import { type Definition, type ModuleSymbol, SymbolKind } from '../../syntax/symbols';
import type { CheckedFunction } from '../../verify/chunk';
import type { Document } from '../../document/document';
import { viewOf } from '../function-view';
import { checkInSteps, flatMapInSteps } from '../in-steps';
import { type Key, type Lexeme, covers, cursorAt, indexAt, lexemesAround, lexemesNear } from '../lexemes';
import { type Local, functionAt, localsOf } from '../locals';
import { type Steps, completed } from '../../document/steps';

/** A `list` is named metadata, and a `summary` an entry of the ThinLTO summary. */
export const SIGILS = { local: '%', global: '@', type: '%', comdat: '$', group: '#', metadata: '!', list: '!', summary: '^' } as const;
export type NameKind = keyof typeof SIGILS;

export interface Name {
  readonly kind: NameKind;
  readonly key: Key;
  /** The function of a local. */
  readonly scope?: CheckedFunction;
}

export interface ChunkSpan extends Span {
  readonly chunk: Chunk;
}

export interface Occurrence extends ChunkSpan {
  readonly name: Name;
  readonly isDefinition: boolean;
}

const SYMBOL_KINDS: Partial<Record<NameKind, SymbolKind>> = {
  global: SymbolKind.Global,
  type: SymbolKind.Type,
  comdat: SymbolKind.Comdat,
  group: SymbolKind.AttributeGroup,
};

const UNAMBIGUOUS_TOKENS = new Map<Token, NameKind>([
  [Token.Global, 'global'],
  [Token.Comdat, 'comdat'],
  [Token.AttributeGroup, 'group'],
  [Token.MetadataId, 'metadata'],
  [Token.SummaryId, 'summary'],
]);

export function symbolOf(document: Document, { kind, key }: Name): ModuleSymbol | undefined {
  const symbolKind = SYMBOL_KINDS[kind];
  return symbolKind === undefined ? undefined : document.source.symbol(symbolKind, key);
}

export const localOf = ({ scope, key }: Name): Local | undefined => scope && localsOf(scope.body).get(key);

export const functionSourceOf = (symbol: ModuleSymbol): FunctionSource | undefined =>
  symbol.definitions[0]?.chunk.declarations.functions.find(source => source.symbol === symbol);

export const textAt = ({ chunk, start, end }: ChunkSpan): string => chunk.text.slice(start, end);

/** Tells, for the lexemes of one chunk, a type from a local, and a function's own block from one in a `blockaddress`. */
class Resolver {
  private readonly functions: readonly CheckedFunction[];
  private readonly addressed: Map<number, ModuleSymbol>;
  private readonly definitionStarts: Set<number>;
  private readonly mentionStarts = new Map<CheckedFunction, Set<number>>();

  constructor(
    private readonly document: Document,
    private readonly chunk: Chunk,
  ) {
    this.functions = document.check(chunk).functions;
    this.definitionStarts = new Set(chunk.declarations.definitions.map(definition => definition.start));
    this.addressed = new Map(chunk.units.flatMap(unit => unit.blockAddresses).map(address => [address.start, address.function]));
  }

  occurrence(lexemes: readonly Lexeme[], index: number): Occurrence | undefined {
    const { chunk } = this,
      { token, start, end, isAssigned } = lexemes[index],
      name = this.nameOf(lexemes, index);
    if (name === undefined) return undefined;
    const isDefinition =
      isAssigned ||
      token === Token.Label ||
      this.definitionStarts.has(start) ||
      (name.scope !== undefined && start < name.scope.source.bodyStart && !this.addressed.has(start));
    return { chunk, start, end, name, isDefinition };
  }

  private nameOf(lexemes: readonly Lexeme[], index: number): Name | undefined {
    const lexeme = lexemes[index],
      { token, key, start } = lexeme,
      kind = UNAMBIGUOUS_TOKENS.get(token);
    if (kind !== undefined) return { kind, key };
    // The same token is the kind of an attachment or of a node.
    if (token === Token.MetadataName) return lexeme.isAssigned ? { kind: 'list', key } : undefined;
    if (token !== Token.Local && token !== Token.Label) return undefined;
    const owner = this.addressed.get(start),
      source = owner && functionSourceOf(owner);
    const scope =
      owner === undefined
        ? this.functions.find(checked => covers(checked.source, start))
        : source && functionAt(this.document, { chunk: source.chunk, offset: source.bodyStart });
    if (scope !== undefined)
      return owner !== undefined || this.isLocal(lexeme, scope) ? { kind: 'local', key, scope } : { kind: 'type', key };
    return owner !== undefined || token === Token.Label || isParameterName(this.chunk, lexemes, index) ? undefined : { kind: 'type', key };
  }

  private isLocal({ token, key, start, isAssigned }: Lexeme, scope: CheckedFunction): boolean {
    if (token === Token.Label || isAssigned || this.document.source.symbol(SymbolKind.Type, key).definitions.length === 0) return true;
    if (!localsOf(scope.body).has(key)) return false;
    // A type and a local share the name, so only the parser can tell.
    let starts = this.mentionStarts.get(scope);
    if (starts === undefined)
      this.mentionStarts.set(scope, (starts = new Set(viewOf(this.document, scope).mentions.map(mention => mention.start))));
    return starts.has(start);
  }
}

/** In a `declare`, the name that may end a parameter stands for nothing. */
function isParameterName({ text }: Chunk, lexemes: readonly Lexeme[], index: number): boolean {
  const endsItem = [Token.Comma, Token.CloseParen].includes(lexemes[index + 1]?.token);
  const startsItem = index === 0 || [Token.Comma, Token.OpenParen, Token.OpenBrace].includes(lexemes[index - 1].token);
  return endsItem && !startsItem && /^\s*declare\b/.test(text);
}

/** The names among a chunk's lexemes. `isWanted` spares resolving the others. */
export function occurrencesAmong(
  document: Document,
  chunk: Chunk,
  lexemes: readonly Lexeme[],
  isWanted: (lexeme: Lexeme) => boolean,
): Occurrence[] {
  const found: Occurrence[] = [];
  let resolver: Resolver | undefined;
  for (let i = 0; i < lexemes.length; i++) {
    const occurrence = isWanted(lexemes[i]) ? (resolver ??= new Resolver(document, chunk)).occurrence(lexemes, i) : undefined;
    if (occurrence !== undefined) found.push(occurrence);
  }
  return found;
}

export function occurrenceAt(document: Document, position: Position): Occurrence | undefined {
  const { chunk, offset } = cursorAt(document.source, position),
    lexemes = lexemesAround(document.source, chunk, { start: offset, end: offset });
  const here = lexemes[indexAt(lexemes, offset)];
  return occurrencesAmong(document, chunk, lexemes, lexeme => lexeme === here)[0];
}

/** Matches every spelling of the name, and little else. A quoted name may spell any. */
function patternFor({ kind, key }: Name): RegExp {
  const sigil = kind === 'metadata' ? '![ \\t]*' : `\\${SIGILS[kind]}`,
    bare = String(key).replace(/\W/g, '\\$&');
  // Any character of a list's name may be an escape.
  if (kind === 'list') return /![-a-zA-Z$._\\][-\w$.\\]*\s*=/g;
  const use = typeof key === 'number' ? `${sigil}0*${bare}(?!\\d)` : `${sigil}(?:${bare}(?!\\w)|")`;
  return new RegExp(kind === 'local' ? `${use}|${bare}:|":` : use, 'g');
}

/** The names with the kind and scope of `name` and one of `keys`, on the lines that match a pattern. */
export function occurrencesLike(
  document: Document,
  { kind, scope }: Name,
  keys: Pick<ReadonlySet<Key>, 'has'>,
  pattern: RegExp,
  chunks: Iterable<Chunk>,
): Steps<Occurrence[]> {
  return flatMapInSteps(
    [...chunks].toSorted((a, b) => a.index - b.index),
    chunk =>
      occurrencesAmong(document, chunk, lexemesNear(document.source, chunk, pattern), ({ key }) => keys.has(key)).filter(
        ({ name }) => name.kind === kind && name.scope === scope,
      ),
  );
}

export const occurrencesIn = (document: Document, name: Name, chunks: Iterable<Chunk>): Steps<Occurrence[]> =>
  occurrencesLike(document, name, new Set([name.key]), patternFor(name), chunks);

/** Those that may define a name that has no symbol. Lists and summary entries are used in no others. */
function definingChunks({ source }: Document, { kind, key, scope }: Name): readonly Chunk[] {
  if (scope !== undefined) return [scope.source.chunk];
  if (kind === 'metadata') return [...new Set(source.metadata.ownersOf(key as number))];
  return source.chunks.filter(({ declarations, text }) => (kind === 'list' ? declarations.namedMetadata.length > 0 : text.includes('^')));
}

/** The function's own, and those with a `blockaddress` of it. */
export function* chunksWithLocalsOf(document: Document, { source }: CheckedFunction): Steps<Set<Chunk>> {
  yield* checkInSteps(document);
  return new Set([source.chunk, ...document.source.blockAddressesOf(source).map(({ chunk }) => chunk)]);
}

/** The chunks that may hold the name. Those with errors are among them, since the parser has skipped some of their text. */
function* chunksWith(document: Document, name: Name): Steps<Set<Chunk>> {
  const { source } = document,
    { scope } = name,
    symbol = symbolOf(document, name),
    local = localOf(name);
  // Of the locals, only a block can be named from elsewhere.
  if (local !== undefined && !(local instanceof Block)) return new Set([scope!.source.chunk]);
  if (scope !== undefined) return yield* chunksWithLocalsOf(document, scope);
  if (name.kind === 'list' || name.kind === 'summary') return new Set(definingChunks(document, name));
  yield* checkInSteps(document);
  if (symbol !== undefined) return new Set([...symbol.definitions.map(({ chunk }) => chunk), ...symbol.users, ...document.withProblems]);
  // A pair's offset may equal the number too, which costs only a needless search.
  const id = name.key as number,
    users = source.chunks.filter(chunk => chunk.units.some(unit => unit.metadataReferences.includes(id | 0)));
  return new Set([...source.metadata.ownersOf(id), ...users, ...document.withProblems]);
}

export function* occurrencesOf(document: Document, name: Name): Steps<Occurrence[]> {
  return yield* occurrencesIn(document, name, yield* chunksWith(document, name));
}

/** A function that is dumped alone numbers its groups and metadata afresh, so only names can be looked up in its module. */
function symbolDefinitionsOf(document: Document, name: Name): readonly Definition[] {
  const own = symbolOf(document, name)?.definitions ?? [],
    whole = own.length > 0 || name.kind === 'group' ? undefined : document.placement?.wholeModule();
  const definitions = whole === undefined ? own : (symbolOf(whole, name)?.definitions ?? []);
  // A symbol lists them in the order in which they were typed.
  return definitions.toSorted((a, b) => a.chunk.index - b.chunk.index || a.start - b.start);
}

/** The definition of a global, type, comdat or group that an occurrence means. */
export function symbolDefinitionOf(document: Document, occurrence: Occurrence): Definition | undefined {
  return symbolDefinitionsOf(document, occurrence.name)[0];
}

/** For a local that is numbered without saying so, the place is its argument, its instruction or the start of its block. */
export function definitionsOf(document: Document, occurrence: Occurrence): readonly ChunkSpan[] {
  const { name } = occurrence,
    symbol = symbolOf(document, name);
  if (symbol !== undefined) return symbolDefinitionsOf(document, name);
  const written = completed(occurrencesIn(document, name, definingChunks(document, name))).filter(({ isDefinition }) => isDefinition);
  if (name.scope === undefined) return written;
  const local = written.length === 0 ? localOf(name) : undefined;
  return local === undefined ? written : [{ chunk: name.scope.source.chunk, start: local.start, end: local.end }];
}

/** An editor asks for highlights whenever the cursor moves, and draws those in view. */
const HIGHLIGHTED_LINES = 500;

export function highlightsAt(document: Document, position: Position): Occurrence[] {
  const here = occurrenceAt(document, position);
  if (here === undefined) return [];
  const nearby = document.chunksIn({ first: position.line - HIGHLIGHTED_LINES, last: position.line + HIGHLIGHTED_LINES });
  return completed(occurrencesIn(document, here.name, nearby));
}
