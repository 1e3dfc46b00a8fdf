/** A promoted variable has no address to declare, so its debug record gives way to one for each value that it takes. */
import { nodeIn } from '../analysis/metadata-operands';
import { calleeNamed } from './build';
import { Op, isExceptionPad } from '../ir/opcodes';
import type { TypeTable } from '../ir/types';
import type { Block, Global, Instruction, Value } from '../ir/values';
import { Role } from '../syntax/local-scope';
import { type Span, spanFinder } from '../syntax/problem';
import type { Scratch } from './scratch';

/** A record that is yet to be written: `head`, the value with its type, and `tail`. */
export interface DebugValue {
  readonly head: string;
  readonly value: Value;
  readonly tail: string;
}

const DECLARE_HEAD = /^(#dbg_|[^(]*@llvm\.dbg\.)declare(\s*\(\s*(?:metadata\s+)?)/;
/** Under these the same expression describes the value. Any other computes with the address, which is gone. */
const PLAIN_EXPRESSION = /!DIExpression\(\s*(?:DW_OP_deref\s*|DW_OP_LLVM_fragment[^)]*)?\)/;

export function debugValueCallee(types: TypeTable): Global {
  const metadata = types.primitive('metadata');
  return calleeNamed('llvm.dbg.value', types.void, [metadata, metadata, metadata]);
}

export class DebugValues {
  /** By the written instruction that they go in front of. */
  readonly before = new Map<Instruction, DebugValue[]>();
  /** The first such instruction of each block. */
  readonly firstAnchors = new Map<Block, Instruction>();
  /** The records that they replace. */
  readonly declares: Span[] = [];
  /** What the source program calls each alloca. */
  readonly sourceNames = new Map<Instruction, string>();
  /** Whether they are spelled as calls of `@llvm.dbg.value`. */
  areCalls = false;

  constructor(private readonly scratch: Scratch) {
    const { map, rewriter, source } = scratch;
    if (rewriter.promoted.size === 0 || map.debugRecords.length === 0) return;
    const { text } = source.chunk;
    const recordAt = spanFinder(map.debugRecords);
    const blockStarts = this.blockStarts();
    for (const { role, target, start, end } of map.mentions) {
      const assignments = role === Role.Debug ? rewriter.promoted.get(target as Instruction) : undefined;
      const record = assignments && recordAt(start);
      const declare = record && DECLARE_HEAD.exec(text.slice(record.start, start));
      if (!assignments || !record || !declare) continue;
      const tail = text.slice(end, record.end);
      this.noteSourceName(target as Instruction, tail);
      if (!PLAIN_EXPRESSION.test(tail)) continue;
      this.declares.push(record);
      for (const { instruction, block } of assignments) {
        const isPhi = instruction.op === Op.Phi;
        const anchor = isPhi ? blockStarts[block.id] : (rewriter.anchors.get(instruction) ?? instruction);
        if (anchor === undefined || block.erased) continue;
        this.add(anchor, block, { head: `${declare[1]}value${declare[2]}`, value: isPhi ? instruction : instruction.operands[0], tail });
        this.areCalls ||= declare[1] !== '#dbg_';
      }
    }
  }

  private add(anchor: Instruction, block: Block, record: DebugValue): void {
    if (this.before.get(anchor)?.push(record) === undefined) this.before.set(anchor, [record]);
    if (anchor.start < (this.firstAnchors.get(block)?.start ?? Infinity)) this.firstAnchors.set(block, anchor);
  }

  private noteSourceName(alloca: Instruction, tail: string): void {
    const id = /^\s*,\s*(?:metadata\s+)?!(\d+)/.exec(tail)?.[1];
    const name = id === undefined ? undefined : nodeIn(Number(id), this.scratch.body.module)?.fields.get('name');
    if (typeof name === 'string') this.sourceNames.set(alloca, name);
  }

  /** By block id, the first written instruction that a record may precede. A block with a `catchswitch` has none. */
  private blockStarts(): (Instruction | undefined)[] {
    const { body, rewriter } = this.scratch;
    const starts: (Instruction | undefined)[] = [];
    for (let id = body.arguments.length, block = 0; id < rewriter.originalCount; id++) {
      const instruction = body.values[id];
      if (instruction.start >= (body.blocks[block + 1]?.start ?? Infinity)) block++;
      if (instruction.op !== Op.Phi && !isExceptionPad(instruction.op)) starts[block] ??= instruction;
    }
    return starts;
  }
}
