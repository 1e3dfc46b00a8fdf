/** An instruction's life in a pass dump: when it appears, changes and goes. */
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import { SectionKind } from '../../document/sections';
import { escaped, inlineCode, link } from '../markdown';
import { whenOf } from './changes';
import { type Version, versionsAt } from './versions';

const MOST_CHANGES = 3;
const INSTRUCTION = /^\s+[%a-z]/;

/** A Markdown list; undefined on any line but an instruction's in a dump. */
export function* historyHoverAt(file: TextFile, uri: string, line: number): Steps<string | undefined> {
  if (file.kind !== 'dump' || !INSTRUCTION.test(file.lineAt(line))) return undefined;
  const versions = yield* versionsAt(file, line),
    [here] = versions;
  if (versions.length !== 1 || here.section.kind === SectionKind.Loop) return undefined;
  const when = (version: Version, offset: number): string =>
    link(escaped(whenOf(version)), uri, { line: version.firstLine + offset, character: 0 });
  const textOf = (version: Version, offset: number): string => inlineCode(file.lineAt(version.firstLine + offset).trim());

  const earlier: string[] = [];
  let origin = '';
  for (let version = here, offset = line - here.firstLine; origin === ''; version = version.previous!) {
    const aligned = version.alignment?.lines.find(({ after }) => after === offset);
    if (version.previous === undefined) origin = `Already there ${when(version, offset)}`;
    else if (aligned?.kind === 'added') origin = `Introduced ${when(version, offset)}`;
    else if (aligned?.kind === 'changed')
      earlier.unshift(`Changed ${when(version, offset)}, from ${textOf(version.previous, aligned.before)}`);
    offset = aligned?.before ?? offset;
    yield;
  }

  const later: string[] = [];
  let end = '';
  for (let version = here.next, offset = line - here.firstLine; version !== undefined && end === ''; version = version.next) {
    const aligned = version.alignment?.lines.find(({ before }) => before === offset);
    if (aligned?.kind === 'removed') end = `Removed ${when(version, 0)}`;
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
