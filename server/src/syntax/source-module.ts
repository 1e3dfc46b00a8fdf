import { DataLayout } from '../ir/data-layout';
import type { MetadataNode } from '../ir/metadata';
import { Feature, type FunctionBody, Module } from '../ir/module';
import type { Block, Global } from '../ir/values';
import type { BlockAddress, Chunk, FunctionSource, LocalKey, Unit } from './chunk';
import { ChunkedText, type TextChange } from './chunked-text';
import { MetadataIndex } from './metadata-index';
import { type ParsedBody, type SourceMap, parseBody } from './parse-body';
import { parseDeclarations } from './parse-entities';
import { Parser } from './parser';
import { Scanner, Token } from './scanner';
import { type Encoding, bytesOf } from './strings';
import { type ModuleSymbol, SymbolKind } from './symbols';

const ASSEMBLY = /\basm\b[\sa-z]*"([^"]*)"/g;
const ASSEMBLER_NAME = /[A-Za-z_.\x80-\xff][\w.$\x80-\xff]*/g;

/** What an edit did to the module. */
export interface ModuleChange {
  readonly removed: readonly Chunk[];
  readonly added: readonly Chunk[];
  /** Chunks whose text is unchanged, but which mention something whose meaning is not. */
  readonly affected: ReadonlySet<Chunk>;
  /** Whether a name means something else now, even if only its own chunk mentions it. */
  readonly changesMeanings: boolean;
  /** Whether a metadata node that an analysis has read is different now. */
  readonly changesReadMetadata: boolean;
}

/** A document's text and the module index over it. Function bodies are read only on request. */
export class SourceModule {
  readonly text: ChunkedText;
  readonly module: Module;
  readonly metadata = new MetadataIndex();
  private readonly parser: Parser;
  private skimmer: Scanner | undefined = undefined;
  private readonly featureCounts = new Map<number, number>();
  private readonly withBlockAddresses = new Set<Chunk>();
  private readonly withTypedDeclarations = new Set<Chunk>();
  /** Until the next edit, the blocks of the functions that `blockaddress`es name. */
  private readonly blockKeys = new Map<FunctionSource, ReadonlySet<LocalKey> | undefined>();

  constructor(text: string, encoding: Encoding) {
    this.text = new ChunkedText(text);
    this.module = new Module(
      id => this.metadata.node(this.parser, id),
      name => this.definedGlobal(name),
    );
    this.parser = new Parser(this.module, encoding);
    this.declare(this.text.chunks);
  }

  get chunks(): readonly Chunk[] {
    return this.text.chunks;
  }

  /** Whether there is a typed pointer outside the function bodies. Unlike the module's features, it is known before they are read. */
  get declaresTypedPointers(): boolean {
    return this.withTypedDeclarations.size > 0;
  }

  /** A numbered node. `reader` is checked again when the node changes. */
  nodeFor(reader: Chunk, id: number): MetadataNode | undefined {
    return this.metadata.node(this.parser, id, reader);
  }

  /** The names of a function's blocks; undefined where some of its text was skipped. */
  blockKeysOf(source: FunctionSource): ReadonlySet<LocalKey> | undefined {
    if (!this.blockKeys.has(source)) {
      const { body, isRead } = this.parseBody(source);
      this.blockKeys.set(source, isRead ? new Set(body.blocks.map(block => this.keyOf(block))) : undefined);
    }
    return this.blockKeys.get(source);
  }

  /** The symbol of this number, or of the name with these bytes, whether or not anything defines it. */
  symbol(kind: SymbolKind, key: string | number): ModuleSymbol {
    const { symbols, words } = this.parser;
    return typeof key === 'number' ? symbols.byNumber(kind, key) : symbols.byWord(kind, words.ofBytes(key));
  }

  symbolOf({ symbol, name }: Global): ModuleSymbol {
    return this.symbol(SymbolKind.Global, symbol === '' ? Number(name) : symbol);
  }

  /** Every global whose name stands in the text, whatever the parser makes of the rest. */
  globalsNamedIn(text: string): Set<Global> {
    const globals = new Set<Global>();
    for (const scanner = this.scan(text); !scanner.at(Token.End); scanner.next()) {
      if (scanner.at(Token.Global)) globals.add(this.globalAt(scanner));
    }
    return globals;
  }

  /** Many times quicker than `globalsNamedIn`, but it takes what follows an `@` in a string or comment for a name too. */
  forEachPossibleGlobal(text: string, visit: (global: Global) => void): void {
    const skimmer = (this.skimmer ??= this.scan(''));
    skimmer.load(text);
    for (let offset = text.indexOf('@'); offset >= 0; offset = text.indexOf('@', offset + 1)) {
      skimmer.seek(offset);
      if (skimmer.at(Token.Global)) visit(this.globalAt(skimmer));
    }
  }

