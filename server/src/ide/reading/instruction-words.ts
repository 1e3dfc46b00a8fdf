/** What the words of an instruction mean. */
import { type ATOMIC_OPERATIONS, type FLAGS, type OPCODES, type ORDERINGS, Outcome, type TAIL_KINDS } from '../../ir/opcodes';

export const OPCODE_MEANINGS: Record<keyof typeof OPCODES, string> = {
  ret: 'Ends the function and hands a value, or nothing, to its caller.',
  br: 'Goes to a block. With an `i1` condition it goes to the first block on true and the second on false; a poison condition is undefined behaviour.',
  switch: 'Goes to the block whose case equals the integer, or to the default block if none does.',
  indirectbr: 'Goes to the block whose `blockaddress` it is given. That block must be in the list.',
  invoke: 'Calls a function, then goes to the `to` block if it returns and to the `unwind` block if it throws.',
  callbr: 'Calls inline assembly that may jump: to the `to` block if it falls through, or else to one in the list.',
  resume: 'Throws again the exception that a `landingpad` caught, so that it leaves this function.',
  catchswitch: 'Offers an exception to each handler in the list, and passes it to the `unwind` target if none takes it.',
  catchret: 'Ends the handler that a `catchpad` began, and with it the exception, and goes to a block.',
  cleanupret: 'Ends the cleanup that a `cleanuppad` began. The exception travels on to the `unwind` target.',
  unreachable: 'Promises that execution never gets here. If it does, the behaviour is undefined.',
  add: 'Adds two integers. The sum wraps, unless `nuw` or `nsw` makes that poison.',
  sub: 'Subtracts the second integer from the first. The difference wraps, unless `nuw` or `nsw` makes that poison.',
  mul: 'Multiplies two integers and keeps the low bits, which are the same for signed and unsigned numbers.',
  shl: 'Shifts left, bringing in zeros. Shifting by the width or more gives poison.',
  udiv: 'Divides unsigned integers, rounding down. A zero divisor is undefined behaviour.',
  sdiv: 'Divides signed integers, rounding toward zero. A zero divisor, or the lowest number over -1, is undefined behaviour.',
  lshr: 'Shifts right, bringing in zeros. Shifting by the width or more gives poison.',
  ashr: 'Shifts right, copying the sign bit. Shifting by the width or more gives poison.',
  urem: 'What is left after `udiv`. A zero divisor is undefined behaviour.',
  srem: 'What is left after `sdiv`, with the sign of the first operand. It is undefined behaviour whenever `sdiv` is.',
  and: 'Keeps the bits that are set in both operands.',
  or: 'Keeps the bits that are set in either operand.',
  xor: 'Keeps the bits in which the operands differ. With -1 it is a bitwise not.',
  fneg: 'Flips the sign bit of a floating-point number, even of a zero or a NaN.',
  fadd: 'Adds two floating-point numbers, rounding to nearest.',
  fsub: 'Subtracts the second floating-point number from the first, rounding to nearest.',
  fmul: 'Multiplies two floating-point numbers, rounding to nearest.',
  fdiv: 'Divides two floating-point numbers. Dividing by zero gives an infinity or NaN, and does not trap.',
  frem: "The floating-point remainder, with the sign of the first operand, like C's `fmod`.",
  trunc: 'Narrows an integer by dropping its high bits.',
  zext: 'Widens an integer with zeros, so that its unsigned value stays.',
  sext: 'Widens an integer with copies of its sign bit, so that its signed value stays.',
  fptrunc: 'Rounds a floating-point number to a smaller format.',
  fpext: 'Moves a floating-point number to a larger format, losing nothing.',
  fptoui: 'Rounds a floating-point number toward zero, to an unsigned integer. One that does not fit gives poison.',
  fptosi: 'Rounds a floating-point number toward zero, to a signed integer. One that does not fit gives poison.',
  uitofp: 'The floating-point number nearest to an unsigned integer.',
  sitofp: 'The floating-point number nearest to a signed integer.',
  ptrtoint: "A pointer's bits as an integer, cut or padded with zeros to fit. It counts as capturing the pointer.",
  ptrtoaddr: "A pointer's address alone, as an integer. Unlike `ptrtoint`, it gives no right to access the object.",
  inttoptr: 'Makes a pointer of an integer, cut or padded with zeros to fit.',
  bitcast: 'Reads the same bits as another type of the same size.',
  addrspacecast: 'Converts a pointer to another address space. The target may change its bits to do so.',
  icmp: 'Compares two integers or pointers by a predicate, giving an `i1` for each lane.',
  fcmp: 'Compares two floating-point numbers by a predicate, giving an `i1` for each lane.',
  select: 'The first value if the condition is true, and otherwise the second. Poison in the value not chosen does no harm.',
  freeze: 'Its operand, unless that is undef or poison; then some arbitrary value, on which all uses agree.',
  phi: 'The value that is paired with the block from which execution came. Phis stand first in their block.',
  getelementptr:
    'Computes an address without touching memory. The first index steps over whole objects of the type; each later one picks a field or element.',
  extractelement: 'One lane of a vector. An index past the end gives poison.',
  insertelement: 'A copy of a vector with one lane replaced. An index past the end gives poison.',
  shufflevector: 'Builds a vector from the lanes of two others, which the constant mask numbers from 0 straight through both.',
  extractvalue: 'One member of a struct or array value, picked by constant indices.',
  insertvalue: 'A copy of a struct or array value with one member replaced.',
  bitinsert: 'A copy of a value of a byte type, with the bits from an offset on replaced by those of another value.',
  bitextract: 'Reads a value of the given type from the bits of a byte type, starting at an offset.',
  alloca: 'Reserves uninitialised stack memory until the function returns, and gives its address.',
  load: 'Reads a value from memory. An address less aligned than stated is undefined behaviour.',
  store: 'Writes the first operand to the address in the second. An address less aligned than stated is undefined behaviour.',
  fence: "Orders this thread's memory accesses around it, as other threads see them, without accessing memory itself.",
  cmpxchg: 'In one atomic step, stores the new value if memory holds the expected one. It gives the old value, and whether it stored.',
  atomicrmw: 'In one atomic step, combines a value with what is in memory and stores the outcome. It gives the old value.',
  call: 'Calls a function, and goes on with its result when it returns.',
  va_arg: 'Takes the next argument from a `va_list`, as the given type.',
  landingpad: 'Begins the block that an `invoke` unwinds to, and gives the exception. Its clauses say which exceptions stop here.',
  catchpad: 'Begins a handler of a `catchswitch`. The personality function reads its arguments to decide whether it applies.',
  cleanuppad: 'Begins code that runs while an exception passes, such as destructors. `cleanupret` ends it.',
};

