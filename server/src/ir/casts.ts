/** Which types each cast converts between. */
import { Op } from './opcodes';
import { type Type, TypeKind, addressSpaceOf, isAggregate, isVector } from './types';

export const sameShape = (a: Type, b: Type): boolean =>
  isVector(a) ? isVector(b) && a.count === b.count && a.variant === b.variant : !isVector(b);

const sizeOf = (type: Type): number =>
  type.kind === TypeKind.Mmx ? 64 : type.kind === TypeKind.Amx ? 8192 : type.scalar.bits * (isVector(type) ? type.count : 1);

export function isValidCast(op: Op, from: Type, to: Type): boolean {
  const a = from.scalar,
    b = to.scalar;
  const between = (source: TypeKind, target: TypeKind): boolean => a.kind === source && b.kind === target && sameShape(from, to);
  switch (op) {
    case Op.Trunc:
      return between(TypeKind.Integer, TypeKind.Integer) && a.bits > b.bits;
    case Op.ZExt:
    case Op.SExt:
      return between(TypeKind.Integer, TypeKind.Integer) && a.bits < b.bits;
    case Op.FPTrunc:
      return between(TypeKind.Float, TypeKind.Float) && a.bits > b.bits;
    case Op.FPExt:
      return between(TypeKind.Float, TypeKind.Float) && a.bits < b.bits;
    case Op.FPToUI:
    case Op.FPToSI:
      return between(TypeKind.Float, TypeKind.Integer);
    case Op.UIToFP:
    case Op.SIToFP:
      return between(TypeKind.Integer, TypeKind.Float);
    case Op.PtrToInt:
    case Op.PtrToAddr:
      return between(TypeKind.Pointer, TypeKind.Integer);
    case Op.IntToPtr:
      return between(TypeKind.Integer, TypeKind.Pointer);
    case Op.AddrSpaceCast:
      return between(TypeKind.Pointer, TypeKind.Pointer) && addressSpaceOf(from) !== addressSpaceOf(to);
  }
  if (a.kind === TypeKind.Pointer || b.kind === TypeKind.Pointer) {
    if (a.kind === TypeKind.Byte || b.kind === TypeKind.Byte) return true;
    const lanesOf = (type: Type): number => (isVector(type) ? (type.variant ? -type.count : type.count) : 1);
    return a === b && lanesOf(from) === lanesOf(to);
  }
  if (isAggregate(from) || isAggregate(to)) return false;
  return sizeOf(from) === sizeOf(to) && (isVector(from) && from.variant) === (isVector(to) && to.variant);
}
