/** Keeps a rewrite from bringing in a call to a library function that is not there, or that the function must not call. */
import { hasAttribute } from '../ir/attributes';
import { GlobalKind } from '../ir/globals';
import type { IntrinsicName } from '../ir/intrinsics';
import type { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { type Global, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../ir/values';
import { type Rewrite, type Step, isNew } from './rewrite';

const TARGETS_WITHOUT_LIBRARY = /^(?:nvptx|amdgcn|amdgpu|r600|spir|dxil|air|bpf)/;
const GPU_CONVENTIONS = /^(?:ptx|spir|amdgpu)_/;

/** Code generators expand these themselves on a target that has no C library. */
const EXPANDED_INLINE = /^(?:mem(?:cpy|move|set)|sqrt|fma|fm(?:in|ax)|floor|ceil|trunc|round|roundeven|rint|nearbyint)$/;

// prettier-ignore
/** The intrinsics that may be compiled to a call of the C function of the same name. */
const NAMED_AFTER_FUNCTION: readonly IntrinsicName[] = [
  'memcpy', 'memmove', 'memset', 'sqrt', 'fma', 'floor', 'ceil', 'trunc', 'round', 'roundeven', 'rint', 'nearbyint', 'lround', 'llround',
  'lrint', 'llrint', 'ldexp', 'frexp', 'modf', 'pow', 'exp', 'exp2', 'exp10', 'log', 'log2', 'log10', 'sin', 'cos', 'tan', 'asin', 'acos',
  'atan', 'atan2', 'sinh', 'cosh', 'tanh', 'sincos',
];

const C_FUNCTIONS = new Map<IntrinsicName, string>([
  ...NAMED_AFTER_FUNCTION.map(name => [name, name] as const),
  ['minnum', 'fmin'],
  ['maxnum', 'fmax'],
]);

/** The helpers in the compiler's own runtime that an intrinsic may be compiled to. Every target has them. */
const RUNTIME_HELPERS = new Map<IntrinsicName, RegExp>([
  ['ctpop', /^__(?:popcount|parity)[sdt]i2$/],
  ['ctlz', /^__clz[sdt]i2$/],
  ['cttz', /^__(?:ctz|ffs)[sdt]i2$/],
  ['bswap', /^__bswap[sd]i2$/],
  ['smul.with.overflow', /^__mulo[sdt]i4$/],
  ['powi', /^__powi[sdxt]f2$/],
  ['memcpy', /^__aeabi_memcpy/],
  ['memmove', /^__aeabi_memmove/],
  ['memset', /^__aeabi_mem(?:set|clr)|^_*bzero$/],
]);

/** Whether every call that the rewrite adds can be compiled and linked, and cannot come back to the function that it is in. */
export function bringsOnlyAvailableCalls(rewrite: Rewrite, body: FunctionBody): boolean {
  for (let i = 0; i < rewrite.length; i++) {
    const step = rewrite[i],
      added = valueAddedBy(step);
    if (added === undefined) continue;
    const isCallee = step.kind === 'operand' && step.instruction.op === Op.Call && step.index === step.instruction.operands.length - 1;
    // A callee that constant propagation has found was being called all along.
    const isAllowed = isCallee && isGlobal(added) && added.intrinsic !== undefined ? mayCall(added, body) : mayAdd(added, step, body);
    if (!isAllowed) return false;
  }
  return true;
}

function valueAddedBy(step: Step): Value | undefined {
  return step.kind === 'replace' ? step.by : step.kind === 'insert' ? step.added : step.kind === 'operand' ? step.value : undefined;
}

function mayAdd(value: Value, step: Step, body: FunctionBody): boolean {
  if (!isLocal(value) || !isNew(value)) return true;
  const callee = value.op === Op.Call ? calleeOf(value) : undefined;
  if (callee !== undefined && isGlobal(callee) && !mayCall(callee, body) && !callsAlready(step.instruction, callee, 2)) return false;
  return value.operands.every(operand => mayAdd(operand, step, body));
}

/** A rewrite that only moves a call, or changes its arguments, brings in nothing. */
function callsAlready(instruction: Instruction, callee: Global, depth: number): boolean {
  return instruction.operands.some(operand =>
    isLocal(operand) ? depth > 0 && callsAlready(operand, callee, depth - 1) : isGlobal(operand) && operand.symbol === callee.symbol,
  );
}

function mayCall(callee: Global, body: FunctionBody): boolean {
  const { intrinsic, symbol } = callee;
  if (intrinsic === undefined)
    return symbol.startsWith('llvm.') || (hasLibrary(body) && isBuiltin(symbol, body) && isDeclarable(callee, body));
  if (RUNTIME_HELPERS.get(intrinsic.name)?.test(body.global.symbol)) return false;
  const name = C_FUNCTIONS.get(intrinsic.name);
  if (name === undefined) return true;
  // The `float` and `long double` forms count too, since one is often written in terms of another.
  return (hasLibrary(body) || EXPANDED_INLINE.test(name)) && [name, `${name}f`, `${name}l`].every(form => isBuiltin(form, body));
}

const hasLibrary = ({ module, definition }: FunctionBody): boolean =>
  !TARGETS_WITHOUT_LIBRARY.test(module.layout.triple) && !GPU_CONVENTIONS.test(definition.convention);

/** Where the file defines the function itself, that definition may be this function, or may call it. */
function isBuiltin(name: string, { module, definition: { attributes } }: FunctionBody): boolean {
  if (hasAttribute(attributes, '"no-builtins"') || hasAttribute(attributes, `"no-builtin-${name}"`)) return false;
  const definition = module.globalNamed(name)?.definition;
  return definition === undefined || (!definition.isDefined && definition.kind === GlobalKind.Function);
}

/** Whether the file leaves the name free, or declares it as the call needs it. */
function isDeclarable({ symbol, definition }: Global, { module }: FunctionBody): boolean {
  const existing = module.globalNamed(symbol);
  return existing === undefined || (existing.definition?.convention === 'ccc' && existing.definition.valueType === definition!.valueType);
}
