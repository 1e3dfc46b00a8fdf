/** Finds the lines that two texts have in common, in time that stays near linear however much they differ. */
import { diffArrays } from 'diff';

/** Indices of lines on each side, in rising order. */
interface Gap {
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** What a line is compared by. One without a key matches nothing. */
export type Keys = readonly (string | undefined)[];

/** The search for a shortest diff is quadratic, so a gap with more lines than this is split first. */
const MOST_SEARCHED = 300;

/** A pairing of the lines of two texts in which no two pairs cross. */
export class CommonLines {
  /** By line of the second text, its line in the first, or -1. */
  readonly partners: number[];

  constructor(
    private readonly beforeCount: number,
    afterCount: number,
  ) {
    this.partners = Array.from({ length: afterCount }, () => -1);
  }

  /** Pairs up lines with equal keys, between the pairs that there are already. */
  extend(beforeKeys: Keys, afterKeys: Keys): void {
    const pending = this.gaps();
    while (pending.length > 0) {
      const gap = withSharedKeys(pending.pop()!, beforeKeys, afterKeys);
      if (gap.before.length === 0) continue;
      if (gap.before.length + gap.after.length <= MOST_SEARCHED) this.search(gap, beforeKeys, afterKeys);
      else for (const part of this.split(gap, beforeKeys, afterKeys)) pending.push(part);
    }
  }

  private gaps(): Gap[] {
    const { partners } = this;
    const gaps: Gap[] = [];
    let before = 0;
    let after = 0;
    for (let line = 0; line <= partners.length; line++) {
      const partner = line === partners.length ? this.beforeCount : partners[line];
      if (partner < 0) continue;
      if (before < partner && after < line) gaps.push({ before: range(before, partner), after: range(after, line) });
      before = partner + 1;
      after = line + 1;
    }
    return gaps;
  }

  private search({ before, after }: Gap, beforeKeys: Keys, afterKeys: Keys): void {
    const changes = diffArrays(
      before.map(line => beforeKeys[line]),
      after.map(line => afterKeys[line]),
    );
    let i = 0;
    let j = 0;
    for (const { added, removed, count } of changes) {
      if (added) j += count;
      else if (removed) i += count;
      else for (let k = 0; k < count; k++) this.partners[after[j++]] = before[i++];
    }
  }

  /** As in patience diff, the lines whose key occurs once on each side are paired first. Without any, the gap is halved. */
  private split({ before, after }: Gap, beforeKeys: Keys, afterKeys: Keys): Gap[] {
    const inBefore = uniquePlaces(before, beforeKeys);
    const candidates = [...uniquePlaces(after, afterKeys)].flatMap(([key, j]) => (inBefore.has(key) ? [{ i: inBefore.get(key)!, j }] : []));
    const anchors = longestRising(candidates);
    if (anchors.length === 0) {
      const i = before.length >> 1;
      const j = after.length >> 1;
      return [
        { before: before.slice(0, i), after: after.slice(0, j) },
        { before: before.slice(i), after: after.slice(j) },
      ];
    }
    for (const { i, j } of anchors) this.partners[after[j]] = before[i];
    const bounds = [{ i: -1, j: -1 }, ...anchors, { i: before.length, j: after.length }];
    return bounds.slice(1).map(({ i, j }, k) => ({ before: before.slice(bounds[k].i + 1, i), after: after.slice(bounds[k].j + 1, j) }));
  }
}

const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, i) => start + i);

function withSharedKeys({ before, after }: Gap, beforeKeys: Keys, afterKeys: Keys): Gap {
  const inBefore = new Set(before.map(line => beforeKeys[line]));
  const inAfter = new Set(after.map(line => afterKeys[line]));
  inBefore.delete(undefined);
  inAfter.delete(undefined);
  return { before: before.filter(line => inAfter.has(beforeKeys[line])), after: after.filter(line => inBefore.has(afterKeys[line])) };
}

/** For each key that one of the lines has alone, that line's place in the list. */
function uniquePlaces(lines: readonly number[], keys: Keys): Map<string | undefined, number> {
  const places = new Map<string | undefined, number>();
  lines.forEach((line, place) => places.set(keys[line], places.has(keys[line]) ? -1 : place));
  return new Map([...places].filter(([, place]) => place >= 0));
}

/** The longest subsequence in which `i` rises. */
function longestRising<Pair extends { readonly i: number }>(pairs: readonly Pair[]): Pair[] {
  const tails: number[] = [];
  const previous = pairs.map(({ i }, index) => {
    let low = 0;
    for (let high = tails.length; low < high;) {
      const middle = (low + high) >> 1;
      if (pairs[tails[middle]].i < i) low = middle + 1;
      else high = middle;
    }
    tails[low] = index;
    return low === 0 ? -1 : tails[low - 1];
  });
  const rising: Pair[] = [];
  for (let index = tails.at(-1) ?? -1; index >= 0; index = previous[index]) rising.push(pairs[index]);
  return rising.toReversed();
}
