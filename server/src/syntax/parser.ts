import type { Attribute } from '../ir/attributes';
import { appended } from '../ir/lists';
import type { Module } from '../ir/module';
import type { Type } from '../ir/types';
import { OLDEST_VERSION, evidenceOf, versionName, versionOfIntrinsic } from '../ir/versions';
import { type Chunk, type LocalIdentity, type LocalKey, Unit } from './chunk';
import { KEYWORDS, type Keyword, entryIn } from './keywords';
import type { LocalScope } from './local-scope';
import { NumberList } from './number-list';
import { printType } from './printer';
import type { Problem } from './problem';
import { PUNCTUATION_TEXT, Scanner, Token } from './scanner';
import { startsEntity } from './split';
import { type Encoding, bytesOf } from './strings';
import { type ModuleSymbol, type SymbolKind, SymbolTable } from './symbols';
import type { Draft } from './template-draft';
import { WordTable, detached } from './words';

/** How deeply types, constants and metadata may nest. */
export const MAX_NESTING = 500;

/** Thrown to give up on an instruction or entity whose problem has been recorded. One serves all: a stack trace is dear. */
const ABANDON = new Error('abandoned');

export function rethrowUnlessAbandoned(error: unknown): void {
  if (error !== ABANDON) throw error;
}

const MOST_QUOTED = 60;
export const quote = (text: string): string => `\`${text.length > MOST_QUOTED ? `${text.slice(0, MOST_QUOTED - 1)}…` : text}\``;
export const quoteType = (type: Type): string => quote(printType(type));

/** The state and the small steps that the `parse-*` files share. A module has one, used for one unit at a time. */
export class Parser extends Scanner {
  readonly symbols: SymbolTable;
  readonly debugLocationWord = this.words.ofBytes('dbg');
  chunk!: Chunk;
  unit = new Unit();
  /** Set inside a function body. */
  scope: LocalScope | undefined = undefined;
  /** Where the current instruction or entity starts. */
  statementStart = 0;
  /** Whether metadata is made into nodes, or only checked. */
  buildsMetadata = false;
  /** The type that was read last, and where it stands. */
  lastType: Type | undefined = undefined;
  lastTypeStart = 0;
  lastTypeEnd = 0;
  /** Whether the file is for a later LLVM than irlens knows. */
  expectsNewWords = false;
  readonly metadataReferences = new NumberList();
  readonly metadataDefinitions = new NumberList();
  /** The lists of one attribute that are shared, as `Attribute.extensions` holds the longer ones. */
  readonly attributeLists = new Map<number, Attribute>();
  /** Set while the current statement may yet become a template. */
  draft: Draft | undefined = undefined;
  private depth = 0;
  private stamp = 0;

  constructor(
    readonly module: Module,
    encoding: Encoding,
  ) {
    super(new WordTable(KEYWORDS), new WordTable(), encoding);
    this.symbols = new SymbolTable(module);
  }

  begin(chunk: Chunk, unit: Unit, offset: number, text = chunk.text): void {
    this.chunk = chunk;
    this.unit = unit;
    this.stamp++;
    this.localWords.trim();
    this.load(text);
    this.seek(offset);
  }

  finishUnit(): void {
    const { unit } = this,
      { references } = unit;
    for (let i = 0; i < references.length; i++) {
      const intrinsic = references[i].symbol.global?.intrinsic;
      if (intrinsic !== undefined) unit.features |= evidenceOf(versionOfIntrinsic(intrinsic.name));
    }
    unit.metadataReferences = this.metadataReferences.take();
    this.scope = undefined;
  }

  /** Reads a piece of a chunk's text into a unit of its own. Undefined where it gives up. It must not be in the middle of a unit. */
  readApart<Result>(chunk: Chunk, text: string, parse: (p: Parser) => Result): Result | undefined {
    this.begin(chunk, new Unit(), 0, text);
    this.beginStatement();
    try {
      return parse(this);
    } catch (error) {
      rethrowUnlessAbandoned(error);
      return undefined;
    } finally {
      this.finishUnit();
    }
  }

  beginStatement(): void {
    this.statementStart = this.start;
    this.depth = 0;
    this.buildsMetadata = false;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: Token): void {
    if (this.token !== token) this.expected(quote(PUNCTUATION_TEXT.get(token)!));
    this.next();
  }

  acceptWord(keyword: Keyword): boolean {
    if (this.keyword !== keyword) return false;
    this.next();
    return true;
  }

  expectWord(keyword: Keyword): void {
    if (this.keyword !== keyword) this.expected(quote(keyword));
    this.next();
  }

  acceptOneOf<Choice extends Keyword>(choices: readonly Choice[]): Choice | undefined {
    const choice = this.keyword as Choice;
    if (this.keyword === '' || !choices.includes(choice)) return undefined;
    this.next();
    return choice;
  }

  /** Reads a keyword of `table`, and gives its entry. */
  expectEntry<Entry>(table: Readonly<Record<string, Entry>>, what: string): Entry {
    const entry = entryIn(table, this.keyword) ?? this.expected(`${what} (${Object.keys(table).join(', ')})`);
    this.next();
    return entry;
  }

  expectUnsigned(what: string): number {
    const { number } = this;
    if (this.token !== Token.Integer || number < 0) this.expected(what);
    this.next();
    return number;
  }

  /** Reads a string, and gives its bytes. */
  expectString(what: string): string {
    if (this.token !== Token.String) this.expected(`${what}, in double quotes`);
    const bytes = detached(bytesOf(this.text.slice(this.start + 1, this.end - 1), this.encoding));
    this.next();
    return bytes;
  }

