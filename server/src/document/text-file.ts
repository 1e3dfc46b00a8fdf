import { fileCheckProblems, passesRunBy } from '../lint/filecheck';
import { PASS_NAMES } from '../passes/finding';
import { Chunk } from '../syntax/chunk';
import { ChunkedText, type TextChange, rangeOf } from '../syntax/chunked-text';
import type { Problem } from '../syntax/problem';
import { Document, type DocumentOptions, type LineRange } from './document';
import { Levels } from './levels';
import { type Entries, problemEntries } from './reports';
import { Section } from './section';
import { type FileKind, MOST_BANNERS_OUTSIDE_DUMP, SectionKind, type SectionText, maySplit, sectionsOf, sectionsOfDump } from './sections';
import type { Settings } from './settings';

/** A longer file is searched for mistyped directives only if it has a right one. */
const MOST_LINES_SEARCHED = 5000;

const ALL_LINES: LineRange = { first: 0, last: Infinity };

function edited(text: string, firstLine: number, changes: readonly TextChange[]): string {
  const chunked = new ChunkedText(text);
  chunked.moveTo(firstLine);
  chunked.edit(changes);
  return chunked.text;
}

/**
 * A file is one or more modules, each a `Document` whose positions are those of the file. So a feature needs only to be
 * given the document at its place.
 */
export class TextFile {
  kind: FileKind = 'module';
  /** Empty for a file that is one module. */
  sections: readonly Section[] = [];
  private sole: Document | undefined = undefined;
  private options: DocumentOptions;
  /** Whether the text has ever had anything that can make it several modules. */
  private maySplit: boolean;
  /** Whether it has ever had anything that FileCheck reads. */
  private mayBeTest: boolean;
  private knownTestProblems: ReadonlyMap<Chunk, readonly Problem[]> | undefined = undefined;

  constructor(text: string, options: DocumentOptions) {
    this.options = options;
    this.mayBeTest = mayBeOfTest(text);
    this.maySplit = maySplit(text);
    if (this.maySplit) this.cut(text);
    else this.sole = new Document(text, this.options);
    this.noteRunLines();
  }

  get settings(): Settings {
    return this.options.settings;
  }

  get text(): string {
    return this.sole?.source.text.text ?? this.sections.map(({ text }) => text.text).join('');
  }

  /** All of the text, with the chunks that the modules' edits are of. */
  get chunks(): readonly Chunk[] {
    const chunksOf = (section: Section): readonly Chunk[] => {
      if (!section.isModule) return [section.text];
      const heading = new Chunk(section.heading, false);
      heading.firstLine = section.firstLine;
      return [heading, ...section.document!.source.chunks];
    };
    return this.sole?.source.chunks ?? this.sections.flatMap(chunksOf);
  }

  /** All of the text, for reading its `RUN:` and `CHECK:` lines, which belong to no one module. None where it is not a test. */
  get testText(): readonly Chunk[] {
    if (this.kind === 'dump' || (!this.mayBeTest && this.lineCount > MOST_LINES_SEARCHED)) return [];
    return this.sole?.source.chunks ?? this.sections.map(({ text }) => text);
  }

  get testProblems(): ReadonlyMap<Chunk, readonly Problem[]> {
    return (this.knownTestProblems ??= fileCheckProblems(this.testText));
  }

  get testEntries(): Entries {
    const { testProblems, settings } = this;
    return {
      chunks: [...testProblems.keys()].toSorted((a, b) => a.firstLine - b.firstLine),
      entriesOf: chunk => problemEntries(new Levels(settings), chunk, testProblems.get(chunk) ?? []),
    };
  }

  get lineCount(): number {
    const last = this.chunkAtLine(Infinity);
    return last.firstLine + last.lineBreaks + 1;
  }

  /** Without its line break. */
  lineAt(line: number): string {
    const chunk = this.chunkAtLine(line);
    return chunk.text.slice(chunk.offsetAt({ line, character: 0 }), chunk.offsetAt({ line, character: Infinity }));
  }

  /** Some chunk that holds the line, for reading its text. */
  chunkAtLine(line: number): Chunk {
    return this.sole?.source.text.chunkAtLine(line) ?? this.sections[this.indexAt(line)].text;
  }

  sectionAt(line: number): Section | undefined {
    return this.sections[this.indexAt(line)];
  }

  sectionsIn({ first, last }: LineRange): readonly Section[] {
    return this.sections.slice(this.indexAt(first), this.indexAt(last) + 1);
  }

  /** The modules on these lines, each read when its turn comes. */
  *documents(lines = ALL_LINES): Generator<Document> {
    if (this.sole !== undefined) yield this.sole;
    for (const section of this.sectionsIn(lines)) if (section.isModule) yield section.document!;
  }

  /** The modules that have been read. */
  get loaded(): Document[] {
    return this.sole === undefined ? this.sections.flatMap(({ isModule, loaded }) => (isModule && loaded) || []) : [this.sole];
  }

