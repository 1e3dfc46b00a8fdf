/** Gives a function's unnamed values and blocks consecutive numbers, or names. */
import type { FunctionBody } from '../../ir/module';
import { Op, opcodeName } from '../../ir/opcodes';
import { Block } from '../../ir/values';
import { BlockComments } from '../../rewrite/block-comments';
import { type Edit, EditList } from '../../rewrite/edit-list';
import { Role } from '../../syntax/local-scope';
import type { CheckedFunction } from '../../verify/chunk';
import type { Document } from '../../document/document';
import { viewOf } from '../function-view';
import { type Local, localsOf, spelledOut } from '../locals';
import type { Repair, Trouble } from './repair';

/** In the order of the text. A block without a label starts where its first instruction does, and comes before it. */
const numberedIn = ({ blocks, values }: FunctionBody): Local[] =>
  [...blocks, ...values].filter(({ name }) => typeof name === 'number').toSorted((a, b) => a.start - b.start);

/** Whether every number in the text surely means one thing. One that means nothing now might come to mean something else. */
function isUnambiguous(document: Document, { source: { chunk, start, end }, body, isRead }: CheckedFunction): boolean {
  const labels = body.blocks.filter(block => typeof block.name === 'number' && block.start < block.end).map(({ name }) => name);
  return (
    isRead &&
    new Set(labels).size === labels.length &&
    !document
      .check(chunk)
      .problems.some(
        problem =>
          problem.start >= start &&
          problem.start < end &&
          /^verify\/(?:undefined-|type-mismatch)/.test(problem.code) &&
          /^%\d/.test(chunk.text.slice(problem.start, problem.end)),
      )
  );
}

/** `nameOf` is asked for each numbered local in turn. A name that is not a number is written out where it went without saying. */
function renamed(document: Document, checked: CheckedFunction, nameOf: (local: Local, position: number) => string): Edit[] {
  const { source } = document,
    { chunk } = checked.source,
    { body, mentions } = viewOf(document, checked),
    list = new EditList(source, chunk);
  const names = new Map(numberedIn(body).map((local, position) => [local, nameOf(local, position)])),
    unwritten = new Set(names.keys());
  for (const mention of mentions) {
    const local = mention.target as Local,
      isLabel = local instanceof Block && mention.role === Role.Definition;
    if (mention.role === Role.Definition) unwritten.delete(local);
    if (names.has(local)) list.set(mention, (isLabel ? '' : '%') + names.get(local));
  }
  for (const local of unwritten) {
    const name = names.get(local)!;
    if (/^\d/.test(name)) continue;
    const definition = spelledOut(chunk, local, name);
    list.set(definition, definition.text);
  }
  const comments = new BlockComments(chunk.text, body.blocks, block => names.get(block) ?? String(block.name), list);
  for (const block of body.blocks) comments.update(block, false);
  const addresses = source
    .withTargets(body, source.blockAddressesOf(checked.source))
    .flatMap(({ address, target }) =>
      target !== undefined && names.has(target)
        ? [{ chunk: address.chunk, start: address.start, end: address.end, text: `%${names.get(target)}` }]
        : [],
    );
  return [...list.finish(), ...addresses];
}

export function renumber(document: Document, checked: CheckedFunction): Repair[] {
  if (numberedIn(checked.body).every(({ name }, position) => name === position) || !isUnambiguous(document, checked)) return [];
  return [{ title: 'Renumber this function', edits: () => renamed(document, checked, (_, position) => String(position)) }];
}

export function renumberings({ document, problem, owner, text }: Trouble): Repair[] {
  const isAboutNumbers = problem.code === 'verify/numbering' || (problem.code === 'verify/duplicate' && !/^%?[^%\d]/.test(text));
  return isAboutNumbers && owner !== undefined ? renumber(document, owner) : [];
}

function stemOf(local: Local): string {
  if (local instanceof Block) return local.id === 0 ? 'entry' : 'bb';
  return local.op === Op.Argument ? 'arg' : local.op === Op.GetElementPtr ? 'gep' : opcodeName(local.op);
}

export function nameValues(document: Document, checked: CheckedFunction): Repair[] {
  const { blocks, values } = checked.body,
    isNumbered = ({ name }: Local): boolean => typeof name === 'number';
  if (checked.analyses === undefined || !(blocks.some(isNumbered) || values.some(isNumbered))) return [];
  const edits = (): Edit[] => {
    const taken = localsOf(checked.body);
    const counts = new Map<string, number>();
    return renamed(document, checked, local => {
      const stem = stemOf(local);
      let count = counts.get(stem) ?? 0;
      while (taken.has(stem + (count || ''))) count++;
      counts.set(stem, count + 1);
      return stem + (count || '');
    });
  };
  return [{ title: 'Name all values in this function', edits }];
}
