/** Declares what pasted code names and the file lacks: functions, variables, types, comdats and attribute groups. */
import type { Document } from '../../document/document';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { versionOf } from '../../ir/versions';
import type { Edit } from '../../rewrite/edit-list';
import type { Chunk, FunctionSource } from '../../syntax/chunk';
import { quote } from '../../syntax/parser';
import type { Span } from '../../syntax/problem';
import type { SourceModule } from '../../syntax/source-module';
import { endOfLine, lineBreakIn, startOfLine } from '../../syntax/strings';
import { type ModuleSymbol, SymbolKind } from '../../syntax/symbols';
import { GlobalDeclarations, type Missing } from './missing-globals';
import { TypeDefinitions } from './missing-types';
import { attributeStubEdits } from './pasted';
import type { Repair, Trouble } from './repair';

const UNDEFINED_NAME = /^verify\/undefined-(?:global|type|comdat)$/;
/** From this version on, LLVM declares an intrinsic by itself. */
const IMPLICIT_INTRINSICS_VERSION = 19;

function canBeDeclared({ module }: SourceModule, { definitions, global }: ModuleSymbol): boolean {
  if (definitions.length > 0) return false;
  // Numbered globals must be defined in the order of their numbers.
  return (
    global === undefined || (global.symbol !== '' && (!isIntrinsicSymbol(global.symbol) || versionOf(module) < IMPLICIT_INTRINSICS_VERSION))
  );
}

/** The first mention of each name that the chunks lack. */
function missingIn(source: SourceModule, chunks: readonly Chunk[]): Missing[] {
  const missing = new Map<ModuleSymbol, Missing>();
  for (const chunk of chunks) {
    for (const reference of chunk.units.flatMap(unit => unit.references)) {
      if (!missing.has(reference.symbol) && canBeDeclared(source, reference.symbol)) missing.set(reference.symbol, { ...reference, chunk });
    }
  }
  return [...missing.values()];
}

/** Puts paragraphs after a function and any comment beside its closing brace, or else at the end of the file. */
function after(source: SourceModule, owner: FunctionSource | undefined, paragraphs: readonly string[], lineBreak: string): Edit {
  const chunk = owner?.chunk ?? source.chunks.at(-1)!;
  const end = owner?.end ?? chunk.text.trimEnd().length;
  const rest = chunk.text.slice(end, endOfLine(chunk.text, end));
  const endsLine = /^\s*(?:;|$)/.test(rest);
  const start = endsLine ? end + rest.length : end;
  return { chunk, start, end: start, text: paragraphs.map(text => lineBreak + lineBreak + text).join('') + (endsLine ? '' : lineBreak) };
}

/** LLVM needs the size of a type where it is first used, so types go before every definition. */
function atTop({ chunks }: SourceModule, lines: readonly string[], lineBreak: string): Edit {
  const text = lines.map(line => line + lineBreak).join('') + lineBreak;
  const first = chunks.find(({ declarations }) => declarations.definitions.length > 0) ?? chunks[0];
  const lineStart = startOfLine(first.text, first.declarations.definitions[0]?.start ?? 0);
  // The comment that LLVM prints above a function may end the chunk before it.
  const above = lineStart === 0 && first.index > 0 ? chunks[first.index - 1] : first;
  const end = above === first ? lineStart : above.text.length;
  const start = end - (/; Function Attrs: .*(?:\r\n|\n|\r)$/.exec(above.text.slice(0, end))?.[0].length ?? 0);
  return { chunk: above, start, end: start, text };
}

function comdatOf({ chunk, start, end }: Missing): string {
  const written = chunk.text.slice(start, end);
  if (written !== 'comdat') return `${written} = comdat any`;
  // A bare `comdat` has the name of the global whose header it is in.
  const owner = chunk.declarations.definitions.findLast(definition => definition.start < start)!;
  return `$${owner.symbol.global!.name} = comdat any`;
}

