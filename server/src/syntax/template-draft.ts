/** Records what the parser does with the parts of a statement that concern the function or the unit, to make a template of it. */
import { emptyList } from '../ir/lists';
import { Flag, Op } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type CallSite, type Detail, type Instruction, type Value, isGlobal } from '../ir/values';
import { Role } from './local-scope';
import { isDebugCall } from './parse-calls';
import type { Parser } from './parser';
import { Char, Token } from './scanner';
import { Hole, INTEGER_LIMIT, MOST_HOLES, isInterchangeable } from './statement-trie';
import { type ModuleSymbol, SymbolKind } from './symbols';

export const enum StepKind {
  /** Each kind before `Reference` has a hole: a part of the text that may differ from one statement to the next. */
  Node,
  Location,
  Attachment,
  Block,
  Local,
  Global,
  Integer,
  /** To a type or an attribute group. */
  Reference,
  /** An interned constant whose spelling names no symbol. */
  Literal,
  /** Any other constant. It is parsed each time, since each mention makes a value of its own, and may name symbols. */
  Constant,
}

const HOLES = [Hole.Node, Hole.Node, Hole.Node, Hole.Local, Hole.Local, Hole.Global, Hole.Integer];

/** In a template, its offsets count from the end of the last hole before it, or else from the start of the pattern. */
export class Step {
  role = Role.Operand;
  /** Its place among the instruction's operands or blocks, or -1. */
  index = -1;
  /** The type that a value is written with. */
  type: Type | undefined = undefined;
  /** A literal, the symbol of a reference, or the kind of an attachment. */
  subject: Value | ModuleSymbol | string | undefined = undefined;
  /** The parser's fields of these names, where a type has been read since the last hole. Otherwise the start is -1. */
  lastType: Type | undefined = undefined;
  lastTypeStart = -1;
  lastTypeEnd = -1;

  constructor(
    public kind: StepKind,
    public start: number,
    public end: number,
    /** The `Feature`s that the statement has shown before this step. */
    readonly features: number,
  ) {}
}

/** All of an instruction that its holes do not change. It holds nothing of the function that it came from. */
export interface Outline {
  readonly op: Op;
  readonly type: Type;
  readonly writtenType: Type;
  readonly flags: number;
  readonly predicate: number;
  readonly alignLog: number;
  readonly subjectType: Type | undefined;
  readonly call: CallSite | undefined;
  readonly detail: Detail | undefined;
  readonly operandCount: number;
  readonly blockCount: number;
}

export interface Template {
  readonly steps: readonly Step[];
  readonly features: number;
  /** Undefined for a debug record. */
  readonly outline: Outline | undefined;
  /** A call of `@llvm.dbg.*` is not kept, so it gets only its callee. Its steps miss some mentions, so it cannot serve a source map. */
  readonly isDebugCall: boolean;
}

const LONGEST_STATEMENT = 1000;

const isInterned = ({ op, type, writtenType }: Value): boolean => op >= Op.Integer && op <= Op.Poison && type === writtenType;

/** The parser drops its draft as soon as it meets something that a template could not repeat. */
export class Draft {
  private readonly steps: Step[] = emptyList();

  /** The statement's pattern starts at `origin`, after the name of its result. */
  constructor(
    private readonly p: Parser,
    private readonly origin: number,
  ) {}

  /** Like `noteBlock` and `noteReference`, it must be called while the token is at the cursor. */
  noteNode(): void {
    this.add(StepKind.Node);
    if (this.p.token !== Token.MetadataId || this.p.number >= INTEGER_LIMIT) this.p.draft = undefined;
  }

  noteBlock(): void {
    this.add(StepKind.Block);
  }

  noteReference(symbol: ModuleSymbol): void {
    this.add(StepKind.Reference).subject = symbol;
  }

  /** Says that the last node was the statement's debug location. */
  noteLocation(): void {
    this.steps[this.steps.length - 1].kind = StepKind.Location;
  }

  /** Says that the last node was an attachment. */
  noteAttachment(kind: string): void {
    const step = this.steps[this.steps.length - 1];
    step.kind = StepKind.Attachment;
    step.subject = kind;
  }

  beginValue(written: Type, role: Role): Step {
    const { p } = this,
      step = this.add(this.kindOfValue(written));
    step.role = role;
    step.type = written;
    step.lastType = p.lastType;
    step.lastTypeStart = p.lastTypeStart;
    step.lastTypeEnd = p.lastTypeEnd;
    return step;
  }

  endValue(step: Step, value: Value): void {
    const { p, steps } = this;
    // A constant that names a symbol is parsed each time, which records those references again.
    const namesSymbol = steps[steps.length - 1] !== step;
    while (steps[steps.length - 1] !== step) steps.pop();
    step.end = p.previousEnd;
    step.subject = value;
    if (step.kind !== StepKind.Constant) return;
    if (isInterned(value) && !namesSymbol) step.kind = StepKind.Literal;
    // The instruction may take its type from the global, and an edit could change that.
    else if (isGlobal(value) && step.role !== Role.Callee) p.draft = undefined;
  }

