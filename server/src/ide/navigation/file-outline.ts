/** The outline, symbols and folds of a whole file, which may hold several modules. */
import type { LineRange } from '../../document/document';
import type { Steps } from '../../document/steps';
import type { TextFile } from '../../document/text-file';
import { dumpOutlineOf, sectionEntity } from '../history/navigation';
import { functionsIn } from '../history/versions';
import type { Host } from '../host';
import { type Entity, MOST_FOUND, entitiesMatching, matchesLoosely, outlineOf } from './outline';
import { foldsOf } from './structure';

/** A longer dump is folded by its text alone, without reading any module. */
const MOST_LINES_READ = 30_000;

export function* fileOutlineOf(host: Host, file: TextFile): Steps<Entity[]> {
  if (file.kind === 'dump') return yield* dumpOutlineOf(host, file);
  if (file.kind === 'module') return yield* outlineOf(host, file.documentAt(0)!);
  const parts: Entity[][] = [];
  for (const section of file.sections) {
    const children = section.isModule ? yield* outlineOf(host, section.document!) : [],
      name = section.heading.replace(/^.*?--- /, '').trim();
    parts.push(name === '' ? children : [sectionEntity(section, name, children)]);
  }
  return parts.flat();
}

export function* fileEntitiesMatching(host: Host, file: TextFile, query: string): Steps<Entity[]> {
  if (file.kind === 'dump') {
    const entities = (yield* dumpOutlineOf(host, file)).flatMap(entity => [entity, ...(entity.children ?? [])]);
    return entities.filter(({ name }) => matchesLoosely(name, query)).slice(0, MOST_FOUND);
  }
  const found: Entity[][] = [];
  for (const document of file.documents()) found.push(yield* entitiesMatching(host, document, query));
  return found.flat();
}

export function* fileFoldsOf(file: TextFile): Steps<LineRange[]> {
  const folds: LineRange[][] = [],
    readsModules = file.kind !== 'dump' || file.lineCount <= MOST_LINES_READ;
  for (const section of file.sections) {
    const { text, heading, firstLine } = section;
    if (heading !== '') folds.push([{ first: firstLine, last: firstLine + text.lineBreaks - 1 }]);
    if (!readsModules)
      folds.push(
        functionsIn(section).map(({ start, end }) => ({ first: text.positionAt(start).line, last: text.positionAt(end).line - 1 })),
      );
    yield;
  }
  for (const document of readsModules ? file.documents() : []) folds.push(yield* foldsOf(document));
  return folds.flat().filter(({ first, last }) => first < last);
}