  /** For reading; it may be a loop's. Undefined on a line that is not IR. */
  documentAt(line: number): Document | undefined {
    const section = this.sectionAt(line);
    return this.sole ?? (line < section!.firstLineOfBody ? undefined : section!.document);
  }

  /** Returns the new chunks, each with its module. */
  edit(changes: readonly TextChange[]): [Document, readonly Chunk[]][] {
    const added = this.sole === undefined ? this.editSections(changes) : this.editSole(this.sole, changes);
    this.mayBeTest ||= this.kind === 'parts' || added.some(([, chunks]) => chunks.some(({ text }) => mayBeOfTest(text)));
    this.knownTestProblems = undefined;
    this.noteRunLines();
    return added;
  }

  save(): void {
    for (const document of this.loaded) document.save();
  }

  configure(settings: Settings): void {
    this.apply({ ...settings, testedPasses: this.settings.testedPasses });
  }

  private apply(settings: Settings): void {
    const changesReading = settings.llvmVersion !== this.settings.llvmVersion;
    this.options = { ...this.options, settings };
    if (changesReading) {
      this.knownTestProblems = undefined;
      this.sole &&= new Document(this.text, this.options);
      for (const section of this.sections) section.loaded = undefined;
    }
    for (const document of this.loaded) document.configure(settings);
  }

  private noteRunLines(): void {
    const run = passesRunBy(this.testText),
      testedPasses = PASS_NAMES.filter(pass => run.has(pass));
    if (String(testedPasses) !== String(this.settings.testedPasses)) this.apply({ ...this.settings, testedPasses });
  }

  private editSole(sole: Document, changes: readonly TextChange[]): [Document, readonly Chunk[]][] {
    const added = sole.edit(changes);
    this.maySplit ||= added.some(({ text }) => maySplit(text));
    if (!this.maySplit) return [[sole, added]];
    this.cut(this.text);
    return this.sole === sole ? [[sole, added]] : [];
  }

  private editSections(changes: readonly TextChange[]): [Document, readonly Chunk[]][] {
    const { sections } = this;
    let from = 0,
      to = sections.length;
    if (this.kind === 'dump' && changes.length === 1) {
      // The stretch starts and ends at banners that the edit leaves alone.
      const { first, last } = linesOf(changes[0]);
      from = Math.max(0, this.indexAt(first) - 1);
      to = this.indexAt(last + 1) + 1;
      while (from > 0 && sections[from].heading === '') from--;
      while (sections[to]?.heading === '') to++;
      const otherBanners = sections.filter(({ heading }, i) => heading !== '' && (i < from || i >= to)).length;
      if (otherBanners <= MOST_BANNERS_OUTSIDE_DUMP) [from, to] = [0, sections.length];
    }
    const old = sections.slice(from, to).map(({ text }) => text.text),
      text = edited(old.join(''), sections[from].firstLine, changes);
    return old.length === sections.length ? this.cut(text) : this.replace(from, to, sectionsOfDump(text));
  }

  private cut(text: string): [Document, readonly Chunk[]][] {
    const { kind, sections } = sectionsOf(text);
    this.kind = kind;
    this.sole = kind === 'module' ? (this.sole ?? new Document(text, this.options)) : undefined;
    return this.replace(0, this.sections.length, kind === 'module' ? [] : sections);
  }

  /** The sections at either end that have not changed are kept, with all that is known of them. */
  private replace(from: number, to: number, texts: readonly SectionText[]): [Document, readonly Chunk[]][] {
    const { sections } = this,
      isSame = (a: SectionText, b: SectionText): boolean => a.kind === b.kind && a.heading === b.heading && a.body === b.body;
    let start = 0,
      end = texts.length;
    for (; from < to && start < end && isSame(sections[from], texts[start]); from++) start++;
    for (; from < to && start < end && isSame(sections[to - 1], texts[end - 1]); to--) end--;
    const fresh = texts.slice(start, end).map(text => new Section(text, () => this.options));
    const added = fresh.length === 1 && to - from === 1 ? fresh[0].succeed(sections[from]) : [];
    this.sections = [...sections.slice(0, from), ...fresh, ...sections.slice(to)];
    let line = 0,
      wholeModule: Section | undefined;
    for (const section of this.sections) {
      section.moveTo(line);
      // A fragment was read with the data layout of its module.
      if (section.wholeModule !== wholeModule && section.kind !== SectionKind.Module) section.loaded = undefined;
      section.wholeModule = wholeModule;
      line += section.text.lineBreaks;
      if (section.kind === SectionKind.Module && this.kind === 'dump') wholeModule = section;
    }
    return added.length === 0 ? [] : [[fresh[0].loaded!, added]];
  }

  private indexAt(line: number): number {
    let low = 0;
    for (let high = this.sections.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.sections[middle].firstLine <= line) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

const mayBeOfTest = (text: string): boolean => text.includes('RUN:') || text.includes('CHECK-') || text.includes('CHECK:');

function linesOf(change: TextChange): LineRange {
  const { start, end } = rangeOf(change);
  return { first: start.line, last: end.line };
}
