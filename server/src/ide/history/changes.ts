/** What each pass of a dump changed: the code lenses above its section, and the diff that one of them opens. */
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import { mapInSteps } from '../in-steps';
import { type Version, historyOf, versionsAt } from './versions';

export type LensKind = 'changes' | 'previous' | 'next';

export interface Lens {
  readonly title: string;
  /** The line to go to, or the line whose diff to show. With neither, the lens only tells something. */
  readonly goesTo?: number;
  readonly comparesAt?: number;
}

/** With more versions than this, the functions of a whole module share the lenses of their section. */
const MOST_VERSIONS_WITH_OWN_LENSES = 3000;

/** The lines that have lenses. */
export function* lensLinesOf(file: TextFile): Steps<number[]> {
  if (file.kind !== 'dump') return [];
  const bySection = [...(yield* historyOf(file)).versions],
    isSmall = bySection.reduce((sum, [, versions]) => sum + versions.length, 0) <= MOST_VERSIONS_WITH_OWN_LENSES;
  return bySection.flatMap(([section, versions]) => [
    section.firstLine,
    ...(isSmall && versions.length > 1 ? versions.map(({ firstLine }) => firstLine).filter(line => line > section.firstLine) : []),
  ]);
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function* changedAmong(versions: readonly Version[]): Steps<Version[]> {
  const counts = yield* mapInSteps(versions, ({ changedLineCount }) => changedLineCount);
  return versions.filter((_, i) => counts[i] > 0);
}

const subjectOf = (versions: readonly Version[]): string =>
  versions.length === 1 ? versions[0].name : counted(versions.length, 'function');

/** A dump may leave passes out, so the words say when the text changed, which is always true. */
function* changesLens(versions: readonly Version[], line: number): Steps<Lens> {
  const changed = yield* changedAmong(versions),
    count = changed.reduce((sum, { changedLineCount }) => sum + changedLineCount, 0);
  if (count > 0) return { title: `${counted(count, 'line')} of ${subjectOf(changed)} changed ${changed[0].cause}`, comparesAt: line };
  const isFirst = versions.every(({ previous }) => previous === undefined);
  return { title: isFirst ? `${subjectOf(versions)} ${versions[0].stage}` : `No change to ${subjectOf(versions)}` };
}

/** The nearest version in that direction, of any of the functions, that differs from the one before it. */
function* nearestChange(versions: readonly Version[], direction: 'previous' | 'next'): Steps<Version | undefined> {
  const sign = direction === 'next' ? 1 : -1;
  let best: Version | undefined;
  for (const version of versions) {
    for (let other = version[direction]; other !== undefined; other = other[direction]) {
      if (best !== undefined && sign * other.section.firstLine >= sign * best.section.firstLine) break;
      if (other.changedLineCount > 0) best = other;
      yield;
    }
  }
  return best;
}

export function* lensAt(file: TextFile, line: number, kind: LensKind): Steps<Lens> {
  const versions = yield* versionsAt(file, line);
  if (versions.length === 0) return { title: '' };
  if (kind === 'changes') return yield* changesLens(versions, line);
  // A loop's history goes on in that of its function.
  const history = yield* historyOf(file),
    enclosing = history.enclosing.get(versions[0].section);
  const target =
    (yield* nearestChange(versions, kind)) ?? (enclosing && (kind === 'next' ? yield* nearestChange([enclosing], kind) : enclosing));
  if (target === undefined) return { title: kind === 'next' ? 'No later change' : 'No earlier change' };
  const isAlone = history.versions.get(target.section)!.length === 1;
  return {
    title: `${kind === 'next' ? 'Next' : 'Previous'} change: ${target.stage.replace(/^after /, '')}`,
    goesTo: isAlone ? target.section.firstLine : target.firstLine,
  };
}

export interface PassDiff {
  readonly title: string;
  readonly before: string;
  /** With the numbers of `before`, so that a plain diff shows only the real changes. */
  readonly after: string;
}

export function* passDiffAt(file: TextFile, line: number): Steps<PassDiff | undefined> {
  const changed = yield* changedAmong(yield* versionsAt(file, line));
  if (changed.length === 0) return undefined;
  return {
    title: `${subjectOf(changed)} ${changed[0].stage}`,
    before: changed.map(({ previous }) => `${previous!.text}\n`).join('\n'),
    after: changed.map(({ alignment }) => `${alignment!.respelled}\n`).join('\n'),
  };
}
