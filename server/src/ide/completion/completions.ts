/** Turns what may come at the cursor into the words and names that could. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { intrinsicNames } from '../../ir/intrinsic-signatures';
import { type Type, TypeKind, isBoolean } from '../../ir/types';
import type { Global, Instruction, Value } from '../../ir/values';
import { KEYWORDS, KEYWORD_CLASSES } from '../../syntax/keywords';
import { Role } from '../../syntax/local-scope';
import { printType } from '../../syntax/printer';
import { type Definition, SymbolKind } from '../../syntax/symbols';
import type { Document } from '../../document/document';
import { blockAt, successorsOf } from '../locals';
import { textAt } from '../navigation/names';
import { definitionsIn, matchesLoosely } from '../navigation/outline';
import { type Meaning, intrinsicMeaning, meaningOf } from '../reading/meanings';
import { valuesAvailableAt } from './available';
import { type Context, contextAt } from './context';
import { type TypeTest, isData, typesAfter } from './operand-types';
import type { Prefix } from './prefix';
import { rankOf, wordsAfter } from './words';

export type CompletionKind =
  'opcode' | 'keyword' | 'attribute' | 'field' | 'type' | 'value' | 'constant' | 'block' | 'function' | 'variable' | 'group' | 'comdat';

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
  const readable = context.prefixes.filter(({ trial }) => trial.isConsumed);
  const items = readable.length === 0 ? offers.anyName() : readable.flatMap(prefix => offers.after(prefix));
  const distinct = new Map(items.toReversed().map(item => [item.text ?? item.label, item]));
  const closeness = ({ label }: Completion): number => (label === offers.typed ? 2 : Number(label.startsWith(offers.typed)));
  const ranked = items.filter(item => distinct.get(item.text ?? item.label) === item).toSorted((a, b) => closeness(b) - closeness(a));
  if (ranked.length > 0 && isTypedInFull(offers.typed, ranked[0])) ranked.unshift({ label: offers.typed, kind: ranked[0].kind });
  return { range: chunk.rangeOf(typed), items: ranked.slice(0, MOST_OFFERED) };
}

/**
 * Whether what is typed may be the whole of a name that is not defined yet. It is then offered first, so that accepting
 * changes nothing: `%end` must become neither `%while.cond` nor `%end2`.
 */
function isTypedInFull(typed: string, { label, kind }: Completion): boolean {
  if (!/^[%@][-\w$.]+$/.test(typed)) return false;
  return !label.startsWith(typed) || (kind === 'block' && /^[\d._]/.test(label.slice(typed.length)));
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
  if (!isData(type)) return [];
  return [...(isBoolean(type) ? ['true', 'false'] : (CONSTANT_WORDS[type.kind] ?? [])), 'poison', 'undef'];
}

const CONSTANT_KEYWORDS: readonly string[] = [...KEYWORD_CLASSES.constant, ...KEYWORD_CLASSES.opcode, 'asm'];

