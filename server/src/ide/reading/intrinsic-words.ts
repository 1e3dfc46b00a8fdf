/** What the common intrinsics do, by their names without `llvm.` and type suffixes. */

const each = (names: Record<string, string>, nameOf: (name: string) => string, say: (what: string) => string): Record<string, string> =>
  Object.fromEntries(Object.entries(names).map(([name, what]) => [nameOf(name), say(what)]));

const SUMS = { sadd: 'signed sum', uadd: 'unsigned sum', ssub: 'signed difference', usub: 'unsigned difference' };

// prettier-ignore
const MATHEMATICS = {
  sqrt: 'square root', sin: 'sine', cos: 'cosine', tan: 'tangent', asin: 'arcsine', acos: 'arccosine', atan: 'arctangent',
  sinh: 'hyperbolic sine', cosh: 'hyperbolic cosine', tanh: 'hyperbolic tangent', exp: 'base-e exponential', exp2: 'base-2 exponential',
  exp10: 'base-10 exponential', log: 'natural logarithm', log2: 'base-2 logarithm', log10: 'base-10 logarithm',
};

const ROUNDINGS = {
  floor: 'downward',
  ceil: 'upward',
  trunc: 'toward zero',
  round: 'to nearest, with ties away from zero',
  roundeven: 'to nearest, with ties to even',
  rint: 'to nearest, with ties to even, since LLVM assumes the default rounding mode',
  nearbyint: 'to nearest, with ties to even, since LLVM assumes the default rounding mode',
};

// prettier-ignore
const REDUCTIONS = {
  add: 'sum', mul: 'product', and: 'bitwise and', or: 'bitwise or', xor: 'bitwise xor', smax: 'signed maximum', smin: 'signed minimum',
  umax: 'unsigned maximum', umin: 'unsigned minimum', fmax: '`maxnum`', fmin: '`minnum`',
};

