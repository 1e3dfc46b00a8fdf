import { appended, emptyList } from '../ir/lists';
import { Feature, FunctionBody } from '../ir/module';
import { Op, isTerminator } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, Instruction, type LocalName, NO_VALUES } from '../ir/values';
import { type FunctionSource, type LocalKey, Unit } from './chunk';
import { LocalScope, type Mention, Role } from './local-scope';
import { isDebugCall } from './parse-calls';
import { parseInstruction } from './parse-instructions';
import { parseDebugRecord } from './parse-metadata';
import { parseType } from './parse-types';
import { parseValue } from './parse-values';
import { type Parser, quote, rethrowUnlessAbandoned } from './parser';
import type { Span } from './problem';
import { Char, Token } from './scanner';
import { rejectNamedValue } from './slips';
import type { Templates } from './templates';

/** Where a function's parts stand in its text. Only hovers and fixes need it, so only they have it recorded. */
export interface SourceMap {
  /** Those of one statement are together, and the statements in order. */
  readonly mentions: Mention[];
  readonly debugRecords: (Span & { readonly block: Block })[];
}

export interface ParsedBody {
  readonly source: FunctionSource;
  readonly body: FunctionBody;
  readonly unit: Unit;
  /** Whether no text was skipped. */
  readonly isRead: boolean;
  /** Whether every instruction was read and every local resolved. If not, `body` has holes. */
  readonly isWhole: boolean;
  /** Whether, despite any problems, every block has its terminator and its predecessors. */
  readonly hasControlFlow: boolean;
}

export function parseBody(p: Parser, templates: Templates, source: FunctionSource, map?: SourceMap): ParsedBody {
  const unit = new Unit(),
    body = new FunctionBody(p.module, source.global, source.definition);
  p.begin(source.chunk, unit, source.bodyStart);
  const scope = (p.scope = new LocalScope(p, source.bodyEnd, source.definition.valueType, map?.mentions));
  try {
    const isRead = new BodyParser(p, scope, body, templates, map).parse(source),
      isWhole = isRead && unit.problems.length === 0;
    const hasControlFlow = isWhole || (isRead && isConnected(body, unit));
    if (hasControlFlow) body.linkBlocks();
    return { source, body, unit, isRead, isWhole, hasControlFlow };
  } finally {
    scope.release();
    p.finishUnit();
  }
}

/** Reads one statement, and any label before it, as if it were the first of a function. The parser must have a scope. */
export function parseLoneStatement(p: Parser, { global, definition }: FunctionSource): void {
  const parser = new BodyParser(p, p.scope!, new FunctionBody(p.module, global, definition), undefined, undefined);
  if (p.at(Token.Label)) parser.parseStatement();
  parser.parseStatement();
}

const CONFUSES_BLOCKS = new Set(['verify/missing-terminator', 'verify/empty-function', 'verify/duplicate', 'verify/numbering']);

const isConnected = (body: FunctionBody, unit: Unit): boolean =>
  !unit.problems.some(({ code }) => CONFUSES_BLOCKS.has(code)) && body.values.every(({ blocks }) => blocks.every(({ id }) => id >= 0));

export function parseUseListIndices(p: Parser): void {
  p.unit.features |= Feature.UseListOrders;
  p.expect(Token.Comma);
  const { start } = p,
    indices: number[] = [];
  p.expect(Token.OpenBrace);
  do indices.push(p.expectUnsigned('an index'));
  while (p.continuesList(Token.CloseBrace));
  const isRising = (list: readonly number[]): boolean => list.every((index, i) => index === i);
  p.unit.useListOrders = appended(p.unit.useListOrders, { start: p.statementStart, end: p.previousEnd });
  if (isRising(indices) || !isRising(indices.toSorted((a, b) => a - b))) {
    p.report('verify/use-list', 'the indices must be 0, 1, 2… in another order', start);
  }
}

export function parseUseListOrder(p: Parser): void {
  p.next();
  const type = parseType(p);
  if (type.kind === TypeKind.Label && p.scope !== undefined) p.scope.useBlock(Role.Debug);
  else parseValue(p, type);
  parseUseListIndices(p);
}

/** Reads an instruction from its start. */
function parseNamedInstruction(p: Parser): Instruction {
  const { start, end } = p;
  if (p.accept(Token.Local)) {
    p.expect(Token.Equals);
    if (p.keyword === '' || p.word.meaning.op === undefined) rejectNamedValue(p, p.text.slice(start, end));
  }
  const instruction = parseInstruction(p),
    { token } = p;
  const mayStartNext = token === Token.Local || token === Token.Label || token === Token.DebugRecord || p.keyword !== '';
  if (!mayStartNext && !p.isFirstOnLine && p.start < p.scope!.end) p.expected('the end of the instruction');
  return instruction;
}

class BodyParser {
  /** The block that still lacks its terminator. */
  private block: Block | undefined = undefined;
  /** Whether text was skipped in the open block, which may have been its terminator. */
  private blockIsDamaged = false;
  private isDamaged = false;
  /** Whether debug info has been spelled as records, or as calls. */
  private usesRecords: boolean | undefined = undefined;
  private readonly forwardUsers: Instruction[] = emptyList();

  constructor(
    private readonly p: Parser,
    private readonly scope: LocalScope,
    private readonly body: FunctionBody,
    private readonly templates: Templates | undefined,
    private readonly map: SourceMap | undefined,
  ) {}

