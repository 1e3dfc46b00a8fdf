/** A function that is pasted from another file comes without its attribute groups and its metadata. */
import { type Value, calleeOf, isGlobal } from '../../ir/values';
import { type Edit, EditList } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { type Span, spanFinder } from '../../syntax/problem';
import { quote } from '../../syntax/parser';
import type { SourceModule } from '../../syntax/source-module';
import { quotedNamesIn } from '../../verify/names';
import { lineBreakIn } from '../../syntax/strings';
import { SymbolKind } from '../../syntax/symbols';
import type { CheckedChunk } from '../../verify/chunk';
import type { Document } from '../../document/document';
import { attachmentsIn, debugRecordsIn, nodeMentionsIn } from './metadata-uses';
import type { Repair, Trouble } from './repair';

const missingGroupsIn = (chunk: Chunk): string[] =>
  chunk.units
    .flatMap(unit => unit.references)
    .filter(({ symbol }) => symbol.kind === SymbolKind.AttributeGroup && symbol.definitions.length === 0)
    .map(({ start, end }) => `#${Number(chunk.text.slice(start + 1, end))}`);

/** LLVM takes a missing group to be empty, so there is no error. It does not let one be written empty, hence the inert string. */
export function attributeStubEdits({ chunks }: SourceModule): Edit[] {
  const last = chunks.at(-1)!;
  const end = last.text.length;
  const lineBreak = lineBreakIn(chunks[0].text);
  const names = [...new Set(chunks.flatMap(missingGroupsIn))].toSorted((a, b) => Number(a.slice(1)) - Number(b.slice(1)));
  const stubs = names.map(name => `attributes ${name} = { "stub" }${lineBreak}`).join('');
  return [{ chunk: last, start: end, end, text: (/[\r\n]$/.test(last.text) ? '' : lineBreak) + lineBreak + stubs }];
}

export function attributeStubs({ source }: Document, chunk: Chunk, lines: Span): Repair[] {
  const mentioned = new Set(chunk.text.slice(lines.start, lines.end).match(/#\d+/g));
  if (mentioned.size === 0 || !missingGroupsIn(chunk).some(name => mentioned.has(name))) return [];
  return [{ title: 'Add stubs for the missing attribute groups', edits: () => attributeStubEdits(source) }];
}

/** An attachment has a `kind`; a statement has none. */
type Annotation = Span & { readonly kind?: string };

/** The attachments, debug records and scope declarations of a chunk. The code does the same without them. */
function annotationsIn(document: Document, chunk: Chunk): Annotation[] {
  const { source } = document;
  const scopeDeclarations = document
    .check(chunk)
    .functions.flatMap(({ body }) => body.values.filter(user => user.call && isScopeDeclaration(calleeOf(user))));
  const statements = [...debugRecordsIn(source, chunk), ...scopeDeclarations].map(({ start, end }) => ({ start, end }));
  const statementAt = spanFinder(statements);
  return [...statements, ...attachmentsIn(new EditList(source, chunk), chunk).filter(({ start }) => statementAt(start) === undefined)];
}

function removing({ source }: Document, chunk: Chunk, annotations: readonly Annotation[]): Edit[] {
  const list = new EditList(source, chunk);
  for (const annotation of annotations) {
    if (annotation.kind === undefined) list.remove(annotation);
    else list.replace(annotation, ['']);
  }
  return list.finish();
}

/** Every problem in a selection asks, and finding them reads the chunk again. */
const knownDangling = new WeakMap<CheckedChunk, readonly Annotation[]>();

/** The attachments and the statements of a chunk that name a missing node, and that only annotate. */
function danglingIn(document: Document, chunk: Chunk): readonly Annotation[] {
  const { source } = document,
    checked = document.check(chunk);
  if (!knownDangling.has(checked)) {
    const annotationAt = spanFinder(annotationsIn(document, chunk));
    const missing = nodeMentionsIn(chunk).filter(({ id }) => source.metadata.count(id) === 0);
    knownDangling.set(checked, [...new Set(missing.flatMap(({ offset }) => annotationAt(offset) ?? []))]);
  }
  return knownDangling.get(checked)!;
}

const isScopeDeclaration = (callee: Value): boolean => isGlobal(callee) && callee.intrinsic?.name === 'experimental.noalias.scope.decl';

export function metadataRemovals({ document, chunk, problem }: Trouble): Repair[] {
  if (problem.code !== 'verify/undefined-metadata') return [];
  if (!danglingIn(document, chunk).some(({ start, end }) => start <= problem.start && problem.start < end)) return [];
  const edits = (): Edit[] => [...document.withProblems].flatMap(other => removing(document, other, danglingIn(document, other)));
  return [{ title: 'Drop the references to missing metadata', edits }];
}

const ABOUT_METADATA = /^(?:lint\/foreign-metadata|verify\/(?:undefined-metadata|metadata|debug-record))$/;

/** In another file, a function's numbers name other nodes. Even those that happen to be of the right kind say something false. */
export function foreignMetadataRemovals({ document, chunk, problem, owner }: Trouble): Repair[] {
  if (owner === undefined || !ABOUT_METADATA.test(problem.code)) return [];
  const { start, end, global } = owner.source;
  if (!nodeMentionsIn(chunk).some(({ offset }) => start <= offset && offset < end)) return [];
  const annotations = annotationsIn(document, chunk).filter(annotation => start <= annotation.start && annotation.start < end);
  if (annotations.length === 0) return [];
  const edits = (): Edit[] => removing(document, chunk, annotations);
  return [{ title: `Drop all metadata from ${quote(`@${global.name}`)}`, edits }];
}

/** Compiler Explorer's default view demangles names, and leaves out the quotes that they then need. */
export function quotings({ document: { source }, problem }: Trouble): Repair[] {
  if (problem.code !== 'syntax/unquoted-name') return [];
  const edits = (): Edit[] => source.chunks.flatMap(chunk => quotedNamesIn(source, chunk).map(replacement => ({ chunk, ...replacement })));
  return [{ title: 'Quote all demangled names', edits }];
}
