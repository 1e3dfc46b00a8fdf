import { DataLayout } from '../ir/data-layout';
import { appended } from '../ir/lists';
import type { MetadataNode } from '../ir/metadata';
import { Feature, type FunctionBody, Module } from '../ir/module';
import type { Block, Global } from '../ir/values';
import { type InferredVersion, LATEST_VERSION, TYPED_POINTERS_VERSION, inferVersion, isDxil } from '../ir/versions';
import { namesInAssemblyOf } from './assembly';
import type { BlockAddress, Chunk, FunctionSource, LocalIdentity, Unit } from './chunk';
import { ChunkedText, type TextChange } from './chunked-text';
import { hasDemangledName } from './demangled';
import { addMetadataDependents, dependentsOf, meaningsIn, metadataCountsIn } from './dependents';
import { MetadataIndex } from './metadata-index';
import { assumeWorstOfMissingGroups } from './missing';
import { type ParsedBody, type SourceMap, parseBody } from './parse-body';
import { parseDeclarations } from './parse-entities';
import { Parser } from './parser';
import type { Problem, Span } from './problem';
import { Scanner, Token } from './scanner';
import { type Encoding, bytesOf } from './strings';
import { type Survey, chunksAffectedBy, surveyOf } from './survey';
import { type ModuleSymbol, SymbolKind } from './symbols';
import { Templates } from './templates';
import { type Trial, tryStatement } from './trial';

