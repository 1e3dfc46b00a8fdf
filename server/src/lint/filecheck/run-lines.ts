/** What the `RUN:` lines of a lit test do: which programs they start, and with which prefixes they start FileCheck. */
import { type Piece, type Place, cachedByPiece } from './pieces';

/** One argument of a command, without its quotes. */
export interface Word extends Place {
  readonly text: string;
}

type Command = readonly Word[];

/** One start of FileCheck. */
export interface CheckRun {
  /** The default prefix has the place of the word `FileCheck`. */
  readonly prefixes: readonly Word[];
  /** Those that `-D` defines. */
  readonly variables: ReadonlySet<string>;
  /** Whether it reads its directives from this whole file, and is meant to succeed. */
  readonly checksThisFile: boolean;
  readonly allowsUnusedPrefixes: boolean;
  /** The commands of its line that come before it. */
  readonly producers: readonly Command[];
}

export interface Script {
  readonly commands: readonly Command[];
  readonly runs: readonly CheckRun[];
  /** False without `RUN:` lines, or where a substitution or a script may start FileCheck in a way that is not seen here. */
  readonly isKnown: boolean;
}

const RUN_LINE = /(?<![-\w])RUN:([^\r\n]*)/g;
/** lit reads no further than this. */
const END_LINE = /^;[ \t]*END\.[ \t]*$/m;
const WORD = /(?:"[^"]*"|'[^']*'|\d?>&\d|[^\s|;&])+|\|\||&&|[|;&]/g;
const SEPARATOR = /^[|;&]+$/;
const PREFIX = /^[A-Za-z][-\w]*$/;
const SHELL = /^(?:%|(?:ba)?sh$|python|xargs$|eval$)/;

interface RunLine {
  readonly words: readonly Word[];
  readonly isContinued: boolean;
}

const NO_LINES: readonly RunLine[] = [];

