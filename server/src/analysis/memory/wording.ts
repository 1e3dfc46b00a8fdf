/** The words that messages about memory share. */
import { Op, opcodeName } from '../../ir/opcodes';
import { type Instruction, calleeOf, isGlobal } from '../../ir/values';
import { printValue } from '../../syntax/printer';
import { code, lineOf } from '../wording';
import { intrinsicOf } from './effects';

const MOST_LINES = 3;

/** "the store", "the load `%v`", "the `memcpy`" or "the call to `@f`". */
export function nameOfAccess(access: Instruction): string {
  if (access.op === Op.Store) return 'the store';
  if (access.op === Op.Load) return `the load ${code(printValue(access))}`;
  if (access.call === undefined) return `the ${code(opcodeName(access.op))}`;
  const callee = calleeOf(access),
    intrinsic = intrinsicOf(access);
  return intrinsic !== undefined
    ? `the ${code(intrinsic.name)}`
    : isGlobal(callee)
      ? `the call to ${code(printValue(callee))}`
      : 'the call';
}

/** "the store on line 12". */
export const accessOnLine = (access: Instruction): string => `${nameOfAccess(access)} on ${lineOf(access)}`;

/** "line 3, line 8 or line 12". A long list is cut short. */
export function linesOf(instructions: readonly Instruction[], conjunction: 'and' | 'or'): string {
  const lines = instructions.slice(0, instructions.length > MOST_LINES ? MOST_LINES - 1 : MOST_LINES).map(lineOf);
  if (instructions.length > lines.length)
    lines.push(`${conjunction === 'or' ? 'one of ' : ''}${instructions.length - lines.length} other lines`);
  return lines.length === 1 ? lines[0] : `${lines.slice(0, -1).join(', ')} ${conjunction} ${lines.at(-1)}`;
}
