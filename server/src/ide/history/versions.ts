/** The versions of each function in a pass dump. They are found in the text, so a large dump needs no parsing for this. */
import type { Section } from '../../document/section';
import { SectionKind } from '../../document/sections';
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import type { Span } from '../../syntax/problem';
import { type Alignment, align } from '../views/alignment';
import { bannerOf, stageOf } from './banners';

/** Offsets in its section's text. */
export interface DumpedFunction extends Span {
  /** With its `@`. */
  readonly name: string;
  readonly nameStart: number;
}

const DEFINITION = /^(define [^@\r\n]*)(@"[^"]*"|@[-\w$.]+)/gm;
const knownFunctions = new WeakMap<Section, readonly DumpedFunction[]>();

export function functionsIn(section: Section): readonly DumpedFunction[] {
  let functions = knownFunctions.get(section);
  if (functions === undefined) {
    const { text } = section.text;
    functions = Array.from(section.isModule ? text.matchAll(DEFINITION) : [], ({ 1: before, 2: name, index }) => {
      const brace = text.indexOf('\n}', index);
      return { name, start: index, nameStart: index + before.length, end: brace < 0 ? text.length : brace + 2 };
    });
    knownFunctions.set(section, functions);
  }
  return functions;
}

/** A function, or one of its loops, as one section shows it. */
export class Version {
  previous: Version | undefined = undefined;
  next: Version | undefined = undefined;
  /** When it got this text, as in "after SROAPass". */
  stage: string;
  /** The same with the loop passes, which show only their loop, if any have run since the previous version. */
  cause: string;
  private aligned: Alignment | undefined = undefined;

  constructor(
    readonly name: string,
    readonly section: Section,
    readonly span: Span,
  ) {
    this.cause = this.stage = stageOf(section);
  }

  get text(): string {
    return this.section.text.text.slice(this.span.start, this.span.end);
  }

  get firstLine(): number {
    return this.section.text.positionAt(this.span.start).line;
  }

  /** With the previous version. Undefined where the two are the same to the letter, or there is none. */
  get alignment(): Alignment | undefined {
    const { previous, text } = this;
    return previous === undefined || previous.text === text ? undefined : (this.aligned ??= align(previous.text, text));
  }

  get changedLineCount(): number {
    return this.alignment?.lines.filter(({ kind }) => kind !== 'kept').length ?? 0;
  }

  follow(previous: Version, afterLoopPasses = false): void {
    this.previous = previous;
    previous.next = this;
    const own = bannerOf(this.section),
      above = bannerOf(previous.section);
    // Between two banners that say "Before", the pass of the upper one has run.
    if (own?.isBefore && above?.isBefore) {
      this.stage = `after ${above.pass}`;
      this.cause = afterLoopPasses ? `${this.stage} and the loop passes that follow it` : this.stage;
    } else if (afterLoopPasses) {
      this.cause = own?.isBefore ? `in the loop passes ${this.stage}` : `${this.stage} and the loop passes before it`;
    }
  }
}

export interface History {
  readonly versions: ReadonlyMap<Section, readonly Version[]>;
  /** For a loop's section, the latest version of its function. */
  readonly enclosing: ReadonlyMap<Section, Version>;
}

const LOOP_LABEL = /^; Loop:\s*^(\S+):/m;

const isSameLoop = (a: Section, b: Section): boolean =>
  bannerOf(a)?.unit === bannerOf(b)?.unit && LOOP_LABEL.exec(a.body)?.[1] === LOOP_LABEL.exec(b.body)?.[1];

const knownHistories = new WeakMap<TextFile['sections'], History>();

export function* historyOf({ sections }: TextFile): Steps<History> {
  if (knownHistories.has(sections)) return knownHistories.get(sections)!;
  const versions = new Map<Section, Version[]>(),
    enclosing = new Map<Section, Version>();
  const latest = new Map<string, Version>(),
    latestLoops = new Map<string, Version>();
  let lastName = '';
  for (const section of sections) {
    if (section.kind === SectionKind.Loop) {
      const named = / in function (.+)$/.exec(bannerOf(section)?.unit ?? '')?.[1];
      // Older passes name no function, and follow its other passes.
      const owner = named === undefined ? latest.get(lastName) : (latest.get(`@${named}`) ?? latest.get(`@"${named}"`));
      if (owner === undefined) continue;
      const loop = new Version(`a loop of ${owner.name}`, section, { start: section.heading.length, end: section.text.text.length }),
        before = latestLoops.get(owner.name);
      if (before !== undefined && isSameLoop(before.section, section)) loop.follow(before);
      latestLoops.set(owner.name, loop);
      versions.set(section, [loop]);
      enclosing.set(section, owner);
      continue;
    }
    const found = functionsIn(section).map(({ name, start, end }) => new Version(name, section, { start, end }));
    for (const version of found) {
      const { name } = version,
        previous = latest.get(name);
      if (previous !== undefined) version.follow(previous, latestLoops.delete(name));
      latest.set((lastName = name), version);
    }
    if (found.length > 0) versions.set(section, found);
    yield;
  }
  knownHistories.set(sections, { versions, enclosing });
  return { versions, enclosing };
}

/** Of the function on a line; or on a line outside any, of all in the section. */
export function* versionsAt(file: TextFile, line: number): Steps<readonly Version[]> {
  const section = file.kind === 'dump' ? file.sectionAt(line) : undefined;
  if (section === undefined) return [];
  const all = (yield* historyOf(file)).versions.get(section) ?? [],
    offset = section.text.offsetAt({ line, character: 0 });
  const here = all.find(({ span }) => span.start <= offset && offset < span.end);
  return here === undefined ? all : [here];
}
