import { type AttributeGroup, type Attributes, UNKNOWN_GROUP, hasUnknownAttributes, indexOfAttributes } from '../ir/attributes';
import type { GlobalDefinition } from '../ir/globals';
import { NO_ITEMS, appended } from '../ir/lists';
import type { Module } from '../ir/module';
import type { Type } from '../ir/types';
import { Global } from '../ir/values';
import type { Chunk } from './chunk';
import type { Span } from './problem';
import type { Word } from './words';

export const enum SymbolKind {
  Global,
  Type,
  Comdat,
  AttributeGroup,
}

const SIGILS = '@%$#';

/** One top-level entity that gives a name a meaning. Its span is that of the name. */
export class Definition implements Span {
  /** The text that the meaning comes from: the entity, less a function's body. Empty where it could not be read. */
  signature = '';
  /** Found in text that could not be read, so perhaps no definition at all. */
  isGuess = false;
  global: GlobalDefinition | undefined = undefined;
  /** A named struct's fields, as a literal struct; undefined for `opaque`. */
  body: Type | undefined = undefined;
  /** The type that `%name = type i32` is another name for. */
  alias: Type | undefined = undefined;
  attributes: Attributes = undefined;

  constructor(
    readonly symbol: ModuleSymbol,
    readonly chunk: Chunk,
    readonly start: number,
    readonly end: number,
  ) {}
}

const soleOf = (definitions: readonly Definition[]): Definition | undefined =>
  definitions.length === 1 && definitions[0].signature !== '' ? definitions[0] : undefined;

/** A module-level name. It outlives its definitions, so that an edit to one does not disturb the IR that uses it. */
export class ModuleSymbol implements AttributeGroup {
  definitions: readonly Definition[] = NO_ITEMS;
  /** Its one readable definition. With several, none counts, so that the order of edits cannot matter. */
  definition: Definition | undefined = undefined;
  /** Few symbols are asked for their users. Until then a list will do, in which a chunk may stand twice. */
  private userList: readonly Chunk[] = NO_ITEMS;
  private userSet: Set<Chunk> | undefined = undefined;
  /** Where it was last recorded as mentioned, which spares recording it twice. */
  mentionStamp = 0;
  readonly global: Global | undefined;
  readonly struct: Type | undefined;
  attributes: Attributes = undefined;
  attributesByName: AttributeGroup['attributesByName'] = undefined;
  summary = -1;

  /** `word` is the name without quotes and escapes; a numbered symbol has none. */
  constructor(
    readonly kind: SymbolKind,
    spelling: string,
    readonly word: Word | undefined,
    private readonly module: Module,
  ) {
    this.global = kind === SymbolKind.Global ? new Global(module.types.ptr, spelling, word?.text ?? '') : undefined;
    this.struct = kind === SymbolKind.Type ? module.types.namedStruct(SIGILS[kind] + spelling) : undefined;
    if (kind === SymbolKind.AttributeGroup) this.activate();
  }

  /** The chunks that mention it. */
  get users(): Set<Chunk> {
    this.userSet ??= new Set(this.userList);
    this.userList = NO_ITEMS;
    return this.userSet;
  }

  /** `isRepeat` says that the text which mentions it has been read before. */
  addUser(chunk: Chunk, isRepeat: boolean): void {
    if (isRepeat || this.userSet !== undefined) this.users.add(chunk);
    else this.userList = appended(this.userList, chunk);
  }

  retract(chunk: Chunk): void {
    this.definitions = this.definitions.filter(definition => definition.chunk !== chunk);
    this.definition = soleOf(this.definitions);
  }

  /** Brings its IR object in line with its definitions. */
  activate(): void {
    const { global, struct } = this,
      { types } = this.module,
      definition = (this.definition = soleOf(this.definitions));
    if (global !== undefined) {
      const meaning = (global.definition = definition?.global);
      global.type = types.pointer(meaning === undefined ? 0 : meaning.addressSpace);
      global.writtenType = meaning === undefined ? global.type : types.pointer(meaning.addressSpace, meaning.valueType);
    } else if (struct !== undefined) {
      struct.isUnknown = definition === undefined;
      struct.opaque = definition?.body === undefined;
      struct.members = definition?.body?.erased.members ?? NO_ITEMS;
      struct.variant = definition?.body?.variant ?? false;
    } else if (this.kind === SymbolKind.AttributeGroup) {
      // LLVM takes a group that is never defined to be empty.
      const isMissing = definition === undefined && (this.definitions.length > 0 || this.module.isFragment);
      const isUnknown = isMissing || hasUnknownAttributes(definition?.attributes),
        own = indexOfAttributes(definition?.attributes);
      this.attributes = isUnknown ? UNKNOWN_GROUP.attributes : definition?.attributes;
      this.attributesByName = isUnknown ? new Map([...own, ...UNKNOWN_GROUP.attributesByName!]) : own;
      this.summary = -1;
    }
  }
}

/** The first mention of a symbol in an entity or function body. */
export interface Reference extends Span {
  readonly symbol: ModuleSymbol;
  /** For a global, the address space that the mention gives it; otherwise -1. */
  readonly addressSpace: number;
}

export class SymbolTable {
  private readonly numbered = Array.from(SIGILS, () => new Map<number, ModuleSymbol>());

  /** A type's name starts with `%`, so its word is in the table of locals, which forgets its words. */
  private readonly namedTypes = new Map<string, ModuleSymbol>();

  constructor(private readonly module: Module) {}

  byNumber(kind: SymbolKind, number: number): ModuleSymbol {
    let symbol = this.numbered[kind].get(number);
    if (symbol === undefined) this.numbered[kind].set(number, (symbol = new ModuleSymbol(kind, String(number), undefined, this.module)));
    return symbol;
  }

  byWord(kind: SymbolKind, word: Word): ModuleSymbol {
    const symbols = (word.canonical.symbols ??= [undefined, undefined, undefined]);
    return (symbols[kind] ??=
      kind === SymbolKind.Type ? this.typeNamed(word) : new ModuleSymbol(kind, word.text, word.canonical, this.module));
  }

  private typeNamed({ text, canonical }: Word): ModuleSymbol {
    let symbol = this.namedTypes.get(canonical.text);
    if (symbol === undefined)
      this.namedTypes.set(canonical.text, (symbol = new ModuleSymbol(SymbolKind.Type, text, canonical, this.module)));
    return symbol;
  }
}
