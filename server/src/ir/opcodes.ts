// prettier-ignore
/** What a value is. Locals come first and constants last, so that a comparison tells them apart. */
export const enum Op {
  Ret, Br, Switch, IndirectBr, Invoke, CallBr, Resume, CatchSwitch, CatchRet, CleanupRet, Unreachable,
  FNeg, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, FAdd, FSub, FMul, FDiv, FRem,
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP, PtrToInt, PtrToAddr, IntToPtr, BitCast, AddrSpaceCast,
  ICmp, FCmp, Select, Freeze, GetElementPtr, ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
  Phi, Alloca, Load, Store, Fence, CmpXchg, AtomicRMW, Call, VAArg, LandingPad, CatchPad, CleanupPad, BitInsert, BitExtract,
  /** A computation of which the passes know nothing: a cast of a byte type, or one with a flag that irlens has no model of. */
  Unmodelled,
  Argument,
  /** A local that has been used but not yet defined. None is left in a function without errors. */
  Forward,
  Global, Integer, Float,
  /** `null`, `none`, or `zeroinitializer` of anything but a number or a vector. */
  Zero,
  Undef, Poison, Splat, Aggregate, Bytes, Expression,
  /** A constant of which nothing is known: inline asm, metadata, a block address, and the like. */
  Opaque,
}

// prettier-ignore
export const enum Flag {
  None = 0,
  Nuw = 1 << 0, Nsw = 1 << 1, Exact = 1 << 2, Disjoint = 1 << 3, NNeg = 1 << 4, SameSign = 1 << 5, InBounds = 1 << 6, Nusw = 1 << 7,
  Reassoc = 1 << 8, NNaN = 1 << 9, NInf = 1 << 10, Nsz = 1 << 11, Arcp = 1 << 12, Contract = 1 << 13, Afn = 1 << 14,
  Volatile = 1 << 15, Atomic = 1 << 16, Weak = 1 << 17, InAlloca = 1 << 18, SwiftError = 1 << 19,
  Tail = 1 << 20, MustTail = 1 << 21, NoTail = 1 << 22, Cleanup = 1 << 23,
  /** The last successor of this `catchswitch` is where it unwinds to, and no handler. */
  Unwinds = 1 << 24,
  Elementwise = 1 << 25,
  Wrap = Nuw | Nsw,
  Fast = Reassoc | NNaN | NInf | Nsz | Arcp | Contract | Afn,
}

// prettier-ignore
/** The flags that follow an opcode, in the order in which LLVM prints them. */
export const FLAGS = {
  inbounds: Flag.InBounds, nusw: Flag.Nusw, nuw: Flag.Nuw, nsw: Flag.Nsw, exact: Flag.Exact, disjoint: Flag.Disjoint,
  nneg: Flag.NNeg, samesign: Flag.SameSign, fast: Flag.Fast, reassoc: Flag.Reassoc, nnan: Flag.NNaN, ninf: Flag.NInf,
  nsz: Flag.Nsz, arcp: Flag.Arcp, contract: Flag.Contract, afn: Flag.Afn, atomic: Flag.Atomic, weak: Flag.Weak,
  volatile: Flag.Volatile, elementwise: Flag.Elementwise, inalloca: Flag.InAlloca, swifterror: Flag.SwiftError,
} as const;

export const TAIL_KINDS = { tail: Flag.Tail, musttail: Flag.MustTail, notail: Flag.NoTail } as const;

