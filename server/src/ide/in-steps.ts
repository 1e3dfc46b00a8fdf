/** Loops as long work, with a step for each item. */
import type { Document } from '../document/document';
import type { Steps } from '../document/steps';

export function* forEachInSteps<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Steps<void> {
  for (const item of items) {
    visit(item);
    yield;
  }
}

export function* mapInSteps<Item, Result>(items: Iterable<Item>, resultOf: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  yield* forEachInSteps(items, item => results.push(resultOf(item)));
  return results;
}

export function* flatMapInSteps<Item, Result>(items: Iterable<Item>, resultsOf: (item: Item) => readonly Result[]): Steps<Result[]> {
  const results: Result[] = [];
  yield* forEachInSteps(items, item => resultsOf(item).forEach(result => results.push(result)));
  return results;
}

/** Reads every body. Only then is it known who uses a name, and whether there are errors. */
export function* checkInSteps(document: Document): Steps<void> {
  if (!document.isChecked) yield* forEachInSteps(document.source.chunks, chunk => document.check(chunk));
}
