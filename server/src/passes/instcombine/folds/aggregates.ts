/** `extractvalue` and `insertvalue`. */
import { isPlainAccess } from '../../../analysis/memory/effects';
import { elementOf } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { lengthOf } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newLoad, newMemberAccess } from '../../../rewrite/build';
import { isNew, newInstruction, replace } from '../../../rewrite/rewrite';
import { Effect } from '../../finding';
import { hasOneUse } from '../build';
import { type Fold, found, replaced, rules } from '../rule';
import { refinementClaim } from '../wording';

export const RULES = rules({
  'extract-inserted': {
    reason: 'that is the member that was put there',
    example: ['%a = insertvalue { i32, i32 } %s, i32 %x, 0', '%r = extractvalue { i32, i32 } %a, 0', 'ret i32 %r'],
  },
  'extract-unaffected': {
    reason: 'the insertions in between are into other members',
    effect: Effect.Canonicalises,
    example: ['%a = insertvalue { i32, i32 } %s, i32 %x, 0', '%r = extractvalue { i32, i32 } %a, 1', 'ret i32 %r'],
  },
  'extract-select': {
    reason: 'the member is known in both arms of the select',
    example: [
      '%a = select i1 %c, { i32, i32 } { i32 1, i32 2 }, { i32, i32 } { i32 3, i32 7 }',
      '%r = extractvalue { i32, i32 } %a, 1',
      'ret i32 %r',
    ],
  },
  'extract-nested': {
    reason: 'two extractions in a row are one',
    example: [
      '%l = load [2 x { i32, i32 }], ptr %p',
      '%a = extractvalue [2 x { i32, i32 }] %l, 1',
      '%r = extractvalue { i32, i32 } %a, 0',
      'ret i32 %r',
    ],
  },
  'insert-rebuilt': {
    reason: 'it is put together from the members of that value, each in its old place',
    claim: refinementClaim,
    example: [
      '%m = extractvalue { i32, i32 } %s, 0',
      '%n = extractvalue { i32, i32 } %s, 1',
      '%a = insertvalue { i32, i32 } undef, i32 %m, 0',
      '%r = insertvalue { i32, i32 } %a, i32 %n, 1',
      'ret { i32, i32 } %r',
    ],
  },
  'insert-overwritten': {
    reason: 'the member that was inserted before is overwritten',
    example: ['%a = insertvalue { i32, i32 } %s, i32 %x, 0', '%r = insertvalue { i32, i32 } %a, i32 %y, 0', 'ret { i32, i32 } %r'],
  },
  'insert-poison': {
    reason: 'inserting poison may as well leave the member as it is',
    claim: refinementClaim,
    example: ['%r = insertvalue { i32, i32 } %s, i32 poison, 0', 'ret { i32, i32 } %r'],
  },
  'extract-loaded': {
    reason: 'only the first member of what is loaded is used',
    example: ['%pair = load { ptr, i64 }, ptr %p, align 8', '%r = extractvalue { ptr, i64 } %pair, 0', 'ret ptr %r'],
  },
});

const MOST_STEPS = 32;

const pathOf = (access: Value): readonly number[] => (access as Instruction).detail!.indices;
const startsWith = (path: readonly number[], prefix: readonly number[]): boolean => prefix.every((index, i) => path[i] === index);
const isSamePath = (a: readonly number[], b: readonly number[]): boolean => a.length === b.length && startsWith(a, b);

/** A member of an aggregate, looking through the insertions that made it. */
function extractedFrom(start: Value, extract: Instruction): Value {
  let whole = start,
    path = pathOf(extract);
  for (let left = MOST_STEPS; left > 0 && whole.op === Op.InsertValue && path.length > 0; left--) {
    const inserted = pathOf(whole);
    if (startsWith(path, inserted)) [whole, path] = [whole.operands[1], path.slice(inserted.length)];
    else if (startsWith(inserted, path)) break;
    else [whole] = whole.operands;
  }
  const constant = isConstant(whole)
    ? path.reduce<Constant | undefined>((part, index) => part && elementOf(part, index), whole)
    : undefined;
  return path.length === 0 ? whole : (constant ?? newMemberAccess(Op.ExtractValue, extract.writtenType, [whole], path));
}