  /** The code units and holes of the statement just read. Undefined where its tokens could depend on text outside it. */
  pattern(): number[] | undefined {
    const { steps } = this,
      { codes, previousEnd } = this.p,
      pattern: number[] = [];
    if (previousEnd - this.origin > LONGEST_STATEMENT || steps.length > MOST_HOLES) return undefined;
    let isInString = false;
    for (let i = this.origin, next = 0; i < previousEnd;) {
      while (next < steps.length && steps[next].kind >= StepKind.Reference) next++;
      const code = codes[i];
      if (next < steps.length && steps[next].start === i) {
        const { kind, end } = steps[next++];
        if (kind !== StepKind.Integer) pattern.push(code);
        pattern.push(HOLES[kind]);
        i = end;
        continue;
      }
      if (code === Char.Quote) isInString = !isInString;
      if (code === 0 || (isInString ? code === Char.LineFeed || code === Char.Return : code === Char.Semicolon || code === Char.Slash))
        return undefined;
      pattern.push(code);
      i++;
    }
    return pattern;
  }

  /** Call once, after `pattern`. */
  template(instruction: Instruction | undefined): Template | undefined {
    const { steps } = this,
      isDebug = instruction?.op === Op.Call && isDebugCall(instruction);
    const outline = instruction && this.outlineOf(instruction, isDebug);
    if (instruction !== undefined && outline === undefined) return undefined;
    for (let i = 0, base = this.origin; i < steps.length; i++) {
      const step = steps[i],
        { kind, end } = step;
      if (kind === StepKind.Reference && !this.isStable(step.subject as ModuleSymbol)) return undefined;
      if (kind !== StepKind.Reference && kind !== StepKind.Literal && kind !== StepKind.Attachment) step.subject = undefined;
      step.start -= base;
      step.end -= base;
      step.lastTypeStart = step.lastTypeStart < base ? -1 : step.lastTypeStart - base;
      step.lastTypeEnd -= base;
      if (kind < StepKind.Reference) base = end;
    }
    return { steps: steps.slice(), features: this.p.unit.features, outline, isDebugCall: isDebug };
  }

  private add(kind: StepKind): Step {
    const { p } = this,
      step = new Step(kind, p.start, p.end, p.unit.features);
    this.steps.push(step);
    return step;
  }

  private kindOfValue(written: Type): StepKind {
    const { p } = this;
    if (p.token === Token.Local) return StepKind.Local;
    if (p.token === Token.Global) return isInterchangeable(p.symbolHere(SymbolKind.Global)) ? StepKind.Global : StepKind.Constant;
    if (p.token !== Token.Integer || written.kind !== TypeKind.Integer || Math.abs(p.number) >= INTEGER_LIMIT) return StepKind.Constant;
    // Other digits must not join the tokens on either side.
    return p.codes[p.start - 1] === Char.Space && /[\s,)]/.test(p.text.charAt(p.end)) ? StepKind.Integer : StepKind.Constant;
  }

  /** An alias counts only after its definition, and a name that is no type may be taken for a value. */
  private isStable({ kind, definitions }: ModuleSymbol): boolean {
    if (kind !== SymbolKind.Type) return true;
    return definitions.length === 0 ? this.p.module.isFragment : definitions.length === 1 && definitions[0].alias === undefined;
  }

  /** Gives each step its place. Undefined where the steps are not all that the instruction depends on. */
  private outlineOf(instruction: Instruction, isDebug: boolean): Outline | undefined {
    const { steps } = this,
      { op, type, writtenType, flags, predicate, alignLog, subjectType, call, detail, operands, blocks } = instruction;
    const operandCount = isDebug ? 1 : operands.length;
    if (op === Op.Phi && operandCount === 0) return undefined;
    // Whether these are errors depends on the function that they are in, and on the callee.
    if (call !== undefined && (flags & Flag.MustTail || subjectType!.element.element.kind === TypeKind.Function)) return undefined;
    if (call?.metadata !== undefined && call.metadata.length > 0) return undefined;
    let nextOperand = 0,
      nextBlock = 0;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.kind === StepKind.Block) step.index = nextBlock++;
      else if (step.role === Role.Callee) step.index = operandCount - 1;
      else if (step.type !== undefined && !isDebug) {
        if (step.role !== Role.Operand || operands[nextOperand] !== step.subject) return undefined;
        step.index = nextOperand++;
      }
    }
    if (nextOperand !== (call === undefined ? operandCount : operandCount - 1) || nextBlock !== blocks.length) return undefined;
    return { op, type, writtenType, flags, predicate, alignLog, subjectType, call, detail, operandCount, blockCount: nextBlock };
  }
}
