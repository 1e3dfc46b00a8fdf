/** Whether a `CHECK-LABEL` names a function that the output cannot have. */
import { LIBRARY } from '../../ir/library';
import type { Span } from '../../syntax/problem';
import { startOfLine } from '../../syntax/strings';
import type { Directive } from './directives';
import { type Piece, cachedByPiece } from './pieces';
import { type CheckRun, llvmPassesOf, programOf } from './run-lines';

/** Passes that neither make functions nor rename them, with the words that nest passes. Under any other a label may be for a new one. */
const KEEPS_FUNCTIONS = new Set(
  `module cgscc function loop loop-mssa require invalidate print verify no-op-module no-op-function aa-eval adce aggressive-instcombine
  bdce constraint-elimination correlated-propagation dce dse early-cse function-attrs gvn indvars inline instcombine instsimplify
  jump-threading lcssa licm loop-deletion loop-idiom loop-reduce loop-rotate loop-simplify loop-unroll loop-vectorize mem2reg memcpyopt
  newgvn reassociate sccp simple-loop-unswitch simplifycfg sink slp-vectorizer sroa tailcallelim vector-combine`.split(/\s+/),
);

/** What LLVM turns calls of `printf`, `pow` and the like into. */
const OTHER_LIBRARY_FUNCTION =
  /^(?:f?puts|putchar|fputc|fwrite|[fs]?iprintf|strdup|(?:exp|exp2|exp10|ldexp|sin|cos|tan|log|log2|cbrt)[fl]?)$/;

const IR_LABEL = /^(?!declare\b|call\b)(?:.*?[ }])?@(?!llvm\.)([-\w$.]+)(\(|$)/;
const ASSEMBLY_LABEL = /^_?(\w+):$/;

const functionNamesIn = cachedByPiece(({ text }: Piece): string[] =>
  [...text.replace(/^[ \t]*;.*/gm, '').matchAll(/@"?([-\w$.]+)/g)].map(match => match[1]),
);

/** Every name that follows an `@` outside the lines that are comments. */
export const globalNamesOf = (pieces: readonly Piece[]): Set<string> => new Set(pieces.flatMap(piece => functionNamesIn(piece, '')));

/** What a run checks, where that is this file after a tool that keeps its functions. */
export function outputOf({ producers }: CheckRun): 'ir' | 'assembly' | undefined {
  if (!producers[0]?.some(({ text }) => text === '%s' || text === '<%s')) return undefined;
  if (producers.length === 1 && programOf(producers[0]) === 'llc') return 'assembly';
  const keepsFunctions = producers.every(command => {
    const passes = llvmPassesOf(command);
    if (programOf(command) === 'opt') return passes.length > 0 && passes.every(pass => KEEPS_FUNCTIONS.has(pass));
    return programOf(command) === 'llvm-as' || programOf(command) === 'llvm-dis';
  });
  return keepsFunctions ? 'ir' : undefined;
}

/** Assembly has many labels that are no functions, so one counts only where it stands right under a `define`. */
function followsDefine({ piece: { text }, start }: Directive): boolean {
  const lineStart = startOfLine(text, start);
  const previousEnd = lineStart - (text.startsWith('\r\n', lineStart - 2) ? 2 : 1);
  return lineStart > 0 && text.startsWith('define ', startOfLine(text, previousEnd));
}

/** The name in a label that no name of the file can match. A pattern may match a part of a line, and so a part of a name. */
export function missingFunction(label: Directive, output: 'ir' | 'assembly', names: ReadonlySet<string>): Span | undefined {
  const pattern = label.piece.text.slice(label.start, label.end);
  const match = (output === 'ir' ? IR_LABEL : ASSEMBLY_LABEL).exec(pattern);
  if (match === null || names.has(match[1]) || (output === 'assembly' && !followsDefine(label))) return undefined;
  const [whole, name, bracket] = match;
  // Even the passes that make no function may add a variable, such as `@str`, or declare a function of the C library.
  if (output === 'ir' && !pattern.startsWith('define') && (bracket === '' || LIBRARY.has(name) || OTHER_LIBRARY_FUNCTION.test(name)))
    return undefined;
  const end = label.start + whole.length - (output === 'ir' ? bracket.length : 1);
  if (!label.literals.some(literal => literal.start <= end - name.length && end <= literal.end)) return undefined;
  const canMatch = (known: string): boolean => (output === 'assembly' ? known.endsWith(name) : bracket === '' && known.startsWith(name));
  return [...names].some(canMatch) ? undefined : { start: end - name.length, end };
}
