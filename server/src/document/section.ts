import { Chunk } from '../syntax/chunk';
import { SourceModule } from '../syntax/source-module';
import { lineBreakIn } from '../syntax/strings';
import { Document, type DocumentOptions } from './document';
import { SectionKind, type SectionText } from './sections';

const MOST_HEADER_CHARACTERS = 20_000;

/** A run of lines in a file of several modules. It is read only when someone asks for its document. */
export class Section implements SectionText {
  readonly kind: SectionKind;
  readonly heading: string;
  readonly body: string;
  /** The heading and the body as they are written. */
  readonly text: Chunk;
  /** The latest section before it that is a whole module. */
  wholeModule: Section | undefined = undefined;
  loaded: Document | undefined = undefined;

  constructor(
    { kind, heading, body }: SectionText,
    private readonly options: () => DocumentOptions,
  ) {
    this.kind = kind;
    this.heading = heading;
    this.body = body;
    this.text = new Chunk(heading + body, false);
  }

  get firstLine(): number {
    return this.text.firstLine;
  }

  get firstLineOfBody(): number {
    return this.firstLine + (this.heading.match(/[^\r\n]+/g)?.length ?? 0);
  }

  /** Whether it is checked and can be fixed. A loop's blocks can only be read, since the rest of their function is missing. */
  get isModule(): boolean {
    return this.kind === SectionKind.Module || this.kind === SectionKind.Fragment;
  }

  get document(): Document | undefined {
    if (this.kind === SectionKind.Text) return undefined;
    // A header in place of the banner makes a loop's names locals.
    const text = this.isModule ? this.body : `define void @0() {${lineBreakIn(this.heading)}${this.body}}`,
      isFragment = this.kind !== SectionKind.Module;
    return (this.loaded ??= new Document(text, this.options(), {
      firstLine: this.firstLineOfDocument,
      isFragment,
      dataLayout: isFragment ? this.wholeModule?.dataLayout : undefined,
      wholeModule: () => (isFragment ? this.wholeModule?.document : undefined),
    }));
  }

  /** It is read from the first lines, since the rest of a large module may never be looked at. */
  get dataLayout(): string {
    const lines = this.body.slice(0, MOST_HEADER_CHARACTERS).match(/^target .*/gm) ?? [];
    return new SourceModule(lines.join('\n'), 'utf8').chunks[0].declarations.dataLayout ?? '';
  }

  moveTo(line: number): void {
    this.text.firstLine = line;
    this.loaded?.source.text.moveTo(this.firstLineOfDocument);
  }

  /** Takes over the document of the section that an edit has turned into this one, so that its unchanged functions cost nothing. */
  succeed(old: Section): readonly Chunk[] {
    if (this.kind !== SectionKind.Module || old.kind !== this.kind || old.loaded === undefined) return [];
    this.loaded = old.loaded;
    return this.loaded.edit([{ text: this.body }]);
  }

  private get firstLineOfDocument(): number {
    return this.isModule ? this.firstLineOfBody : this.firstLine;
  }
}
