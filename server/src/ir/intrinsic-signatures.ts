/** The signatures of LLVM 22's target-independent intrinsics. */

/**
 * Besides plain types, a signature has:
 * - `int`, `fp`, `vector`, `pointer` and `any`, which the caller chooses; the first two may be vectors;
 * - `$0`, `$1`…, the first, second… type so chosen; `lane$0`, its element; `i1x$0`, an `i1` for each of its lanes;
 * - `_`, a type that is not described here;
 * - `!` after a parameter that takes only a literal.
 */
const NAMES_BY_SIGNATURE = {
  'int($0 i1!)': 'abs ctlz cttz',
  'fp($0)': `
    acos arithmetic.fence asin atan canonicalize ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round roundeven
    sin sinh sqrt tan tanh trunc`,
  'pointer()': 'addressofreturnaddress sponentry stackaddress stacksave thread.pointer',
  'ptr(ptr)': `
    adjust.trampoline coro.prepare.async coro.prepare.retcon objc.autorelease objc.autoreleaseReturnValue
    objc.claimAutoreleasedReturnValue objc.loadWeak objc.loadWeakRetained objc.retain objc.retainAutorelease
    objc.retainAutoreleaseReturnValue objc.retainAutoreleasedReturnValue objc.retainBlock objc.retain.autorelease objc.retainedObject
    objc.unretainedObject objc.unretainedPointer objc.unsafeClaimAutoreleasedReturnValue preserve.static.offset`,
  'int(metadata)': 'alloc.token.id read_register read_volatile_register',
  'i1(metadata)': 'allow.runtime.check',
  'i1()': `
    allow.sanitize.address allow.sanitize.hwaddress allow.sanitize.memory allow.sanitize.thread coro.is_in_ramp
    experimental.widenable.condition`,
  'i1(i8!)': 'allow.ubsan.check',
  'int($0 pointer $1 i32)': 'annotation',
  'void(ptr i32!)': 'asan.check.memaccess',
  'void(i1)': 'assume',
  'fp($0 $0)': 'atan2 copysign maximum maximumnum maxnum minimum minimumnum minnum pow',
  'int($0)': 'bitreverse bswap ctpop start.loop.iterations',
  'ptr(token i32!)': 'call.preallocated.arg',
  'token(i32!)': 'call.preallocated.setup',
  'void(token)': 'call.preallocated.teardown coro.alloca.free',
  'any($0)': 'callbr.landingpad ssa.copy',
  'void(ptr ptr)': `
    clear_cache coro.async.size.replace gcroot objc.arc.annotation.bottomup.bbend objc.arc.annotation.bottomup.bbstart
    objc.arc.annotation.topdown.bbend objc.arc.annotation.topdown.bbstart objc.copyWeak objc.moveWeak objc.storeStrong stackprotector`,
  'int($0 $0)': 'clmul expect loop.decrement.reg sadd.sat smax smin sshl.sat ssub.sat uadd.sat umax umin ushl.sat usub.sat',
  'void(metadata)': 'codeview.annotation dbg.label experimental.noalias.scope.decl reloc.none',
  'fp(i16)': 'convert.from.fp16',
  'i16(fp)': 'convert.to.fp16',
  'int()': 'coro.align coro.size get.dynamic.area.offset get.fpenv get.fpmode vscale',
  'i1(token)': 'coro.alloc',
  'token(int i32)': 'coro.alloca.alloc',
  'ptr(token)': 'coro.alloca.get',
  'ptr(ptr ptr)': 'coro.async.context.alloc eh.recoverfp gcread objc.initWeak objc.storeWeak',
  'void(ptr)': `
    coro.async.context.dealloc coro.destroy coro.resume eh.sjlj.functioncontext eh.sjlj.longjmp objc.autoreleasePoolPop objc.destroyWeak
    objc.release`,
  'ptr()': `
    coro.async.resume coro.frame coro.noop eh.sjlj.lsda localaddress objc.autoreleasePoolPush stackguard swift.async.context.addr`,
  'i1(ptr ptr ptr)': 'coro.await.suspend.bool',
  'void(ptr ptr ptr)': 'coro.await.suspend.handle coro.await.suspend.void gcwrite init.trampoline',
  'ptr(token ptr)': 'coro.begin coro.free',
  'ptr(token ptr i32)': 'coro.begin.custom.abi',
  'i1(ptr)': 'coro.done',
  'void(ptr i1 token)': 'coro.end',
  'void(ptr i1 ...)': 'coro.end.async',
  'token(...)': 'coro.end.results',
  'token(i32 ptr ptr ptr)': 'coro.id',
  'token(i32 i32 i32 ptr)': 'coro.id.async',
  'token(i32 i32 ptr ptr ptr ptr)': 'coro.id.retcon coro.id.retcon.once',
  'ptr(ptr i32 i1)': 'coro.promise',
  'token(ptr)': 'coro.save',
  'ptr(ptr i8)': 'coro.subfn.addr',
  'i8(token i1)': 'coro.suspend',
  'any(i32 ptr ptr ...)': 'coro.suspend.async',
  'any(...)': 'coro.suspend.retcon experimental.deoptimize',
  'void(metadata metadata metadata metadata metadata metadata)': 'dbg.assign',
  'void(metadata metadata metadata)': 'dbg.declare dbg.value',
  'void()': `
    debugtrap donothing eh.sjlj.setup.dispatch eh.unwind.init reset.fpenv reset.fpmode seh.scope.begin seh.scope.end seh.try.begin
    seh.try.end sideeffect trap`,
  'ptr(i32)': 'eh.dwarf.cfa',
  'i32(token)': 'eh.exceptioncode',
  'pointer(token)': 'eh.exceptionpointer',
  'void(i32 ptr)': 'eh.return.i32',
  'void(i64 ptr)': 'eh.return.i64',
  'void(i32!)': 'eh.sjlj.callsite',
  'i32(ptr)': 'eh.sjlj.setjmp objc.sync.enter objc.sync.exit',
  'i32(pointer)': 'eh.typeid.for',
  'int($0 $0 double!)': 'expect.with.probability',
  'fp($0 metadata metadata)': `
    experimental.constrained.acos experimental.constrained.asin experimental.constrained.atan experimental.constrained.cos
    experimental.constrained.cosh experimental.constrained.exp experimental.constrained.exp2 experimental.constrained.log
    experimental.constrained.log10 experimental.constrained.log2 experimental.constrained.nearbyint experimental.constrained.rint
    experimental.constrained.sin experimental.constrained.sinh experimental.constrained.sqrt experimental.constrained.tan
    experimental.constrained.tanh`,
  'fp($0 $0 metadata metadata)': `
    experimental.constrained.atan2 experimental.constrained.fadd experimental.constrained.fdiv experimental.constrained.fmul
    experimental.constrained.frem experimental.constrained.fsub experimental.constrained.pow`,
  'fp($0 metadata)': `
    experimental.constrained.ceil experimental.constrained.floor experimental.constrained.round experimental.constrained.roundeven
    experimental.constrained.trunc`,
  'i1x$0(fp $0 metadata metadata)': 'experimental.constrained.fcmp experimental.constrained.fcmps',
  'fp($0 $0 $0 metadata metadata)': 'experimental.constrained.fma experimental.constrained.fmuladd',
  'fp(fp metadata)': 'experimental.constrained.fpext fptrunc.round',
  'int(fp metadata)': `
    experimental.constrained.fptosi experimental.constrained.fptoui experimental.constrained.llround experimental.constrained.lround`,
  'fp(fp metadata metadata)': 'experimental.constrained.fptrunc',
  'fp($0 int metadata metadata)': 'experimental.constrained.ldexp',
  'int(fp metadata metadata)': 'experimental.constrained.llrint experimental.constrained.lrint',
  'fp($0 $0 metadata)': `
    experimental.constrained.maximum experimental.constrained.maxnum experimental.constrained.minimum experimental.constrained.minnum`,
  'fp($0 i32 metadata metadata)': 'experimental.constrained.powi',
  'fp(int metadata metadata)': 'experimental.constrained.sitofp experimental.constrained.uitofp',
  'token()': 'experimental.convergence.anchor experimental.convergence.entry experimental.convergence.loop',
  'int(vector i1!)': 'experimental.cttz.elts',
  'pointer(pointer)': 'experimental.gc.get.pointer.base',
  'i64(pointer)': 'experimental.gc.get.pointer.offset',
  'any(token i32! i32!)': 'experimental.gc.relocate',
  'any(token)': 'experimental.gc.result',
  'token(i64! i32! pointer i32! i32! ...)': 'experimental.gc.statepoint',
  'i32(int i32! i1!)': 'experimental.get.vector.length',
  'void(i1 ...)': 'experimental.guard',
  'void(pointer any int i1!)': 'experimental.memset.pattern',
  'any(i64! i32! ptr i32! ...)': 'experimental.patchpoint',
  'void(i64! i32! ptr i32! ...)': 'experimental.patchpoint.void',
  'void(i64! i32! ...)': 'experimental.stackmap',
  'vector($0 i1x$0 $0)': 'experimental.vector.compress',
  'lane$0(vector i1x$0 lane$0)': 'experimental.vector.extract.last.active',
  'void(vector int i1x$0)': `
    experimental.vector.histogram.add experimental.vector.histogram.uadd.sat experimental.vector.histogram.umax
    experimental.vector.histogram.umin`,
  'i1x$0(vector vector i1x$0)': 'experimental.vector.match',
  'vector($0 i1x$0 i32)': `
    experimental.vp.reverse vp.bitreverse vp.bswap vp.ceil vp.ctpop vp.fabs vp.floor vp.fneg vp.nearbyint vp.rint vp.round vp.roundeven
    vp.roundtozero vp.sqrt`,
  'vector($0 $0 i32! i1x$0 i32 i32)': 'experimental.vp.splice',
  'vector(pointer int i1x$0 i32)': 'experimental.vp.strided.load',
  'void(vector pointer int i1x$0 i32)': 'experimental.vp.strided.store',
  'void(...)': 'fake.use icall.branch.funnel localescape objc.clang.arc.noop.use objc.clang.arc.use',
  'fp($0 $0 $0)': 'fma fmuladd',
  'int(fp)': 'fptosi.sat fptoui.sat llrint llround lrint lround',
  'pointer(i32!)': 'frameaddress returnaddress',
  '{fp int}($0)': 'frexp',
  'int($0 $0 $0)': 'fshl fshr',
  'vector(int $1)': 'get.active.lane.mask',
  'i32()': 'get.rounding',
  'void(ptr ptr i32!)': 'hwasan.check.memaccess hwasan.check.memaccess.shortgranules',
  'void(ptr i32! i64!)': 'hwasan.check.memaccess.fixedshadow hwasan.check.memaccess.shortgranules.fixedshadow',
  'void(ptr i64 i32 i32 ptr)': 'instrprof.callsite',
  'void(ptr i64 i32 i32)': 'instrprof.cover instrprof.increment instrprof.timestamp',
  'void(ptr i64 i32 i32 i64)': 'instrprof.increment.step',
  'void(ptr i64 i32)': 'instrprof.mcdc.parameters',
  'void(ptr i64 i32 ptr)': 'instrprof.mcdc.tvbitmap.update',
  'void(ptr i64 i64 i32 i32)': 'instrprof.value.profile',
  'void(ptr i64! pointer)': 'invariant.end',
  'ptr(i64! pointer)': 'invariant.start',
  'i1(any)': 'is.constant',
  'i1x$0(fp i32!)': 'is.fpclass',
  'pointer($0)': 'launder.invariant.group strip.invariant.group threadlocal.address',
  'fp($0 int)': 'ldexp powi',
  'void(pointer)': 'lifetime.end lifetime.start stackrestore va_end va_start',
  'ptr(ptr int)': 'load.relative',
  'ptr(ptr ptr i32!)': 'localrecover',
  'i1(int)': 'loop.decrement test.set.loop.iterations',
  'vector(ptr ptr i64!)': 'loop.dependence.raw.mask loop.dependence.war.mask',
  'void(vector ptr i1x$0)': 'masked.compressstore',
  'vector(ptr i1x$0 $0)': 'masked.expandload',
  'vector(any i1x$0 $0)': 'masked.gather',
  'vector(pointer i1x$0 $0)': 'masked.load',
  'void(vector any i1x$0)': 'masked.scatter',
  'void(vector pointer i1x$0)': 'masked.store',
  'vector(ptr int i1! i32! i32!)': 'matrix.column.major.load',
  'void(vector ptr int i1! i32! i32!)': 'matrix.column.major.store',
  'vector(vector vector i32! i32! i32!)': 'matrix.multiply',
  'vector($0 i32! i32!)': 'matrix.transpose',
  'void(pointer pointer int i1!)': 'memcpy memcpy.inline memmove',
  'void(pointer pointer int i32!)': 'memcpy.element.unordered.atomic memmove.element.unordered.atomic',
  'void(pointer i8 int i1!)': 'memset memset.inline',
  'void(pointer i8 int i32!)': 'memset.element.unordered.atomic',
  '{$0 $0}(fp)': 'modf sincos sincospi',
  'int(pointer i1! i1! i1!)': 'objectsize',
  'void(i32)': 'pcmarker set.rounding',
  'void(pointer i32! i32! i32!)': 'prefetch',
  'pointer(pointer i32! i32!)': 'preserve.array.access.index preserve.struct.access.index',
  'pointer(pointer i32!)': 'preserve.union.access.index',
  'pointer($0 i64 i1!)': 'protected.field.ptr',
  'void(i64 i64 i32 i64)': 'pseudoprobe',
  'pointer($0 pointer $1 i32 $1)': 'ptr.annotation',
  'i64(i64 i32! i64)': 'ptrauth.auth ptrauth.sign',
  'i64(i64 i64)': 'ptrauth.blend ptrauth.sign.generic',
  'i64(i64 i32! i64 i32! i64)': 'ptrauth.resign',
  'i64(i64 i32!)': 'ptrauth.strip',
  'any($0 int)': 'ptrmask',
  'i1(ptr metadata)': 'public.type.test type.test',
  'i64()': 'readcyclecounter readsteadycounter',
  '{int i1x$0}($0 $0)': `
    sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow umul.with.overflow usub.with.overflow`,
  'int(int $1)': 'scmp ucmp',
  'int($0 $0 i32!)': 'sdiv.fix sdiv.fix.sat smul.fix smul.fix.sat udiv.fix udiv.fix.sat umul.fix umul.fix.sat',
  'void(int)': 'set.fpenv set.fpmode set.loop.iterations',
  'vector()': 'stepvector',
  '{int i1}($0)': 'test.start.loop.iterations',
  '{ptr i1}(ptr i32 metadata)': 'type.checked.load type.checked.load.relative',
  'void(i8!)': 'ubsantrap',
  'void(pointer $0)': 'va_copy',
  'void(pointer pointer $1 i32 $1)': 'var.annotation',
  '{_ _}(vector)': 'vector.deinterleave2',
  '{_ _ _}(vector)': 'vector.deinterleave3',
  '{_ _ _ _}(vector)': 'vector.deinterleave4',
  '{_ _ _ _ _}(vector)': 'vector.deinterleave5',
  '{_ _ _ _ _ _}(vector)': 'vector.deinterleave6',
  '{_ _ _ _ _ _ _}(vector)': 'vector.deinterleave7',
  '{_ _ _ _ _ _ _ _}(vector)': 'vector.deinterleave8',
  'vector(vector i64!)': 'vector.extract',
  'vector($0 vector i64!)': 'vector.insert',
  'vector(_ _)': 'vector.interleave2',
  'vector(_ _ _)': 'vector.interleave3',
  'vector(_ _ _ _)': 'vector.interleave4',
  'vector(_ _ _ _ _)': 'vector.interleave5',
  'vector(_ _ _ _ _ _)': 'vector.interleave6',
  'vector(_ _ _ _ _ _ _)': 'vector.interleave7',
  'vector(_ _ _ _ _ _ _ _)': 'vector.interleave8',
  '$0(vector vector)': 'vector.partial.reduce.add',
  '$0(fp fp)': 'vector.partial.reduce.fadd',
  'lane$0(vector)': `
    vector.reduce.add vector.reduce.and vector.reduce.fmax vector.reduce.fmaximum vector.reduce.fmin vector.reduce.fminimum
    vector.reduce.mul vector.reduce.or vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.xor`,
  'lane$0(lane$0 vector)': 'vector.reduce.fadd vector.reduce.fmul',
  'vector($0)': 'vector.reverse',
  'vector($0 $0 i32!)': 'vector.splice.left vector.splice.right vector.splice',
  'vector($0 i1 i1x$0 i32)': 'vp.abs',
  'vector($0 $0 i1x$0 i32)': `
    vp.add vp.and vp.ashr vp.copysign vp.fadd vp.fdiv vp.fmul vp.frem vp.fsub vp.lshr vp.maximum vp.maxnum vp.minimum vp.minnum vp.mul
    vp.or vp.sadd.sat vp.sdiv vp.shl vp.smax vp.smin vp.srem vp.ssub.sat vp.sub vp.uadd.sat vp.udiv vp.umax vp.umin vp.urem vp.usub.sat
    vp.xor`,
  'vector($0 i1! i1x$0 i32)': 'vp.ctlz vp.cttz',
  'int(vector i1! i1x$1 i32)': 'vp.cttz.elts',
  'i1x$0(vector $0 metadata i1x$0 i32)': 'vp.fcmp vp.icmp',
  'vector($0 $0 $0 i1x$0 i32)': 'vp.fma vp.fmuladd vp.fshl vp.fshr',
  'vector(vector i1x$0 i32)': `
    vp.fpext vp.fptosi vp.fptoui vp.fptrunc vp.inttoptr vp.llrint vp.lrint vp.ptrtoint vp.sext vp.sitofp vp.trunc vp.uitofp vp.zext`,
  'vector(any i1x$0 i32)': 'vp.gather',
  'i1x$0(vector i32! i1x$0 i32)': 'vp.is.fpclass',
  'vector(pointer i1x$0 i32)': 'vp.load',
  '{vector i32}(pointer i1x$0 i32)': 'vp.load.ff',
  'vector(i1x$0 $0 $0 i32)': 'vp.merge vp.select',
  'lane$0(lane$0 vector i1x$0 i32)': `
    vp.reduce.add vp.reduce.and vp.reduce.fadd vp.reduce.fmax vp.reduce.fmaximum vp.reduce.fmin vp.reduce.fminimum vp.reduce.fmul
    vp.reduce.mul vp.reduce.or vp.reduce.smax vp.reduce.smin vp.reduce.umax vp.reduce.umin vp.reduce.xor`,
  'void(vector any i1x$0 i32)': 'vp.scatter',
  'void(vector pointer i1x$0 i32)': 'vp.store',
  'void(metadata int)': 'write_register',
  'void(ptr i64)': 'xray.customevent',
  'void(i64 ptr i64)': 'xray.typedevent',
};

