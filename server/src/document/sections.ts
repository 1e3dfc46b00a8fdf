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
  /** The line that starts it and any note on the next, with their line breaks; or empty. */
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
/** Where a loop pass prints its whole function or module, this line follows the banner. */
const LOOP_NOTE = /^ \(loop: .*\)(?:\r\n|\n|\r)/;
const PART_HEADING = /^(?:\S|\/\/)--- .*$/gm;
const SPLITTING = /\bRUN:.*\bsplit-file\b/;
/** A line that is neither a comment nor the rest of an entity that takes several. */
const OTHER_TEXT = /^[^\s;})\]]/m;
/** What a module has only once. */
const DEFINITION = /^(?:define [^@\r\n]*(@"[^"]*"|@[^(]*)|(source_filename|@\S+) = )/gm;
/** What a dump of single functions does not have. */
const SIGN_OF_MODULE = /^(?:declare |attributes |target |[@!%]\S* = |; RUN:)/m;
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
function startOfCode(text: string, from = 0): number {
  BLANKS_AND_COMMENTS.lastIndex = from;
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

/** Where other text follows the last entity of a section, such as a compiler's warnings; or the end of the section. */
function endOfIR(body: string): number {
  let last = startOfLine(body, body.length);
  while (last > 0 && !startsEntity(body, last)) last = startOfLine(body, last - 1);
  const lastLine = body.startsWith('define', last) ? body.indexOf('\n}', last) + 1 : last;
  if (lastLine < last || (lastLine === 0 && body.startsWith('define'))) return body.length;
  const end = startOfNextLine(body, lastLine);
  return OTHER_TEXT.test(body.slice(end)) ? end : body.length;
}

/** Whether a banner is followed by the blocks of a loop. */
function isLoop(text: string): boolean {
  const start = startOfCode(text);
  return /^; (?:Preheader|Loop):/m.test(text.slice(0, start)) && !startsEntity(text, start);
}

/** The final output may follow the last dump with no banner: a whole module, or with `-filter-print-funcs` the same functions again. */
function outputsIn(body: string): string[] {
  const starts = [0];
  if (body.includes(MODULE_ID)) {
    for (let at = 0; (at = body.indexOf(`\n${MODULE_ID}`, startOfCode(body, at)) + 1) > 0;) starts.push(at);
  } else {
    const defined = new Set<string>();
    for (const { 1: name, index } of body.matchAll(DEFINITION)) {
      const closingLine = name !== undefined && defined.has(name) ? body.lastIndexOf('\n}', index) + 1 : 0;
      if (closingLine > starts.at(-1)!) {
        starts.push(startOfNextLine(body, closingLine));
        defined.clear();
      }
      defined.add(name);
    }
  }
  return starts.map((start, i) => body.slice(start, starts[i + 1]));
}

function dumpSections(banner: string, rest: string): SectionText[] {
  const note = banner === '' ? '' : (LOOP_NOTE.exec(rest)?.[0] ?? '');
  return outputsIn(rest.slice(note.length)).flatMap((body, i) => sectionsOfOutput(i === 0 ? banner + note : '', body));
}

function sectionsOfOutput(heading: string, body: string): SectionText[] {
  const start = startOfCode(body);
  if (heading !== '' && isLoop(body)) return [{ kind: SectionKind.Loop, heading, body }];
  if (!startsEntity(body, start) || body[start - 1] === ' ') return [{ kind: SectionKind.Text, heading, body }];
  const kind = body.slice(0, start).includes(MODULE_ID) ? SectionKind.Module : SectionKind.Fragment,
    end = endOfIR(body);
  if (end === body.length) return [{ kind, heading, body }];
  return [
    { kind, heading, body: body.slice(0, end) },
    { kind: SectionKind.Text, heading: '', body: body.slice(end) },
  ];
}

/** For text that is known to be of a dump. */
export const sectionsOfDump = (text: string): SectionText[] =>
  cutAt(text, bannerStartsIn(text)).flatMap(({ heading, body }) => dumpSections(heading, body));

/** LLVM prints no banner between a `define` and its closing brace. */
function isInFunction(text: string, offset: number): boolean {
  const before = `\n${text.slice(0, offset)}`,
    header = before.lastIndexOf('\ndefine ');
  return header >= 0 && !/\}[ \t]*$/m.test(before.slice(header));
}

/** People paste a function into a test with its banner, which is a comment. That file is still one module. */
function isOneModule(text: string, bannerStarts: readonly number[]): boolean {
  if (bannerStarts.some(start => text[start] !== ';' && text[start + 1] !== ';')) return false;
  const defined = new Set<string>();
  for (const [, functionName, name = functionName] of text.matchAll(DEFINITION)) {
    if (defined.has(name)) return false;
    defined.add(name);
  }
  const between = bannerStarts.filter(start => !isInFunction(text, start));
  if (between.some(start => isLoop(text.slice(start)))) return false;
  return between.length < bannerStarts.length || SIGN_OF_MODULE.test(text);
}

/** The names of the files that the `RUN:` lines join to others. */
function joinedFiles(text: string): Set<string> {
  const script = (text.match(/\bRUN:.*/g) ?? []).join('\n').replaceAll('\\\nRUN:', ''),
    commands = script.match(/\bcat [^|>;&\n]*(?:>>)?/g) ?? [];
  const paths = commands.flatMap(command => {
    const words = command.split(/\s+/).filter(word => word !== '' && !word.startsWith('-'));
    return words.length > 2 ? words.slice(1) : [];
  });
  return new Set(paths.map(fileNameOf));
}

const fileNameOf = (path: string): string => path.replace(/.*[/ ]/, '');

/** A part that is joined to another may use what that one defines, and be used by it. */
function kindOfPart({ heading, body }: Omit<SectionText, 'kind'>, joined: ReadonlySet<string>): SectionKind {
  const name = fileNameOf(heading.trim());
  if (!name.endsWith('.ll') && (/\.(?:mir|s|c|cpp|txt|yaml)$/.test(name) || !startsAsIR(body))) return SectionKind.Text;
  return joined.has(name) ? SectionKind.Fragment : SectionKind.Module;
}

export function sectionsOf(text: string): { readonly kind: FileKind; readonly sections: SectionText[] } {
  const bannerStarts = bannerStartsIn(text);
  if (bannerStarts.length > MOST_BANNERS_OUTSIDE_DUMP) return { kind: 'dump', sections: sectionsOfDump(text) };
  const partStarts = callsSplitFile(text) ? [...text.matchAll(PART_HEADING)].map(({ index }) => index) : [];
  if (partStarts.length > 0) {
    const joined = joinedFiles(text);
    return { kind: 'parts', sections: cutAt(text, partStarts).map(part => ({ ...part, kind: kindOfPart(part, joined) })) };
  }
  if (bannerStarts.length > 0 && !isOneModule(text, bannerStarts)) return { kind: 'dump', sections: sectionsOfDump(text) };
  return { kind: 'module', sections: [{ kind: SectionKind.Module, heading: '', body: text }] };
}
