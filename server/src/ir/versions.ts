/**
 * What each version of LLVM has. A spelling shows that a file's LLVM is at least the version that brought it in, and a
 * fix writes nothing newer than the file shows.
 */
import type { IntrinsicName } from './intrinsics';
import { Feature, type Module } from './module';
import { Flag, Op } from './opcodes';

/** Stands for 3.7, where today's syntax begins. */
export const OLDEST_VERSION = 3;
/** The last release whose language irlens knows in full. It knows some of the next. */
export const LATEST_VERSION = 23;
/** For a file that shows nothing, not even a pointer. */
const DEFAULT_VERSION = 14;
const NVVM_VERSION = 7;

/** The last version in which typed pointers were the rule. */
export const TYPED_POINTERS_VERSION = 14;
const OPAQUE_POINTERS_VERSION = 15;
export const SPLAT_VERSION = 18;
export const DEBUG_RECORDS_VERSION = 19;
/** Brought `f0x…`, `+inf` and decimals that round. */
export const FLOAT_LITERALS_VERSION = 23;
export const BYTE_TYPES_VERSION = 23;

/** Turns lists of names by version into the version of each name. */
const byName = (lists: Readonly<Record<number, string>>): ReadonlyMap<string, number> =>
  new Map(Object.entries(lists).flatMap(([version, names]) => names.split(/\s+/).map(name => [name, Number(version)] as const)));

/** Opcodes, constants, attributes and other words. */
const KEYWORD_VERSIONS = byName({
  8: 'fneg speculative_load_hardening',
  9: 'callbr immarg nofree nosync willreturn',
  10: 'freeze',
  11: 'noundef nomerge null_pointer_is_valid preallocated',
  12: 'poison mustprogress byref nocallback hot noprofile',
  13: 'elementtype swiftasync vscale_range nosanitize_coverage',
  14: 'disable_sanitizer_instrumentation',
  15: 'allocalign allockind allocptr fn_ret_thunk_extern nosanitize_bounds presplitcoroutine',
  16: 'memory skipprofile uinc_wrap udec_wrap',
  17: 'nofpclass',
  18: 'dead_on_unwind writable optdebug',
  19: 'range initializes',
  20: 'usub_cond usub_sat noext sanitize_type',
  21: 'captures dead_on_return fmaximum fminimum',
  22: 'nocreateundeforpoison ptrtoaddr',
  23: 'denormal_fpenv nooutline flatten noipa nofreeobj prefalign fmaximumnum fminimumnum',
  24: 'bitinsert bitextract',
});

/** Without the `llvm.` and the types. */
const INTRINSIC_VERSIONS = byName({
  4: 'bitreverse canonicalize',
  // Until then, these took their alignment as an argument.
  7: 'memcpy memmove memset fshl fshr launder.invariant.group strip.invariant.group',
  8: 'sadd.sat uadd.sat ssub.sat usub.sat minimum maximum is.constant smul.fix',
  9: 'lround llround lrint llrint umul.fix smul.fix.sat',
  10: 'ptrmask umul.fix.sat',
  11: 'roundeven memcpy.inline vscale expect.with.probability get.active.lane.mask',
  12: `abs smax smin umax umin sshl.sat ushl.sat fptosi.sat fptoui.sat experimental.noalias.scope.decl vector.reduce.add
    vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smax vector.reduce.smin vector.reduce.umax
    vector.reduce.umin vector.reduce.fadd vector.reduce.fmul vector.reduce.fmax vector.reduce.fmin`,
  13: 'arithmetic.fence',
  15: 'is.fpclass memset.inline vector.insert vector.extract',
  17: 'ldexp frexp',
  18: 'exp10',
  19: 'scmp ucmp tan asin acos atan sinh cosh tanh vector.reverse vector.interleave2 vector.deinterleave2',
  20: 'minimumnum maximumnum atan2 sincos stepvector',
  21: 'modf',
});

/** The first version that no longer reads each of these as a constant expression. */
const EXPRESSION_REMOVALS = byName({
  15: 'extractvalue insertvalue udiv sdiv urem srem fadd fsub fmul fdiv frem',
  16: 'fneg',
  17: 'select',
  18: 'and or lshr ashr zext sext fptrunc fpext fptoui fptosi uitofp sitofp',
  19: 'icmp fcmp shl',
  21: 'mul',
});

export const versionOfKeyword = (word: string): number => KEYWORD_VERSIONS.get(word) ?? OLDEST_VERSION;
export const versionOfIntrinsic = (name: IntrinsicName): number => INTRINSIC_VERSIONS.get(name) ?? OLDEST_VERSION;
export const versionWithoutExpression = (opcode: string): number => EXPRESSION_REMOVALS.get(opcode) ?? Infinity;

