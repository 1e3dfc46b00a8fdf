/** Turns what may come at the cursor into the words and names that could. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { intrinsicNames } from '../../ir/intrinsic-signatures';
import { type Type, TypeKind, isBoolean } from '../../ir/types';
import type { Global, Instruction } from '../../ir/values';
import { printType } from '../../syntax/printer';
import { type Definition, SymbolKind } from '../../syntax/symbols';
import type { Document } from '../../document/document';
import { blockAt, successorsOf } from '../locals';
import { textAt } from '../navigation/names';
import { definitionsIn, matchesLoosely } from '../navigation/outline';
import { type Meaning, intrinsicMeaning, meaningOf } from '../reading/meanings';
import { valuesAvailableAt } from './available';
import { type Context, contextAt } from './context';
import type { Expectation, TypeTest, WordKind } from './walk';

export type CompletionKind = WordKind | 'type' | 'value' | 'constant' | 'block' | 'function' | 'variable' | 'group' | 'comdat';

export interface Completion {
  /** What is shown, and matched with what has been typed. */
  readonly label: string;
  readonly kind: CompletionKind;
  /** What is written, where that is more than the label. */
  readonly text?: string;
  readonly detail?: string;
  readonly meaning?: Meaning;
}

export interface Completions {
  readonly range: Range;
  /** The best first. */
  readonly items: readonly Completion[];
}

const MOST_OFFERED = 200;
const COMMON_WIDTHS = [32, 64, 8, 1, 16, 128];

export function completionsAt(document: Document, position: Position): Completions | undefined {
  const context = contextAt(document, position),
    { chunk, typed, offset } = context;
  if (typed === undefined) return undefined;
  const offers = new Offers(document, context, chunk.text.slice(typed.start, offset));
  // An operand or a type is nearly always what is wanted where an optional word could stand too.
  const isOptional = ({ what }: Expectation): number => Number(what === 'words');
  const items =
    context.expectations.length === 0
      ? offers.anyName()
      : context.expectations.toSorted((a, b) => isOptional(a) - isOptional(b)).flatMap(expectation => offers.meeting(expectation));
  const distinct = new Map(items.toReversed().map(item => [item.text ?? item.label, item]));
  const ranked = items
    .filter(item => distinct.get(item.text ?? item.label) === item)
    .toSorted((a, b) => Number(b.label.startsWith(offers.typed)) - Number(a.label.startsWith(offers.typed)));
  return { range: chunk.rangeOf(typed), items: ranked.slice(0, MOST_OFFERED) };
}

const testFor = (fits: TypeTest | Type): TypeTest => (typeof fits === 'function' ? fits : type => type.erased === fits.erased);

const CONSTANT_WORDS: Partial<Record<TypeKind, readonly string[]>> = {
  [TypeKind.Pointer]: ['null', 'getelementptr', 'inttoptr', 'blockaddress'],
  [TypeKind.Vector]: ['zeroinitializer', 'splat'],
  [TypeKind.Array]: ['zeroinitializer'],
  [TypeKind.Struct]: ['zeroinitializer'],
};

function constantsOf(type: Type): string[] {
  if (type.kind === TypeKind.Token) return ['none'];
  if (type.kind < TypeKind.Integer) return [];
  return [...(isBoolean(type) ? ['true', 'false'] : (CONSTANT_WORDS[type.kind] ?? [])), 'poison', 'undef'];
}

class Offers {
  private readonly sigil: string;

