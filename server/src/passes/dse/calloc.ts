import { withoutType } from '../../analysis/memory/aliasing';
import { isMemset, isVolatileCall, libraryFunctionOf, mayFailCheck } from '../../analysis/memory/calls';
import { WalkStep } from '../../analysis/memory/memory-ssa';
import { lineOf } from '../../analysis/wording';
import { Access, hasAttribute } from '../../ir/attributes';
import { integer, isZero } from '../../ir/constants';
import { INTEGER_PREDICATES, Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { newLibraryCall } from '../../rewrite/build';
import { erase, replace } from '../../rewrite/rewrite';
import { Effect, type Pass, type Rule } from '../finding';

const CALLOC: Rule = {
  pass: 'dse',
  name: 'calloc',
  effect: Effect.Simplifies,
  level: 'information',
  message: ({ evidence: [malloc] }) => `This clears all that \`malloc\` gave on ${lineOf(malloc.instruction)}: one \`calloc\` does both`,
  title: () => 'Allocate with calloc',
};

/** These tell the two functions apart. */
const SANITIZERS = ['sanitize_address', 'sanitize_hwaddress', 'sanitize_memory'] as const;

/** Whether the memset runs whenever the allocation succeeds. Otherwise `calloc` would do work that was not done before. */
function followsAllocation({ block }: Instruction, malloc: Instruction): boolean {
  const { op, operands, blocks } = malloc.block!.last!,
    test = op === Op.Br ? (operands[0] as Instruction | undefined) : undefined;
  if (block === malloc.block) return true;
  if (test?.op !== Op.ICmp || test.operands[0] !== malloc || !isZero(test.operands[1])) return false;
  return blocks[[INTEGER_PREDICATES.ne, INTEGER_PREDICATES.eq].findIndex(predicate => predicate === test.predicate)] === block;
}

/** `malloc` and a `memset` of all of it to zero become `calloc`. */
const examiner: Pass['examiner'] = analyses => memset => {
  if (memset.op !== Op.Call || memset.operands[0]?.op !== Op.Call || memset.useCount > 0) return undefined;
  const { body, aliasing } = analyses,
    [malloc, byte, length] = memset.operands as Instruction[];
  if (!isMemset(memset, body) || libraryFunctionOf(malloc, body)?.name !== 'malloc' || !isZero(byte) || length !== malloc.operands[0])
    return undefined;
  if (isVolatileCall(memset) || !followsAllocation(memset, malloc) || mayFailCheck(memset, body)) return undefined;
  if (SANITIZERS.some(name => hasAttribute(body.definition.attributes, name))) return undefined;
  const { memory } = analyses,
    location = withoutType(aliasing.argumentLocation(memset, 0)),
    start = memory.accessOf(memset, malloc)?.defining;
  const isUntouched =
    start !== undefined &&
    memory.walkBack(start, Infinity, ({ instruction }, iteration) => {
      if (instruction === malloc) return WalkStep.EndPath;
      return instruction?.block !== undefined && aliasing.accessTo(instruction, location, iteration) & Access.Write
        ? WalkStep.Fail
        : WalkStep.Continue;
    });
  if (!isUntouched || analyses.hasHiddenEdges) return undefined;
  const calloc = newLibraryCall('calloc', malloc.subjectType!.element, [integer(length.type, 1), length]);
  return {
    rule: CALLOC,
    instruction: memset,
    evidence: [{ instruction: malloc, note: 'allocated here' }],
    rewrite: [...erase(memset), ...replace(malloc, calloc), ...erase(malloc)],
  };
};

export const zeroAllocations: Pass = { name: 'dse', rules: [CALLOC], looksAt: op => op === Op.Call, examiner };
