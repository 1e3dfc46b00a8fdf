import { FunctionAnalyses } from '../analysis/function-analyses';
import { isIntrinsicSymbol } from '../ir/intrinsics';
import type { Chunk, FunctionSource } from '../syntax/chunk';
import type { Problem } from '../syntax/problem';
import type { SourceModule } from '../syntax/source-module';
import { type Reference, SymbolKind } from '../syntax/symbols';
import { checkBody } from './body';
import { checkBlockAddresses, checkDuplicates, checkReferences } from './names';

export interface CheckedFunction {
  readonly source: FunctionSource;
  /** Present only where the function is valid and all that it mentions is known, so that the passes can trust it. */
  readonly analyses: FunctionAnalyses | undefined;
}

export interface CheckedChunk {
  /** In the order of the text. */
  readonly problems: readonly Problem[];
  readonly functions: readonly CheckedFunction[];
}

const isKnown = ({ symbol }: Reference): boolean =>
  symbol.definition !== undefined || symbol.kind === SymbolKind.AttributeGroup || isIntrinsicSymbol(symbol.global?.symbol ?? '');

/** Reads a chunk's function bodies, and finds everything wrong with it. */
export function checkChunk(source: SourceModule, chunk: Chunk): CheckedChunk {
  const { declarations } = chunk, problems = [...declarations.problems];
  checkReferences(source, chunk, declarations, problems);
  checkDuplicates(source, chunk, problems);
  const declarationProblems = [...problems];
  const functions = declarations.functions.map((definition): CheckedFunction => {
    const { body, unit, isWhole } = source.parseBody(definition), before = problems.length, analyses = new FunctionAnalyses(body);
    for (const problem of unit.problems) problems.push(problem);
    checkReferences(source, chunk, unit, problems);
    // A global of unknown type would make its users look wrong.
    if (isWhole && problems.length === before && unit.references.every(reference => isKnown(reference) || reference.addressSpace <= 0)) checkBody(analyses, problems);
    const isValid = isWhole && problems.length === before && unit.references.every(isKnown)
      && !declarationProblems.some(({ start }) => start >= definition.start && start < definition.end);
    return { source: definition, analyses: isValid ? analyses : undefined };
  });
  checkBlockAddresses(source, chunk, problems);
  return { problems: problems.toSorted((a, b) => a.start - b.start), functions };
}