  parse(source: FunctionSource): boolean {
    const { p, scope, body } = this;
    for (let i = 0; i < source.parameters.length; i++) {
      const { type, key, start, end } = source.parameters[i],
        argument = new Instruction(Op.Argument, type.erased, NO_VALUES);
      argument.writtenType = type;
      argument.start = start;
      argument.end = end;
      if (typeof key !== 'string') scope.defineValue(argument, key, key ?? '', start, end);
      else
        scope.defineValue(
          argument,
          p.localWords.ofBytes(key),
          p.codes[start + 1] === Char.Quote ? p.text.slice(start + 1, end) : key,
          start,
          end,
        );
      body.register(argument);
      body.arguments = appended(body.arguments, argument);
    }
    while (p.start < scope.end) {
      try {
        while (p.start < scope.end) this.parseStatement();
      } catch (error) {
        rethrowUnlessAbandoned(error);
        this.recover();
      }
    }
    // Without its closing brace the function is still being written, and has had its error.
    if (source.bodyEnd < source.end) this.closeBlock();
    else this.isDamaged = true;
    if (body.blocks.length === 0 && !this.isDamaged) {
      p.report('verify/empty-function', 'a function body needs at least one block', source.bodyStart - 1, source.end);
    }
    scope.finish(this.forwardUsers);
    return !this.isDamaged;
  }

  parseStatement(): void {
    const { p, scope } = this,
      { start } = p;
    p.beginStatement();
    scope.role = Role.Operand;
    if (p.token === Token.Label) {
      this.closeBlock();
      this.openBlock();
    } else if (p.keyword === 'uselistorder') {
      scope.role = Role.Debug;
      parseUseListOrder(p);
      if (p.start < scope.end && p.keyword !== 'uselistorder')
        p.report('verify/use-list', '`uselistorder` belongs after the last block', start);
    } else if (p.token === Token.DebugRecord) {
      const block = this.block ?? this.openBlock();
      if (this.templates === undefined) parseDebugRecord(p);
      else this.templates.read(parseDebugRecord);
      this.noteDebugSpelling(true, start);
      this.map?.debugRecords.push({ start, end: p.previousEnd, block });
    } else {
      if (this.block === undefined && p.token !== Token.Local && p.keyword === '') p.expected('a label or an instruction');
      this.parseInstruction(this.block ?? this.openBlock());
    }
  }

  private parseInstruction(block: Block): void {
    const { p, scope, map } = this,
      { start, end } = p,
      firstMention = map?.mentions.length ?? 0;
    let key: LocalKey | undefined,
      spelling: LocalName = '';
    if (p.token === Token.Local) {
      key = p.localKey;
      spelling = p.number >= 0 ? p.number : p.word.text;
    }
    scope.usedForward = false;
    const instruction = this.templates === undefined ? parseNamedInstruction(p) : this.templates.read(parseNamedInstruction);
    instruction.start = start;
    instruction.end = p.previousEnd;
    if (instruction.type.kind !== TypeKind.Void) scope.defineValue(instruction, key, spelling, start, end);
    else if (key !== undefined) p.fail('verify/void-name', 'this instruction gives no value, so it cannot have a name', start, end);
    if (instruction.op === Op.Call && isDebugCall(instruction)) {
      this.noteDebugSpelling(false, start);
      map?.debugRecords.push({ start, end: instruction.end, block });
      return;
    }
    if (map !== undefined) for (let i = firstMention; i < map.mentions.length; i++) map.mentions[i].user = instruction;
    if (scope.usedForward) this.forwardUsers.push(instruction);
    this.body.register(instruction);
    block.insert(instruction);
    if (isTerminator(instruction.op)) this.block = undefined;
  }

  private noteDebugSpelling(isRecord: boolean, start: number): void {
    if ((this.usesRecords ??= isRecord) !== isRecord) {
      this.p.report('verify/debug-record', '`#dbg_` records and calls to `@llvm.dbg.` cannot be mixed', start);
    }
  }

  private openBlock(): Block {
    const block = (this.block = this.scope.defineBlock());
    block.id = this.body.blocks.length;
    this.body.blocks = appended(this.body.blocks, block);
    this.blockIsDamaged = false;
    return block;
  }

  private closeBlock(): void {
    const { block } = this;
    if (block === undefined || this.blockIsDamaged) return;
    const { start, end } = block.last ?? block;
    this.p.report(
      'verify/missing-terminator',
      `block ${quote(`%${block.name}`)} must end in a terminator, such as \`br\` or \`ret\``,
      start,
      end,
    );
  }

  /** Skips to the next statement, excusing every name that the failed one may have defined. */
  private recover(): void {
    const { p, scope } = this,
      failedAt = p.start;
    this.isDamaged = this.blockIsDamaged = true;
    p.seek(p.statementStart);
    // -1 stands for whichever number an unnamed value or block would have taken.
    if (!p.at(Token.Local)) scope.excuse(-1);
    do {
      const isName = p.at(Token.Local) || p.at(Token.Label);
      if (isName && (p.start === p.statementStart || p.isAssigned || p.at(Token.Label))) scope.excuse(p.localKey);
      else if (p.at(Token.Word) && p.isFirstOnLine) this.excuseLabel();
      p.next();
    } while (p.start < scope.end && (p.start < failedAt || !p.startsStatement || this.isField()));
  }

  /** `for.body` without its colon is scanned as several tokens. */
  private excuseLabel(): void {
    const { p } = this;
    this.scope.excuse(p.localWords.ofBytes(/^[-\w$.]*/.exec(p.text.slice(p.start, p.start + 1000))![0]));
  }

  /** Tells `line:` in a metadata node from a label. */
  private isField(): boolean {
    const { p } = this;
    return p.at(Token.Label) && (p.followsComma || p.text[p.previousEnd - 1] === '(') && !p.isFirstOnLine;
  }
}