function kindOfWord(word: string, { opcode, owner }: Prefix): CompletionKind {
  if (word.endsWith(':')) return 'field';
  if (owner !== undefined && opcode === undefined) return 'opcode';
  return KEYWORDS.get(word)?.attribute === undefined ? 'keyword' : 'attribute';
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

  /** Names come first. Types and other words are in the order of how common they are. */
  after(prefix: Prefix): Completion[] {
    const local = prefix.localAfter(),
      { lastType } = prefix.trial;
    if (local?.role === Role.Block) return this.blocks(prefix.opcode === 'phi');
    if (local?.role === Role.Callee) return [...this.callees(lastType), ...this.keywords(prefix, word => word === 'asm')];
    const valueType = local === undefined ? (prefix.accepts('poison') ? lastType : undefined) : (local.target as Value).writtenType;
    if (valueType !== undefined) {
      return [
        ...this.values(testFor(valueType), { isIncoming: prefix.opcode === 'phi', isConstant: local === undefined }),
        ...this.words(constantsOf(valueType), 'constant'),
        ...this.keywords(prefix, word => !CONSTANT_KEYWORDS.includes(word)),
      ];
    }
    const typed = prefix.accepts('i8') || prefix.accepts('ptr') ? this.typesAndOperands(prefix) : [];
    const words = [...typed.filter(({ kind }) => kind === 'type'), ...this.keywords(prefix)];
    if (prefix.localAfter('label')?.role === Role.Block) words.push(...this.words(['label'], 'keyword'));
    // The elements of an array or vector are all of one type.
    const repeated = /[[<][^()[\]<>{}]*,\s*$/.test(prefix.text) && lastType !== undefined ? printType(lastType) : undefined;
    const rank = ({ label }: Completion): number => (label === repeated ? -1 : rankOf(label));
    return [...typed.filter(({ kind }) => kind !== 'type'), ...this.symbols(prefix), ...words.toSorted((a, b) => rank(a) - rank(b))];
  }

  /** Where a value follows the type, picking a value writes both. */
  private typesAndOperands(prefix: Prefix): Completion[] {
    const role = prefix.localAfter('ptr')?.role,
      isOperand = role === Role.Operand || role === Role.Debug;
    const fits = typesAfter(prefix, isOperand),
      types = this.types(fits).filter(({ label }) => !['void', 'metadata', 'token'].includes(label) || prefix.accepts(label));
    if (role === Role.Callee) return [...this.callees(undefined), ...types];
    const takesValue = this.sigil !== '' && (isOperand || prefix.accepts('ptr null'));
    return [...(takesValue ? this.values(testFor(fits), { writesType: true, isConstant: !isOperand }) : []), ...types];
  }

  private keywords(prefix: Prefix, isWanted: (word: string) => boolean = () => true): Completion[] {
    const { lastType, lastTypeEnd } = prefix.trial,
      followsType = lastType !== undefined && lastTypeEnd === prefix.text.trimEnd().length;
    // After any other type, `addrspace` would start a typed pointer.
    const isUsual = (word: string): boolean => word !== 'addrspace' || !followsType || lastType.kind === TypeKind.Pointer;
    const takesType = prefix.accepts('i8');
    return wordsAfter(prefix, word => this.matches(word) && isWanted(word) && isUsual(word) && !(takesType && word === 'target')).flatMap(
      word => this.words([word], kindOfWord(word, prefix), prefix.opcode),
    );
  }

  private symbols(prefix: Prefix): Completion[] {
    const usable = (kind: SymbolKind): Definition[] => (prefix.mayName(kind) ? this.named(kind) : []);
    return [
      ...usable(SymbolKind.Global).map((one): Completion => ({ label: textAt(one), kind: 'function' })),
      ...usable(SymbolKind.Comdat).map((one): Completion => ({ label: textAt(one), kind: 'comdat' })),
      ...usable(SymbolKind.AttributeGroup).map((one): Completion => ({
        label: textAt(one),
        kind: 'group',
        detail: one.signature.slice(0, 200),
      })),
    ];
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

  private values(fits: TypeTest, { isIncoming = false, writesType = false, isConstant = false } = {}): Completion[] {
    const offer = (label: string, kind: CompletionKind, type: Type, shown: Type): Completion[] => {
      const prefix = writesType ? this.spelled(type) : '';
      return prefix === undefined ? [] : [{ label, kind, text: `${prefix} ${label}`.trimStart(), detail: printType(shown) }];
    };
    const globals = this.best(this.globals().filter(({ type, intrinsic }) => fits(type) && intrinsic === undefined));
    return [
      ...(isConstant ? [] : this.locals(fits, isIncoming)).flatMap(({ name, writtenType }) =>
        offer(`%${name}`, 'value', writtenType, writtenType),
      ),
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

  /** Picking a function also writes what is missing of its type. */
  private callees(written: Type | undefined): Completion[] {
    if (written === undefined && this.sigil !== '@') return [];
    const resultOf = (type: Type): Type => (type.variant ? type : type.element);
    const fitting = this.globals().filter(({ definition }) => {
      const type = definition?.valueType;
      if (type?.kind !== TypeKind.Function) return false;
      return written === undefined || written.erased === type.element.erased || written.erased === type.erased;
    });
    const functions = this.best(fitting).map(({ name, symbol, definition }): Completion => {
      const type = definition!.valueType,
        label = `@${name}`;
      // A call to a variadic function gives the function's whole type, of which the result may have been written.
      const missing = printType(resultOf(type)).slice(written === undefined ? 0 : printType(type.element).length);
      const text = written?.kind === TypeKind.Function ? label : `${missing} ${label}`.trimStart();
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
