/** Lays text out as LLVM prints it. Only the white space between tokens changes. */
import { type Edit, EditList, type TokenSpan, nestingChange } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import { Role } from '../syntax/local-scope';
import type { SourceMap } from '../syntax/parse-body';
import { Token } from '../syntax/scanner';
import { startsEntity } from '../syntax/split';
import { lineBreakIn } from '../syntax/strings';
import type { Document, LineRange } from '../document/document';
import { type Bracket, bracketAt, isSpaced } from './format-spacing';
import { flatMapInSteps } from './in-steps';
import type { Steps } from '../document/steps';

const INSTRUCTION_INDENT = 2,
  RECORD_INDENT = 4,
  CASE_INDENT = 4,
  CLAUSE_INDENT = 10,
  PREDECESSORS_COLUMN = 50;

/** Text that could not be read is left as it is: there is no telling where its statements start. */
export function formatLines(document: Document, lines: LineRange): Steps<Edit[]> {
  return flatMapInSteps(document.chunksIn(lines), chunk => {
    if (!chunk.declarations.isRead || !document.check(chunk).functions.every(({ isRead }) => isRead)) return [];
    const from = chunk.offsetAt({ line: lines.first, character: 0 }),
      to = chunk.offsetAt({ line: lines.last + 1, character: 0 });
    const isLast = chunk.firstLine + chunk.lineBreaks <= lines.last;
    return new Formatter(document, chunk).format().filter(({ start, end }) => start >= from && (end < to || isLast));
  });
}

class Formatter {
  private readonly list: EditList;
  private readonly tokens: TokenSpan[];
  private readonly lineBreak: string;
  /** By offset, the indentation of each token that starts a line of a function. */
  private readonly indents = new Map<number, number>();
  private readonly laterLabels = new Set<number>();
  private readonly bodyBraces = new Set<number>();
  private readonly calleeEnds = new Set<number>();

  constructor(
    { source }: Document,
    private readonly chunk: Chunk,
  ) {
    this.list = new EditList(source, chunk);
    this.tokens = this.list.tokensIn({ start: this.firstOffset, end: chunk.text.length });
    this.lineBreak = lineBreakIn(source.chunks[0].text);
    for (const definition of chunk.declarations.functions) {
      const map: SourceMap = { mentions: [], debugRecords: [] },
        { body } = source.parseBody(definition, map);
      for (const { start, block } of body.values) if (block !== undefined) this.indents.set(start, INSTRUCTION_INDENT);
      for (const { start } of map.debugRecords) this.indents.set(start, chunk.text[start] === '#' ? RECORD_INDENT : INSTRUCTION_INDENT);
      for (const { id, start } of body.blocks.filter(block => block.start < block.end)) {
        this.indents.set(start, 0);
        if (id > 0) this.laterLabels.add(start);
      }
      for (const { role, end } of map.mentions) if (role === Role.Callee) this.calleeEnds.add(end);
      this.indents.set(definition.bodyEnd, 0);
      this.bodyBraces.add(definition.bodyStart - 1).add(definition.bodyEnd);
    }
  }

  private get firstOffset(): number {
    return this.chunk.text.startsWith('\ufeff') ? 1 : 0;
  }

  format(): Edit[] {
    const {
        tokens,
        chunk: { text },
      } = this,
      brackets: Bracket[] = [];
    let opcode = '',
      isInBody = false;
    tokens.forEach((current, i) => {
      const { token, keyword, start } = current,
        previous: TokenSpan | undefined = tokens[i - 1],
        isBodyBrace = this.bodyBraces.has(start);
      let indent = this.indents.get(start);
      if (brackets.length === 0 && (keyword === 'uselistorder' || (!isInBody && startsEntity(text, start)))) {
        indent = isInBody ? INSTRUCTION_INDENT : 0;
      }
      if (indent !== undefined) opcode = token === Token.Local && isInBody ? tokens[i + 2].keyword : keyword;
      else indent = this.continuationIndent(i, opcode, brackets);

      const space = previous === undefined || !isSpaced(tokens, i, brackets.at(-1), this.calleeEnds.has(previous.end)) ? '' : ' ';
      if (isBodyBrace && !isInBody) this.join(previous!, current);
      else this.layOutGap(previous, current, indent, space);

      if (isBodyBrace) isInBody = !isInBody;
      else if (nestingChange(token) > 0) brackets.push(bracketAt(tokens, i, opcode === 'phi' && brackets.length === 0));
      else if (nestingChange(token) < 0) brackets.pop();
    });
    const start = tokens.at(-1)?.end ?? this.firstOffset,
      rest = text.slice(start);
    this.setGap(start, text.length, trimmed(rest) + (text === '' || /[\r\n][ \t]*$/.test(rest) ? '' : this.lineBreak));
    return this.list.edits;
  }

