/** The structure of both exception models: landing pads, and funclets. */
import type { FunctionBody } from '../ir/module';
import { Flag, Op, isExceptionPad, opcodeName } from '../ir/opcodes';
import type { Block, Instruction, Value } from '../ir/values';
import { quote, quoteType } from '../syntax/parser';
import { type Checker, type Verdict, unless } from './checker';

/** Whether a value is made by one of these, or is one that has had its error. */
const isMadeBy = (value: Value, ...ops: Op[]): boolean => value.op === Op.Forward || ops.includes(value.op);

function unwindTargetOf({ op, blocks, flags }: Instruction): Block | undefined {
  return op === Op.Invoke || op === Op.CleanupRet || (op === Op.CatchSwitch && flags & Flag.Unwinds) ? blocks.at(-1) : undefined;
}

export class ExceptionChecker {
  /** The first `landingpad` or `resume`, whose type the others must have. */
  private firstTyped: Instruction | undefined = undefined;
  private lacksPersonality: boolean;
  private blocksWithPads: ReadonlySet<Block | undefined> | undefined = undefined;
  private readonly leaders = new Map<Block, Instruction>();

  constructor(
    private readonly checker: Checker,
    private readonly body: FunctionBody,
  ) {
    this.lacksPersonality = body.definition.personality === undefined;
  }

  check(instruction: Instruction): void {
    const { op } = instruction;
    if (this.lacksPersonality && (op === Op.Resume || isExceptionPad(op))) {
      this.lacksPersonality = false;
      this.report(`a function with \`${opcodeName(op)}\` needs a \`personality\``, instruction);
    }
    this.report(operandProblem(instruction), instruction);
    if (op === Op.Resume || op === Op.LandingPad) {
      const typeOf = (typed: Instruction): Value['type'] => (typed.op === Op.Resume ? typed.operands[0] : typed).type;
      const first = (this.firstTyped ??= instruction);
      if (typeOf(first) !== typeOf(instruction)) {
        this.report(`the exceptions of this function are of type ${quoteType(typeOf(first))}`, instruction, first, 'as here');
      }
    }
    if (isExceptionPad(op)) this.checkPlace(instruction);
    const target = unwindTargetOf(instruction),
      pad = target && this.leaderOf(target);
    // A pad that is not first in its block has its own error.
    if (pad !== undefined && !isExceptionPad(pad.op) && !this.hasPad(target)) {
      this.report(`${quote(`%${target!.name}`)} is unwound to, so it must start with a pad`, instruction, pad, 'its first instruction');
    }
    if (op !== Op.CatchSwitch) return;
    const stray = instruction.blocks
      .slice(0, target && -1)
      .map(handler => this.leaderOf(handler))
      .find(leader => leader.op !== Op.CatchPad);
    if (stray !== undefined && (isExceptionPad(stray.op) || !this.hasPad(stray.block))) {
      this.report('each handler must start with a `catchpad`', instruction, stray, 'its first instruction');
    }
  }

  private checkPlace(pad: Instruction): void {
    const block = pad.block!,
      name = quote(opcodeName(pad.op));
    if (this.leaderOf(block) !== pad) return this.report(`only phis may come before a ${name}`, pad);
    if (block === this.body.blocks[0]) return this.report(`a ${name} cannot be in the entry block`, pad);
    for (const { last } of new Set(block.predecessors)) {
      const edge = last!,
        unwindsHere = unwindTargetOf(edge) === block && edge.blocks.indexOf(block) === edge.blocks.length - 1;
      if (pad.op === Op.CatchPad) {
        if (pad.operands[0].op !== Op.CatchSwitch || (edge === pad.operands[0] && unwindTargetOf(edge) !== block)) continue;
        this.report('a `catchpad` can only be reached as a handler of its `catchswitch`', edge, pad, 'the pad');
      } else if (!unwindsHere || (pad.op === Op.LandingPad && edge.op !== Op.Invoke)) {
        this.report(
          `a ${name} can only be reached by ${pad.op === Op.LandingPad ? 'the unwind edge of an `invoke`' : 'unwinding'}`,
          edge,
          pad,
          'the pad',
        );
      }
    }
  }

  private hasPad(block: Block | undefined): boolean {
    this.blocksWithPads ??= new Set(this.body.values.filter(({ op }) => isExceptionPad(op)).map(pad => pad.block));
    return this.blocksWithPads.has(block);
  }

  /** The first instruction that is not a phi. Many edges may ask for it. */
  private leaderOf(block: Block): Instruction {
    if (block.first!.op !== Op.Phi) return block.first!;
    let leader = this.leaders.get(block) ?? block.first!;
    while (leader.op === Op.Phi) leader = leader.next!;
    this.leaders.set(block, leader);
    return leader;
  }

  private report(verdict: Verdict, at: Instruction, other?: Instruction, note = ''): void {
    this.checker.report('verify/exception', verdict, at, other && { message: note, start: other.start, end: other.end });
  }
}

function operandProblem({ op, operands, flags }: Instruction): Verdict {
  switch (op) {
    case Op.LandingPad:
      return unless(operands.length > 0 || (flags & Flag.Cleanup) !== 0, 'a `landingpad` needs `cleanup`, `catch` or `filter`');
    case Op.CatchPad:
      return unless(isMadeBy(operands[0], Op.CatchSwitch), 'a `catchpad` lies within a `catchswitch`');
    case Op.CatchRet:
      return unless(isMadeBy(operands[0], Op.CatchPad), '`catchret` returns from a `catchpad`');
    case Op.CleanupRet:
      return unless(isMadeBy(operands[0], Op.CleanupPad), '`cleanupret` returns from a `cleanuppad`');
    case Op.CatchSwitch:
    case Op.CleanupPad:
      return unless(
        isMadeBy(operands[0], Op.Zero, Op.CatchPad, Op.CleanupPad),
        'the parent must be `none`, a `catchpad` or a `cleanuppad`',
      );
    default:
      return undefined;
  }
}
