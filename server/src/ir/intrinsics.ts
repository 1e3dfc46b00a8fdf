/** What irlens knows of LLVM's intrinsics, whether or not the file declares them. */

export const enum IntrinsicKind {
  /** The result depends on the arguments alone, and there is no other effect. */
  Pure,
  /** The spelling of a debug record before LLVM 19. */
  Debug,
  /** Touches no memory that the program can see, always returns, and must be kept. */
  Marker,
  /** Starts or ends the life of the object that its last argument points to. */
  Lifetime,
  /** Touches only what its pointer arguments point to. */
  Memory,
}

// prettier-ignore
const KINDS = {
  [IntrinsicKind.Pure]: [
    'abs', 'smax', 'smin', 'umax', 'umin', 'scmp', 'ucmp', 'ctpop', 'ctlz', 'cttz', 'bswap', 'bitreverse', 'fshl', 'fshr',
    'sadd.with.overflow', 'uadd.with.overflow', 'ssub.with.overflow', 'usub.with.overflow', 'smul.with.overflow',
    'umul.with.overflow', 'sadd.sat', 'uadd.sat', 'ssub.sat', 'usub.sat', 'sshl.sat', 'ushl.sat', 'expect', 'fabs',
    'copysign', 'sqrt', 'floor', 'ceil', 'trunc', 'round', 'roundeven', 'rint', 'nearbyint', 'fma', 'fmuladd', 'minnum',
    'maxnum', 'minimum', 'maximum', 'minimumnum', 'maximumnum', 'expect.with.probability', 'ptrmask', 'is.fpclass',
    'canonicalize', 'arithmetic.fence', 'ldexp', 'frexp', 'modf', 'powi', 'pow', 'exp', 'exp2', 'exp10', 'log', 'log2',
    'log10', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh', 'sincos', 'lround', 'llround',
    'lrint', 'llrint', 'fptosi.sat', 'fptoui.sat', 'smul.fix', 'umul.fix', 'smul.fix.sat', 'umul.fix.sat',
    'vector.reduce.add', 'vector.reduce.mul', 'vector.reduce.and', 'vector.reduce.or', 'vector.reduce.xor',
    'vector.reduce.smax', 'vector.reduce.smin', 'vector.reduce.umax', 'vector.reduce.umin', 'vector.reduce.fadd',
    'vector.reduce.fmul', 'vector.reduce.fmax', 'vector.reduce.fmin', 'vector.reverse', 'vector.insert', 'vector.extract',
    'vector.interleave2', 'vector.deinterleave2', 'stepvector', 'get.active.lane.mask', 'vscale', 'is.constant', 'objectsize',
    'strip.invariant.group',
  ],
  [IntrinsicKind.Debug]: ['dbg.declare', 'dbg.value', 'dbg.assign', 'dbg.label', 'dbg.addr'],
  [IntrinsicKind.Marker]: ['assume', 'donothing', 'experimental.noalias.scope.decl', 'pseudoprobe', 'launder.invariant.group', 'sideeffect',
    'invariant.end'],
  [IntrinsicKind.Lifetime]: ['lifetime.start', 'lifetime.end'],
  [IntrinsicKind.Memory]: ['memset', 'memset.inline', 'memcpy', 'memcpy.inline', 'memmove', 'memset.element.unordered.atomic',
    'memcpy.element.unordered.atomic', 'memmove.element.unordered.atomic', 'masked.load', 'masked.store',
    'matrix.column.major.load', 'matrix.column.major.store', 'init.trampoline', 'experimental.memset.pattern', 'vp.store'],
} as const;

export type IntrinsicName = (typeof KINDS)[IntrinsicKind][number];

export interface Intrinsic {
  readonly name: IntrinsicName;
  readonly kind: IntrinsicKind;
}

const INTRINSICS = new Map<string, Intrinsic>(
  Object.entries(KINDS).flatMap(([kind, names]) => names.map(name => [name, { name, kind: Number(kind) }] as const)),
);

const TYPE_SUFFIXES = /\.(?:(?:nx)?v\d+)?(?:[ifp]\d|bf16|ppcf128).*$/s;

export const isIntrinsicSymbol = (symbol: string): boolean => symbol.startsWith('llvm.');

export const intrinsicNamed = (symbol: string): Intrinsic | undefined =>
  isIntrinsicSymbol(symbol) ? INTRINSICS.get(symbol.slice('llvm.'.length).replace(TYPE_SUFFIXES, '')) : undefined;

/** Whether its first two arguments may be exchanged. */
export const isCommutativeIntrinsic = (name: string): boolean =>
  /^(?:[su](?:min|max|add\.sat|(?:add|mul)\.with\.overflow)|(?:min|max)(?:num|imum|imumnum)|fma|fmuladd)$/.test(name);
