/** Cuts a file into sections: the IR after each banner of a pass dump, or the parts of a `split-file` test. */
import { startsEntity } from '../syntax/split';
import { endOfLine, startOfLine } from '../syntax/strings';

export const enum SectionKind {
  Module,
  /** Functions without the rest of their module. */
  Fragment,
  /** Some blocks of a function. */
  Loop,
  /** Anything that is not IR, such as machine IR. */
  Text,
}

export interface SectionText {
  readonly kind: SectionKind;
  /** The line that starts it, with its line break; or empty. */
  readonly heading: string;
  readonly body: string;
}

export type FileKind = 'module' | 'dump' | 'parts';

/** A file with more banners is a dump, whatever else it holds. */
export const MOST_BANNERS_OUTSIDE_DUMP = 50;

/** V8 finds a text of under seven characters much faster than a longer one. */
const BANNER_MARK = '*** IR';
const BEFORE_BANNER = /^\ufeff?[;#]? ?$/;
const BANNER_WORD = /^ (?:Dump|Pass|Deleted|for function) /;
const MODULE_ID = '; ModuleID = ';
const PART_HEADING = /^(?:\S|\/\/)--- .*$/gm;
const SPLITTING = /\bRUN:.*\bsplit-file\b/;
const BLANKS_AND_COMMENTS = /(?:\s|;[^\r\n]*)*/y;

/** Quicker than a pattern, since every file is searched. */
function bannerStartsIn(text: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(BANNER_MARK); at >= 0; at = text.indexOf(BANNER_MARK, endOfLine(text, at))) {
    const start = startOfLine(text, at),
      after = at + BANNER_MARK.length;
    if (BEFORE_BANNER.test(text.slice(start, at)) && BANNER_WORD.test(text.slice(after, after + 20))) starts.push(start);
  }
  return starts;
}

const callsSplitFile = (text: string): boolean => text.includes('RUN:') && SPLITTING.test(text);

/** Whether adding this text to a module may make it a file of several. */
export const maySplit = (text: string): boolean => callsSplitFile(text) || bannerStartsIn(text).length > 0;

/** The offset of the first character that is neither blank nor in a comment. */
function startOfCode(text: string): number {
  BLANKS_AND_COMMENTS.lastIndex = 0;
  BLANKS_AND_COMMENTS.test(text);
  return BLANKS_AND_COMMENTS.lastIndex;
}

const startsAsIR = (text: string): boolean => startsEntity(text, startOfCode(text));

function startOfNextLine(text: string, offset: number): number {
  const end = endOfLine(text, offset);
  return Math.min(text.length, end + (text.startsWith('\r\n', end) ? 2 : 1));
}

/** Each start begins a heading. What comes before the first has none. */
function cutAt(text: string, starts: readonly number[]): Omit<SectionText, 'kind'>[] {
  const headed = starts.map((start, i) => {
    const bodyStart = startOfNextLine(text, start);
    return { heading: text.slice(start, bodyStart), body: text.slice(bodyStart, starts[i + 1]) };
  });
  return starts[0] === 0 ? headed : [{ heading: '', body: text.slice(0, starts[0]) }, ...headed];
}

/** A banner may be followed by more than its pass printed: the final module, or what the compiler had to say. */
function dumpSections(heading: string, body: string): SectionText[] {
  const start = startOfCode(body),
    comments = body.slice(0, start);
  const laterModule = body.indexOf(`\n${MODULE_ID}`, start) + 1;
  if (laterModule > 0) return [...dumpSections(heading, body.slice(0, laterModule)), ...dumpSections('', body.slice(laterModule))];
  if (heading !== '' && /^; (?:Preheader|Loop):/m.test(comments)) return [{ kind: SectionKind.Loop, heading, body }];
  if (!startsEntity(body, start) || body[start - 1] === ' ') return [{ kind: SectionKind.Text, heading, body }];
  if (comments.includes(MODULE_ID)) return [{ kind: SectionKind.Module, heading, body }];
  const end = startOfNextLine(body, body.lastIndexOf('\n}') + 1),
    rest = body.slice(end);
  if (end <= start || body[startOfLine(body, end - 2)] !== '}' || startOfCode(rest) === rest.length || startsAsIR(rest))
    return [{ kind: SectionKind.Fragment, heading, body }];
  return [
    { kind: SectionKind.Fragment, heading, body: body.slice(0, end) },
    { kind: SectionKind.Text, heading: '', body: rest },
  ];
}

/** For text that is known to be of a dump. */
export const sectionsOfDump = (text: string): SectionText[] =>
  cutAt(text, bannerStartsIn(text)).flatMap(({ heading, body }) => dumpSections(heading, body));

/** People paste a function into a test with its banner, which is a comment. That file is still one module. */
function isOneModule(text: string, bannerStarts: readonly number[]): boolean {
  if (bannerStarts.some(start => text[start] !== ';' && text[start + 1] !== ';')) return false;
  const defined = new Set<string>();
  for (const [, name = MODULE_ID] of text.matchAll(/^(?:define [^@\r\n]*(@"[^"]*"|@[^(]*)|; ModuleID = )/gm)) {
    if (defined.has(name)) return false;
    defined.add(name);
  }
  return /^(?:declare |attributes |target |[@!%]\S* = )/m.test(text) && !/^; Loop:/m.test(text);
}

function kindOfPart({ heading, body }: Omit<SectionText, 'kind'>): SectionKind {
  const name = heading.trim();
  return name.endsWith('.ll') || (!/\.(?:mir|s|c|cpp|txt|yaml)$/.test(name) && startsAsIR(body)) ? SectionKind.Module : SectionKind.Text;
}

export function sectionsOf(text: string): { readonly kind: FileKind; readonly sections: SectionText[] } {
  const bannerStarts = bannerStartsIn(text);
  if (bannerStarts.length > MOST_BANNERS_OUTSIDE_DUMP) return { kind: 'dump', sections: sectionsOfDump(text) };
  const partStarts = callsSplitFile(text) ? [...text.matchAll(PART_HEADING)].map(({ index }) => index) : [];
  if (partStarts.length > 0) return { kind: 'parts', sections: cutAt(text, partStarts).map(part => ({ ...part, kind: kindOfPart(part) })) };
  if (bannerStarts.length > 0 && !isOneModule(text, bannerStarts)) return { kind: 'dump', sections: sectionsOfDump(text) };
  return { kind: 'module', sections: [{ kind: SectionKind.Module, heading: '', body: text }] };
}
