/** Constant strings, and those that lack their terminator. */
import { constantContentsOf } from '../analysis/evaluate/memory';
import { variableOf } from '../analysis/memory/objects';
import { Op } from '../ir/opcodes';
import type { Constant, Global } from '../ir/values';
import { type Access, actionOf } from './access';
import type { Inspection } from './inspection';
import { nameOf, undefinedBehaviour } from './words';

/** A string that is written as a list of numbers is read again at each call. */
const LONGEST_LIST = 1024;

function bytesOf({ op, bytes, operands, type }: Constant): string | undefined {
  if (op === Op.Bytes) return bytes;
  const isBytes =
    op === Op.Aggregate &&
    operands.length <= LONGEST_LIST &&
    type.element.bits === 8 &&
    operands.every(element => element.op === Op.Integer);
  return isBytes ? operands.map(({ bits }) => String.fromCharCode(Number(bits))).join('') : undefined;
}

/** The text of a constant string that a call reads, without its terminator. One that has none is reported. */
export function readString(access: Access, inspection: Inspection): string | undefined {
  const { object, offset, terms } = access.target,
    contents = constantContentsOf(object, inspection.body.module),
    bytes = contents && bytesOf(contents);
  if (bytes === undefined || terms.length > 0 || offset < 0 || offset >= bytes.length) return undefined;
  const end = bytes.indexOf('\0', offset),
    string = object as Global;
  if (end >= 0) return bytes.slice(offset, end);
  // The linker may put the rest of the string after it.
  if (variableOf(object)!.section !== undefined) return undefined;
  inspection.report({
    rule: 'unterminated-string',
    instruction: access.instruction,
    focus: access.pointer,
    evidence: [],
    declarations: [{ global: string, note: 'defined here' }],
    cure: contents!.op === Op.Bytes ? { kind: 'terminate-string', string } : undefined,
    message: () =>
      `${actionOf(access)} ${nameOf(string)} as a string, but it does not end in \`\\00\`. ` +
      undefinedBehaviour('the call may run on into whatever follows it in memory'),
  });
  return undefined;
}