  /** The globals that the assembly code in a text may name. The assembler knows them with the prefix that the target adds. */
  globalsInAssemblyOf(text: string): Set<Global> {
    const globals = new Set<Global>();
    for (let match; (match = ASSEMBLY.exec(text)) !== null;) {
      const code = bytesOf(match[1], this.parser.encoding);
      for (const word of new Set([...(code.match(ASSEMBLER_NAME) ?? []), ...code.split('"').filter((_, i) => i % 2 === 1)])) {
        for (const name of [word, `\x01${word}`, word.replace(/^_/, ''), word.replace(/^(?:\.L|L_?)/, '')]) {
          const global = this.definedGlobal(name);
          if (global !== undefined) globals.add(global);
        }
      }
    }
    return globals;
  }

  /** Reads a piece of a chunk's text apart from the module, which learns nothing of it. Undefined where the parser gives up. */
  read<Result>(chunk: Chunk, text: string, parse: (p: Parser) => Result): Result | undefined {
    return this.parser.readApart(chunk, text, parse);
  }

  /** A scanner over part of a chunk, which shares the module's words. */
  scan(text: string): Scanner {
    const scanner = new Scanner(this.parser.words, this.parser.encoding);
    scanner.load(text);
    scanner.seek(0);
    return scanner;
  }

  /** Reads a function's body afresh, so the result is the caller's to change. */
  parseBody(source: FunctionSource, map?: SourceMap): ParsedBody {
    const parsed = parseBody(this.parser, source, map),
      { chunk } = source,
      known = chunk.bodyUnits.get(source);
    if (known !== undefined) this.countFeatures(known, -1);
    chunk.bodyUnits.set(source, parsed.unit);
    this.enter(chunk, parsed.unit);
    return parsed;
  }

  /** Every `blockaddress` of a function's blocks, in the declarations and in the bodies read so far. */
  blockAddressesOf(source: FunctionSource): (BlockAddress & { chunk: Chunk })[] {
    if (this.withBlockAddresses.size === 0) return [];
    return [...source.symbol.users]
      .filter(chunk => this.withBlockAddresses.has(chunk))
      .flatMap(chunk =>
        chunk.units.flatMap(unit =>
          unit.blockAddresses.filter(address => address.function === source.symbol).map(address => ({ ...address, chunk })),
        ),
      );
  }

  /** Pairs each address with the block of `body` that it names. */
  withTargets<Address extends BlockAddress>(
    body: FunctionBody,
    addresses: readonly Address[],
  ): { address: Address; target: Block | undefined }[] {
    const blocks = new Map(addresses.length === 0 ? [] : body.blocks.map(block => [this.keyOf(block), block]));
    return addresses.map(address => ({ address, target: blocks.get(address.block) }));
  }

  edit(changes: readonly TextChange[]): ModuleChange {
    const { removed, added } = this.text.edit(changes);
    const before = meaningsIn(removed),
      counts = this.metadataCountsIn(removed),
      { layout, features } = this.module;
    const wasTyped = this.declaresTypedPointers;
    this.blockKeys.clear();
    for (const chunk of removed) this.retract(chunk);
    this.declare(added);
    const after = meaningsIn(added),
      changed = new Set<ModuleSymbol>();
    for (const symbol of [...before.keys(), ...after.keys()]) {
      if (before.get(symbol) !== after.get(symbol) || symbol.definitions.length > 1) changed.add(symbol);
    }
    for (const symbol of before.keys()) symbol.activate();

    // Aliases and the data layout shape how later text is read. Both are rare, so the whole module is read again.
    const shapesReading = (chunk: Chunk): boolean =>
      chunk.declarations.dataLayout !== undefined || chunk.declarations.definitions.some(definition => definition.alias !== undefined);
    const readingKey = (chunks: readonly Chunk[]): string =>
      chunks
        .filter(shapesReading)
        .map(chunk => [chunk.declarations.dataLayout, ...chunk.declarations.definitions.map(definition => definition.signature)].join('\n'))
        .join('\0');
    const isInPlace = removed.length === 1 && added.length === 1 && changes.length === 1;
    const changesReading =
      (removed.some(shapesReading) || added.some(shapesReading)) && (!isInPlace || readingKey(removed) !== readingKey(added));
    if (changesReading || this.chunks.some(chunk => chunk.declarations.hasLateLayout)) {
      for (const chunk of this.chunks) this.retract(chunk);
      this.module.layout = new DataLayout('');
      this.module.types.traits.clear();
      this.metadata.dropAll();
      this.declare(this.chunks);
      return { removed, added, affected: new Set(this.chunks), changesMeanings: true, changesReadMetadata: true };
    }
    this.module.layout = layout;
    if ([...changed].some(symbol => symbol.kind === SymbolKind.Type)) {
      layout.forgetLayouts();
      this.module.types.traits.clear();
    }

    const affected = wasTyped === this.declaresTypedPointers ? this.dependentsOf(changed) : new Set(this.chunks);
    // A `blockaddress` depends on the body of the function that it names.
    for (const chunk of [...removed, ...added]) {
      for (const { symbol } of chunk.declarations.functions) {
        for (const user of this.withBlockAddresses) if (symbol.users.has(user)) affected.add(user);
      }
    }
    const ids = new Set([...counts.keys(), ...this.metadataCountsIn(added).keys()]);
    this.addMetadataDependents(
      [...ids].filter(id => counts.get(id) !== this.metadata.count(id) || this.metadata.count(id) > 1),
      affected,
    );
    const changesReadMetadata =
      this.metadata.dropChanged(ids, affected) || ((features ^ this.module.features) & Feature.SemanticInterposition) !== 0;
    for (const chunk of added) affected.delete(chunk);
    return { removed, added, affected, changesMeanings: changed.size > 0, changesReadMetadata };
  }