/** Signatures with another number of parameters, which LLVM still reads and converts. */
const FORMER_NAMES_BY_SIGNATURE = {
  'int($0)': 'ctlz cttz',
  'void(_ pointer)': 'lifetime.start lifetime.end',
  'void(pointer pointer int _ i1!)': 'memcpy memmove',
  'void(pointer i8 int _ i1!)': 'memset',
  'int(pointer i1!)': 'objectsize',
  'int(pointer i1! i1!)': 'objectsize',
  'vector(pointer int! i1x$0 $0)': 'masked.load',
  'vector(any int! i1x$0 $0)': 'masked.gather',
  'void(vector pointer int! i1x$0)': 'masked.store',
  'void(vector any int! i1x$0)': 'masked.scatter',
  'any(_ _ _ _)': 'ptr.annotation',
  'void(_ _ _ _)': 'var.annotation dbg.value',
  'any(ptr i1)': 'coro.end',
};

export interface IntrinsicSignature {
  /** Without `llvm.` and the suffixes that spell its types. */
  readonly name: string;
  /** Empty for `void`; several for a struct. */
  readonly results: readonly string[];
  /** Without their `!`. */
  readonly parameters: readonly string[];
  /** The indices of the parameters that take only a literal. */
  readonly immediates: readonly number[];
  readonly isVariadic: boolean;
  /** LLVM builds a new call from one of this form, and is lax about the old. */
  readonly isFormer: boolean;
}

