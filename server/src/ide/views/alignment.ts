/**
 * Compares two versions of a function, ignoring how its values, blocks, metadata and attribute groups are numbered.
 *
 * Lines are first paired with their numbers left out. The pairs then vote on which number has become which, and the
 * lines are paired again with those numbers put in, which tells apart lines that looked alike.
 */
import { CommonLines } from './common-lines';

/** Lines count from 0 in their own text. */
export type AlignedLine =
  | { readonly kind: 'kept' | 'changed'; readonly before: number; readonly after: number }
  | { readonly kind: 'removed'; readonly before: number; readonly after?: undefined }
  | { readonly kind: 'added'; readonly before?: undefined; readonly after: number };

export interface Alignment {
  /** Every line of both texts once, in the order of a diff. */
  readonly lines: readonly AlignedLine[];
  /** The second text, line for line, with the numbers of the first. A value that is new has a number that the first does not use. */
  readonly respelled: string;
}

/** A fix renumbers only values and blocks. When LLVM prints a module, it numbers the metadata and attribute groups afresh too. */
type Renumbered = 'locals' | 'all';

const ROUNDS = 3;

const LINE = /([^\r\n]*)(\r\n|\n|\r|$)/g;
const CODE = /^(?:; <label>:\d+:?|(?:"[^"]*"|[^;])*)/;
/** A string is matched so that it is passed over. */
const NUMBERED = /"[^"]*"|([%!#])(\d+)(?![-\w$.])|(?<=^|^; <label>:)(\d+)(?=:|$)/g;
const DEFINED_NAME = /^\s*(%(?:"[^"]*"|[-\w$.]+)) =/;
const OPCODE = /^\s*(?:%(?:"[^"]*"|[-\w$.]+) = )?(?:(?:must|no)?tail )?(#?[a-z_]+)(?:[ (]|$)/;
const PREDECESSORS = '; preds = ';

/** Gives the text for a numbered name, such as `%3` or `!12`. A label counts as `%3`. */
type Speller = (name: string, index: number) => string;

const isLocal = (name: string): boolean => name[0] === '%';

function respell(text: string, spell: Speller): string {
  let index = 0;
  return text.replace(NUMBERED, (whole, sigil?: string, _?: string, label?: string) => {
    if (label !== undefined) return spell(`%${label}`, index++).slice(1);
    return sigil === undefined ? whole : spell(whole, index++);
  });
}

class Line {
  readonly code: string;
  /** With the space before it. */
  readonly comment: string;
  /** The numbered names in its code. */
  readonly names: string[] = [];
  /** Its code with the numbers left out. */
  readonly shape: string;
  readonly opcode: string | undefined;
  readonly result: string | undefined;

  constructor(
    readonly text: string,
    readonly lineBreak: string,
    renumbered: Renumbered,
  ) {
    this.code = CODE.exec(text)![0].trimEnd();
    this.comment = text.slice(this.code.length);
    this.shape = respell(this.code, name => {
      if (renumbered === 'locals' && !isLocal(name)) return name;
      this.names.push(name);
      return `${name[0]}?`;
    }).trim();
    this.opcode = OPCODE.exec(this.code)?.[1];
    this.result = DEFINED_NAME.exec(this.code)?.[1];
  }

  get listsPredecessors(): boolean {
    return this.comment.trimStart().startsWith(PREDECESSORS);
  }

  /** A line that is only a comment is compared by that. */
  key(spellLocal: Speller): string {
    if (this.names.length === 0) return this.shape || this.comment.trim();
    return `${this.shape} ${this.names.map((name, index) => (isLocal(name) ? spellLocal(name, index) : '')).join()}`;
  }

  /** The order of a block's predecessors means nothing. */
  commentKey(spell: Speller): string {
    const comment = this.comment.trim();
    return this.listsPredecessors ? respell(comment.slice(PREDECESSORS.length), spell).split(', ').toSorted().join() : comment;
  }

  /** How much it says about a name that this line is paired with another. Allocas and labels all look alike, so their uses decide. */
  weightOf(index: number): number {
    if (this.opcode === 'define') return Infinity;
    if (index > 0) return 1;
    if (this.shape.endsWith('?:')) return 1.5;
    if (this.result !== this.names[0]) return 1;
    return this.opcode === 'alloca' ? 0.5 : 1000;
  }
}

const linesOf = (text: string, renumbered: Renumbered): Line[] =>
  [...text.matchAll(LINE)].filter(([whole]) => whole !== '').map(([, line, lineBreak]) => new Line(line, lineBreak, renumbered));

/** For each numbered name of the second text that has one, its name in the first. No two get the same. */
function vote(before: readonly Line[], after: readonly Line[], partners: readonly number[]): Map<string, string> {
  const votes = new Map<string, number>();
  after.forEach((line, i) => {
    const partner = partners[i] < 0 ? undefined : before[partners[i]];
    if (partner === undefined) return;
    const add = (now: string, old: string, weight: number): unknown =>
      votes.set(`${now} ${old}`, (votes.get(`${now} ${old}`) ?? 0) + weight);
    // The entry block has no label, so a comment may be all that names it.
    if (line.listsPredecessors) for (const name of line.comment.match(/%\d+/g) ?? []) add(name, name, 0.001);
    if (partner.shape === line.shape) line.names.forEach((name, index) => add(name, partner.names[index], line.weightOf(index)));
    else if (line.opcode === 'define') for (const name of line.names.filter(own => partner.names.includes(own))) add(name, name, Infinity);
    else if (line.result && line.result === line.names[0] && partner.result === partner.names[0]) add(line.result, partner.names[0], 0.25);
  });
  const oldNames = new Map<string, string>();
  const taken = new Set<string>();
  for (const [pair] of [...votes].toSorted((a, b) => (a[1] === b[1] ? 0 : b[1] - a[1]))) {
    const [now, old] = pair.split(' ');
    if (oldNames.has(now) || taken.has(old) || now[0] !== old[0]) continue;
    oldNames.set(now, old);
    taken.add(old);
  }
  return oldNames;
}

/** Lines are paired by ever less: all of their text, all but their result's number, their shape, their result, and their opcode. */
function pair(before: readonly Line[], after: readonly Line[], oldNames: ReadonlyMap<string, string>): number[] {
  const common = new CommonLines(before.length, after.length);
  const pairBy = (keyOf: (line: Line, oldName: (name: string) => string) => string | undefined): void =>
    common.extend(
      before.map(line => keyOf(line, name => name)),
      after.map(line => keyOf(line, name => oldNames.get(name) ?? (/^%\d+$/.test(name) ? 'new' : name))),
    );
  // Blank lines come last, since they would pair with any other.
  if (oldNames.size > 0) {
    pairBy((line, oldName) => line.key(oldName) || undefined);
    pairBy((line, oldName) => line.key(name => (name === line.result ? '' : oldName(name))) || undefined);
  }
  pairBy(line => line.key(() => '') || undefined);
  pairBy((line, oldName) => line.result && oldName(line.result));
  pairBy(line => (line.text.trim() === '' ? '' : line.opcode));
  return common.partners;
}

/** Gives each number of the second text its old one, or else one past all those of the first. Metadata that is new keeps its own. */
function spellerFor(before: readonly Line[], oldNames: Map<string, string>): Speller {
  let highest = -1;
  for (const { names } of before) for (const name of names) if (isLocal(name)) highest = Math.max(highest, Number(name.slice(1)));
  return name => {
    if (isLocal(name) && !oldNames.has(name)) oldNames.set(name, `%${++highest}`);
    return oldNames.get(name) ?? name;
  };
}

export function align(beforeText: string, afterText: string, renumbered: Renumbered = 'all'): Alignment {
  const before = linesOf(beforeText, renumbered);
  const after = linesOf(afterText, renumbered);
  if (beforeText === afterText) return { lines: before.map((_, i) => ({ kind: 'kept', before: i, after: i })), respelled: afterText };
  let oldNames = new Map<string, string>();
  let partners: number[] = [];
  for (let round = 0; round < ROUNDS && (round === 0 || oldNames.size > 0); round++) {
    partners = pair(before, after, oldNames);
    oldNames = vote(before, after, partners);
  }
  const spell = spellerFor(before, oldNames);
  const same: Speller = name => name;
  const lines: AlignedLine[] = [];
  let respelled = '';
  let next = 0;
  const removeUpTo = (end: number): void => {
    for (; next < end; next++) lines.push({ kind: 'removed', before: next });
  };
  after.forEach((line, i) => {
    const old = partners[i] < 0 ? undefined : before[partners[i]];
    const isKept = old !== undefined && old.key(same) === line.key(spell) && old.commentKey(same) === line.commentKey(spell);
    if (isKept) respelled += old.text + line.lineBreak;
    else respelled += respell(line.code, spell) + (line.listsPredecessors ? respell(line.comment, spell) : line.comment) + line.lineBreak;
    if (old === undefined) return void lines.push({ kind: 'added', after: i });
    removeUpTo(partners[i]);
    lines.push({ kind: isKept ? 'kept' : 'changed', before: next++, after: i });
  });
  removeUpTo(before.length);
  return { lines, respelled };
}