  /** Where LLVM breaks an instruction into lines. */
  private continuationIndent(index: number, opcode: string, brackets: readonly Bracket[]): number | undefined {
    const { tokens } = this,
      { token, keyword } = tokens[index];
    if (brackets.length === 0) {
      const isClause =
        opcode === 'landingpad'
          ? ['cleanup', 'catch', 'filter'].includes(keyword)
          : (opcode === 'invoke' || opcode === 'callbr') && keyword === 'to';
      return isClause ? CLAUSE_INDENT : undefined;
    }
    if (opcode !== 'switch' || brackets.length > 1 || tokens[brackets[0].index - 2].keyword !== 'label') return undefined;
    if (token === Token.CloseBracket) return INSTRUCTION_INDENT;
    return index === brackets[0].index + 1 || tokens[index - 2].keyword === 'label' ? CASE_INDENT : undefined;
  }

  private join(previous: TokenSpan, current: TokenSpan): void {
    if (this.chunk.text.slice(previous.end, current.start).trim() === '') this.setGap(previous.end, current.start, ' ');
  }

  /** With an `indent` the token starts a line. Without, it stays on its own line if it has one, and otherwise follows `space`. */
  private layOutGap(previous: TokenSpan | undefined, current: TokenSpan, indent: number | undefined, space: string): void {
    const start = previous?.end ?? this.firstOffset,
      old = this.chunk.text.slice(start, current.start);
    if (old === space && indent === undefined) return;
    const lastLine = Math.max(old.lastIndexOf('\n'), old.lastIndexOf('\r')) + 1,
      margin = old.slice(lastLine);
    // A block comment stands right before the token.
    if (margin.trim() !== '') return;
    if (lastLine === 0 && indent === undefined) return this.setGap(start, current.start, space);
    let lines = lastLine > 0 || previous === undefined ? trimmed(old.slice(0, lastLine)) : this.lineBreak;
    if (this.laterLabels.has(current.start) && /^(?:[ \t]*;.*)?(?:\r\n|\n|\r)$/.test(lines)) lines += this.lineBreak;
    if (previous?.token === Token.Label && this.indents.has(previous.start)) {
      lines = lines.replace(
        /^[ \t]*(?=; (?:preds = |No predecessors!))/,
        ' '.repeat(Math.max(1, PREDECESSORS_COLUMN - (previous.end - previous.start))),
      );
    }
    this.setGap(start, current.start, lines + (indent === undefined ? margin : ' '.repeat(indent)));
  }

  /** Edits line by line where it can, so that comments are not rewritten and a range gets the edits of its own lines. */
  private setGap(start: number, end: number, text: string): void {
    const old = this.chunk.text.slice(start, end);
    if (old === text) return;
    // The pieces are lines and line breaks in turn. Formatting adds line breaks only before the last line.
    const before = old.split(/(\r\n|\n|\r)/),
      after = text.split(/(\r\n|\n|\r)/);
    if (after.length < before.length) return this.list.set({ start, end }, text);
    before.forEach((piece, i) => {
      this.list.set({ start, end: start + piece.length }, i < before.length - 1 ? after[i] : after.slice(i).join(''));
      start += piece.length;
    });
  }
}

/** Without the white space of blank lines, or that at the end of a line of code. Comments keep theirs, to which FileCheck may be strict. */
const trimmed = (gap: string): string => (gap.includes('/*') ? gap : gap.replace(/^[ \t]+$/gm, ''));