export const isChosenType = (pattern: string): boolean => /^(?:int|fp|vector|pointer|any)$/.test(pattern);

let spellings: Map<string, string[]> | undefined;

function spellingsByName(): Map<string, string[]> {
  if (spellings !== undefined) return spellings;
  spellings = new Map();
  for (const [spelling, names] of [NAMES_BY_SIGNATURE, FORMER_NAMES_BY_SIGNATURE].flatMap(table => Object.entries(table))) {
    for (const name of names.trim().split(/\s+/)) spellings.set(name, [...(spellings.get(name) ?? []), spelling]);
  }
  return spellings;
}

/** Without `llvm.`. */
export const intrinsicNames = (): string[] => [...spellingsByName().keys()];

function read(name: string, spelling: string, isFormer: boolean): IntrinsicSignature {
  const [results, parameters] = spelling.split('(').map(part => part.match(/[\w$!]+/g) ?? []);
  return {
    name,
    results: results.filter(result => result !== 'void'),
    isVariadic: spelling.includes('...'),
    isFormer,
    parameters: parameters.map(parameter => parameter.replace('!', '')),
    immediates: parameters.flatMap((parameter, i) => (parameter.endsWith('!') ? [i] : [])),
  };
}

const TYPE_SUFFIX = /^(?:(?:nx)?v\d+)?(?:[ifpa]\d|bf16|ppcf128|sl?_|isVoid$)/;

