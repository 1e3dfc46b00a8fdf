/** Steps through the text of a statement up to the cursor, and notes all that could come there. */
import { ATTRIBUTES, Argument, CAPTURE_COMPONENTS, FLOAT_CLASSES, MEMORY_ACCESSES, MEMORY_LOCATIONS, Place } from '../../ir/attributes';
import { Op, isCast } from '../../ir/opcodes';
import { type Type, TypeKind, memberOf } from '../../ir/types';
import { nestingChange } from '../../rewrite/edit-list';
import { parseResultType } from '../../syntax/parse-types';
import { parseConstant } from '../../syntax/parse-values';
import { type Parser, rethrowUnlessAbandoned } from '../../syntax/parser';
import { Token } from '../../syntax/scanner';
import type { ModuleSymbol } from '../../syntax/symbols';

export type TypeTest = (type: Type) => boolean;
export type WordKind = 'opcode' | 'keyword' | 'attribute' | 'field';

export type Expectation =
  /** `opcode` is the one that the words follow. */
  | { readonly what: 'words'; readonly words: readonly string[]; readonly kind: WordKind; readonly opcode?: string }
  /** With `takesValue`, a value comes next, so one may be offered together with its type. */
  | { readonly what: 'type'; readonly fits: TypeTest | Type; readonly takesValue: boolean }
  /** A phi's operand need not dominate the phi. */
  | { readonly what: 'value'; readonly type: Type; readonly isIncoming: boolean }
  | { readonly what: 'block'; readonly isIncoming: boolean }
  /** Without `written`, the type before the callee has not been written yet. */
  | { readonly what: 'callee'; readonly written: Type | undefined }
  | { readonly what: 'group' | 'comdat' };

/** The argument list that is open at the cursor. */
export interface OpenCall {
  /** Undefined for an indirect call. */
  readonly callee: ModuleSymbol | undefined;
  readonly type: Type | undefined;
  readonly calleeText: string;
  argument: number;
}

export const isData: TypeTest = ({ kind }) => kind >= TypeKind.Integer && kind !== TypeKind.Function;
export const isResult: TypeTest = type => type.kind === TypeKind.Void || type.kind === TypeKind.Token || isData(type);
export const isArgument: TypeTest = type => type.kind === TypeKind.Metadata || type.kind === TypeKind.Token || isData(type);

const ARGUMENT_WORDS: Partial<Record<Argument, readonly string[]>> = {
  [Argument.Memory]: [...Object.keys(MEMORY_ACCESSES), ...Object.keys(MEMORY_LOCATIONS).map(location => `${location}:`)],
  [Argument.Captures]: [...Object.keys(CAPTURE_COMPONENTS), 'ret:'],
  [Argument.FloatClasses]: Object.keys(FLOAT_CLASSES),
  [Argument.UnwindTable]: ['sync', 'async'],
};

/** A step that cannot go on, at the cursor or at text that does not fit, abandons the statement as the parser does. */
export class Walk {
  readonly expectations: Expectation[] = [];
  call: OpenCall | undefined = undefined;
  opcode: string | undefined = undefined;

  constructor(readonly p: Parser) {}

  get isAtCursor(): boolean {
    return this.p.at(Token.End);
  }

  expect(token: Token): void {
    if (!this.p.accept(token)) this.p.abandon();
  }

  offer(expectation: Expectation): void {
    if (this.isAtCursor) this.expectations.push(expectation);
  }

  need(expectation: Expectation): void {
    this.offer(expectation);
    if (this.isAtCursor) this.p.abandon();
  }

  offerWords(words: readonly string[], kind: WordKind = 'keyword'): void {
    this.offer({ what: 'words', words, kind, opcode: this.opcode });
  }

  optional(words: readonly string[], kind: WordKind = 'keyword'): string | undefined {
    const { tokenText } = this.p;
    this.offerWords(words, kind);
    if (!words.includes(tokenText)) return undefined;
    this.p.next();
    return tokenText;
  }

  word(words: readonly string[], kind: WordKind = 'keyword'): string {
    return this.optional(words, kind) ?? this.p.abandon();
  }

  /** Any of the words, each at most once. Gives those that were there. */
  several(words: readonly string[]): string[] {
    const taken: string[] = [];
    for (let word; (word = this.optional(words.filter(other => !taken.includes(other)))) !== undefined;) taken.push(word);
    return taken;
  }

  /** An optional keyword with its arguments in parentheses, such as `addrspace(1)`. */
  qualifier(word: string): void {
    if (this.optional([word]) !== undefined && this.p.accept(Token.OpenParen)) this.skipToCloser();
  }

