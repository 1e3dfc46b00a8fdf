/** Loops as long work, with a step for each item. */
import type { Steps } from './steps';

export function* mapInSteps<Item, Result>(items: Iterable<Item>, resultOf: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(resultOf(item));
    yield;
  }
  return results;
}

export function* flatMapInSteps<Item, Result>(items: Iterable<Item>, resultsOf: (item: Item) => readonly Result[]): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    for (const result of resultsOf(item)) results.push(result);
    yield;
  }
  return results;
}