export const foldExtractValue: Fold = extract => {
  const [whole] = extract.operands,
    path = pathOf(extract),
    member = extractedFrom(whole, extract);
  if (!isNew(member)) return replaced(RULES['extract-inserted'], extract, member);
  if (member.operands[0] !== whole) return replaced(RULES['extract-unaffected'], extract, member);
  if (whole.op === Op.Select) {
    const [condition, ...arms] = whole.operands,
      members = arms.map(arm => extractedFrom(arm, extract));
    return members.some(isNew)
      ? undefined
      : replaced(RULES['extract-select'], extract, newInstruction(Op.Select, extract.type, [condition, ...members]));
  }
  if (!isLocal(whole) || whole.op !== Op.ExtractValue || whole.useCount > 1) return undefined;
  return replaced(
    RULES['extract-nested'],
    extract,
    newMemberAccess(Op.ExtractValue, extract.writtenType, [...whole.operands], [...pathOf(whole), ...path]),
  );
};

/** The first member lies at the aggregate's own address. Any other would need a `getelementptr`, and so save nothing. */
export const foldExtractOfLoad: Fold = extract => {
  const [load] = extract.operands;
  if (!hasOneUse(load) || load.op !== Op.Load || !isPlainAccess(load) || load.alignLog < 0 || pathOf(extract).some(index => index > 0))
    return undefined;
  const added = newLoad(extract.writtenType, load.operands[0], load.alignLog);
  return found(RULES['extract-loaded'], extract, [{ kind: 'insert', instruction: load, added }, ...replace(extract, added)]);
};

/** The aggregate that a chain of insertions puts together again. */
function originalOf(insert: Instruction): Value | undefined {
  const [original] = insert.operands[1].operands,
    filled = new Set<number>();
  if (insert.operands[1].op !== Op.ExtractValue || original.type !== insert.type) return undefined;
  for (let whole: Value = insert, left = MOST_STEPS; left > 0; whole = whole.operands[0], left--) {
    if (whole === original || whole.op === Op.Poison || filled.size === lengthOf(insert.type)) return original;
    if (whole.op !== Op.InsertValue) return undefined;
    const member = whole.operands[1],
      path = pathOf(whole);
    if (filled.has(path[0])) continue;
    if (member.op !== Op.ExtractValue || member.operands[0] !== original || !isSamePath(pathOf(member), path)) return undefined;
    if (path.length === 1) filled.add(path[0]);
  }
  return undefined;
}

export const foldInsertValue: Fold = (insert, { analyses: { uses } }) => {
  const [whole, member] = insert.operands;
  if (member.op === Op.Poison || (member.op === Op.Undef && whole.op === Op.Undef)) return replaced(RULES['insert-poison'], insert, whole);
  const original = originalOf(insert);
  if (original !== undefined) {
    // Only the end of a chain is reported, since the earlier steps lack some members.
    const goesOn = insert.useCount === 1 && uses.some(insert, user => user.op === Op.InsertValue && originalOf(user) === original);
    return goesOn ? undefined : replaced(RULES['insert-rebuilt'], insert, original);
  }
  const passed: Instruction[] = [];
  for (let earlier = whole; earlier.op === Op.InsertValue && passed.length < MOST_STEPS; earlier = earlier.operands[0]) {
    if (startsWith(pathOf(earlier), pathOf(insert))) {
      const rest = passed.reduceRight(
        (base, kept) => newMemberAccess(Op.InsertValue, kept.writtenType, [base, kept.operands[1]], pathOf(kept)),
        earlier.operands[0],
      );
      return replaced(
        RULES['insert-overwritten'],
        insert,
        newMemberAccess(Op.InsertValue, insert.writtenType, [rest, member], pathOf(insert)),
      );
    }
    if ((earlier as Instruction).useCount > 1) break;
    passed.push(earlier as Instruction);
  }
  return undefined;
};
