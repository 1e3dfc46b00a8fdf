/** Takes out what `opt -strip-debug` does, and leaves the rest of the text as it is. */
import { IntrinsicKind } from '../../ir/intrinsics';
import { type Edit, EditList, applyEdits, normalised } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { type Span, spanFinder } from '../../syntax/problem';
import type { SourceModule } from '../../syntax/source-module';
import type { Document } from '../../document/document';
import { flatMapInSteps, forEachInSteps } from '../in-steps';
import { spanOf } from '../navigation/outline';
import { errorCount } from '../../document/reports';
import type { Steps } from '../../document/steps';
import { type NodeMention, attachmentsIn, debugRecordsIn, nodeMentionsIn } from './metadata-uses';
import type { Repair } from './repair';

const DEBUG_ATTACHMENTS = ['!dbg', '!DIAssignID', '!heapallocsite'];
const isDebugList = ({ name }: { name: string }): boolean => name.startsWith('llvm.dbg.') || name === 'llvm.gcov';

export function stripDebugInfo(document: Document): Repair[] {
  const { source } = document;
  if (errorCount(document) > 0 || !source.chunks.some(({ declarations }) => declarations.namedMetadata.some(isDebugList))) return [];
  function* edits(): Steps<Edit[]> {
    // An error may have come to light since it was offered.
    return errorCount(document) > 0 ? [] : yield* new Stripper(source).strip();
  }
  return [{ title: 'Strip debug info from the file', edits }];
}

interface NodeText extends Span {
  readonly chunk: Chunk;
  /** Empty for a tuple. */
  readonly kind: string;
  mentions: NodeMention[];
}

class Stripper {
  private readonly nodes = new Map<number, NodeText>();
  private readonly lists = new Map<Chunk, EditList>();
  /** The nodes that are named by text which goes, by text which stays, by `!llvm.loop`, and by `!llvm.dbg.cu` and its like. */
  private readonly released: number[] = [];
  private readonly held: number[] = [];
  private readonly loops: number[] = [];
  private readonly listed: number[] = [];

  constructor(private readonly source: SourceModule) {}

  *strip(): Steps<Edit[]> {
    yield* forEachInSteps(this.source.chunks, chunk => this.stripCode(chunk));
    yield* forEachInSteps(yield* this.reachedFrom(this.loops, ({ kind }) => kind === ''), id => this.dropLocations(this.nodes.get(id)!));
    const candidates = yield* this.reachedFrom([...this.released, ...this.listed, ...(yield* this.debugNodes())]);
    const roots = [...this.held, ...(yield* flatMapInSteps(this.nodes.keys(), id => (candidates.has(id) ? [] : [id])))];
    const needed = yield* this.reachedFrom(roots);
    // Something other than debug info may keep a compile unit alive, which must then stay listed.
    const keepsUnit = [...needed].some(id => this.nodes.get(id)!.kind === 'DICompileUnit');
    const kept = keepsUnit ? yield* this.reachedFrom([...roots, ...this.listed]) : needed;
    yield* forEachInSteps(this.nodes, ([id, node]) => kept.has(id) || this.lists.get(node.chunk)!.remove(node));
    return yield* flatMapInSteps(this.lists, ([chunk, list]) => {
      for (const named of keepsUnit ? [] : chunk.declarations.namedMetadata.filter(isDebugList)) list.remove(named);
      // One edit a chunk: a large file would have a million.
      const edits = normalised(list.finish());
      return edits.length === 0 ? [] : [{ chunk, start: 0, end: chunk.text.length, text: applyEdits([chunk], edits) }];
    });
  }

  private stripCode(chunk: Chunk): void {
    const list = new EditList(this.source, chunk),
      { text, declarations } = chunk;
    this.lists.set(chunk, list);
    const attachments = declarations.definitions.length === 0 ? [] : attachmentsIn(list, chunk);
    const statements = [...debugRecordsIn(this.source, chunk), ...debugDeclarationsIn(chunk)];
    const dropped = attachments.filter(({ kind }) => DEBUG_ATTACHMENTS.includes(kind)),
      statementAt = spanFinder(statements);
    for (const statement of statements) list.remove(statement);
    // The comment that LLVM prints above a declaration ends the chunk before it.
    const next = this.source.chunks.at(chunk.index + 1);
    const heading = next && debugDeclarationsIn(next)[0]?.start === 0 ? /(?<=[\r\n])(?:\r?\n)?; Function Attrs: .*\r?\n$/.exec(text) : null;
    if (heading !== null) list.set({ start: heading.index, end: text.length }, '');
    for (const attachment of dropped) if (statementAt(attachment.start) === undefined) list.replace(attachment, ['']);

    const nodes: NodeText[] = [],
      triples = declarations.metadataDefinitions;
    for (let i = 0; i < triples.length; i += 3) {
      const start = triples[i + 1],
        end = triples[i + 2],
        kind = /^[^{(]*!(\w+)\s*\(/.exec(text.slice(start, end))?.[1] ?? '';
      nodes.push({ chunk, start, end, kind, mentions: [] });
      this.nodes.set(triples[i], nodes.at(-1)!);
    }
    const nodeAt = spanFinder(nodes),
      goneAt = spanFinder([...statements, ...dropped]);
    const loopAt = spanFinder(attachments.filter(({ kind }) => kind === '!llvm.loop'));
    const listAt = spanFinder(declarations.namedMetadata.filter(isDebugList));
    for (const mention of nodeMentionsIn(chunk)) {
      const { id, offset } = mention,
        owner = nodeAt(offset);
      if (owner !== undefined) owner.mentions.push(mention);
      else (goneAt(offset) ? this.released : listAt(offset) ? this.listed : this.held).push(id);
      if (loopAt(offset)) this.loops.push(id);
    }
  }

  /** A loop's node has the places where the loop starts and ends among its properties. */
  private dropLocations(node: NodeText): void {
    node.mentions = node.mentions.filter(({ id, offset }) => {
      const before = /\s*,\s*$/.exec(node.chunk.text.slice(node.start, offset));
      if (this.nodes.get(id)!.kind !== 'DILocation' || before === null) return true;
      const end = offset + /^!?\d+/.exec(node.chunk.text.slice(offset, node.end))![0].length;
      this.lists.get(node.chunk)!.set({ start: offset - before[0].length, end }, '');
      this.released.push(id);
      return false;
    });
  }

  /** The specialised nodes, and the tuples that hold any of them at any depth. */
  private *debugNodes(): Steps<Set<number>> {
    const found = new Set<number>(),
      holders = new Map<number, number[]>();
    for (const [id, { kind, mentions }] of this.nodes) {
      if (kind !== '') found.add(id);
      else for (const { id: held } of mentions) (holders.get(held) ?? holders.set(held, []).get(held)!).push(id);
      yield;
    }
    yield* forEachInSteps(found, id => holders.get(id)?.forEach(holder => found.add(holder)));
    return found;
  }

  private *reachedFrom(roots: readonly number[], follows: (node: NodeText) => boolean = () => true): Steps<Set<number>> {
    const reached = new Set<number>();
    yield* forEachInSteps(roots, id => reached.add(id));
    for (const id of reached) {
      for (const mention of this.nodes.get(id)!.mentions) if (follows(this.nodes.get(mention.id)!)) reached.add(mention.id);
      yield;
    }
    return reached;
  }
}

/** The declarations of `@llvm.dbg.…`. */
const debugDeclarationsIn = ({ declarations }: Chunk): Span[] =>
  declarations.definitions.filter(({ symbol }) => symbol.global?.intrinsic?.kind === IntrinsicKind.Debug).map(spanOf);
