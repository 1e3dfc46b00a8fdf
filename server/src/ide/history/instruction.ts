/** An instruction's life in a pass dump: when it appears, changes and goes. */
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import { SectionKind } from '../../document/sections';
import { escaped, inlineCode, link } from '../markdown';
import type { AlignedLine } from '../views/alignment';
import { type Version, versionsAt } from './versions';

const MOST_CHANGES = 3;
const INSTRUCTION = /^\s+[%a-z]/;

/** What a pass may change when it moves an instruction: the number of its result, its flags and its attachments. */
const INCIDENTAL = /^\s*%\d+ =|\b(?:nsw|nuw|exact|disjoint|nneg|samesign|inbounds) |, ![\w.]+ !\d+/g;

const essenceOf = (line: string): string => line.replace(INCIDENTAL, '').trim();
const shapeOf = (line: string): string => essenceOf(line).replace(/%\d+/g, '%');

type Step = AlignedLine | { readonly kind: 'moved'; readonly before: number; readonly after: number };

/**
 * What became of a line between a version and the one before it. A diff shows a move as a line removed and a line added,
 * so those are paired where only they are alike. `mayHaveMoved` says that there is a likeness, but no such pair.
 */
function stepOf({ alignment, previous }: Version, side: 'before' | 'after', offset: number): { step?: Step; mayHaveMoved?: boolean } {
  const step = alignment?.lines.find(line => line[side] === offset);
  if (step?.kind !== 'added' && step?.kind !== 'removed') return { step };
  const [before, after] = [previous!.text, alignment!.respelled].map(text => text.split(/\r\n|\n|\r/));
  const textOf = (line: AlignedLine): string => (line.kind === 'added' ? after[line.after] : before[line.before]);
  const alike = (kind: 'added' | 'removed', keyOf: (line: string) => string): AlignedLine[] =>
    alignment!.lines.filter(line => line.kind === kind && keyOf(textOf(line)) === keyOf(textOf(step)));
  const [removed, added] = [alike('removed', essenceOf), alike('added', essenceOf)];
  if (removed.length === 1 && added.length === 1) return { step: { kind: 'moved', before: removed[0].before!, after: added[0].after! } };
  return { step, mayHaveMoved: alike(step.kind === 'added' ? 'removed' : 'added', shapeOf).length > 0 };
}

/** A Markdown list; undefined on any line but an instruction's in a dump. */
export function* historyHoverAt(file: TextFile, uri: string, line: number): Steps<string | undefined> {
  if (file.kind !== 'dump' || !INSTRUCTION.test(file.lineAt(line))) return undefined;
  const versions = yield* versionsAt(file, line),
    [here] = versions;
  if (versions.length !== 1 || here.section.kind === SectionKind.Loop) return undefined;
  const when = (version: Version, offset: number): string =>
    link(escaped(version.cause), uri, { line: version.firstLine + offset, character: 0 });
  const textOf = (version: Version, offset: number): string => inlineCode(file.lineAt(version.firstLine + offset).trim());

  const earlier: string[] = [];
  let origin = '';
  for (let version = here, offset = line - here.firstLine; origin === ''; version = version.previous!) {
    const { step: aligned, mayHaveMoved } = stepOf(version, 'after', offset);
    if (version.previous === undefined) origin = `Already there ${when(version, offset)}`;
    else if (aligned?.kind === 'added') origin = `${mayHaveMoved ? 'Introduced or moved' : 'Introduced'} ${when(version, offset)}`;
    else if (aligned?.kind === 'moved') earlier.unshift(`Moved ${when(version, offset)}`);
    else if (aligned?.kind === 'changed')
      earlier.unshift(`Changed ${when(version, offset)}, from ${textOf(version.previous, aligned.before)}`);
    offset = aligned?.before ?? offset;
    yield;
  }

  const later: string[] = [];
  let end = '';
  for (let version = here.next, offset = line - here.firstLine; version !== undefined && end === ''; version = version.next) {
    const { step: aligned, mayHaveMoved } = stepOf(version, 'before', offset);
    if (aligned?.kind === 'removed') end = `${mayHaveMoved ? 'Removed or moved' : 'Removed'} ${when(version, 0)}`;
    else if (aligned?.kind === 'moved') later.push(`Moved ${when(version, aligned.after)}`);
    else if (aligned?.kind === 'changed') later.push(`Changed ${when(version, aligned.after)}, to ${textOf(version, aligned.after)}`);
    else if (version.next === undefined) end = `Still there ${when(version, aligned?.after ?? offset)}`;
    offset = aligned?.after ?? offset;
    yield;
  }
  return [origin, ...earlier.slice(-MOST_CHANGES), ...later.slice(0, MOST_CHANGES), end]
    .filter(item => item !== '')
    .map(item => `- ${item}`)
    .join('\n');
}