function declaring({ document, owner }: Pick<Trouble, 'document' | 'owner'>, missing: readonly Missing[]): Edit[] {
  const { source } = document;
  const chunks = new Set([...chunksWithProblems(document), ...missing.map(({ chunk }) => chunk)]);
  const functions = [...chunks].flatMap(chunk => document.check(chunk).functions);
  const globals = new GlobalDeclarations(source, functions);
  const types = new TypeDefinitions(source, functions);
  const lineBreak = lineBreakIn(source.chunks[0].text);
  const ofKind = (kind: SymbolKind): Missing[] => missing.filter(({ symbol }) => symbol.kind === kind);
  const declared = ofKind(SymbolKind.Global).filter(
    ({ symbol: { global } }) => !isIntrinsicSymbol(global!.symbol) || globals.isCalled(global!),
  );
  const lines = declared.map(one => globals.declarationOf(one));
  const variables = [...ofKind(SymbolKind.Comdat).map(comdatOf), ...lines.filter(line => line.startsWith('@'))];
  const paragraphs = [...(variables.length > 0 ? [variables.join(lineBreak)] : []), ...lines.filter(line => !line.startsWith('@'))];
  const definitions = ofKind(SymbolKind.Type).map(({ symbol }) => types.definitionOf(symbol));
  return [
    ...(definitions.length > 0 ? [atTop(source, definitions, lineBreak)] : []),
    ...(paragraphs.length > 0 ? [after(source, owner?.source, paragraphs, lineBreak)] : []),
    ...(ofKind(SymbolKind.AttributeGroup).length > 0 ? attributeStubEdits(source) : []),
  ];
}

const chunksWithProblems = (document: Document): Chunk[] => [...document.withProblems].toSorted((a, b) => a.index - b.index);

export function declarations(trouble: Trouble): Repair[] {
  const { document, chunk, problem, owner, text } = trouble;
  // Without its closing brace, the function has no end to write after.
  if (!UNDEFINED_NAME.test(problem.code) || (owner !== undefined && owner.source.bodyEnd === owner.source.end)) return [];
  const symbol = chunk.units.flatMap(unit => unit.references).find(({ start }) => start === problem.start)?.symbol;
  const everything = (): Missing[] => missingIn(document.source, chunksWithProblems(document));
  const all = everything();
  const own = all.find(missing => missing.symbol === symbol);
  // An unknown name that starts with `llvm.` is a slip, and cannot be declared.
  if (own === undefined || isIntrinsicSymbol(symbol!.global?.symbol ?? '')) return [];
  const single: Repair = { title: `Declare ${text === 'comdat' ? 'the comdat' : quote(text)}`, edits: () => declaring(trouble, [own]) };
  return all.length === 1
    ? [single]
    : [{ title: 'Declare everything that is missing', edits: () => declaring(trouble, everything()) }, single];
}

/** An undeclared intrinsic is no error, since a later LLVM reads the file. The one that the file seems to be for does not. */
export function intrinsicDeclarations(document: Document, chunk: Chunk, lines: Span): Repair[] {
  const { source } = document;
  if (source.isFragment || versionOf(source.module) >= IMPLICIT_INTRINSICS_VERSION) return [];
  const isIntrinsic = ({ symbol }: Pick<Missing, 'symbol'>): boolean =>
    symbol.global?.intrinsic !== undefined && symbol.definitions.length === 0;
  const here = chunk.units
    .flatMap(unit => unit.references)
    .find(one => isIntrinsic(one) && lines.start <= one.start && one.start < lines.end);
  const owner = here && document.check(chunk).functions.find(({ source: { start, end } }) => start <= here.start && here.start < end);
  if (owner === undefined || owner.source.bodyEnd === owner.source.end) return [];
  // The declaration is made from a call, so one must have been read.
  if (!new GlobalDeclarations(source, [owner]).isCalled(here!.symbol.global!)) return [];
  const edits = (): Edit[] => declaring({ document, owner }, missingIn(source, [chunk]).filter(isIntrinsic));
  return [{ title: `Declare this function's intrinsics, as LLVM before ${IMPLICIT_INTRINSICS_VERSION} needs`, edits }];
}
