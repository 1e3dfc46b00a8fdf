/** A function that is pasted from another file comes without its attribute groups and its metadata. */
import { type Value, calleeOf, isGlobal } from '../../ir/values';
import { type Edit, EditList } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { type Span, spanFinder } from '../../syntax/problem';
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
export function attributeStubs({ source }: Document, chunk: Chunk, lines: Span): Repair[] {
  const mentioned = new Set(chunk.text.slice(lines.start, lines.end).match(/#\d+/g));
  if (mentioned.size === 0 || !missingGroupsIn(chunk).some(name => mentioned.has(name))) return [];
  const edits = (): Edit[] => {
    const last = source.chunks.at(-1)!,
      end = last.text.length,
      lineBreak = lineBreakIn(source.chunks[0].text);
    const names = [...new Set(source.chunks.flatMap(missingGroupsIn))].toSorted((a, b) => Number(a.slice(1)) - Number(b.slice(1)));
    const stubs = names.map(name => `attributes ${name} = { "stub" }${lineBreak}`).join('');
    return [{ chunk: last, start: end, end, text: (/[\r\n]$/.test(last.text) ? '' : lineBreak) + lineBreak + stubs }];
  };
  return [{ title: 'Add stubs for the missing attribute groups', edits }];
}

/** An attachment has a `kind`; a statement has none. */
type Annotation = Span & { readonly kind?: string };

/** Every problem in a selection asks, and finding them reads the chunk again. */
const knownDangling = new WeakMap<CheckedChunk, readonly Annotation[]>();

/** The attachments and the statements of a chunk that name a missing node, and that only annotate. */
function danglingIn(document: Document, chunk: Chunk): readonly Annotation[] {
  const { source } = document,
    checked = document.check(chunk);
  if (!knownDangling.has(checked)) {
    const scopeDeclarations = checked.functions.flatMap(({ body }) =>
      body.values.filter(user => user.call && isScopeDeclaration(calleeOf(user))),
    );
    const annotationAt = spanFinder<Span>([
      ...attachmentsIn(new EditList(source, chunk), chunk),
      ...debugRecordsIn(source, chunk),
      ...scopeDeclarations,
    ]);
    const missing = nodeMentionsIn(chunk).filter(({ id }) => source.metadata.count(id) === 0);
    knownDangling.set(checked, [...new Set(missing.flatMap(({ offset }) => annotationAt(offset) ?? []))]);
  }
  return knownDangling.get(checked)!;
}

const isScopeDeclaration = (callee: Value): boolean => isGlobal(callee) && callee.intrinsic?.name === 'experimental.noalias.scope.decl';

export function metadataRemovals({ document, chunk, problem }: Trouble): Repair[] {
  if (problem.code !== 'verify/undefined-metadata') return [];
  if (!danglingIn(document, chunk).some(({ start, end }) => start <= problem.start && problem.start < end)) return [];
  const edits = (): Edit[] =>
    [...document.withProblems].flatMap(other => {
      const list = new EditList(document.source, other);
      for (const use of danglingIn(document, other)) {
        if (use.kind === undefined) list.remove(use);
        else list.replace(use, ['']);
      }
      return list.finish();
    });
  return [{ title: 'Drop the references to missing metadata', edits }];
}