// prettier-ignore
/** Every opcode, with the flags that it takes. */
export const OPCODES = {
  ret: [Op.Ret], br: [Op.Br], switch: [Op.Switch], indirectbr: [Op.IndirectBr], invoke: [Op.Invoke], callbr: [Op.CallBr],
  resume: [Op.Resume], catchswitch: [Op.CatchSwitch], catchret: [Op.CatchRet], cleanupret: [Op.CleanupRet],
  unreachable: [Op.Unreachable],

  add: [Op.Add, Flag.Wrap], sub: [Op.Sub, Flag.Wrap], mul: [Op.Mul, Flag.Wrap], shl: [Op.Shl, Flag.Wrap],
  udiv: [Op.UDiv, Flag.Exact], sdiv: [Op.SDiv, Flag.Exact], lshr: [Op.LShr, Flag.Exact], ashr: [Op.AShr, Flag.Exact],
  urem: [Op.URem], srem: [Op.SRem], and: [Op.And], or: [Op.Or, Flag.Disjoint], xor: [Op.Xor],
  fneg: [Op.FNeg, Flag.Fast], fadd: [Op.FAdd, Flag.Fast], fsub: [Op.FSub, Flag.Fast], fmul: [Op.FMul, Flag.Fast],
  fdiv: [Op.FDiv, Flag.Fast], frem: [Op.FRem, Flag.Fast],

  trunc: [Op.Trunc, Flag.Wrap], zext: [Op.ZExt, Flag.NNeg], sext: [Op.SExt], fptrunc: [Op.FPTrunc, Flag.Fast],
  fpext: [Op.FPExt, Flag.Fast], fptoui: [Op.FPToUI], fptosi: [Op.FPToSI], uitofp: [Op.UIToFP, Flag.NNeg | Flag.Fast],
  sitofp: [Op.SIToFP, Flag.Fast], ptrtoint: [Op.PtrToInt], ptrtoaddr: [Op.PtrToAddr], inttoptr: [Op.IntToPtr],
  bitcast: [Op.BitCast], addrspacecast: [Op.AddrSpaceCast],

  icmp: [Op.ICmp, Flag.SameSign], fcmp: [Op.FCmp, Flag.Fast], select: [Op.Select, Flag.Fast], freeze: [Op.Freeze],
  phi: [Op.Phi, Flag.Fast], getelementptr: [Op.GetElementPtr, Flag.InBounds | Flag.Nusw | Flag.Nuw],
  extractelement: [Op.ExtractElement], insertelement: [Op.InsertElement], shufflevector: [Op.ShuffleVector],
  extractvalue: [Op.ExtractValue], insertvalue: [Op.InsertValue], bitinsert: [Op.BitInsert], bitextract: [Op.BitExtract],

  alloca: [Op.Alloca, Flag.InAlloca | Flag.SwiftError], load: [Op.Load, Flag.Atomic | Flag.Volatile | Flag.Elementwise],
  store: [Op.Store, Flag.Atomic | Flag.Volatile | Flag.Elementwise], fence: [Op.Fence], cmpxchg: [Op.CmpXchg, Flag.Weak | Flag.Volatile],
  atomicrmw: [Op.AtomicRMW, Flag.Volatile | Flag.Elementwise],

  call: [Op.Call, Flag.Fast], va_arg: [Op.VAArg], landingpad: [Op.LandingPad], catchpad: [Op.CatchPad],
  cleanuppad: [Op.CleanupPad],
} as const satisfies Record<string, readonly [Op, Flag?]>;

const names: string[] = [],
  allowedFlags: number[] = [];
for (const [name, [op, flags]] of Object.entries<readonly [Op, Flag?]>(OPCODES)) {
  names[op] = name;
  allowedFlags[op] = flags ?? Flag.None;
}

names[Op.Unmodelled] = 'instruction';
allowedFlags[Op.Unmodelled] = Flag.None;

export const opcodeName = (op: Op): string => names[op];
export const flagsAllowedOn = (op: Op): number => allowedFlags[op];

// prettier-ignore
const enum Trait {
  Terminator = 1 << 0, IntegerBinary = 1 << 1, FloatBinary = 1 << 2, Additive = 1 << 3, Division = 1 << 4, Shift = 1 << 5,
  Bitwise = 1 << 6, Commutative = 1 << 7, IntegerCast = 1 << 8, FloatCast = 1 << 9, PointerCast = 1 << 10, BitCast = 1 << 11,
  Comparison = 1 << 12, LaneAccess = 1 << 13, OtherComputation = 1 << 14, Call = 1 << 15, ExceptionPad = 1 << 16, MemoryInstruction = 1 << 17,
  Binary = IntegerBinary | FloatBinary,
  Cast = IntegerCast | FloatCast | PointerCast | BitCast,
  Computation = Binary | Cast | Comparison | LaneAccess | OtherComputation,
}

