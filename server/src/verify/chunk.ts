import { FunctionAnalyses } from '../analysis/function-analyses';
import { NO_ITEMS, appended, emptyList } from '../ir/lists';
import { Feature, type FunctionBody } from '../ir/module';
import type { Chunk, FunctionSource, Unit } from '../syntax/chunk';
import type { ProblemCode } from '../syntax/codes';
import type { Mention } from '../syntax/local-scope';
import type { SourceMap } from '../syntax/parse-body';
import { quote } from '../syntax/parser';
import { type OlderProblem, type Problem, inOrder, spanFinder } from '../syntax/problem';
import type { SourceModule } from '../syntax/source-module';
import { type Reference, SymbolKind } from '../syntax/symbols';
import { checkBody } from './body';
import { Checker } from './checker';
import { checkDebugOwner } from './debug-owners';
import { checkDefinitions } from './globals';
import { mayDependOnLayout } from './layout-use';
import { checkNamedMetadata } from './named-metadata';
import { checkBlockAddresses, checkDuplicates, checkQuotes, checkReferences } from './names';
import { checkConstants } from './operands';

export interface CheckedFunction {
  readonly source: FunctionSource;
  /** It may have holes where the function is not valid. */
  readonly body: FunctionBody;
  /** Only where the function is to be rewritten in place. */
  readonly map: SourceMap | undefined;
  /** Whether no text of the body was skipped. */
  readonly isRead: boolean;
  /** Present only where the passes can trust the function. It is valid, but may name what the file does not declare. */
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

/** What is broken or defined twice is being edited. What is not declared at all can be taken to be anything. */
const isSettled = ({ symbol }: Reference): boolean =>
  symbol.definition !== undefined || symbol.definitions.length === 0 || symbol.kind === SymbolKind.AttributeGroup;

const MISSING_DECLARATIONS: readonly ProblemCode[] = [
  'verify/undefined-global',
  'verify/undefined-type',
  'verify/undefined-comdat',
  'verify/undefined-metadata',
];

const stopsPasses = ({ code }: Problem): boolean => !MISSING_DECLARATIONS.includes(code);

/** A global whose address space is not what its mention says would make its users look wrong. */
const hasWrittenType = ({ symbol, addressSpace }: Reference): boolean => addressSpace < 0 || symbol.global!.type.count === addressSpace;

/** The survey reads every function, so it is asked last. */
function isOlderThan({ source, isCurrent }: Checker, { validFrom, isEvidence }: OlderProblem): boolean {
  const { chosenVersion, identVersion } = source.module;
  if (chosenVersion !== undefined) return chosenVersion < validFrom;
  return identVersion < validFrom && !(isEvidence && isCurrent) && source.survey.version < validFrom;
}

function addProblemsOfReading(checker: Checker, unit: Unit): void {
  for (const problem of unit.problems) checker.problems.push(problem);
  if (checker.isCurrent) for (const problem of unit.newerProblems) checker.problems.push(problem);
  for (const problem of unit.olderProblems) if (isOlderThan(checker, problem)) checker.problems.push(problem);
}

/** Checks what reading a unit has left to be checked. Returns whether the types of its values can be trusted. */
function checkUnit(checker: Checker, unit: Unit): boolean {
  checker.isCurrent = !checker.source.isOld && (unit.features & Feature.TypedPointers) === 0;
  if (unit.remarkCount > 0) addProblemsOfReading(checker, unit);
  checkReferences(checker, unit);
  const isTyped = unit.references.every(hasWrittenType);
  if (isTyped && unit.structConstants.length + unit.expressions.length > 0) checkConstants(checker, unit);
  return isTyped;
}

/** Each word that irlens does not know gets one warning in the whole file. */
function checkUnknownWords({ source, chunk, problems }: Checker): void {
  const reported = new Set<string>();
  for (const { text, start, end } of inOrder(chunk.units.flatMap(unit => unit.unknownWords))) {
    if (reported.has(text) || source.survey.firstWithWord.get(text) !== chunk) continue;
    reported.add(text);
    const message = `irlens does not know ${quote(text)}, which may be new in LLVM ${source.survey.version}; findings that could depend on it are left out`;
    problems.push({ code: 'syntax/unknown-word', message, start, end, isWarning: true });
  }
}

function checkFunction(checker: Checker, source: FunctionSource, hasBadHeader: boolean, recordsMap: boolean): CheckedFunction {
  const map = recordsMap ? { mentions: emptyList<Mention>(), debugRecords: [] } : undefined;
  const { body, unit, isRead, isWhole, hasControlFlow } = checker.source.parseBody(source, map);
  const { problems } = checker,
    before = problems.length,
    analyses = new FunctionAnalyses(body);
  const isTyped = checkUnit(checker, unit);
  if (isTyped) checkBody(checker, analyses, hasControlFlow);
  const isValid = isWhole && isTyped && !hasBadHeader && (problems.length === before || !problems.slice(before).some(stopsPasses));
  const isUnderstood =
    unit.references.every(isSettled) && !unit.hasUnknownEffects && (body.module.layout.isKnown || !mayDependOnLayout(body));
  checkDebugOwner(checker, source, unit);
  return { source, body, map, isRead, analyses: isValid && isUnderstood ? analyses : undefined };
}

function withBadHeaders(functions: readonly FunctionSource[], problems: readonly Problem[]): Set<FunctionSource | undefined> {
  const functionAt = spanFinder(functions);
  return new Set(inOrder(problems.filter(stopsPasses)).map(({ start }) => functionAt(start)));
}

/** Reads a chunk's function bodies, and finds everything wrong with it. */
export function checkChunk(source: SourceModule, chunk: Chunk, recordsMaps = false): CheckedChunk {
  const { declarations } = chunk,
    checker = new Checker(source, chunk),
    { problems } = checker;
  source.metadata.forgetReader(chunk);
  checkUnit(checker, declarations);
  checkDuplicates(checker);
  checkDefinitions(checker);
  if (checker.isCurrent && declarations.namedMetadata.length > 0) checkNamedMetadata(checker);
  const badHeaders = problems.length === 0 ? undefined : withBadHeaders(declarations.functions, problems);
  let functions: readonly CheckedFunction[] = NO_ITEMS,
    hasUnknownWords = declarations.unknownWords.length > 0;
  for (let i = 0; i < declarations.functions.length; i++) {
    const definition = declarations.functions[i];
    functions = appended(functions, checkFunction(checker, definition, badHeaders?.has(definition) ?? false, recordsMaps));
    hasUnknownWords ||= definition.bodyUnit!.unknownWords.length > 0;
  }
  checkBlockAddresses(checker);
  checkQuotes(checker);
  if (hasUnknownWords) checkUnknownWords(checker);
  return { problems: problems.length === 0 ? NO_ITEMS : inOrder(problems), functions };
}