export const INTRINSIC_MEANINGS: Record<string, string> = {
  ...each(
    { ...SUMS, smul: 'signed product', umul: 'unsigned product' },
    name => `${name}.with.overflow`,
    what => `The wrapped ${what}, and whether it overflowed.`,
  ),
  ...each(
    { ...SUMS, sshl: 'signed left shift', ushl: 'unsigned left shift' },
    name => `${name}.sat`,
    what => `The ${what}, clamped to the range of the type.`,
  ),
  ...each(
    MATHEMATICS,
    name => name,
    what => `The ${what}. Unlike the C function, it never sets \`errno\`.`,
  ),
  ...each(
    ROUNDINGS,
    name => name,
    how => `Rounds to a whole number: ${how}.`,
  ),
  ...each(
    REDUCTIONS,
    name => `vector.reduce.${name}`,
    what => `The ${what} of all the lanes of a vector.`,
  ),
  'vector.reduce.fadd': 'Adds each lane to a start value, in order unless the call has `reassoc`.',
  'vector.reduce.fmul': 'Multiplies a start value by each lane, in order unless the call has `reassoc`.',
  abs: 'The absolute value. For the lowest number it is poison if the second argument is true, and otherwise that number.',
  smax: 'The greater of two signed integers.',
  smin: 'The lesser of two signed integers.',
  umax: 'The greater of two unsigned integers.',
  umin: 'The lesser of two unsigned integers.',
  scmp: '-1, 0 or 1, as the first signed integer is less than, equal to or greater than the second.',
  ucmp: '-1, 0 or 1, as the first unsigned integer is less than, equal to or greater than the second.',
  ctpop: 'How many bits are set.',
  ctlz: 'How many zeros are above the highest set bit. For 0 it is poison if the second argument is true, and otherwise the width.',
  cttz: 'How many zeros are below the lowest set bit. For 0 it is poison if the second argument is true, and otherwise the width.',
  bswap: 'Reverses the order of the bytes.',
  bitreverse: 'Reverses the order of the bits.',
  fshl: 'Joins two integers, shifts left by the third modulo the width, and keeps the high half. With the same integer twice, it rotates.',
  fshr: 'Joins two integers, shifts right by the third modulo the width, and keeps the low half. With the same integer twice, it rotates.',
  fabs: 'Clears the sign bit.',
  copysign: 'The first number with the sign of the second.',
  pow: 'The first number raised to the second.',
  powi: 'A number raised to an integer, by multiplications in no fixed order.',
  ldexp: 'A number times 2 to the power of an integer.',
  frexp: 'Splits a number into a fraction and a power of 2.',
  fma: '`a * b + c`, rounded once.',
  fmuladd: '`a * b + c`, rounded once or twice, as suits the target.',
  minnum: 'The lesser number. If one is a quiet NaN, the other.',
  maxnum: 'The greater number. If one is a quiet NaN, the other.',
  minimum: 'The lesser number, with -0 below +0. If either is a NaN, a NaN.',
  maximum: 'The greater number, with +0 above -0. If either is a NaN, a NaN.',
  canonicalize: "The target's standard encoding of the same number.",
  'is.fpclass': 'Whether the number is in one of the classes of the mask, such as NaN, infinity or zero.',
  'fptosi.sat': 'Like `fptosi`, but it clamps to the range of the type, and a NaN gives 0.',
  'fptoui.sat': 'Like `fptoui`, but it clamps to the range of the type, and a NaN gives 0.',
  memcpy:
    'Copies bytes to the first pointer from the second. The two ranges are the same or do not overlap. The last argument says whether it is volatile.',
  'memcpy.inline': 'Like `llvm.memcpy`, but it never becomes a call to a library.',
  memmove: 'Copies bytes to the first pointer from the second. The ranges may overlap. The last argument says whether it is volatile.',
  memset: 'Fills a range of memory with one byte. The last argument says whether it is volatile.',
  'memset.inline': 'Like `llvm.memset`, but it never becomes a call to a library.',
  'masked.load': 'Loads the lanes whose mask bit is set, and takes the others from the last argument.',
  'masked.store': 'Stores the lanes whose mask bit is set.',
  'masked.gather': 'Loads each lane whose mask bit is set from its own pointer, and takes the others from the last argument.',
  'masked.scatter': 'Stores each lane whose mask bit is set at its own pointer.',
  'lifetime.start': 'The stack object comes into use here, uninitialised.',
  'lifetime.end': 'The stack object goes out of use here, so what it holds no longer matters.',
  'invariant.start': 'The memory does not change until the matching `llvm.invariant.end`.',
  'invariant.end': 'The memory may change again.',
  assume: 'Promises that the condition is true. If it is not, the behaviour is undefined.',
  expect: 'Its first argument, with the hint that it usually equals the second.',
  'is.constant': 'True if the optimiser has made the argument a constant by the time that it must decide.',
  objectsize: 'How many bytes lie from the pointer to the end of its object, if the optimiser can tell; otherwise -1 or 0.',
  ptrmask: "Clears bits of a pointer's address, and still points into the same object.",
  'threadlocal.address': "The address of this thread's copy of a `thread_local` global.",
  vscale: 'The factor by which scalable vectors are longer than their stated length.',
  trap: 'Stops the program abnormally.',
  debugtrap: 'Stops in the debugger.',
  ubsantrap: 'Stops the program, with a number that tells which check failed.',
  donothing: 'Has no effect.',
  prefetch: 'Hints that the memory will soon be accessed.',
  stacksave: 'The state of the stack, for `llvm.stackrestore`.',
  stackrestore: 'Frees every `alloca` made since the `llvm.stacksave` that gave the argument.',
  returnaddress: 'The address to which this function, or one of its callers, returns.',
  frameaddress: 'The frame pointer of this function, or of one of its callers.',
  va_start: 'Sets a `va_list` to the first variadic argument.',
  va_end: 'Finishes with a `va_list`.',
  va_copy: 'Copies the second `va_list` to the first.',
  'experimental.noalias.scope.decl': 'Marks where a `noalias` scope begins, usually at an inlined call.',
  'eh.typeid.for': 'The selector that a `landingpad` gives for exceptions of this type.',
  'dbg.declare': 'The source variable lives at this address. Now spelled `#dbg_declare`.',
  'dbg.value': 'From here on, the source variable has this value. Now spelled `#dbg_value`.',
  'dbg.label': 'A label of the source stands here. Now spelled `#dbg_label`.',
};

/** The anchor in LangRef. */
export function intrinsicSection(name: string): string {
  if (name.startsWith('dbg.')) return 'debugger-intrinsics';
  if (name.startsWith('eh.')) return 'exception-handling-intrinsics';
  const isPlural = /^(?:memset|bswap|bitreverse|masked\..*|.*\.with\.overflow|[su](?:add|sub|shl)\.sat)$/.test(name);
  return `llvm-${name.replace(/[._]/g, '-')}-intrinsic${isPlural ? 's' : ''}`;
}