  constructor(
    private readonly document: Document,
    private readonly context: Context,
    readonly typed: string,
  ) {
    this.sigil = /^[%@$#!]?/.exec(typed)![0];
  }

  meeting(expectation: Expectation): Completion[] {
    switch (expectation.what) {
      case 'words':
        return this.words(expectation.words, expectation.kind, expectation.opcode);
      case 'type': {
        const { fits, takesValue } = expectation;
        return [...(takesValue && this.sigil !== '' ? this.values(testFor(fits), { writesType: true }) : []), ...this.types(fits)];
      }
      case 'value': {
        const { type, isIncoming } = expectation;
        return [...this.values(testFor(type), { isIncoming }), ...this.words(constantsOf(type), 'constant')];
      }
      case 'block':
        return this.blocks(expectation.isIncoming);
      case 'callee':
        return this.callees(expectation.written);
      case 'group':
        return this.named(SymbolKind.AttributeGroup).map(one => ({
          label: textAt(one),
          kind: 'group',
          detail: one.signature.slice(0, 200),
        }));
      case 'comdat':
        return this.named(SymbolKind.Comdat).map(one => ({ label: textAt(one), kind: 'comdat' }));
    }
  }

  /** Where the statement cannot be followed, a sigil still says what kind of name is wanted. */
  anyName(): Completion[] {
    return this.sigil === '' ? [] : [...this.values(() => true), ...this.namedTypes(() => true)];
  }

  private matches(label: string): boolean {
    return label.startsWith(this.sigil) && matchesLoosely(label, this.typed);
  }

  private words(words: readonly string[], kind: CompletionKind, opcode?: string): Completion[] {
    return words
      .filter(word => this.matches(word))
      .map(label => ({ label, kind, meaning: kind === 'field' ? undefined : meaningOf(label, opcode) }));
  }

  private named(kind: SymbolKind): Definition[] {
    return definitionsIn(this.document).filter(definition => definition.symbol.kind === kind && this.matches(textAt(definition)));
  }

  /** Undefined for a pointer whose pointee the file must spell, and no use has shown yet. */
  private spelled(type: Type): string | undefined {
    const { hasTypedPointers } = this.document.source.module,
      text = printType(hasTypedPointers ? type : type.erased);
    return hasTypedPointers && /(?<![-\w$.%])ptr\b/.test(text) ? undefined : text;
  }

  private namedTypes(fits: TypeTest): Completion[] {
    return this.named(SymbolKind.Type)
      .filter(({ alias, symbol }) => fits(alias ?? symbol.struct!))
      .map(one => ({ label: textAt(one), kind: 'type' }));
  }

  private types(fits: TypeTest | Type): Completion[] {
    const { types } = this.document.source.module,
      test = testFor(fits);
    const inUse = new Set(this.context.scope?.body.values.map(value => value.writtenType));
    const known = [...COMMON_WIDTHS.map(bits => types.integer(bits)), ...types.primitives.values(), ...inUse];
    const candidates = typeof fits === 'function' ? known.filter(test) : [fits];
    return [
      ...this.words(
        candidates.flatMap(type => this.spelled(type) ?? []),
        'type',
      ),
      ...this.namedTypes(test),
    ];
  }

  private locals(fits: TypeTest, isIncoming: boolean): Instruction[] {
    const { scope, offset } = this.context;
    if (scope === undefined || !'%'.startsWith(this.sigil)) return [];
    return (isIncoming ? scope.body.values : valuesAvailableAt(scope.body, offset))
      .filter(({ name, type }) => name !== '' && fits(type) && this.matches(`%${name}`))
      .slice(0, 10 * MOST_OFFERED);
  }

  private globals(): Global[] {
    return '@'.startsWith(this.sigil) ? this.named(SymbolKind.Global).map(({ symbol }) => symbol.global!) : [];
  }

  /** Those that can rank among the offers, so that thousands of others need not be described. */
  private best(globals: readonly Global[]): Global[] {
    const typed = this.typed.slice(this.sigil.length),
      prefixed = globals.filter(({ name }) => name.startsWith(typed));
    return [...new Set([...prefixed.slice(0, MOST_OFFERED), ...globals.slice(0, MOST_OFFERED)])];
  }

  private values(fits: TypeTest, { isIncoming = false, writesType = false } = {}): Completion[] {
    const offer = (label: string, kind: CompletionKind, type: Type, shown: Type): Completion[] => {
      const prefix = writesType ? this.spelled(type) : '';
      return prefix === undefined ? [] : [{ label, kind, text: `${prefix} ${label}`.trimStart(), detail: printType(shown) }];
    };
    const globals = this.best(this.globals().filter(({ type, intrinsic }) => fits(type) && intrinsic === undefined));
    return [
      ...this.locals(fits, isIncoming).flatMap(({ name, writtenType }) => offer(`%${name}`, 'value', writtenType, writtenType)),
      ...globals.flatMap(({ name, writtenType, definition }) => {
        const held = definition?.valueType ?? writtenType;
        return offer(`@${name}`, held.kind === TypeKind.Function ? 'function' : 'variable', writtenType, held);
      }),
    ];
  }

  private blocks(isIncoming: boolean): Completion[] {
    const { body } = this.context.scope!,
      here = blockAt(body, this.context.offset);
    const predecessors = isIncoming && here !== undefined ? body.blocks.filter(block => successorsOf(block).includes(here)) : [];
    // Nothing may branch to the entry block.
    const blocks = predecessors.length > 0 ? predecessors : body.blocks.slice(isIncoming ? 0 : 1);
    return blocks
      .map(({ name }) => `%${name}`)
      .filter(label => this.matches(label))
      .map(label => ({ label, kind: 'block' }));
  }

  /** Before the type has been written, picking a function writes that too. */
  private callees(written: Type | undefined): Completion[] {
    if (written === undefined && this.sigil !== '@') return [];
    const resultOf = (type: Type): Type => (type.variant ? type : type.element);
    const fitting = this.globals().filter(({ definition }) => {
      const type = definition?.valueType;
      if (type?.kind !== TypeKind.Function) return false;
      return written === undefined || written.erased === resultOf(type).erased || written.erased === type.erased;
    });
    const functions = this.best(fitting).map(({ name, symbol, definition }): Completion => {
      const type = definition!.valueType,
        label = `@${name}`,
        text = written === undefined ? `${printType(resultOf(type))} ${label}` : label;
      return { label, kind: 'function', text, detail: printType(type), meaning: intrinsicMeaning(symbol) };
    });
    if (written === undefined) return functions;
    const intrinsics = this.typed.startsWith('@l')
      ? intrinsicNames()
          .map(name => `@llvm.${name}`)
          .filter(label => this.matches(label))
      : [];
    return [
      ...functions,
      ...intrinsics.map((label): Completion => ({ label, kind: 'function', meaning: intrinsicMeaning(label.slice(1)) })),
      ...(this.sigil === '%' ? this.values(({ kind }) => kind === TypeKind.Pointer) : []),
    ];
  }
}
