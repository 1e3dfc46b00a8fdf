import { isMemset, isVolatileCall, libraryFunctionOf, mayFailCheck } from '../../analysis/memory/calls';
import { targetOf } from '../../analysis/memory/effects';
import { WalkStep } from '../../analysis/memory/memory-ssa';
import { accessOnLine } from '../../analysis/memory/wording';
import { code } from '../../analysis/wording';
import { Access, findAttribute, hasAttribute } from '../../ir/attributes';
import { integer, isZero } from '../../ir/constants';
import { INTEGER_PREDICATES, Op } from '../../ir/opcodes';
import type { FunctionBody } from '../../ir/module';
import type { Global, Instruction, Value } from '../../ir/values';
import { newLibraryCall } from '../../rewrite/build';
import { erase, replace, setOperand } from '../../rewrite/rewrite';
import { Effect, type Finding, type Pass, type Rule } from '../finding';

interface ZeroedAllocation extends Finding {
  /** The name of the function that gives cleared memory. */
  readonly allocator: string;
}

const CALLOC: Rule = {
  pass: 'dse',
  name: 'calloc',
  effect: Effect.Simplifies,
  level: 'information',
  message: ({ evidence: [{ instruction }], allocator }: ZeroedAllocation) =>
    `This clears all that ${accessOnLine(instruction)} allocates: one call to ${code(allocator)} does both`,
  title: ({ allocator }: ZeroedAllocation) => `Allocate with ${allocator}`,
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

/** The function that an allocator names as its clearing variant, if the call allocates `length` bytes and can be made to that. */
function zeroedVariantOf(call: Instruction, length: Value, { module }: FunctionBody): Global | undefined {
  const allocator = targetOf(call),
    name = findAttribute(allocator?.attributes, '"alloc-variant-zeroed"')?.text,
    variant = name === undefined ? undefined : module.globalNamed(name),
    definition = variant?.definition;
  // A variant that the file defines may be this function, or may call it.
  if (definition === undefined || definition.isDefined || hasAttribute(call.call!.attributes, 'allockind')) return undefined;
  const size = call.operands[findAttribute(allocator!.attributes, 'allocsize')?.numbers![0] ?? 0];
  return size === length && definition.valueType === allocator!.valueType && definition.convention === allocator!.convention
    ? variant
    : undefined;
}

/** `malloc` and a `memset` of all of it to zero become `calloc`. */
const examiner: Pass['examiner'] =
  analyses =>
  (memset): ZeroedAllocation | undefined => {
    if (memset.op !== Op.Call || memset.operands[0]?.op !== Op.Call || memset.useCount > 0) return undefined;
    const { body, aliasing } = analyses,
      [malloc, byte, length] = memset.operands as Instruction[];
    if (!isMemset(memset, body) || !isZero(byte)) return undefined;
    const variant = zeroedVariantOf(malloc, length, body);
    if (variant === undefined && (libraryFunctionOf(malloc, body)?.name !== 'malloc' || length !== malloc.operands[0])) return undefined;
    if (isVolatileCall(memset) || !followsAllocation(memset, malloc) || mayFailCheck(memset, body)) return undefined;
    if (SANITIZERS.some(name => hasAttribute(body.definition.attributes, name))) return undefined;
    const { memory } = analyses,
      location = aliasing.argumentLocation(memset, 0).withoutType(),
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
    const evidence = [{ instruction: malloc, note: 'allocated here' }];
    if (variant !== undefined) {
      const rewrite = [...erase(memset), ...setOperand(malloc, malloc.operands.length - 1, variant)];
      return { rule: CALLOC, instruction: memset, evidence, rewrite, allocator: `@${variant.name}` };
    }
    const calloc = newLibraryCall('calloc', malloc.subjectType!.element, [integer(length.type, 1), length]),
      rewrite = [...erase(memset), ...replace(malloc, calloc), ...erase(malloc)];
    return { rule: CALLOC, instruction: memset, evidence, rewrite, allocator: 'calloc' };
  };

export const zeroAllocations: Pass = { name: 'dse', rules: [CALLOC], looksAt: op => op === Op.Call, examiner };