  /** After an item of a list: whether another follows. If none does, it reads the closer. */
  continuesList(closer: Token): boolean {
    const { token } = this;
    if (token !== Token.Comma && token !== closer) this.expected(`\`,\` or ${quote(PUNCTUATION_TEXT.get(closer)!)}`);
    this.next();
    return token === Token.Comma;
  }

  /** Reads a comma, and says whether something other than a metadata attachment follows it. */
  acceptOperandComma(): boolean {
    return this.accept(Token.Comma) && this.token !== Token.MetadataName;
  }

  get followsComma(): boolean {
    return this.codes[this.previousEnd - 1] === 44;
  }

  get localKey(): LocalKey {
    return this.number >= 0 ? this.number : this.word.canonical;
  }

  /** Unlike a `LocalKey`, it holds beyond this unit. */
  get localIdentity(): LocalIdentity {
    return this.number >= 0 ? this.number : this.word.canonical.text;
  }

  symbolHere(kind: SymbolKind): ModuleSymbol {
    return this.number >= 0 ? this.symbols.byNumber(kind, this.number) : this.symbols.byWord(kind, this.word);
  }

  /** Reads the name of a symbol, and records that this unit depends on it. */
  reference(kind: SymbolKind, addressSpace = -1): ModuleSymbol {
    const symbol = this.symbolHere(kind);
    this.addReference(symbol, addressSpace, this.start, this.end);
    this.draft?.noteReference(symbol);
    this.next();
    return symbol;
  }

  addReference(symbol: ModuleSymbol, addressSpace: number, start: number, end: number): void {
    const stamp = addressSpace > 0 ? -1 : this.stamp * 2 + addressSpace;
    if (symbol.mentionStamp === stamp && stamp >= 0) return;
    symbol.mentionStamp = stamp;
    this.unit.references = appended(this.unit.references, { symbol, addressSpace, start, end });
  }

  /** Records that a spelling came with a version of LLVM. It is an error only where the user has set an older one. */
  needsVersion(version: number, start: number, end: number): void {
    this.unit.features |= evidenceOf(version);
    const { chosenVersion } = this.module;
    if (chosenVersion === undefined || version <= chosenVersion) return;
    const message = `${quote(this.text.slice(start, end))} needs LLVM ${version}, but the version is set to ${versionName(chosenVersion)}`;
    this.report('verify/version', message, start, end);
  }

  /** Does that for the keyword at the cursor. */
  noteKeywordVersion(): void {
    const { version } = this.word.meaning;
    if (version !== OLDEST_VERSION && this.keyword !== '') this.needsVersion(version, this.start, this.end);
  }

  checkName(bytes: string, start: number, end: number): void {
    if (bytes.includes('\0')) this.report('syntax/name', 'a name cannot hold a zero byte', start, end);
  }

  descend(): void {
    if (++this.depth <= MAX_NESTING) return;
    const message = `irlens does not read text that nests more than ${MAX_NESTING} levels deep`;
    this.add({ code: 'syntax/too-deep', message, start: this.start, end: this.end, isWarning: true });
    this.abandon();
  }

  ascend(): void {
    this.depth--;
  }

  /** Whether the token looks like the start of an instruction, block or entity. */
  get startsStatement(): boolean {
    if (this.scope === undefined) return this.token === Token.End || startsEntity(this.text, this.start);
    if (this.start >= this.scope.end || this.token === Token.Label || (this.token === Token.Local && this.isAssigned)) return true;
    const isOpcode = this.keyword !== '' && (this.word.meaning.op !== undefined || this.keyword.endsWith('tail'));
    return (isOpcode || this.token === Token.DebugRecord) && this.isFirstOnLine;
  }

  add(problem: Problem): void {
    this.unit.problems = appended(this.unit.problems, problem);
  }

  /** Records a problem with what was read since `start`, and goes on. */
  report(code: Problem['code'], message: string, start: number, end = this.previousEnd): void {
    this.add({ code, message, start, end });
  }

  /** Like `report`, for what LLVM 14 still accepted. */
  reportIfCurrent(code: Problem['code'], message: string, start: number, end = this.previousEnd): void {
    this.unit.newerProblems = appended(this.unit.newerProblems, { code, message, start, end });
  }

  /** Records a problem with what was read since `start`, and gives up on the statement. */
  fail(code: Problem['code'], message: string, start: number, end = this.previousEnd): never {
    this.report(code, message, start, end);
    throw ABANDON;
  }

  /** Gives up on the statement, for a reason that is reported elsewhere. */
  abandon(): never {
    throw ABANDON;
  }

  expected(what: string): never {
    const found = this.tokenText;
    if (this.token === Token.Invalid && found.includes('"')) {
      this.fail('syntax/unclosed-string', 'this string has no closing quote', this.start, this.end);
    }
    if (this.token === Token.Invalid && this.text.startsWith('/*', this.start)) {
      this.fail('syntax/unclosed-comment', 'this comment has no closing `*/`', this.start, this.start + 2);
    }
    // An unfinished line is at fault, and not the good one after it.
    if (this.start > this.statementStart && (this.token === Token.End || (this.isFirstOnLine && this.startsStatement))) {
      this.fail('syntax/expected', `expected ${what} after this`, this.previousEnd - 1);
    }
    const isUnusual = this.token === Token.Invalid && !/^[!-~]/.test(found);
    const shown = isUnusual ? `the character U+${found.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}` : quote(found);
    this.fail('syntax/expected', `expected ${what}, found ${shown}`, this.start, this.end);
  }
}
