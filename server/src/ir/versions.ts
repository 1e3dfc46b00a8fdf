/** Which version of LLVM a file needs at least, going by the spellings in it. A fix writes nothing newer. */
import type { AttributeName } from './attributes';
import type { IntrinsicName } from './intrinsics';
import { Feature, type Module } from './module';
import { Flag, Op } from './opcodes';

const OLDEST_VERSION = 14;
export const DEBUG_RECORDS_VERSION = 19;
export const SPLAT_VERSION = 18;

/** The bit of a unit's `features` that stands for a spelling of this version. The `Feature`s lie below these bits. */
export const evidenceOf = (version: number): number => (version > OLDEST_VERSION ? 1 << version : 0);

export function versionOf({ features }: Module): number {
  const implied = features & Feature.SplatConstants ? SPLAT_VERSION : features & Feature.OpaquePointers ? 15 : OLDEST_VERSION;
  return Math.max(implied, 31 - Math.clz32(features));
}

/** Those of `flags` that a version cannot read on this opcode. */
export function flagsNewerThan(version: number, op: Op, flags: number): number {
  switch (op) {
    case Op.Or:
    case Op.ZExt:
      return version < 18 ? flags : 0;
    case Op.Trunc:
    case Op.UIToFP:
      return version < 19 ? flags : 0;
    case Op.GetElementPtr:
      return version < 19 ? flags & (flags & Flag.InBounds ? Flag.Nuw : Flag.Nuw | Flag.Nusw) : 0;
    case Op.ICmp:
    case Op.FPTrunc:
    case Op.FPExt:
      return version < 20 ? flags : 0;
    default:
      return 0;
  }
}

export function versionOfFlags(op: Op, flags: number): number {
  if (flagsNewerThan(OLDEST_VERSION, op, flags) === 0) return OLDEST_VERSION;
  let version = 18;
  while (flagsNewerThan(version, op, flags) !== 0) version++;
  return version;
}

// prettier-ignore
const ATTRIBUTE_VERSIONS = new Map<AttributeName, number>([
  ['memory', 16], ['nofpclass', 17], ['dead_on_unwind', 18], ['writable', 18], ['range', 19], ['initializes', 19], ['captures', 21],
  ['dead_on_return', 21], ['nocreateundeforpoison', 22],
]);

export const versionOfAttribute = (name: AttributeName): number => ATTRIBUTE_VERSIONS.get(name) ?? OLDEST_VERSION;

// prettier-ignore
const INTRINSIC_VERSIONS = new Map<IntrinsicName, number>([
  ['is.fpclass', 15], ['memset.inline', 15], ['vector.insert', 15], ['vector.extract', 15], ['ldexp', 17], ['frexp', 17], ['exp10', 18],
  ['scmp', 19], ['ucmp', 19], ['tan', 19], ['asin', 19], ['acos', 19], ['atan', 19], ['sinh', 19], ['cosh', 19], ['tanh', 19],
  ['vector.reverse', 19], ['vector.interleave2', 19], ['vector.deinterleave2', 19], ['minimumnum', 20], ['maximumnum', 20],
  ['atan2', 20], ['sincos', 20], ['stepvector', 20], ['modf', 21],
]);

export const versionOfIntrinsic = (name: IntrinsicName): number => INTRINSIC_VERSIONS.get(name) ?? OLDEST_VERSION;
