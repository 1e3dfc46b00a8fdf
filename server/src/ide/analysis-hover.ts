import type { Position } from 'vscode-languageserver-textdocument';
import { Op } from '../ir/opcodes';
import { Block, type Instruction, isLocal } from '../ir/values';
import type { Chunk } from '../syntax/chunk';
import { Role } from '../syntax/local-scope';
import { printTypedValue } from '../syntax/printer';
import type { Span } from '../syntax/problem';
import type { Document } from '../document/document';
import { type FunctionView, viewOf } from './function-view';
import { type CallExplanation, type Linker, explainBlock, explainCall, explainGlobal, explainValue } from './lattice-hover';
import { covers, cursorAt } from './lexemes';
import { functionAt } from './locals';
import { type Hover, codeBlock, link } from './markdown';
import { explainAccess } from './memory-hover';
import { explainMissedFold } from './why-not-fold';
import { lineCountOf } from './navigation/outline';
import type { Steps } from '../document/steps';

/** In a longer document, a hover does not wait for the first solving of the module, but tells what its function shows alone. */
const MOST_LINES_AWAITED = 50_000;
const PROVISIONAL = '*The other functions are still being analysed, and may show more.*';

/** What the passes know of the value, block or memory access at a position. Links in it lead into the document at `uri`. */
export function* analysisHoverAt(document: Document, uri: string, position: Position): Steps<Hover | undefined> {
  const { chunk, offset } = cursorAt(document.source, position);
  const isHere = (span: Span): boolean => covers(span, offset),
    isOn = document.settings.trigger !== 'off';
  const linker: Linker = ({ start }, other: Chunk = chunk) =>
    link(`line ${other.positionAt(start).line + 1}`, uri, other.positionAt(start));
  const hover = (span: Span, paragraphs: readonly (string | undefined)[]): Hover | undefined =>
    paragraphs.some(Boolean) ? { range: chunk.rangeOf(span), markdown: paragraphs.filter(Boolean).join('\n\n') } : undefined;
  const propagates = isOn && document.passes.has('sccp'),
    name = chunk.declarations.definitions.find(isHere);
  const { moduleAnalysis } = document,
    isProvisional = moduleAnalysis.isStale && !moduleAnalysis.isOutdated && lineCountOf(document) > MOST_LINES_AWAITED;
  if (name?.symbol.global !== undefined) {
    if (!propagates || name.symbol.global.definition?.isDefined !== true) return undefined;
    if (isProvisional) return hover(name, [PROVISIONAL]);
    yield* document.solveInSteps();
    return hover(name, [explainGlobal(document, name.symbol.global, linker)]);
  }

  const checked = functionAt(document, { chunk, offset });
  if (checked === undefined) return undefined;
  const view = viewOf(document, checked),
    mention = view.mentions.find(isHere),
    statement = view.body.values.find(isHere);
  if (propagates && view.analyses !== undefined && (mention ?? statement) !== undefined && !isProvisional) yield* document.solveInSteps();
  const values = propagates ? view.values : undefined,
    solution = values?.solution,
    target = mention?.target;
  if (target instanceof Block) return hover(mention!, [solution && explainBlock(target, solution, linker)]);
  const isExplained = isOn && statement?.block !== undefined && view.analyses?.dominators.isReachable(statement.block) === true;
  const aboutCall = (): CallExplanation | undefined =>
      isExplained && values && !isProvisional ? explainCall(document, statement, values) : undefined,
    aboutAccess = (): string | undefined =>
      isExplained && document.passes.has('dse') ? explainAccess(statement, view.analyses!, linker) : undefined;
  const aboutFolds = (): string | undefined =>
    isExplained && document.passes.has('instcombine') ? explainMissedFold(statement, view.body, linker) : undefined;
  if (target !== undefined && isLocal(target)) {
    if (target.op === Op.Forward) return undefined;
    const use =
      mention!.role === Role.Operand && mention!.user !== undefined
        ? ([mention!.user, operandIndex(view, mention!.user, mention!)] as const)
        : undefined;
    const isDefinition = mention!.role === Role.Definition,
      call = isDefinition ? aboutCall() : undefined,
      access = isDefinition ? aboutAccess() : undefined;
    // A hover gives one answer, its most precise.
    const lattice =
      values && !call?.refinesResult
        ? explainValue(document, { value: target, use, listsStores: access !== undefined }, values, linker)
        : undefined;
    const caveat = solution && isProvisional ? PROVISIONAL : undefined;
    return hover(mention!, [
      codeBlock(printTypedValue(target)),
      lattice,
      caveat,
      call?.text,
      access,
      isDefinition ? aboutFolds() : undefined,
    ]);
  }
  return statement && hover(mention ?? statement, [aboutCall()?.text, aboutAccess(), aboutFolds()]);
}

const operandIndex = ({ mentions }: FunctionView, user: Instruction, mention: Span): number =>
  mentions.filter(other => other.user === user && other.role === Role.Operand && other.start < mention.start).length;
