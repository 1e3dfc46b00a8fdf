/** The places where code carries metadata that can be taken out without changing what it does. */
import { type EditList, nestingChange } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import type { SourceMap } from '../../syntax/parse-body';
import type { Span } from '../../syntax/problem';
import { Token } from '../../syntax/scanner';
import type { SourceModule } from '../../syntax/source-module';

export interface AttachmentUse extends Span {
  /** With its `!`. */
  readonly kind: string;
}

/** Those of instructions, functions and globals alike. Each span takes in the comma or the space before it. */
export function attachmentsIn(list: EditList, { text }: Chunk): AttachmentUse[] {
  const tokens = list.tokensIn({ start: 0, end: text.length }),
    found: AttachmentUse[] = [];
  for (let i = 1; i + 1 < tokens.length; i++) {
    const first = tokens[i + 1].token,
      startsNode = first === Token.MetadataId || first === Token.Exclaim || first === Token.MetadataName;
    if (tokens[i].token !== Token.MetadataName || !startsNode) continue;
    let last = first === Token.MetadataId ? i + 1 : i + 2;
    for (let depth = nestingChange(tokens[last]?.token); depth > 0 && last + 1 < tokens.length;)
      depth += nestingChange(tokens[++last].token);
    if (last === tokens.length) break;
    found.push({
      kind: list.textOf(tokens[i]),
      start: tokens[tokens[i - 1].token === Token.Comma ? i - 2 : i - 1].end,
      end: tokens[last].end,
    });
    i = last;
  }
  return found;
}

/** In either spelling. */
export function debugRecordsIn(source: SourceModule, chunk: Chunk): Span[] {
  const map: SourceMap = { mentions: [], debugRecords: [] };
  for (const definition of chunk.declarations.functions) source.parseBody(definition, map);
  return map.debugRecords;
}

export interface NodeMention {
  readonly id: number;
  readonly offset: number;
}

/** Every mention of a numbered node, in the order of the text. */
export function nodeMentionsIn(chunk: Chunk): NodeMention[] {
  const mentions: NodeMention[] = [];
  for (const { metadataReferences: pairs } of chunk.units) {
    for (let i = 0; i < pairs.length; i += 2) mentions.push({ id: pairs[i], offset: pairs[i + 1] });
  }
  return mentions.toSorted((a, b) => a.offset - b.offset);
}
