/** The text of a statement up to the cursor. What may come next is whatever the parser goes on to read. */
import type { Type } from '../../ir/types';
import type { Chunk, FunctionSource } from '../../syntax/chunk';
import { type Mention, Role } from '../../syntax/local-scope';
import { Token } from '../../syntax/scanner';
import type { SourceModule } from '../../syntax/source-module';
import type { SymbolKind } from '../../syntax/symbols';
import type { Trial } from '../../syntax/trial';
import { opNamed } from '../reading/meanings';

/** A name that stands for whichever one the user picks. */
const PLACEHOLDER = '"\\01"';
const ANY_LOCAL = `%${PLACEHOLDER}`;
/** By `SymbolKind`. */
const ANY_SYMBOL = [`@${PLACEHOLDER}`, ANY_LOCAL, `$${PLACEHOLDER}`, '#4294967295'];

export class Prefix {
  /** Of the text alone. */
  readonly trial: Trial;
  /** Of an instruction, once it has been written. */
  readonly opcode: string | undefined;
  /** The words at the end of the text, such as the flags of an instruction. */
  readonly lastWords: string[] = [];

  constructor(
    private readonly source: SourceModule,
    private readonly chunk: Chunk,
    readonly text: string,
    readonly owner: FunctionSource | undefined,
  ) {
    this.trial = source.tryStatement(chunk, text, owner);
    for (const scanner = source.scan(text); !scanner.at(Token.End); scanner.next()) {
      if (owner !== undefined && scanner.keyword !== '' && opNamed(scanner.keyword) !== undefined) this.opcode ??= scanner.keyword;
      if (scanner.at(Token.Word)) this.lastWords.push(scanner.word.text);
      else this.lastWords.length = 0;
    }
  }

  /** Undefined where the parser stops before the end of `more`, or finds fault with it. */
  tryWith(more: string): Trial | undefined {
    const trial = this.source.tryStatement(this.chunk, `${this.text} ${more}`, this.owner);
    return trial.isConsumed && trial.problems.every(({ start, end }) => start < this.text.length && end <= this.text.length)
      ? trial
      : undefined;
  }

  accepts(more: string): boolean {
    return this.tryWith(more) !== undefined;
  }

  /** What a local would be to the instruction, if it came after `between`. */
  localAfter(between = ''): Mention | undefined {
    return this.tryWith(`${between} ${ANY_LOCAL}`)?.mentions.findLast(({ start }) => start > this.text.length);
  }

  /** Whether the name of such a symbol would be a use of it. */
  mayName(kind: SymbolKind): boolean {
    const references = this.tryWith(ANY_SYMBOL[kind])?.references ?? [];
    return references.some(({ symbol, start }) => symbol.kind === kind && start > this.text.length);
  }

  get callee(): Mention | undefined {
    return this.trial.mentions.find(({ role }) => role === Role.Callee);
  }

  /** The type that is written before a call's callee. */
  get calleeType(): Type | undefined {
    const { callee } = this;
    return callee && this.source.tryStatement(this.chunk, this.text.slice(0, callee.end), this.owner).lastType;
  }
}