  private globalAt({ number, word }: Scanner): Global {
    const { symbols } = this.parser;
    return (number >= 0 ? symbols.byNumber(SymbolKind.Global, number) : symbols.byWord(SymbolKind.Global, word)).global!;
  }

  private keyOf({ name }: Block): LocalKey {
    return typeof name === 'number' ? name : this.parser.words.ofBytes(bytesOf(name.replaceAll('"', ''), this.parser.encoding));
  }

  private definedGlobal(name: string): Global | undefined {
    const symbol = this.parser.words.ofBytes(name).symbols?.[SymbolKind.Global];
    return symbol?.definitions.length ? symbol.global : undefined;
  }

  private declare(chunks: readonly Chunk[]): void {
    for (const chunk of chunks) {
      chunk.declarations = parseDeclarations(this.parser, chunk);
      this.metadata.add(chunk);
      if (chunk.declarations.features & Feature.TypedPointers) this.withTypedDeclarations.add(chunk);
      this.enter(chunk, chunk.declarations);
    }
    for (const chunk of chunks) for (const { symbol } of chunk.declarations.definitions) symbol.activate();
  }

  private enter(chunk: Chunk, unit: Unit): void {
    for (const { symbol } of unit.references) symbol.users.add(chunk);
    if (unit.blockAddresses.length > 0) this.withBlockAddresses.add(chunk);
    this.countFeatures(unit, 1);
  }

  private retract(chunk: Chunk): void {
    for (const unit of chunk.units) {
      for (const { symbol } of unit.references) symbol.users.delete(chunk);
      this.countFeatures(unit, -1);
    }
    for (const symbol of new Set(chunk.declarations.definitions.map(definition => definition.symbol))) {
      symbol.definitions = symbol.definitions.filter(definition => definition.chunk !== chunk);
    }
    chunk.bodyUnits.clear();
    this.withBlockAddresses.delete(chunk);
    this.withTypedDeclarations.delete(chunk);
    this.metadata.remove(chunk);
  }

  private countFeatures({ features }: Unit, change: number): void {
    if (features === 0) return;
    this.featureCounts.set(features, (this.featureCounts.get(features) ?? 0) + change);
    this.module.features = 0;
    for (const [set, count] of this.featureCounts) if (count > 0) this.module.features |= set;
  }

  private metadataCountsIn(chunks: readonly Chunk[]): Map<number, number> {
    const counts = new Map<number, number>();
    for (const {
      declarations: { metadataDefinitions: triples },
    } of chunks) {
      for (let i = 0; i < triples.length; i += 3) counts.set(triples[i], this.metadata.count(triples[i]));
    }
    return counts;
  }

  /** The chunks that define or mention these symbols, or mention one whose declaration does, and so on. Extends `changed`. */
  private dependentsOf(changed: Set<ModuleSymbol>): Set<Chunk> {
    const dependents = new Set<Chunk>(),
      spread = new Set<Chunk>();
    for (const symbol of changed) {
      for (const { chunk } of symbol.definitions) dependents.add(chunk);
      for (const chunk of symbol.users) {
        dependents.add(chunk);
        if (spread.has(chunk) || !chunk.declarations.references.some(reference => changed.has(reference.symbol))) continue;
        spread.add(chunk);
        for (const definition of chunk.declarations.definitions) changed.add(definition.symbol);
      }
    }
    return dependents;
  }

  private addMetadataDependents(ids: readonly number[], dependents: Set<Chunk>): void {
    if (ids.length === 0) return;
    const sought = new Set(ids),
      lowest = ids.reduce((a, b) => Math.min(a, b)),
      highest = ids.reduce((a, b) => Math.max(a, b));
    const mentionsAny = ({ metadataReferences: pairs }: Unit): boolean => {
      for (let i = 0; i < pairs.length; i += 2) if (pairs[i] >= lowest && pairs[i] <= highest && sought.has(pairs[i])) return true;
      return false;
    };
    for (const chunk of this.chunks) if (chunk.units.some(mentionsAny)) dependents.add(chunk);
    for (const id of ids) for (const chunk of this.metadata.ownersOf(id)) dependents.add(chunk);
  }
}

/** For each symbol that the chunks define, a text that differs whenever its meaning may. */
function meaningsIn(chunks: readonly Chunk[]): Map<ModuleSymbol, string> {
  const meanings = new Map<ModuleSymbol, string>();
  for (const chunk of chunks) {
    for (const { symbol, signature, isGuess } of chunk.declarations.definitions) {
      meanings.set(symbol, `${meanings.get(symbol) ?? ''}\0${isGuess || signature}`);
    }
  }
  return meanings;
}