/** By opcode, the flags that it did not always take, newest first. */
const FLAG_VERSIONS: (readonly (readonly [flags: number, version: number])[] | undefined)[] = [];
// prettier-ignore
for (const [op, flags, version] of [
  [Op.Select, Flag.Fast, 9], [Op.Phi, Flag.Fast, 10], [Op.Or, Flag.Disjoint, 18], [Op.ZExt, Flag.NNeg, 18], [Op.Trunc, Flag.Wrap, 19],
  [Op.UIToFP, Flag.NNeg, 19], [Op.GetElementPtr, Flag.Nuw | Flag.Nusw, 19], [Op.ICmp, Flag.SameSign, 20], [Op.FPTrunc, Flag.Fast, 20],
  [Op.FPExt, Flag.Fast, 20], [Op.UIToFP, Flag.Fast, 23], [Op.SIToFP, Flag.Fast, 23], [Op.Load, Flag.Elementwise, 23],
  [Op.Store, Flag.Elementwise, 23], [Op.AtomicRMW, Flag.Elementwise, 23],
]) FLAG_VERSIONS[op] = [[flags, version], ...(FLAG_VERSIONS[op] ?? [])];

/** `inbounds` implies `nusw`, which is then not written. */
const writtenFlags = (flags: number): number => (flags & Flag.InBounds ? flags & ~Flag.Nusw : flags);

/** Those of `flags` that a version cannot read on this opcode. */
export function flagsNewerThan(version: number, op: Op, flags: number): number {
  let newer = 0;
  for (const [some, since] of FLAG_VERSIONS[op] ?? []) if (version < since) newer |= some;
  return newer & writtenFlags(flags);
}

export function versionOfFlags(op: Op, flags: number): number {
  const entries = FLAG_VERSIONS[op];
  if (entries === undefined) return OLDEST_VERSION;
  for (let i = 0; i < entries.length; i++) if (entries[i][0] & writtenFlags(flags)) return entries[i][1];
  return OLDEST_VERSION;
}

/** The `Feature`s take the low bits of a unit's `features`, and the versions from this one on take the rest. */
const FIRST_RECORDED_VERSION = 8;
const EVIDENCE_SHIFT = 4;

/** The bit of a unit's `features` that stands for a spelling of this version. */
export const evidenceOf = (version: number): number => (version < FIRST_RECORDED_VERSION ? 0 : 1 << (version + EVIDENCE_SHIFT));

function versionOfSpellings(features: number): number {
  const highest = 31 - Math.clz32(features) - EVIDENCE_SHIFT;
  return Math.max(
    highest < FIRST_RECORDED_VERSION ? OLDEST_VERSION : highest,
    features & Feature.OpaquePointers ? OPAQUE_POINTERS_VERSION : OLDEST_VERSION,
    // No LLVM prints such decimals together with typed pointers, so there they are a front end's mistake.
    (features & (Feature.RoundedDecimals | Feature.TypedPointers)) === Feature.RoundedDecimals ? FLOAT_LITERALS_VERSION : OLDEST_VERSION,
  );
}

export interface InferredVersion {
  readonly major: number;
  /** With `spellings`, the file's LLVM is at least this one. With `default`, the file shows nothing. */
  readonly basis: 'setting' | 'ident' | 'spellings' | 'target' | 'default';
}

export const isDxil = ({ layout }: Module): boolean => layout.isDxil;

/** An ident names the compiler that made the file, but a later `opt` may have printed it. So newer spellings win. */
export function inferVersion(module: Module): InferredVersion {
  const { features, chosenVersion, identVersion } = module;
  if (chosenVersion !== undefined) return { major: chosenVersion, basis: 'setting' };
  const spelled = versionOfSpellings(features);
  const ofTarget = isDxil(module) ? OLDEST_VERSION : features & Feature.Nvvm ? NVVM_VERSION : 0;
  if (ofTarget >= spelled) return { major: ofTarget, basis: 'target' };
  if (identVersion >= spelled) return { major: identVersion, basis: 'ident' };
  const mayBeOld = ofTarget > 0 || identVersion > 0 || (features & Feature.TypedPointers) !== 0;
  return mayBeOld || spelled > DEFAULT_VERSION ? { major: spelled, basis: 'spellings' } : { major: DEFAULT_VERSION, basis: 'default' };
}

export const versionOf = (module: Module): number => inferVersion(module).major;

export const versionName = (major: number): string => (major === OLDEST_VERSION ? '3.7' : String(major));

export const hasKeyword = (module: Module, word: string): boolean => versionOfKeyword(word) <= versionOf(module);

/** Whether a fix may bring in a call to an intrinsic that the file does not declare. */
export function hasIntrinsic(module: Module, name: IntrinsicName): boolean {
  // The compilers of DXIL and of typed-pointer NVVM take only a few of the intrinsics of their LLVM.
  if (isDxil(module) || (module.features & (Feature.Nvvm | Feature.OpaquePointers)) === Feature.Nvvm) return false;
  return versionOfIntrinsic(name) <= versionOf(module);
}

/** Apple numbers its compilers in its own way. */
const IDENT = /(?<!Apple )\b(?:clang|flang|flang-new) version (\d{1,3})\./;

/** The version of LLVM that an entry of `!llvm.ident` names, or 0. */
export const versionInIdent = (text: string): number => Number(IDENT.exec(text)?.[1] ?? 0);
