import { FunctionAnalyses } from '../analysis/function-analyses';
import { isIntrinsicSymbol } from '../ir/intrinsics';
import { Feature, type FunctionBody } from '../ir/module';
import type { Chunk, FunctionSource, Unit } from '../syntax/chunk';
import { type Problem, inOrder, spanFinder } from '../syntax/problem';
import type { SourceModule } from '../syntax/source-module';
import { type Reference, SymbolKind } from '../syntax/symbols';
import { checkBody } from './body';
import { Checker } from './checker';
import { checkDirectives } from './filecheck';
import { checkDefinitions } from './globals';
import { checkNamedMetadata } from './named-metadata';
import { checkBlockAddresses, checkDuplicates, checkReferences } from './names';
import { checkConstants } from './operands';

export interface CheckedFunction {
  readonly source: FunctionSource;
  /** It may have holes where the function is not valid. */
  readonly body: FunctionBody;
  /** Whether no text of the body was skipped. */
  readonly isRead: boolean;
  /** Present only where the function is valid and all that it mentions is known, so that the passes can trust it. */
  readonly analyses: FunctionAnalyses | undefined;
}

/** A valid function that is the one definition of its name. */
export type SoundFunction = CheckedFunction & { readonly analyses: FunctionAnalyses };

export const isSound = (checked: CheckedFunction): checked is SoundFunction =>
  checked.analyses !== undefined && checked.source.global.definition === checked.source.definition;

export interface CheckedChunk {
  /** In the order of the text. */
  readonly problems: readonly Problem[];
  readonly functions: readonly CheckedFunction[];
}

const isKnown = ({ symbol }: Reference): boolean =>
  symbol.definition !== undefined || symbol.kind === SymbolKind.AttributeGroup || isIntrinsicSymbol(symbol.global?.symbol ?? '');

/** A global whose address space is not what its mention says would make its users look wrong. */
const hasWrittenType = ({ symbol, addressSpace }: Reference): boolean => addressSpace < 0 || symbol.global!.type.count === addressSpace;

/** Checks what reading a unit has left to be checked. Returns whether the types of its values can be trusted. */
function checkUnit(checker: Checker, unit: Unit): boolean {
  checker.isCurrent = !checker.source.declaresTypedPointers && (unit.features & Feature.TypedPointers) === 0;
  for (const problem of unit.problems) checker.problems.push(problem);
  if (checker.isCurrent) for (const problem of unit.newerProblems) checker.problems.push(problem);
  checkReferences(checker, unit);
  const isTyped = unit.references.every(hasWrittenType);
  if (isTyped) checkConstants(checker, unit);
  return isTyped;
}

/** Reads a chunk's function bodies, and finds everything wrong with it. */
export function checkChunk(source: SourceModule, chunk: Chunk): CheckedChunk {
  const { declarations } = chunk,
    checker = new Checker(source, chunk),
    { problems } = checker;
  checkUnit(checker, declarations);
  checkDuplicates(checker);
  checkDefinitions(checker);
  if (checker.isCurrent) checkNamedMetadata(checker);
  const functionAt = spanFinder(declarations.functions),
    withBadHeaders = new Set(inOrder(problems).map(({ start }) => functionAt(start)));
  const functions = declarations.functions.map((definition): CheckedFunction => {
    const { body, unit, isRead, isWhole, hasControlFlow } = source.parseBody(definition);
    const before = problems.length,
      analyses = new FunctionAnalyses(body);
    if (checkUnit(checker, unit)) checkBody(checker, analyses, hasControlFlow);
    const isValid = isWhole && problems.length === before && unit.references.every(isKnown) && !withBadHeaders.has(definition);
    return { source: definition, body, isRead, analyses: isValid ? analyses : undefined };
  });
  checkBlockAddresses(checker);
  checkDirectives(checker);
  return { problems: inOrder(problems), functions };
}
