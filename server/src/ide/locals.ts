/** The values and blocks of a function, by name and by place. The function need not be valid. */
import type { FunctionBody } from '../ir/module';
import { Op, isTerminator } from '../ir/opcodes';
import { Block, type Instruction, type LocalName } from '../ir/values';
import type { Edit } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import { bytesOf, startOfLine } from '../syntax/strings';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from '../document/document';
import { type Cursor, type Key, covers } from './lexemes';

export type Local = Instruction | Block;

export const functionAt = (document: Document, { chunk, offset }: Cursor): CheckedFunction | undefined =>
  document.check(chunk).functions.find(({ source }) => covers(source, offset));

export const keyOf = (name: LocalName): Key =>
  typeof name === 'string' && name.startsWith('"') ? bytesOf(name.slice(1, -1), 'utf8') : name;

const knownLocals = new WeakMap<FunctionBody, Map<Key, Local>>();

export function localsOf(body: FunctionBody): ReadonlyMap<Key, Local> {
  let locals = knownLocals.get(body);
  if (locals === undefined) {
    knownLocals.set(body, (locals = new Map()));
    for (const local of [...body.values, ...body.blocks]) if (local.name !== '') locals.set(keyOf(local.name), local);
  }
  return locals;
}

/** From its label, or its first statement, to the end of its last instruction. */
export const extentOf = (block: Block): Span => ({ start: block.start, end: block.last?.end ?? block.end });

/** The last block that starts at or before the offset. */
export const blockAt = (body: FunctionBody, offset: number): Block | undefined => body.blocks.findLast(({ start }) => start <= offset);

export const instructionAt = (body: FunctionBody, offset: number): Instruction | undefined =>
  body.values.findLast(value => value.block !== undefined && covers(value, offset));

/** As far as the block has been written. */
export const successorsOf = (block: Block): Block[] =>
  block.last !== undefined && isTerminator(block.last.op) ? block.last.blocks.filter(({ id }) => id >= 0) : [];

/** Writes the definition of a local that had only an implicit number. */
export function spelledOut(chunk: Chunk, local: Local, spelling: string): Edit {
  const insertion = (offset: number, text: string): Edit => ({ chunk, start: offset, end: offset, text });
  if (!(local instanceof Block)) {
    return local.op === Op.Argument ? insertion(local.end, ` %${spelling}`) : insertion(local.start, `%${spelling} = `);
  }
  const lineStart = startOfLine(chunk.text, local.start);
  if (chunk.text.slice(lineStart, local.start).trim() !== '') return insertion(local.start, `${spelling}: `);
  return insertion(lineStart, `${spelling}:${chunk.text.startsWith('\r\n', lineStart - 2) ? '\r\n' : chunk.text[lineStart - 1]}`);
}
