/** Finding one's way in a pass dump. */
import type { Section } from '../../document/section';
import { SectionKind } from '../../document/sections';
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import { Op } from '../../ir/opcodes';
import { Block } from '../../ir/values';
import { bytesOf } from '../../syntax/strings';
import type { Host } from '../host';
import { flatMapInSteps } from '../in-steps';
import { cursorAt } from '../lexemes';
import { functionAt, localsOf } from '../locals';
import type { ChunkSpan, Occurrence } from '../navigation/names';
import type { Entity } from '../navigation/outline';
import { bannerOf, stageOf } from './banners';
import { functionsIn, historyOf } from './versions';

/** An editor slows down with more symbols, so a larger dump lists whole modules without their functions. */
const MOST_SYMBOLS = 20_000;

export function sectionEntity({ text, heading }: Section, name: string, children?: readonly Entity[]): Entity {
  const range = text.rangeOf({ start: 0, end: text.text.trimEnd().length });
  return { name, detail: '', kind: 'section', range, nameRange: text.rangeOf({ start: 0, end: heading.trimEnd().length }), children };
}

function functionEntities(host: Host, section: Section): Entity[] {
  const stage = stageOf(section);
  return functionsIn(section).map(({ name, nameStart, start, end }) => {
    const readable = host.demangled({ symbol: bytesOf(name.slice(1).replaceAll('"', ''), 'utf8') });
    return {
      name: `${readable ?? name} ${stage}`,
      detail: readable === undefined ? '' : name,
      kind: 'function',
      range: section.text.rangeOf({ start, end }),
      nameRange: section.text.rangeOf({ start: nameStart, end: nameStart + name.length }),
    };
  });
}

/** Every name tells the pass, since a search by name shows nothing else. */
export function* dumpOutlineOf(host: Host, file: TextFile): Steps<Entity[]> {
  const { versions, enclosing } = yield* historyOf(file),
    listsAll = [...versions.values()].reduce((sum, { length }) => sum + length, 0) <= MOST_SYMBOLS;
  return yield* flatMapInSteps(file.sections, (section): Entity[] => {
    const stage = stageOf(section),
      owner = enclosing.get(section)?.name;
    switch (section.kind) {
      case SectionKind.Fragment:
        return functionEntities(host, section);
      case SectionKind.Module:
        return [sectionEntity(section, `module ${stage}`, listsAll ? functionEntities(host, section) : undefined)];
      case SectionKind.Loop:
        return [sectionEntity(section, `loop${owner === undefined ? '' : ` of ${owner}`} ${stage}`)];
      case SectionKind.Text:
        return bannerOf(section) && section.body.includes('# Machine code') ? [sectionEntity(section, `machine IR ${stage}`)] : [];
    }
  });
}

/** A loop is dumped without the rest of its function, whose latest version defines what the loop does not. */
export function* definitionOutsideLoop(file: TextFile, { chunk, name: { key, scope } }: Occurrence): Steps<ChunkSpan[]> {
  const section = file.sectionAt(chunk.firstLine);
  if (section?.kind !== SectionKind.Loop || scope === undefined) return [];
  const version = (yield* historyOf(file)).enclosing.get(section),
    document = version?.section.document;
  const checked = document && functionAt(document, cursorAt(document.source, { line: version.firstLine, character: 1 })),
    local = checked && localsOf(checked.body).get(key);
  if (local === undefined) return [];
  // The loop passes have renumbered the loop's own values, and all that follow them.
  const isArgument = !(local instanceof Block) && local.op === Op.Argument,
    numbers = Array.from(section.body.matchAll(/^(?: +%(\d+) =|(\d+):)/gm), ([, value, label]) => Number(value ?? label));
  if (typeof key === 'number' && !isArgument && numbers.some(number => number < key)) return [];
  return [{ chunk: checked!.source.chunk, start: local.start, end: local.end }];
}
