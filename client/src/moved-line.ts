/** Finds a line again after a fix-all or a format has rewritten the text around it. */

/** How far above the line to look for one that is still there. */
const MOST_LINES_BACK = 200;

/** What stays of a line when it is laid out again and its values are renumbered. */
const keyOf = (line: string): string => line.replace(/;.*|\s+|(?<=%)\d+|^\s*\d+(?=:)/g, '');

const nameIn = (line: string): string | undefined => /^\s*define\s[^@]*(@(?:"[^"]*"|[-\w$.]+))/.exec(line)?.[1];

/** The first and last line of the function that starts at `first`, or for -1 of the whole text. */
function extentOf(lines: readonly string[], first: number): [first: number, last: number] {
  if (first < 0) return [0, lines.length - 1];
  let last = first;
  while (last < lines.length - 1 && !/^\s*\}\s*(?:;.*)?$/.test(lines[last])) last++;
  return [first, last];
}

function linesByKey(lines: readonly string[], [first, last]: readonly [number, number]): Map<string, number[]> {
  const byKey = new Map<string, number[]>();
  for (let line = first; line <= last; line++) {
    const key = keyOf(lines[line]);
    if (byKey.has(key)) byKey.get(key)!.push(line);
    else byKey.set(key, [line]);
  }
  return byKey;
}

/** The line of `after` that stands for `line` of `before`. For a line that is gone, that is the line which took its place. */
export function movedLine(before: readonly string[], after: readonly string[], line: number): number {
  let header = line;
  while (header >= 0 && nameIn(before[header]) === undefined) header--;
  const name = header >= 0 && line <= extentOf(before, header)[1] ? nameIn(before[header]) : undefined;
  const newHeader = name === undefined ? -1 : after.findIndex(text => nameIn(text) === name);
  const oldExtent = extentOf(before, newHeader < 0 ? -1 : header),
    newExtent = extentOf(after, newHeader);
  const oldLines = linesByKey(before, oldExtent),
    newLines = linesByKey(after, newExtent);
  const first = Math.max(oldExtent[0], line - MOST_LINES_BACK);
  // Where as many lines look alike as before, the n-th of them is still the n-th. Take the nearest such line, and count on from it.
  for (let anchor = line; anchor >= first; anchor--) {
    const key = keyOf(before[anchor]),
      [old, now] = [oldLines.get(key)!, newLines.get(key)];
    if (key === '' || now?.length !== old.length) continue;
    let found = now[old.indexOf(anchor)];
    for (let passed = anchor + 1; passed <= line && found < newExtent[1]; passed++)
      if (passed === line || keyOf(before[passed]) === keyOf(after[found + 1])) found++;
    return found;
  }
  return Math.min(newExtent[0] + line - oldExtent[0], newExtent[1]);
}