// prettier-ignore
const OPCODES_WITH_TRAIT: readonly (readonly [Trait, readonly Op[]])[] = [
  [Trait.Terminator, [Op.Ret, Op.Br, Op.Switch, Op.IndirectBr, Op.Invoke, Op.CallBr, Op.Resume, Op.CatchSwitch, Op.CatchRet, Op.CleanupRet, Op.Unreachable]],
  [Trait.IntegerBinary, [Op.Add, Op.Sub, Op.Mul, Op.UDiv, Op.SDiv, Op.URem, Op.SRem, Op.Shl, Op.LShr, Op.AShr, Op.And, Op.Or, Op.Xor]],
  [Trait.FloatBinary, [Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FRem]],
  [Trait.Additive, [Op.Add, Op.Sub]],
  [Trait.Division, [Op.UDiv, Op.SDiv, Op.URem, Op.SRem]],
  [Trait.Shift, [Op.Shl, Op.LShr, Op.AShr]],
  [Trait.Bitwise, [Op.And, Op.Or, Op.Xor]],
  [Trait.Commutative, [Op.Add, Op.Mul, Op.And, Op.Or, Op.Xor, Op.FAdd, Op.FMul]],
  [Trait.IntegerCast, [Op.Trunc, Op.ZExt, Op.SExt]],
  [Trait.FloatCast, [Op.FPTrunc, Op.FPExt, Op.FPToUI, Op.FPToSI, Op.UIToFP, Op.SIToFP]],
  [Trait.PointerCast, [Op.PtrToInt, Op.PtrToAddr, Op.IntToPtr, Op.AddrSpaceCast]],
  [Trait.BitCast, [Op.BitCast]],
  [Trait.Comparison, [Op.ICmp, Op.FCmp]],
  [Trait.LaneAccess, [Op.ExtractElement, Op.InsertElement, Op.ShuffleVector]],
  [Trait.OtherComputation, [Op.FNeg, Op.Select, Op.Freeze, Op.GetElementPtr, Op.ExtractValue, Op.InsertValue]],
  [Trait.Call, [Op.Call, Op.Invoke, Op.CallBr]],
  [Trait.ExceptionPad, [Op.CatchSwitch, Op.LandingPad, Op.CatchPad, Op.CleanupPad]],
  [Trait.MemoryInstruction, [Op.Alloca, Op.Load, Op.Store, Op.Fence, Op.CmpXchg, Op.AtomicRMW]],
];

/** The size of a table that is indexed by `Op`. */
export const OP_COUNT = Op.Opaque + 1;

const traits = new Uint32Array(OP_COUNT);
for (const [trait, opcodes] of OPCODES_WITH_TRAIT) for (const op of opcodes) traits[op] |= trait;