/** The signatures that `@symbol` may have, the current one first. None for a name that is not in the table. */
export function intrinsicSignatures(symbol: string): IntrinsicSignature[] {
  const parts = symbol.split('.'),
    table = spellingsByName();
  if (parts.shift() !== 'llvm') return [];
  const suffix = table.has(parts.join('.')) ? -1 : parts.findIndex(part => TYPE_SUFFIX.test(part));
  const name = (suffix < 0 ? parts : parts.slice(0, suffix)).join('.');
  const signatures = table.get(name)?.map((spelling, i) => read(name, spelling, i > 0)) ?? [];
  return signatures.filter(({ results, parameters }) => suffix < 0 || [...results, ...parameters].some(isChosenType));
}

const TARGET_PREFIX = /^llvm\.(?:aarch64|amdgcn|arm|bpf|dx|hexagon|loongarch|mips|nvvm|ppc|r600|riscv|s390|spv|ve|wasm|x86|xcore)\./;
const FORMER_PREFIX = /^llvm\.(?:experimental\.|invariant\.group\.barrier|flt\.rounds|dbg\.addr|stackprotectorcheck)/;

const isTargetIntrinsic = (symbol: string): boolean => TARGET_PREFIX.test(symbol);

/** Names that are not in the table, but that LLVM may know or convert: those of the targets, and those that were renamed or dropped. */
export const isUnlistedIntrinsic = (symbol: string): boolean =>
  isTargetIntrinsic(symbol) || (FORMER_PREFIX.test(symbol) && intrinsicSignatures(symbol).length === 0);

/** Families that are gone, and whose calls LLVM still converts. */
const FORMER_FAMILIES = ['flt', 'stackprotectorcheck'];

let families: ReadonlySet<string> | undefined;

/** False only where LLVM surely has no intrinsic of this name, and never had. */
export function mayBeIntrinsic(symbol: string): boolean {
  const [prefix, family] = symbol.split('.', 2);
  if (prefix !== 'llvm' || family === undefined) return false;
  families ??= new Set([...FORMER_FAMILIES, ...intrinsicNames().map(name => name.split('.', 1)[0])]);
  return families.has(family) || isTargetIntrinsic(symbol);
}