export const FAST_MATH_MEANINGS = {
  fast: 'Every fast-math flag at once.',
  reassoc: 'Allows regrouping as if floating-point arithmetic were exact, which may change the result a great deal.',
  nnan: 'The result is poison if it, or an operand, is a NaN.',
  ninf: 'The result is poison if it, or an operand, is an infinity.',
  nsz: 'An operand that is zero may be taken with either sign.',
  arcp: 'Allows a division to become a multiplication by the reciprocal.',
  contract: 'Allows fusing with a neighbouring operation, as a multiplication and an addition become an `fma`.',
  afn: 'Allows an approximation of functions such as `sin`, `log` and `sqrt`.',
};

export const FLAG_MEANINGS: Record<keyof typeof FLAGS | keyof typeof TAIL_KINDS, string> = {
  ...FAST_MATH_MEANINGS,
  inbounds:
    'The result is poison unless the pointer and every step from it stay within one object, or just past its end. It implies `nusw`.',
  nusw: 'The result is poison if the offset overflows as a signed number, or if adding it wraps the address.',
  nuw: 'No unsigned wrap: the result is poison if the true one does not fit, reading the operands as unsigned.',
  nsw: 'No signed wrap: the result is poison if the true one does not fit, reading the operands as signed.',
  exact: 'The result is poison if the division leaves a remainder, or the shift drops a set bit.',
  disjoint: 'The result is poison if some bit is set in both operands. So this `or` is also an `add`.',
  nneg: 'The result is poison if the operand is negative. So the signed conversion would give the same.',
  samesign: 'The result is poison if the operands differ in sign. So signed and unsigned predicates agree.',
  atomic: 'No other thread sees this access half done. It takes an ordering.',
  weak: 'The exchange may fail even when the values are equal, which is cheaper inside a retry loop.',
  volatile: 'This access has to happen: it is not removed, repeated or moved past another volatile one.',
  elementwise: 'Each element of the vector is accessed atomically, but not the vector as a whole.',
  inalloca: 'This memory holds the outgoing arguments of a call.',
  swifterror: "This memory holds Swift's error value, which the target keeps in a register.",
  tail: "Promises that the callee uses none of this function's stack memory, so the call may become a jump.",
  musttail: 'The call has to become a jump, so that the stack does not grow. A `ret` must follow it.',
  notail: 'The call must not become a jump.',
};