  type(fits: TypeTest | Type = isData, takesValue = false): Type {
    const { p } = this;
    this.need({ what: 'type', fits, takesValue });
    try {
      const type = parseResultType(p);
      if (type === p.module.types.ptr) this.offerWords(['addrspace']);
      return type;
    } catch (error) {
      rethrowUnlessAbandoned(error);
      const last = p.text[p.previousEnd - 1];
      if (last === '<') this.offerWords(['vscale']);
      else if ('x,{('.includes(last)) this.offer({ what: 'type', fits: isData, takesValue: false });
      return p.abandon();
    }
  }

  value(type: Type, isIncoming = false): void {
    const { p } = this;
    if (type.kind !== TypeKind.Metadata) this.need({ what: 'value', type, isIncoming });
    p.descend();
    if (type.kind === TypeKind.Metadata) this.metadata();
    else if (nestingChange(p.token) > 0) this.aggregate(type.erased);
    else if (!p.accept(Token.Local)) this.constant(type);
    p.ascend();
  }

  typedValue(fits: TypeTest | Type = isData): Type {
    const type = this.type(fits, true);
    this.value(type);
    return type;
  }

  /** A comma, then a typed value. */
  nextValue(fits: TypeTest | Type = isData): Type {
    this.expect(Token.Comma);
    return this.typedValue(fits);
  }

  block(isIncoming = false): void {
    this.need({ what: 'block', isIncoming });
    this.expect(Token.Local);
  }

  label(): void {
    this.word(['label']);
    this.block();
  }

  /** The items of a list whose opener has been read, and its closer. */
  list(closer: Token, item: () => void): void {
    if (!this.p.accept(closer))
      do item();
      while (this.p.continuesList(closer));
  }

  attributes(place: Place): void {
    const { p } = this,
      names = Object.entries(ATTRIBUTES)
        .filter(([, { places }]) => places & place)
        .map(([name]) => name);
    for (;;) {
      if (p.accept(Token.String)) {
        if (p.accept(Token.Equals)) this.expect(Token.String);
      } else if (!p.accept(Token.AttributeGroup)) {
        const name = this.optional(names, 'attribute');
        if (name === undefined) return;
        this.attributeArguments(ATTRIBUTES[name as keyof typeof ATTRIBUTES].argument);
      }
    }
  }

  /** Steps up to the next comma or closer of the list. */
  skipItem(): void {
    const { p } = this;
    for (let depth = 0; depth > 0 || (!p.at(Token.Comma) && nestingChange(p.token) >= 0); p.next()) {
      if (this.isAtCursor) p.abandon();
      depth += nestingChange(p.token);
    }
  }

  skipToCloser(): void {
    do this.skipItem();
    while (this.p.accept(Token.Comma));
    this.p.next();
  }

  /** Only a value that is wrapped in metadata has anything to complete. */
  metadata(): void {
    const { p } = this;
    if (p.at(Token.Exclaim) || p.at(Token.MetadataId) || p.at(Token.MetadataName)) this.skipItem();
    else this.typedValue();
  }

  private aggregate(type: Type): void {
    const { p } = this,
      isAngled = p.accept(Token.Less);
    const closer = p.accept(Token.OpenBrace) ? Token.CloseBrace : p.accept(Token.OpenBracket) ? Token.CloseBracket : Token.Greater;
    let index = 0;
    this.list(closer, () => this.typedValue((p.module.hasTypedPointers ? undefined : memberOf(type, index++)) ?? isData));
    if (isAngled && closer !== Token.Greater) this.expect(Token.Greater);
  }

  private constant(type: Type): void {
    const { p } = this,
      op = p.keyword === '' ? undefined : p.word.meaning.op;
    if (op === undefined && p.keyword !== 'splat') return void parseConstant(p, type);
    p.next();
    if (op === Op.GetElementPtr) {
      this.several(['inbounds', 'nusw', 'nuw']);
      this.qualifier('inrange');
    }
    while (p.accept(Token.Word));
    this.expect(Token.OpenParen);
    if (op === Op.GetElementPtr) {
      this.type();
      this.expect(Token.Comma);
    }
    this.list(Token.CloseParen, () => {
      this.typedValue();
      if (op !== undefined && isCast(op) && this.word(['to'])) this.type(type);
    });
  }

  private attributeArguments(argument: Argument): void {
    const { p } = this,
      words = ARGUMENT_WORDS[argument];
    if (argument === Argument.Alignment && !p.at(Token.OpenParen)) {
      p.accept(Token.Equals);
      this.expect(Token.Integer);
    } else if (argument !== Argument.None && p.accept(Token.OpenParen)) {
      if (argument === Argument.Type || argument === Argument.Range) this.type();
      if (words !== undefined) while (this.optional(words, 'field') !== undefined || p.accept(Token.Comma));
      this.skipToCloser();
    }
  }
}
