/** Everything that the light bulb offers at a place, in the order of its menu. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import type { Document } from '../document/document';
import { ignoringEdit } from '../document/ignores';
import { type Report, reportFinding, reportGlobalFinding, reportMistake, reportProblem } from '../document/reports';
import type { Steps } from '../document/steps';
import type { TextFile } from '../document/text-file';
import { type Edit, normalised } from '../rewrite/edit-list';
import { curesAt } from './cures';
import { editsInSteps, fixesInSteps } from './fixes';
import { checkInSteps } from './in-steps';
import { type OfferedRepair, refactoringsAt, repairsAt } from './repairs/offer';
import { shorterFormAt } from './shorter-form';

export interface Action extends OfferedRepair {
  /** It reshapes the code, where a quick-fix mends something. */
  readonly isRefactoring?: boolean;
}

/** Which kinds of action to look for. */
export interface Wanted {
  readonly quickFixes: boolean;
  /** Those that a finding or a call on the line suggests. */
  readonly suggestions: boolean;
  /** Those that apply almost anywhere. */
  readonly refactorings: boolean;
}

const MOST_IGNORES = 3;

const isNotAfter = (a: Position, b: Position): boolean => a.line < b.line || (a.line === b.line && a.character <= b.character);
const isOnLines = ({ start }: Range, lines: Range): boolean => lines.start.line <= start.line && start.line <= lines.end.line;

function testCorrections(file: TextFile, range: Range): Action[] {
  return [...file.testProblems].flatMap(([chunk, problems]) =>
    problems
      .filter(problem => problem.correction !== undefined && isOnLines(chunk.rangeOf(problem), range))
      .map(problem => ({
        title: problem.correction!.title,
        isPreferred: true,
        report: reportProblem(chunk, problem),
        edits: () => [{ ...problem.correction!, chunk }],
      })),
  );
}

function* findingFixes(document: Document, range: Range): Steps<Action[]> {
  return (yield* fixesInSteps(document, range)).map(fix => ({
    ...fix,
    isPreferred: fix.report && !fix.isRefactoring,
    edits: () => editsInSteps(document, fix.target),
  }));
}

/** For what is on the cursor's line, shown or waiting for a save. */
function ignoreActions(document: Document, { start }: Range): Action[] {
  const chunk = document.source.text.chunkAtLine(start.line),
    isHere = (span: { readonly start: number }): boolean => chunk.positionAt(span.start).line === start.line;
  const reports: Report[] = document.globalFindings
    .filter(({ definition }) => definition.chunk === chunk && isHere(definition))
    .map(finding => reportGlobalFinding(document, finding));
  for (const { findings, mistakes } of document.analyse(chunk)) {
    for (const mistake of mistakes) if (isHere(mistake.instruction)) reports.push(reportMistake(document, chunk, mistake));
    for (const finding of findings) if (isHere(finding.instruction)) reports.push(reportFinding(document, chunk, finding));
  }
  const byCode = new Map(reports.map(report => [report.code, report]));
  return [...byCode].slice(0, MOST_IGNORES).flatMap(([code, report]) => {
    const edit = ignoringEdit(chunk, chunk.offsetAt(start), code);
    return edit === undefined ? [] : [{ title: `Ignore ${code} on this line`, report, edits: () => [edit] }];
  });
}

/** What is under the cursor comes first, then what else is on its line, then the rest. */
function byDistance(actions: readonly Action[], { start }: Range): Action[] {
  const distanceOf = ({ report }: Action): number => {
    if (report === undefined) return 3;
    if (isNotAfter(report.range.start, start) && isNotAfter(start, report.range.end)) return 0;
    return report.range.start.line === start.line ? 1 : 2;
  };
  return actions.toSorted((a, b) => distanceOf(a) - distanceOf(b));
}

const asRefactoring = (action: Action): Action => ({ ...action, isRefactoring: true });

export function* actionsAt(file: TextFile, range: Range, wanted: Wanted): Steps<Action[]> {
  const [document] = file.documents({ first: range.start.line, last: range.start.line }),
    corrections = wanted.quickFixes ? testCorrections(file, range) : [];
  if (document === undefined || file.documentAt(range.start.line) !== document) return corrections;
  const ofFindings = wanted.quickFixes || wanted.suggestions ? yield* findingFixes(document, range) : [];
  const quickFixes = wanted.quickFixes
    ? [
        ...byDistance(
          [
            ...corrections,
            ...repairsAt(document, range),
            ...curesAt(document, range),
            ...ofFindings.filter(({ isRefactoring }) => !isRefactoring),
          ],
          range,
        ),
        ...ignoreActions(document, range),
      ]
    : [];
  const refactorings = [
    ...(wanted.suggestions ? ofFindings.filter(({ isRefactoring }) => isRefactoring) : []),
    ...(wanted.refactorings ? [...shorterFormAt(document, range), ...refactoringsAt(document, range)].map(asRefactoring) : []),
  ];
  // A refactoring that mends an error here is on offer as a quick-fix already.
  return [...quickFixes, ...refactorings.filter(({ title }) => !quickFixes.some(fix => fix.title === title))];
}

/** Normalised. */
export function* editsOf(file: TextFile, { start }: Range, action: Action): Steps<Edit[]> {
  const document = file.documentAt(start.line);
  if (document === undefined) return action.edits() as Edit[];
  // An edit may reach into any function, as it does for a `blockaddress`.
  yield* checkInSteps(document);
  const edits = document.guarded(() => action.edits()) ?? [];
  return normalised(Array.isArray(edits) ? edits : ((yield* document.guardedSteps(edits)) ?? []));
}