export const ORDERING_MEANINGS: Record<keyof typeof ORDERINGS, string> = {
  unordered: 'A read sees some value that was written whole. Nothing more is promised.',
  monotonic: "All threads agree on the order of writes to this one address. It is C++'s `memory_order_relaxed`.",
  acquire: 'On reading what a `release` wrote, this thread sees all that the other did before that write.',
  release: 'A thread that reads this write with `acquire` sees all that this thread did before it.',
  acq_rel: 'Reads as `acquire` and writes as `release`.',
  seq_cst: 'Acquires and releases, and all threads agree on one order of every `seq_cst` operation.',
};

/** What `atomicrmw` stores. */
export const ATOMIC_RESULTS: Record<(typeof ATOMIC_OPERATIONS)[number], string> = {
  xchg: 'the operand',
  add: '`old + operand`',
  sub: '`old - operand`',
  and: '`old & operand`',
  nand: '`~(old & operand)`',
  or: '`old | operand`',
  xor: '`old ^ operand`',
  max: 'the greater of the two, as signed numbers',
  min: 'the lesser of the two, as signed numbers',
  umax: 'the greater of the two, as unsigned numbers',
  umin: 'the lesser of the two, as unsigned numbers',
  uinc_wrap: '`old + 1`, or 0 if `old` has reached the operand',
  udec_wrap: '`old - 1`, or the operand if `old` is 0 or above it',
  usub_cond: '`old - operand`, or `old` if that would wrap',
  usub_sat: '`old - operand`, or 0 if that would wrap',
  fadd: 'the floating-point sum',
  fsub: 'the floating-point difference',
  fmax: 'what `llvm.maxnum` gives',
  fmin: 'what `llvm.minnum` gives',
  fmaximum: 'what `llvm.maximum` gives',
  fminimum: 'what `llvm.minimum` gives',
  fmaximumnum: 'what `llvm.maximumnum` gives',
  fminimumnum: 'what `llvm.minimumnum` gives',
};

/** By the ordered outcomes of a predicate. */
const RELATIONS = ['', 'equal to', 'greater than', 'at least', 'less than', 'at most', 'different from'];

export function predicateMeaning(predicate: number, isFloat: boolean): string {
  const outcomes = predicate & (Outcome.Equal | Outcome.Greater | Outcome.Less),
    takesNaN = (predicate & Outcome.Unordered) !== 0;
  if (outcomes === 0) return takesNaN ? 'True if either operand is a NaN.' : 'Never true.';
  if (outcomes === RELATIONS.length) return takesNaN ? 'Always true.' : 'True if neither operand is a NaN.';
  const relation = `True if the first operand is ${RELATIONS[outcomes]} the second`;
  if (isFloat) return `${relation}${takesNaN ? ', or either is a NaN' : ', and neither is a NaN'}.`;
  const hasOrder = ((predicate & Outcome.Greater) === 0) !== ((predicate & Outcome.Less) === 0);
  return hasOrder ? `${relation}, as ${predicate & Outcome.Signed ? 'signed' : 'unsigned'} numbers.` : `${relation}.`;
}
