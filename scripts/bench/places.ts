// Finds what to ask about and what to edit, from the text alone. A file may lack any of them.
import type { Position } from 'vscode-languageserver';

export interface Places {
  /** In the names of instructions, spread evenly over the file. */
  readonly values: readonly Position[];
  /** In the opcodes of stores and loads, whose hovers also say why they are not optimised. */
  readonly accesses: readonly Position[];
  /** In the name of an instruction of the longest function. */
  readonly inLargest: Position | undefined;
  /** In the definitions of the most mentioned names. */
  readonly function: Position | undefined;
  readonly node: Position | undefined;
  /** After the bracket that opens the fields of the most mentioned struct, the parameters of that function, and that node. */
  readonly fields: Position | undefined;
  readonly parameters: Position | undefined;
  readonly operands: Position | undefined;
  /** At the closing brace of a function in the middle. */
  readonly brace: Position | undefined;
}

const SAMPLES = 11;
const NAME = /[@%!](?:[-\w$.]+|"[^"\n]*")/g;

const ACCESS = /^( +(?:%\S+ = )?)(?:store|load) /;

const sampleOf = (all: readonly Position[]): Position[] =>
  all.length === 0 ? [] : Array.from({ length: SAMPLES }, (_, i) => all[Math.floor(((i + 0.5) / SAMPLES) * all.length)]);

export function placesIn(text: string): Places {
  const lines = text.split('\n'),
    counts = new Map<string, number>();
  for (const [name] of text.matchAll(NAME)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const linesLike = (pattern: RegExp): number[] => lines.flatMap((line, index) => (pattern.test(line) ? [index] : []));

  /** `definition` captures the name, and ends after the bracket. */
  const hottest = (definition: RegExp): Position[] => {
    const matches = linesLike(definition).map(line => ({ line, match: definition.exec(lines[line])! }));
    const [best] = matches.toSorted((a, b) => (counts.get(b.match[1]) ?? 0) - (counts.get(a.match[1]) ?? 0));
    if (best === undefined) return [];
    const [whole, name] = best.match;
    return [whole.indexOf(name) + 1, whole.length].map(character => ({ line: best.line, character }));
  };
  const [, fields] = hottest(/^(%(?:[-\w$.]+|"[^"]*")) = type <?\{ /),
    [hotFunction, parameters] = hottest(/^(?:define|declare) [^@]*(@(?!llvm\.)(?:[-\w$.]+|"[^"]*"))\((?!\))/),
    [node, operands] = hottest(/^(!\d+) = (?:distinct )?!\w*[({]/);

  const values = linesLike(/^ +%\S+ = /).map(line => ({ line, character: lines[line].indexOf('%') + 1 })),
    ends = linesLike(/^\}/);
  const [largest] = linesLike(/^define /)
    .map((first, index) => ({ first, length: ends[index] - first }))
    .toSorted((a, b) => b.length - a.length);
  return {
    values: sampleOf(values),
    accesses: sampleOf(linesLike(ACCESS).map(line => ({ line, character: ACCESS.exec(lines[line])![1].length + 1 }))),
    inLargest: largest && values.find(({ line }) => line >= largest.first + largest.length / 2),
    function: hotFunction,
    node,
    fields,
    parameters,
    operands,
    brace: ends.length === 0 ? undefined : { line: ends[ends.length >> 1], character: 0 },
  };
}
