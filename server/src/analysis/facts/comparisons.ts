/** What decides an `icmp`: the states of its operands, or an earlier comparison of the same two values. */
import { isZero, sameValue } from '../../ir/constants';
import type { FunctionBody } from '../../ir/module';
import { INTEGER_PREDICATES, Op, Outcome, isEquality } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { isNullValid } from '../evaluate/pointers';
import type { Fact } from './conditions';
import { type Lattice, OVERDEFINED, State, hasRange } from './lattice';
import { Memo } from './memo';

/** Two integers are related in one of five ways: equal, or each of less and greater as unsigned with each as signed. */
export const enum Relation {
  Equal = 1,
  LessLess = 2,
  LessGreater = 4,
  GreaterLess = 8,
  GreaterGreater = 16,
  Any = 31,
}

/** The relations in which a predicate is true. */
export function relationsOf(predicate: number): number {
  const isSigned = (predicate & Outcome.Signed) !== 0;
  return (
    (predicate & Outcome.Equal ? Relation.Equal : 0) |
    (predicate & Outcome.Less ? Relation.LessLess | (isSigned ? Relation.GreaterLess : Relation.LessGreater) : 0) |
    (predicate & Outcome.Greater ? Relation.GreaterGreater | (isSigned ? Relation.LessGreater : Relation.GreaterLess) : 0)
  );
}

/** What a comparison that is true in the `wanted` relations gives, if only the `possible` ones occur. */
export const outcomeAmong = (possible: number, wanted: number): boolean | undefined =>
  possible === 0 ? undefined : (possible & ~wanted) === 0 ? true : (possible & wanted) === 0 ? false : undefined;

/** The relations of `a` to `b` that the facts about `a` leave. It stops once they decide the predicate, and adds those it used to `used`. */
export function impliedRelations(facts: readonly Fact[], predicate: number, a: Value, b: Value, used?: Fact[]): number {
  let possible: number = Relation.Any;
  if (b.op === Op.Undef) return possible;
  for (let i = 0; i < facts.length; i++) {
    const fact = facts[i];
    if (fact.op !== Op.ICmp || fact.left !== a || !sameValue(fact.right, b)) continue;
    used?.push(fact);
    possible &= relationsOf(fact.predicate);
    if (outcomeAmong(possible, relationsOf(predicate)) !== undefined) break;
  }
  return possible;
}

/** Where memory can be at address zero, a global may be there. */
export const isNonNull = (pointer: Lattice, body: FunctionBody): boolean =>
  pointer.state === State.NotNull || (pointer.isNotNull && !isNullValid(pointer.constant!.type, body));

const isNull = ({ constant }: Lattice): boolean => constant !== undefined && isZero(constant);

/** What an `icmp` gives for every pair of values of this type in these states, if it is the same. */
export function compareStates(predicate: number, a: Lattice, b: Lattice, type: Type, body: FunctionBody): boolean | undefined {
  if (a === OVERDEFINED && b === OVERDEFINED) return undefined;
  if (!hasRange(type)) {
    const differ = isEquality(predicate) && ((isNull(a) && isNonNull(b, body)) || (isNull(b) && isNonNull(a, body)));
    return differ ? predicate === INTEGER_PREDICATES.ne : undefined;
  }
  let outcome = outcomes.get(predicate, a.id, b.id, type);
  if (outcome === undefined) outcomes.set(predicate, a.id, b.id, type, (outcome = compareIntegers(predicate, a, b, type) ?? null));
  return outcome ?? undefined;
}

/** Null stands for a comparison that is not decided. */
const outcomes = new Memo<boolean | null>(12);

function compareIntegers(predicate: number, a: Lattice, b: Lattice, type: Type): boolean | undefined {
  const byRanges = a.rangeIn(type).compare(predicate, b.rangeIn(type));
  if (byRanges !== undefined || a === OVERDEFINED || b === OVERDEFINED || !isEquality(predicate)) return byRanges;
  return a.bitsIn(type).contradicts(b.bitsIn(type)) ? predicate === INTEGER_PREDICATES.ne : undefined;
}