export const isTerminator = (op: Op): boolean => (traits[op] & Trait.Terminator) !== 0;
export const isBinary = (op: Op): boolean => (traits[op] & Trait.Binary) !== 0;
export const isIntegerBinary = (op: Op): boolean => (traits[op] & Trait.IntegerBinary) !== 0;
export const isFloatBinary = (op: Op): boolean => (traits[op] & Trait.FloatBinary) !== 0;
export const isAddOrSub = (op: Op): boolean => (traits[op] & Trait.Additive) !== 0;
export const isDivision = (op: Op): boolean => (traits[op] & Trait.Division) !== 0;
export const isShift = (op: Op): boolean => (traits[op] & Trait.Shift) !== 0;
export const isBitwise = (op: Op): boolean => (traits[op] & Trait.Bitwise) !== 0;
export const isCommutative = (op: Op): boolean => (traits[op] & Trait.Commutative) !== 0;
export const isCast = (op: Op): boolean => (traits[op] & Trait.Cast) !== 0;
/** From one integer type to another. */
export const isIntegerCast = (op: Op): boolean => (traits[op] & Trait.IntegerCast) !== 0;
/** It converts a number to or from a floating-point type. */
export const isFloatCast = (op: Op): boolean => (traits[op] & Trait.FloatCast) !== 0;
/** To or from a pointer, other than by `bitcast`. */
export const isPointerCast = (op: Op): boolean => (traits[op] & Trait.PointerCast) !== 0;
export const isComparison = (op: Op): boolean => (traits[op] & Trait.Comparison) !== 0;
export const isLaneAccess = (op: Op): boolean => (traits[op] & Trait.LaneAccess) !== 0;
export const isCall = (op: Op): boolean => (traits[op] & Trait.Call) !== 0;
export const isExceptionPad = (op: Op): boolean => (traits[op] & Trait.ExceptionPad) !== 0;
/** An `alloca`, a load, a store, a fence or an atomic update. */
export const isMemoryInstruction = (op: Op): boolean => (traits[op] & Trait.MemoryInstruction) !== 0;
/** A constant expression or an opaque constant, which LLVM may fold to anything. */
export const isUnevaluated = (op: Op): boolean => op === Op.Expression || op === Op.Opaque;
/** Whether the result depends on the operands alone. */
export const isComputation = (op: Op): boolean => (traits[op] & Trait.Computation) !== 0;

/** A predicate is the set of outcomes for which a comparison is true, plus the signedness of an integer one. */
export const enum Outcome {
  Equal = 1,
  Greater = 2,
  Less = 4,
  Unordered = 8,
  Signed = 16,
}

export const INTEGER_PREDICATES = { eq: 1, ne: 6, ugt: 2, uge: 3, ult: 4, ule: 5, sgt: 18, sge: 19, slt: 20, sle: 21 } as const;

// prettier-ignore
export const FLOAT_PREDICATES = {
  false: 0, oeq: 1, ogt: 2, oge: 3, olt: 4, ole: 5, one: 6, ord: 7, uno: 8, ueq: 9, ugt: 10, uge: 11, ult: 12, ule: 13, une: 14, true: 15,
} as const;

export const predicatesOf = (op: Op): Readonly<Record<string, number>> => (op === Op.ICmp ? INTEGER_PREDICATES : FLOAT_PREDICATES);

export const predicateName = (op: Op, predicate: number): string =>
  Object.entries(predicatesOf(op)).find(([, value]) => value === predicate)![0];

/** The predicate that gives the same answer with the operands exchanged. */
export const swappedPredicate = (predicate: number): number =>
  (predicate & ~(Outcome.Greater | Outcome.Less)) | ((predicate & Outcome.Greater) << 1) | ((predicate & Outcome.Less) >> 1);

/** For an `icmp`: whether it is `eq` or `ne`. */
export const isEquality = (predicate: number): boolean => swappedPredicate(predicate) === predicate;

export const enum Ordering {
  NotAtomic,
  Unordered,
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent,
}

export const ORDERINGS = {
  unordered: Ordering.Unordered,
  monotonic: Ordering.Monotonic,
  acquire: Ordering.Acquire,
  release: Ordering.Release,
  acq_rel: Ordering.AcquireRelease,
  seq_cst: Ordering.SequentiallyConsistent,
} as const;

// prettier-ignore
export const ATOMIC_OPERATIONS = [
  'xchg', 'add', 'sub', 'and', 'nand', 'or', 'xor', 'max', 'min', 'umax', 'umin', 'uinc_wrap', 'udec_wrap', 'usub_cond',
  'usub_sat', 'fadd', 'fsub', 'fmax', 'fmin', 'fmaximum', 'fminimum', 'fmaximumnum', 'fminimumnum',
] as const;
