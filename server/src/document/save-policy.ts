/**
 * Which findings of an edited function are shown before the next save. Half-written code is full of stores that nothing
 * reads yet, so typing brings no new finding; those that were shown stay as long as they hold. A fix is a finished
 * edit, and so is its undo: after one, all findings are shown.
 */
import { Op } from '../ir/opcodes';
import type { Instruction } from '../ir/values';
import { type Edit, editedTexts } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import { printValue } from '../syntax/printer';
import { split } from '../syntax/split';

/** It bounds the memory, and how far back an undo is recognised. */
const MOST_FINISHED_TEXTS = 1000;

/** Tells a finding from the others of its function, whatever is typed around it. `group` is its pass, or `lint`. */
export function keyOf(group: string, { op, name, operands }: Instruction): string {
  const subject = op === Op.Store || op === Op.Call ? operands.at(-1) : operands[0];
  return `${group} ${name === '' && subject !== undefined ? `${op} ${printValue(subject)}` : name}`;
}

/** The keys of the findings that may be shown; or undefined, for all of them. */
type Keys = ReadonlySet<string> | undefined;

export class SavePolicy {
  private readonly typedIn = new Map<Chunk, Keys>();
  /** Texts of chunks, the oldest first. */
  private readonly finishedTexts = new Set<string>();

  get isWaiting(): boolean {
    return this.typedIn.size > 0;
  }

  isFinished({ text }: Chunk): boolean {
    return this.finishedTexts.has(text);
  }

  keysShownIn(chunk: Chunk): Keys {
    return this.typedIn.get(chunk);
  }

  /** Call with normalised edits that the editor may apply. */
  expect(edits: readonly Edit[]): void {
    const chunks = [...new Set(edits.map(({ chunk }) => chunk))];
    if (2 * chunks.length > MOST_FINISHED_TEXTS) return;
    for (const { text } of chunks) this.remember(text);
    for (const text of editedTexts(chunks, edits)) for (const piece of split(text).pieces) this.remember(piece.text);
  }

  /** `keysFoundIn` gives undefined for a chunk that has not been analysed. */
  noteEdit(removed: readonly Chunk[], added: readonly Chunk[], keysFoundIn: (chunk: Chunk) => Keys): void {
    const typed = added.filter(chunk => !this.isFinished(chunk)),
      shown = typed.length === 0 ? [] : removed.map(chunk => (this.typedIn.has(chunk) ? this.typedIn.get(chunk) : keysFoundIn(chunk)));
    const keys = shown.length === 1 ? shown[0] : shown.includes(undefined) ? undefined : new Set(shown.flatMap(each => [...each!]));
    for (const chunk of removed) if (!this.typedIn.delete(chunk)) this.remember(chunk.text);
    for (const chunk of typed) this.typedIn.set(chunk, keys);
  }

  /** Returns the chunks that were waiting. */
  save(): Chunk[] {
    const chunks = [...this.typedIn.keys()];
    this.typedIn.clear();
    return chunks;
  }

  private remember(text: string): void {
    const { finishedTexts } = this;
    finishedTexts.delete(text);
    finishedTexts.add(text);
    if (finishedTexts.size > MOST_FINISHED_TEXTS) finishedTexts.delete(finishedTexts.values().next().value!);
  }
}
