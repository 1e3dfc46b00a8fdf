/**
 * Debug info that is not the function's own, as after a paste from another file. LLVM then rejects the module, or drops
 * all of its debug info. Reading every location would double the time of a check, so only telling ones are read.
 */
import type { MetadataNode } from '../ir/metadata';
import type { FunctionSource, Unit } from '../syntax/chunk';
import { quote } from '../syntax/parser';
import type { Span } from '../syntax/problem';
import { type Checker, type Verdict, linkToNode } from './checker';

const MOST_SCOPES = 64;

const kindOf = ({ kind }: MetadataNode): string => (kind === '' ? 'a plain node' : `a ${quote(`!${kind}`)}`);

/** The number of the subprogram that a location lies in, after any inlining. Undefined where that cannot be told. */
function subprogramAround(checker: Checker, location: MetadataNode): number | undefined {
  let node: MetadataNode | undefined = location;
  for (let step = 0; step < MOST_SCOPES && node !== undefined; step++) {
    const outer = node.fields.get('inlinedAt') ?? node.fields.get('scope');
    node = checker.node(outer);
    if (node?.kind === 'DISubprogram') return typeof outer === 'number' ? outer : undefined;
  }
  return undefined;
}

/** Building a node is dear, so the usual case is recognised by its text, as LLVM prints it. Anything else is built and judged. */
const SUBPROGRAM = /^!\d+ = distinct !DISubprogram\(/;
const NESTED_SCOPE = /^!\d+ = (?:distinct )?!DI(?:Location\([\w:, ]*scope: !(\d+)(?:, inlinedAt: !(\d+))?\)|LexicalBlock\(scope: !(\d+),)/;

function plainlyLiesIn({ source, chunk }: Checker, location: number, subprogram: number): boolean {
  let id = location;
  for (let step = 0; step < MOST_SCOPES && id !== subprogram; step++) {
    const match = NESTED_SCOPE.exec(source.metadata.textFor(id, chunk) ?? '');
    if (match === null || (step === 0 && match[3] !== undefined)) return false;
    id = Number(match[2] ?? match[1] ?? match[3]);
  }
  return id === subprogram && location !== subprogram;
}

function subprogramProblem(checker: Checker, source: FunctionSource, id: number): Verdict {
  const users = checker.source.functionsWithSubprogram(id);
  if (users.length === 1 && SUBPROGRAM.test(checker.source.metadata.textFor(id, checker.chunk) ?? '')) return undefined;
  const node = checker.node(id);
  if (node === undefined) return undefined;
  if (node.kind !== 'DISubprogram') return `is ${kindOf(node)}, not the \`!DISubprogram\` of this function`;
  if (!node.isDistinct && checker.isCurrent) return 'describes a declaration, not this function';
  const name = node.fields.get('linkageName') ?? node.fields.get('name');
  const owner = users.find(user => user.global.symbol === name) ?? users.reduce((a, b) => (b.chunk.index < a.chunk.index ? b : a));
  return owner.symbol === source.symbol ? undefined : `is the debug info of ${quote(`@${owner.global.name}`)}`;
}

function locationProblem(checker: Checker, { subprogram }: FunctionSource, id: number): Verdict {
  if (id < 0 || (subprogram !== undefined && plainlyLiesIn(checker, id, subprogram))) return undefined;
  const node = checker.node(id);
  if (node === undefined) return undefined;
  if (node.kind !== 'DILocation') return `is ${kindOf(node)}, not a \`!DILocation\``;
  const around = subprogram === undefined ? undefined : subprogramAround(checker, node);
  return around === undefined || around === subprogram ? undefined : 'is a location in another function';
}

function firstMentionOf({ metadataReferences: pairs }: Unit, id: number, from: number): Span {
  let i = 0;
  while (pairs[i] !== id || pairs[i + 1] < from) i += 2;
  return { start: pairs[i + 1], end: pairs[i + 1] + `!${id >>> 0}`.length };
}

/** Says whether there was anything to report. */
function report(checker: Checker, verdict: Verdict, id: number, unit: Unit, source: FunctionSource): boolean {
  if (verdict === undefined) return false;
  checker.problems.push({
    code: 'lint/foreign-metadata',
    message: `${quote(`!${id >>> 0}`)} ${verdict}, so LLVM will reject the file or drop all of its debug info`,
    ...firstMentionOf(unit, id, source.start),
    isWarning: true,
    elsewhere: linkToNode(checker.source, id, 'the node'),
  });
  return true;
}

/** Gives a function one warning at most. */
export function checkDebugOwner(checker: Checker, source: FunctionSource, body: Unit): void {
  const { subprogram, chunk } = source,
    { lowestLocation: lowest, highestLocation: highest } = body;
  if (subprogram !== undefined && report(checker, subprogramProblem(checker, source, subprogram), subprogram, chunk.declarations, source))
    return;
  if (report(checker, locationProblem(checker, source, lowest), lowest, body, source)) return;
  if (highest !== lowest) report(checker, locationProblem(checker, source, highest), highest, body, source);
}