const runLinesIn = cachedByPiece((piece: Piece): readonly RunLine[] => {
  if (!piece.text.includes('RUN:')) return NO_LINES;
  return [...piece.text.slice(0, END_LINE.exec(piece.text)?.index).matchAll(RUN_LINE)].map(({ index, 1: rest }) => {
    const isContinued = rest.trimEnd().endsWith('\\');
    const words = [...(isContinued ? rest.trimEnd().slice(0, -1) : rest).matchAll(WORD)].map(({ index: offset, 0: written }) => {
      const start = index + 'RUN:'.length + offset;
      return { piece, start, end: start + written.length, text: written.replace(/["']/g, '') };
    });
    return { words, isContinued };
  });
});

const endsScript = cachedByPiece(({ text }: Piece): boolean => END_LINE.test(text));

/** For each line, with those that continue it, its commands. */
function pipelinesOf(pieces: readonly Piece[]): Command[][] {
  const pipelines: Word[][][] = [];
  let continues = false;
  for (const piece of pieces) {
    for (const { words, isContinued } of runLinesIn(piece, '')) {
      if (!continues) pipelines.push([[]]);
      const commands = pipelines.at(-1)!;
      for (const word of words) {
        if (SEPARATOR.test(word.text)) commands.push([]);
        else commands.at(-1)!.push(word);
      }
      continues = isContinued;
    }
    if (pipelines.length > 0 && endsScript(piece, '')) break;
  }
  return pipelines.map(commands => commands.filter(command => command.length > 0));
}

/** The values of an option, which may have one dash or two, and `=` or a space before its value. */
function optionValues(command: Command, name: RegExp): Word[] {
  return command.flatMap((word, i) => {
    const [, option, value] = /^--?([^=]*)(?:=(.*))?$/.exec(word.text) ?? [];
    if (option === undefined || !name.test(option)) return [];
    return value === undefined ? command.slice(i + 1, i + 2) : [{ ...word, text: value, start: word.start + word.text.indexOf('=') + 1 }];
  });
}

const itemsOf = ({ piece, start, end }: Word): Word[] =>
  [...piece.text.slice(start, end).matchAll(/[^,"']+/g)].map(({ index, 0: text }) => ({
    piece,
    start: start + index,
    end: start + index + text.length,
    text,
  }));

const isFileCheck = ({ text }: Word): boolean => /(?:^|\/)FileCheck(?:-\d+)?$/.test(text);

function checkRunOf(command: Command, producers: readonly Command[]): CheckRun {
  const prefixes = optionValues(command, /^check-prefix(?:es)?$/).flatMap(itemsOf);
  const inputs = optionValues(command, /^input-file$/);
  const isCheckFile = (word: Word, i: number): boolean => word.text === '%s' && command[i - 1]?.text !== '<' && !inputs.includes(word);
  const defined = command.map(({ text }, i) => /^-D#?(?:%[^,]*,)?([$\w]+)=/.exec(command[i - 1]?.text === '-D' ? `-D${text}` : text)?.[1]);
  return {
    prefixes: prefixes.length > 0 ? prefixes : [{ ...command.find(isFileCheck)!, text: 'CHECK' }],
    variables: new Set(defined.filter(name => name !== undefined)),
    checksThisFile: isFileCheck(command[0]) && command.some(isCheckFile),
    allowsUnusedPrefixes: command.some(({ text }) => /^--?allow-unused-prefixes(?:=(?:true|1))?$/i.test(text)),
    producers,
  };
}

/** The program that a command starts, past `not` and `env`. */
export const programOf = (command: Command): string =>
  command.find(({ text }) => !/^(?:not|env|--crash|\w+=.*)$/.test(text))?.text.replace(/-\d+$/, '') ?? '';

/** A path such as `%s` or `%t.out` is harmless, but any other substitution may stand for options. */
const hidesOptions = (command: Command): boolean =>
  command.some(({ text }) => /^%(?![/:]?[sStTp](?![a-z]))|^--?comment-prefixes|^FILECHECK_OPTS=/.test(text));

export function scriptOf(pieces: readonly Piece[]): Script {
  const pipelines = pipelinesOf(pieces);
  const commands = pipelines.flat();
  const runs = pipelines.flatMap(line =>
    line.flatMap((command, i) => (command.some(isFileCheck) ? [checkRunOf(command, line.slice(0, i))] : [])),
  );
  const isKnown =
    commands.length > 0 &&
    commands.every(command => !SHELL.test(programOf(command)) && !(command.some(isFileCheck) && hidesOptions(command))) &&
    runs.every(({ prefixes }) => prefixes.every(({ text }) => PREFIX.test(text)));
  return { commands, runs, isKnown };
}

/** The passes in a command's `-passes`, as LLVM names them. `-O2` and its like count as `default`. */
export function llvmPassesOf(command: Command): string[] {
  const listed = optionValues(command, /^(?:passes|p)$/).flatMap(({ text }) => text.replace(/<[^<>]*>/g, '').match(/[-\w]+/g) ?? []);
  return command.some(({ text }) => /^--?O[1-3sz]$/.test(text)) ? [...listed, 'default'] : listed;
}

/** For each of irlens's passes, those of LLVM that do its work. */
const COUNTERPARTS = {
  dse: ['dse'],
  instcombine: ['instcombine', 'instsimplify', 'aggressive-instcombine'],
  sccp: ['sccp', 'ipsccp'],
  mem2reg: ['mem2reg', 'sroa'],
  simplifycfg: ['simplifycfg'],
};

/** Those of irlens's passes whose work a `RUN:` line has `opt` do. The code of such a test is foldable on purpose. */
export function passesRunBy(pieces: readonly Piece[]): Set<string> {
  const commands = pipelinesOf(pieces)
    .flat()
    .filter(command => /(?:^|[/%])opt$/.test(programOf(command)));
  // Before LLVM 16 a pass could also be an option of its own, as in `opt -dse`.
  const named = new Set(commands.flatMap(command => [...llvmPassesOf(command), ...command.map(({ text }) => text.replace(/^--?/, ''))]));
  const isRun = (names: readonly string[]): boolean => named.has('default') || names.some(name => named.has(name));
  return new Set(Object.entries(COUNTERPARTS).flatMap(([pass, names]) => (isRun(names) ? [pass] : [])));
}