export interface SourceOptions {
  /** The text is only a part of a module, such as a section of a pass dump. What it does not declare is unknown, and no error. */
  readonly isFragment?: boolean;
  /** The major version of LLVM to take, whatever the text shows. */
  readonly version?: number;
  /**
   * For a fragment: the `declarations.dataLayout` of the whole module, or '' where that names no target. Without it,
   * the target of a fragment is unknown.
   */
  readonly dataLayout?: string;
}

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
  private readonly templates: Templates;
  private skimmer: Scanner | undefined = undefined;
  private readonly featureCounts = new Map<number, number>();
  private readonly withBlockAddresses = new Set<Chunk>();
  private readonly withTypedDeclarations = new Set<Chunk>();
  /** Until the next edit, the blocks of the functions that `blockaddress`es name. */
  private readonly blockKeys = new Map<FunctionSource, ReadonlySet<LocalIdentity> | undefined>();
  private readonly withLateLayouts = new Set<Chunk>();
  private readonly withIdents = new Set<Chunk>();
  /** By the number of a node, the functions whose `!dbg` names it. */
  private readonly subprogramUsers = new Map<number, FunctionSource[]>();
  /** Kept up to date from the first time that a check needs it. */
  private lastSurvey: Survey | undefined = undefined;

  constructor(
    text: string,
    encoding: Encoding,
    private readonly options: SourceOptions = {},
  ) {
    this.text = new ChunkedText(text);
    this.module = new Module(
      id => this.metadata.node(this.parser, id),
      name => this.definedGlobal(name),
    );
    this.parser = new Parser(this.module, encoding);
    this.templates = new Templates(this.parser);
    this.module.isFragment = options.isFragment ?? false;
    this.module.chosenVersion = options.version;
    this.declareAll();
    if (this.parser.expectsNewWords !== this.isNewerThanKnown) this.declareAllAgain();
  }

  get isFragment(): boolean {
    return this.module.isFragment;
  }

  /** It is final once every function's body has been read. */
  get version(): InferredVersion {
    return inferVersion(this.module);
  }

  /** Whether the text is held only to the rules that LLVM had while pointers were typed. It is known before the bodies are read. */
  get isOld(): boolean {
    const { module } = this;
    return this.declaresTypedPointers || isDxil(module) || (module.chosenVersion ?? Infinity) <= TYPED_POINTERS_VERSION;
  }

  get isNewerThanKnown(): boolean {
    return (this.module.chosenVersion ?? this.module.identVersion) > LATEST_VERSION;
  }

  get survey(): Survey {
    return (this.lastSurvey ??= surveyOf(this));
  }

  get hasDemangledNames(): boolean {
    return this.parser.words.hasDemangledNames;
  }

  /** The functions whose `!dbg` names a node. */
  functionsWithSubprogram(id: number): readonly FunctionSource[] {
    return this.subprogramUsers.get(id) ?? [];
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
  blockKeysOf(source: FunctionSource): ReadonlySet<LocalIdentity> | undefined {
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

  /** The globals that the assembly code in a text may name. */
  globalsInAssemblyOf(text: string): Set<Global> {
    return new Set([...namesInAssemblyOf(text, this.parser.encoding)].flatMap(name => this.definedGlobal(name) ?? []));
  }

  /** Reads a piece of a chunk's text apart from the module, which learns nothing of it. Undefined where the parser gives up. */
  read<Result>(chunk: Chunk, text: string, parse: (p: Parser) => Result): Result | undefined {
    return this.parser.readApart(chunk, text, parse);
  }

  /** What the parser makes of some whole statements of a function, without the rest. The module learns nothing of it. */
  problemsInPartOf(source: FunctionSource, { start, end }: Span): readonly Problem[] {
    const part = { ...source, parameters: [], bodyStart: start, bodyEnd: end, end };
    return parseBody(this.parser, this.templates, part).unit.problems;
  }

  tryStatement(chunk: Chunk, text: string, owner: FunctionSource | undefined): Trial {
    return tryStatement(this.parser, chunk, text, owner);
  }

  /** A scanner over part of a chunk, which shares the module's words. */
  scan(text: string): Scanner {
    const scanner = new Scanner(this.parser.words, this.parser.localWords, this.parser.encoding);
    scanner.load(text);
    scanner.seek(0);
    return scanner;
  }

  /** Reads a function's body afresh, so the result is the caller's to change. */
  parseBody(source: FunctionSource, map?: SourceMap): ParsedBody {
    const { chunk, bodyUnit: known } = source;
    let parsed = parseBody(this.parser, this.templates, source, map);
    if (!parsed.isRead && known === undefined && this.findsDemangledNames(chunk)) {
      map?.mentions.splice(0);
      map?.debugRecords.splice(0);
      parsed = parseBody(this.parser, this.templates, source, map);
    }
    assumeWorstOfMissingGroups(parsed);
    if (known !== undefined) this.countFeatures(known, -1);
    source.bodyUnit = parsed.unit;
    this.enter(chunk, parsed.unit, known !== undefined);
    return parsed;
  }

  get hasBlockAddresses(): boolean {
    return this.withBlockAddresses.size > 0;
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
    const before = this.lastSurvey;
    this.lastSurvey = undefined;
    const change = this.applyEdit(changes);
    if (before === undefined) return change;
    const affected = new Set([...change.affected, ...chunksAffectedBy(before, this.survey, this.chunks)]);
    for (const chunk of change.added) affected.delete(chunk);
    return { ...change, affected };
  }

  private applyEdit(changes: readonly TextChange[]): ModuleChange {
    const { removed, added } = this.text.edit(changes);
    const before = meaningsIn(removed),
      counts = metadataCountsIn(this.metadata, removed),
      texts = this.metadata.textsIn(removed),
      { layout, features, identVersion } = this.module;
    const wasOld = this.isOld;
    this.blockKeys.clear();
    for (const chunk of removed) this.retract(chunk);
    this.declare(added);
    const after = meaningsIn(added),
      changed = new Set<ModuleSymbol>();
    for (const symbol of [...before.keys(), ...after.keys()]) {
      if (before.get(symbol) !== after.get(symbol) || symbol.definitions.length > 1) changed.add(symbol);
    }
    for (const symbol of before.keys()) symbol.activate();

    // Aliases, the data layout and the ident shape how other text is read. Edits to them are rare, so the whole module is read again.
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
    if (changesReading || identVersion !== this.module.identVersion || this.withLateLayouts.size > 0) {
      this.declareAllAgain();
      return { removed, added, affected: new Set(this.chunks), changesMeanings: true, changesReadMetadata: true };
    }
    this.module.layout = layout;
    if ([...changed].some(symbol => symbol.kind === SymbolKind.Type)) {
      layout.forgetLayouts();
      this.module.types.forgetTraits();
      this.templates.clear();
    }

    const affected = wasOld === this.isOld ? dependentsOf(changed) : new Set(this.chunks);
    // A `blockaddress` depends on the body of the function that it names, and a function on those that share its `!dbg`.
    for (const chunk of [...removed, ...added]) {
      for (const { symbol, subprogram } of chunk.declarations.functions) {
        if (subprogram !== undefined) for (const other of this.functionsWithSubprogram(subprogram)) affected.add(other.chunk);
        for (const user of this.withBlockAddresses) if (symbol.users.has(user)) affected.add(user);
      }
    }
    const ids = new Set([...counts.keys(), ...metadataCountsIn(this.metadata, added).keys()]);
    addMetadataDependents(
      this,
      [...ids].filter(id => counts.get(id) !== this.metadata.count(id) || this.metadata.count(id) > 1),
      affected,
    );
    const changesReadMetadata =
      this.metadata.dropChanged(ids, texts, affected) || ((features ^ this.module.features) & Feature.SemanticInterposition) !== 0;
    for (const chunk of added) affected.delete(chunk);
    return { removed, added, affected, changesMeanings: changed.size > 0, changesReadMetadata };
  }

  private globalAt({ number, word }: Scanner): Global {
    const { symbols } = this.parser;
    return (number >= 0 ? symbols.byNumber(SymbolKind.Global, number) : symbols.byWord(SymbolKind.Global, word)).global!;
  }

  private keyOf({ name }: Block): LocalIdentity {
    return typeof name === 'number' ? name : bytesOf(name.replaceAll('"', ''), this.parser.encoding);
  }

  private definedGlobal(name: string): Global | undefined {
    const symbol = this.parser.words.ofBytes(name).symbols?.[SymbolKind.Global];
    return symbol?.definitions.length ? symbol.global : undefined;
  }

  /** Says whether the chunk is the first to show unquoted demangled names, so that it should be read again. */
  private findsDemangledNames({ text }: Chunk): boolean {
    const { words } = this.parser;
    if (words.hasDemangledNames || !hasDemangledName(text)) return false;
    words.hasDemangledNames = true;
    this.templates.clear();
    return true;
  }

  private declareAll(): void {
    const { isFragment, dataLayout = isFragment ? 'triple unknown' : '' } = this.options;
    const stated = (what: string): string => new RegExp(`^${what} (.*)`, 'm').exec(dataLayout)?.[1] ?? '';
    this.parser.expectsNewWords = this.isNewerThanKnown;
    this.module.layout = new DataLayout(stated('datalayout'), stated('triple'));
    this.declare(this.chunks);
  }

  private declareAllAgain(): void {
    for (const chunk of this.chunks) this.retract(chunk);
    this.module.types.forgetTraits();
    this.templates.clear();
    this.metadata.dropAll();
    this.declareAll();
  }

  private declare(chunks: readonly Chunk[]): void {
    for (let i = 0; i < chunks.length; i++) this.declareChunk(chunks[i]);
    for (let i = 0; i < chunks.length; i++) {
      const { definitions } = chunks[i].declarations;
      for (let j = 0; j < definitions.length; j++) definitions[j].symbol.activate();
    }
    this.module.identVersion = [...this.withIdents].reduce((most, chunk) => Math.max(most, chunk.declarations.identVersion), 0);
  }

  private declareChunk(chunk: Chunk): void {
    chunk.declarations = parseDeclarations(this.parser, chunk);
    if (!chunk.declarations.isRead && this.findsDemangledNames(chunk)) {
      this.retractDefinitions(chunk);
      chunk.declarations = parseDeclarations(this.parser, chunk);
    }
    const { declarations } = chunk,
      { functions } = declarations;
    if (declarations.identVersion > 0) this.withIdents.add(chunk);
    if (declarations.hasLateLayout) this.withLateLayouts.add(chunk);
    for (let i = 0; i < functions.length; i++) {
      const { subprogram } = functions[i];
      if (subprogram !== undefined) this.subprogramUsers.set(subprogram, appended(this.subprogramUsers.get(subprogram), functions[i]));
    }
    if (declarations.metadataDefinitions.length > 0) this.metadata.add(chunk);
    if (declarations.features & Feature.TypedPointers) this.withTypedDeclarations.add(chunk);
    this.enter(chunk, declarations, false);
  }

  private enter(chunk: Chunk, unit: Unit, isRepeat: boolean): void {
    const { references } = unit;
    for (let i = 0; i < references.length; i++) references[i].symbol.addUser(chunk, isRepeat);
    if (unit.blockAddresses.length > 0) this.withBlockAddresses.add(chunk);
    this.countFeatures(unit, 1);
  }

  private retract(chunk: Chunk): void {
    for (const unit of chunk.units) {
      for (const { symbol } of unit.references) symbol.users.delete(chunk);
      this.countFeatures(unit, -1);
    }
    this.retractDefinitions(chunk);
    for (const { subprogram } of chunk.declarations.functions) {
      if (subprogram === undefined) continue;
      const others = this.functionsWithSubprogram(subprogram).filter(source => source.chunk !== chunk);
      this.subprogramUsers.set(subprogram, others);
    }
    this.withIdents.delete(chunk);
    this.withLateLayouts.delete(chunk);
    for (const source of chunk.declarations.functions) source.bodyUnit = undefined;
    this.withBlockAddresses.delete(chunk);
    this.withTypedDeclarations.delete(chunk);
    this.metadata.remove(chunk);
  }

  private retractDefinitions(chunk: Chunk): void {
    for (const symbol of new Set(chunk.declarations.definitions.map(definition => definition.symbol))) symbol.retract(chunk);
  }

  private countFeatures({ features }: Unit, change: number): void {
    if (features === 0) return;
    const count = (this.featureCounts.get(features) ?? 0) + change;
    this.featureCounts.set(features, count);
    this.module.features |= features;
    if (count > 0) return;
    this.module.features = 0;
    for (const [set, units] of this.featureCounts) if (units > 0) this.module.features |= set;
  }
}
