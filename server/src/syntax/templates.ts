/**
 * Nine in ten statements of a large file differ from an earlier one only in their names and numbers. The parser reads the first
 * of a kind, and leaves a template: the text with holes, the instruction without its operands, and the steps that it took
 * for those. For the others only the steps are taken again.
 */
import * as constants from '../ir/constants';
import { emptyList, repeated } from '../ir/lists';
import { type Block, Instruction, NO_VALUES, type Value } from '../ir/values';
import type { LocalKey } from './chunk';
import { Role } from './local-scope';
import { parseConstant } from './parse-values';
import type { Parser } from './parser';
import { Char, Token } from './scanner';
import { StatementTrie } from './statement-trie';
import type { ModuleSymbol } from './symbols';
import { Draft, type Outline, StepKind, type Template } from './template-draft';

/** These bound the memory. At either of them all templates are dropped, and those that are still of use are soon made again. */
const MOST_TEMPLATES = 8192;
const MOST_CELLS = 1 << 18;

export class Templates {
  private readonly trie: StatementTrie;
  private templates: Template[] = emptyList();

  constructor(private readonly p: Parser) {
    this.trie = new StatementTrie(p);
  }

  /** Call when the same text may now read differently, as when a type has changed. */
  clear(): void {
    this.trie.clear();
    this.templates = emptyList();
  }

  /** Does what `parse` would with the instruction or debug record at the cursor. */
  read<Result extends Instruction | undefined>(parse: (p: Parser) => Result): Result {
    const { p } = this,
      { previousEnd } = p,
      isNamed = p.token === Token.Local,
      origin = isNamed ? p.end : p.start;
    // The pattern of a named statement starts with the space before its `=`, so no unnamed statement can match it.
    if (isNamed && p.codes[origin] !== Char.Space) return parse(p);
    const number = this.trie.match(origin),
      template = number < 0 ? undefined : this.templates[number];
    if (template !== undefined && !(template.isDebugCall && p.scope!.mentions !== undefined))
      return this.repeat(template, origin) as Result;
    p.seek(previousEnd);
    return template === undefined ? this.learn(parse, origin) : parse(p);
  }

  private learn<Result extends Instruction | undefined>(parse: (p: Parser) => Result, origin: number): Result {
    const { p } = this,
      { unit } = p,
      { features } = unit,
      remarks = unit.remarkCount;
    p.draft = new Draft(p, origin);
    p.lastType = undefined;
    // The template is to have the features of this statement alone.
    unit.features = 0;
    try {
      const instruction = parse(p),
        pattern = unit.remarkCount === remarks ? p.draft?.pattern() : undefined;
      const template = pattern && p.draft.template(instruction);
      if (template === undefined) return instruction;
      if (this.templates.length >= MOST_TEMPLATES || this.trie.size >= MOST_CELLS) this.clear();
      if (this.trie.add(pattern!, this.templates.length)) this.templates.push(template);
      return instruction;
    } finally {
      unit.features |= features;
      p.draft = undefined;
    }
  }

  /** The scanner is at the next statement already. */
  private repeat({ steps, features, outline }: Template, origin: number): Instruction | undefined {
    const { p } = this,
      { unit, previousEnd } = p,
      scope = p.scope!,
      { starts, ends, contents } = this.trie;
    const instruction = outline === undefined ? undefined : this.instructionFrom(outline);
    p.lastType = undefined;
    for (let i = 0, hole = 0, base = origin; i < steps.length; i++) {
      const step = steps[i],
        { kind } = step,
        hasHole = kind < StepKind.Reference;
      const start = hasHole ? starts[hole] : base + step.start,
        end = hasHole ? ends[hole] : base + step.end,
        content = hasHole ? contents[hole++] : step.subject;
      unit.features |= step.features;
      if (step.lastTypeStart >= 0) {
        p.lastType = step.lastType;
        p.lastTypeStart = base + step.lastTypeStart;
        p.lastTypeEnd = base + step.lastTypeEnd;
      }
      if (hasHole) base = end;
      scope.role = step.role;
      let value: Value;
      switch (kind) {
        case StepKind.Node:
        case StepKind.Location:
        case StepKind.Attachment:
          p.metadataReferences.pushPair(content as number, start);
          if (kind === StepKind.Location) unit.noteLocation(content as number);
          else if (kind === StepKind.Attachment)
            instruction!.attachments = { kind: step.subject as string, node: content as number, next: instruction!.attachments };
          continue;
        case StepKind.Block:
          instruction!.blocks[step.index] = scope.blockNamed(content as LocalKey, Role.Block, start, end);
          continue;
        case StepKind.Reference:
          p.addReference(content as ModuleSymbol, -1, start, end);
          continue;
        case StepKind.Local:
          value = scope.valueNamed(content as LocalKey, step.type!, start, end);
          break;
        case StepKind.Global:
          p.addReference(content as ModuleSymbol, step.type!.count, start, end);
          value = (content as ModuleSymbol).global!;
          break;
        case StepKind.Integer:
          value = constants.integer(step.type!, content as number);
          break;
        case StepKind.Literal:
          value = content as Value;
          break;
        case StepKind.Constant:
          p.seek(start);
          value = parseConstant(p, step.type!);
      }
      scope.mentions?.push({ start, end, target: value, role: step.role, user: undefined });
      if (step.index >= 0) instruction!.operands[step.index] = value;
    }
    unit.features |= features;
    if (p.previousEnd !== previousEnd) p.seek(previousEnd);
    return instruction;
  }

  /** The steps will fill in its operands and blocks. */
  private instructionFrom(outline: Outline): Instruction {
    const { operandCount, blockCount, call } = outline;
    const operands = operandCount === 0 ? NO_VALUES : repeated<Value>(undefined!, operandCount),
      instruction = new Instruction(outline.op, outline.type, operands);
    instruction.writtenType = outline.writtenType;
    instruction.flags = outline.flags;
    instruction.predicate = outline.predicate;
    instruction.alignLog = outline.alignLog;
    instruction.subjectType = outline.subjectType;
    instruction.call = call;
    instruction.detail = outline.detail;
    if (blockCount > 0) instruction.blocks = repeated<Block>(undefined!, blockCount);
    if (call !== undefined && call.constraints !== undefined) {
      this.p.unit.hasAssembly = true;
      operands[operandCount - 1] = constants.opaque(outline.type.table.ptr);
    }
    return instruction;
  }
}
