import { type Type, TypeKind, isAggregate, isScalable } from './types';

export const enum Trait {
  None = 0,
  Unsized = 1,
  /** It is, or holds, a scalable vector. */
  Scalable = 2,
  /** It holds a struct whose definition cannot be read, so nothing else is known. */
  Unknown = 4,
  /** It holds a struct that holds itself. Nothing else is known then either. */
  Endless = 8,
}

const partsOf = (type: Type): readonly Type[] => (type.kind === TypeKind.Array ? [type.element] : type.members);

function scalarTraits(type: Type): number {
  if (type.kind <= TypeKind.Token || type.kind === TypeKind.Function) return Trait.Unsized;
  return isScalable(type) ? Trait.Scalable : Trait.None;
}

function combine(type: Type, parts: readonly Type[]): number {
  let all: number = type.isUnknown ? Trait.Unknown : type.opaque ? Trait.Unsized : Trait.None;
  for (let i = 0; i < parts.length; i++) all |= traitsOf(parts[i]);
  if (all >= Trait.Unknown) return all & Trait.Endless || Trait.Unknown;
  const isMixed = all & Trait.Scalable && type.kind === TypeKind.Struct && !parts.every(part => part === parts[0] && isScalable(part));
  return isMixed ? all | Trait.Unsized : all;
}

/** A set of `Trait`s. */
export const traitsOf = (type: Type): number => (type.traits >= 0 ? type.traits : findTraits(type));

/** Named structs may nest to any depth, so it walks them with a stack. */
function findTraits(root: Type): number {
  if (!isAggregate(root)) return (root.traits = scalarTraits(root));
  // A type counts as endless while it is on the stack, which is right for any part that meets it there.
  root.traits = Trait.Endless;
  for (const stack = [{ type: root, parts: partsOf(root), next: 0 }]; stack.length > 0;) {
    const top = stack[stack.length - 1];
    if (top.next === top.parts.length) {
      top.type.traits = combine(top.type, top.parts);
      root.table.withTraits.push(top.type);
      stack.pop();
      continue;
    }
    const part = top.parts[top.next++];
    if (part.traits < 0 && isAggregate(part)) {
      part.traits = Trait.Endless;
      stack.push({ type: part, parts: partsOf(part), next: 0 });
    }
  }
  return root.traits;
}

export const isUnsized = (type: Type): boolean => (traitsOf(type) & Trait.Unsized) !== 0;

/** A target type of no target that LLVM knows. It can be passed around, but has no place in memory. */
export const isForeignTargetType = ({ kind, name }: Type): boolean =>
  kind === TypeKind.Target && !/^target\("(?:spirv|aarch64|riscv|dx|amdgcn|wasm|llvm)\./.test(name);

/** Every struct of a ring asks, so a longer search would be quadratic. */
const MOST_SEARCHED = 100;

export function holdsItself(struct: Type): boolean {
  if (traitsOf(struct) !== Trait.Endless) return false;
  const reached = new Set(struct.members.filter(member => traitsOf(member) === Trait.Endless));
  for (const type of reached) {
    if (reached.size < MOST_SEARCHED) for (const part of partsOf(type)) if (traitsOf(part) === Trait.Endless) reached.add(part);
  }
  return reached.has(struct);
}
