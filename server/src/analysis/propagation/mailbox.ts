/** What one function has heard of the module's cells, and what it has sent to them. */
import { appended } from '../../ir/lists';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import type { Global, Instruction } from '../../ir/values';
import { type Lattice, OVERDEFINED, UNKNOWN, join } from '../facts/lattice';
import { hasLocalLinkage } from '../memory/effects';
import { table } from '../tables';
import { CALLED, type Flow, NO_FLOWS, VALUE, accessedVariable, exactCallee } from './cells';
import { admitted } from './parameters';
import type { Solution } from './solver';

/** The function's dealings with one global. Of another function it hears only the result. */
interface Link {
  readonly global: Global;
  heard: Lattice;
  /** The loads or calls that take the global's value. */
  readers: Instruction[] | undefined;
  /** By a cell's index less `CALLED`. */
  sent: Lattice[] | undefined;
}

export class Mailbox {
  private readonly own: Link;
  private readonly arguments: Lattice[];
  private others: Map<Global, Link> | undefined = undefined;
  private outbox: Flow[] | undefined = undefined;

  constructor(
    body: FunctionBody,
    private readonly unheard: Lattice,
  ) {
    this.own = this.newLink(body.global);
    this.arguments = table(body.arguments.length, unheard);
  }

  /** What the function's `ret`s give. */
  get result(): Lattice {
    return this.sent(this.own, VALUE);
  }

  /** Makes the cells that these flows will bring news of unknown until then. */
  expect(flows: readonly Flow[]): void {
    for (let i = 0; i < flows.length; i++) this.receive(flows[i], UNKNOWN);
  }

  receive({ global, index }: Flow, value: Lattice): void {
    if (index === VALUE) this.linkTo(global).heard = value;
    else if (global === this.own.global) this.arguments[index] = value;
  }

  heard(global: Global, index: number): Lattice {
    if (index === VALUE) return this.knownLinkTo(global)?.heard ?? this.unheard;
    return global === this.own.global ? this.arguments[index] : this.unheard;
  }

  /** What has been heard of a global's value. A new `reader` is noted, unless there can be no more news. */
  read(global: Global, reader: Instruction | undefined): Lattice {
    const value = this.heard(global, VALUE);
    if (reader !== undefined && value !== OVERDEFINED) {
      const link = this.linkTo(global);
      link.readers = appended(link.readers, reader);
    }
    return value;
  }

  readersOf({ global, index }: Flow): readonly Instruction[] | undefined {
    return index === VALUE ? this.knownLinkTo(global)?.readers : undefined;
  }

  /** Sends what a `ret`, a store or a call passes on. */
  sendFrom(instruction: Instruction, solution: Solution): void {
    const { op, operands } = instruction,
      { body } = solution.analyses;
    if (op === Op.Ret) {
      if (operands.length > 0) this.send(this.own, VALUE, solution.valueAtUse(instruction, 0), operands[0].type);
      return;
    }
    const global = op === Op.Store ? accessedVariable(instruction) : exactCallee(instruction);
    if (global === undefined || !hasLocalLinkage(global.definition!)) return;
    const link = this.linkTo(global);
    if (op === Op.Store) return this.send(link, VALUE, solution.valueAtUse(instruction, 0), operands[0].type);
    const { attributes, argumentAttributes } = instruction.call!;
    this.send(link, CALLED, OVERDEFINED, instruction.type);
    for (let i = 0; i < global.definition!.parameterAttributes.length; i++) {
      if (this.sent(link, i) === OVERDEFINED) continue;
      const { type } = operands[i];
      this.send(link, i, admitted(solution.valueAtUse(instruction, i), type, attributes, argumentAttributes[i], body), type);
    }
  }

  /** The flows since the last time. */
  takeSent(): readonly Flow[] {
    const { outbox } = this;
    this.outbox = undefined;
    return outbox ?? NO_FLOWS;
  }

  private sent({ sent }: Link, index: number): Lattice {
    return sent === undefined ? UNKNOWN : sent[index - CALLED];
  }

  /** Sends a flow if `added` is more than the cell has been sent before. */
  private send(link: Link, index: number, added: Lattice, type: Type): void {
    const { global } = link,
      sent = (link.sent ??= table((global.definition?.parameterAttributes.length ?? 0) - CALLED, UNKNOWN)),
      value = join(sent[index - CALLED], added, type);
    if (value === sent[index - CALLED]) return;
    sent[index - CALLED] = value;
    this.outbox = appended(this.outbox, { global, index, value });
  }

  private linkTo(global: Global): Link {
    let link = this.knownLinkTo(global);
    if (link === undefined) (this.others ??= new Map()).set(global, (link = this.newLink(global)));
    return link;
  }

  private knownLinkTo(global: Global): Link | undefined {
    return global === this.own.global ? this.own : this.others?.get(global);
  }

  private newLink(global: Global): Link {
    return { global, heard: this.unheard, readers: undefined, sent: undefined };
  }
}
