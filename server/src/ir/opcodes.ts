// prettier-ignore
/** What a value is. Locals come first and constants last, so that a comparison tells them apart. */
export const enum Op {
  Ret, Br, Switch, IndirectBr, Invoke, CallBr, Resume, CatchSwitch, CatchRet, CleanupRet, Unreachable,
  FNeg, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, FAdd, FSub, FMul, FDiv, FRem,
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP, PtrToInt, PtrToAddr, IntToPtr, BitCast, AddrSpaceCast,
  ICmp, FCmp, Select, Freeze, GetElementPtr, ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
  Phi, Alloca, Load, Store, Fence, CmpXchg, AtomicRMW, Call, VAArg, LandingPad, CatchPad, CleanupPad,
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
  Wrap = Nuw | Nsw,
  Fast = Reassoc | NNaN | NInf | Nsz | Arcp | Contract | Afn,
}

// prettier-ignore
/** The flags that follow an opcode, in the order in which LLVM prints them. */
export const FLAGS = {
  inbounds: Flag.InBounds, nusw: Flag.Nusw, nuw: Flag.Nuw, nsw: Flag.Nsw, exact: Flag.Exact, disjoint: Flag.Disjoint,
  nneg: Flag.NNeg, samesign: Flag.SameSign, fast: Flag.Fast, reassoc: Flag.Reassoc, nnan: Flag.NNaN, ninf: Flag.NInf,
  nsz: Flag.Nsz, arcp: Flag.Arcp, contract: Flag.Contract, afn: Flag.Afn, atomic: Flag.Atomic, weak: Flag.Weak,
  volatile: Flag.Volatile, inalloca: Flag.InAlloca, swifterror: Flag.SwiftError,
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
  fpext: [Op.FPExt, Flag.Fast], fptoui: [Op.FPToUI], fptosi: [Op.FPToSI], uitofp: [Op.UIToFP, Flag.NNeg],
  sitofp: [Op.SIToFP], ptrtoint: [Op.PtrToInt], ptrtoaddr: [Op.PtrToAddr], inttoptr: [Op.IntToPtr],
  bitcast: [Op.BitCast], addrspacecast: [Op.AddrSpaceCast],

  icmp: [Op.ICmp, Flag.SameSign], fcmp: [Op.FCmp, Flag.Fast], select: [Op.Select, Flag.Fast], freeze: [Op.Freeze],
  phi: [Op.Phi, Flag.Fast], getelementptr: [Op.GetElementPtr, Flag.InBounds | Flag.Nusw | Flag.Nuw],
  extractelement: [Op.ExtractElement], insertelement: [Op.InsertElement], shufflevector: [Op.ShuffleVector],
  extractvalue: [Op.ExtractValue], insertvalue: [Op.InsertValue],

  alloca: [Op.Alloca, Flag.InAlloca | Flag.SwiftError], load: [Op.Load, Flag.Atomic | Flag.Volatile],
  store: [Op.Store, Flag.Atomic | Flag.Volatile], fence: [Op.Fence], cmpxchg: [Op.CmpXchg, Flag.Weak | Flag.Volatile],
  atomicrmw: [Op.AtomicRMW, Flag.Volatile],

  call: [Op.Call, Flag.Fast], va_arg: [Op.VAArg], landingpad: [Op.LandingPad], catchpad: [Op.CatchPad],
  cleanuppad: [Op.CleanupPad],
} as const satisfies Record<string, readonly [Op, Flag?]>;

const names: string[] = [],
  allowedFlags: number[] = [];
for (const [name, [op, flags]] of Object.entries<readonly [Op, Flag?]>(OPCODES)) {
  names[op] = name;
  allowedFlags[op] = flags ?? Flag.None;
}

export const opcodeName = (op: Op): string => names[op];
export const flagsAllowedOn = (op: Op): number => allowedFlags[op];

export const isTerminator = (op: Op): boolean => op <= Op.Unreachable;
export const isBinary = (op: Op): boolean => op >= Op.Add && op <= Op.FRem;
export const isIntegerBinary = (op: Op): boolean => op >= Op.Add && op <= Op.Xor;
export const isDivision = (op: Op): boolean => op >= Op.UDiv && op <= Op.SRem;
export const isCast = (op: Op): boolean => op >= Op.Trunc && op <= Op.AddrSpaceCast;
export const isComparison = (op: Op): boolean => op === Op.ICmp || op === Op.FCmp;
export const isCall = (op: Op): boolean => op === Op.Call || op === Op.Invoke || op === Op.CallBr;
export const isExceptionPad = (op: Op): boolean => op === Op.CatchSwitch || (op >= Op.LandingPad && op <= Op.CleanupPad);

/** Whether the result depends on the operands alone. */
export const isComputation = (op: Op): boolean => op >= Op.FNeg && op <= Op.InsertValue;

export const isCommutative = (op: Op): boolean =>
  op === Op.Add || op === Op.Mul || op === Op.And || op === Op.Or || op === Op.Xor || op === Op.FAdd || op === Op.FMul;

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
  'usub_sat', 'fadd', 'fsub', 'fmax', 'fmin', 'fmaximum', 'fminimum',
] as const;
