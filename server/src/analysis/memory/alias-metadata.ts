/** What `!tbaa`, `!alias.scope` and `!noalias` promise. Metadata of an unexpected shape promises nothing. */
import type { MetadataNode } from '../../ir/metadata';
import type { Module } from '../../ir/module';
import { type Instruction, attachmentOf } from '../../ir/values';
import { attachedNode, integerOperand, nodeIn } from '../metadata-operands';

const MOST_STEPS = 64;

/** A type on the way from an access's base type up to the root, with the access's offset in it. */
interface PathStep {
  readonly type: MetadataNode;
  readonly offset: bigint;
}

function pathOf(tag: MetadataNode, module: Module): PathStep[] | undefined {
  const path: PathStep[] = [];
  let type = nodeIn(tag.operands[0], module),
    offset = integerOperand(tag.operands[2])?.bits;
  while (type !== undefined && offset !== undefined && path.length < MOST_STEPS) {
    const { operands } = type;
    path.push({ type, offset });
    if (operands.length < 2) return path;
    // The newer format starts with the parent instead of the name.
    if (typeof operands[0] !== 'string') return undefined;
    let field = 1;
    while (field + 3 < operands.length && (integerOperand(operands[field + 3])?.bits ?? offset + 1n) <= offset) field += 2;
    offset -= integerOperand(operands[field + 1])?.bits ?? 0n;
    type = nodeIn(operands[field], module);
  }
  return undefined;
}

/** LLVM merges nodes with equal operands, so two that look alike as far as they are compared may be one. */
function looksAlike(a: MetadataNode | undefined, b: MetadataNode | undefined, module: Module, depth = 3): boolean {
  if (a === b || a === undefined || b === undefined || depth === 0) return true;
  if (a.operands.length !== b.operands.length) return false;
  for (let i = 0; i < a.operands.length && i < 4; i++) {
    const x = a.operands[i];
    const y = b.operands[i];
    const isText = typeof x === 'string' || typeof y === 'string';
    if (isText ? x !== y : !looksAlike(nodeIn(x, module), nodeIn(y, module), module, depth - 1)) return false;
  }
  return true;
}

/** Whether an access along `outer` may touch what one along `inner` does. */
function meets(outer: readonly PathStep[], { 0: inner }: readonly PathStep[], module: Module): boolean {
  for (let i = 0; i < outer.length; i++) {
    const { type, offset } = outer[i];
    if (type === inner.type ? offset === inner.offset : looksAlike(type, inner.type, module)) return true;
  }
  return false;
}

/** A `!tbaa` tag that has the expected shape. */
interface Tag {
  readonly path: readonly PathStep[];
  /** Whether it accesses its base type as a whole. */
  readonly isScalar: boolean;
}

/** Whether an access is of the most general type that it shares with the other, as one of `char` is. */
function isAncestor({ path: { 0: own }, isScalar }: Tag, { path }: Tag, module: Module): boolean {
  if (!isScalar) return false;
  for (let i = 0; i < path.length; i++) if (looksAlike(path[i].type, own.type, module)) return true;
  return false;
}

export class AliasMetadata {
  /** Null for a tag of another shape. */
  private readonly tags = new Map<MetadataNode | number, Tag | null>();

  constructor(private readonly module: Module) {}

  /** Whether the types of two accesses rule out that they overlap. */
  separatesTypes(a: Instruction, b: Instruction): boolean {
    const { module } = this;
    const x = this.tagOf(a);
    const y = x && this.tagOf(b);
    if (x === null || y === null || x === y || x.path.length === 1 || y.path.length === 1) return false;
    if (x.path[x.path.length - 1].type !== y.path[y.path.length - 1].type) return false;
    return !meets(x.path, y.path, module) && !meets(y.path, x.path, module) && !isAncestor(x, y, module) && !isAncestor(y, x, module);
  }

  /** Whether scopes rule it out. They hold only within one execution of the code that declares them. */
  separatesScopes(a: Instruction, b: Instruction): boolean {
    return this.excludes(a, b) || this.excludes(b, a);
  }

  private tagOf(access: Instruction): Tag | null {
    const key = attachmentOf(access, 'tbaa')?.node;
    if (key === undefined) return null;
    let tag = this.tags.get(key);
    if (tag === undefined) {
      const node = nodeIn(key, this.module);
      const path = node && pathOf(node, this.module);
      tag = path === undefined ? null : { path, isScalar: path[0].type === nodeIn(node!.operands[1], this.module) };
      this.tags.set(key, tag);
    }
    return tag;
  }

  /** Whether, in some domain, all scopes of `inside` are among those that `outside` does not alias. */
  private excludes(inside: Instruction, outside: Instruction): boolean {
    if (attachmentOf(inside, 'alias.scope') === undefined || attachmentOf(outside, 'noalias') === undefined) return false;
    const { module } = this,
      listOf = (instruction: Instruction, kind: string): (MetadataNode | undefined)[] =>
        attachedNode(instruction, kind, module)
          ?.operands.slice(0, MOST_STEPS + 1)
          .map(operand => nodeIn(operand, module)) ?? [];
    const scopes = listOf(inside, 'alias.scope'),
      excluded = listOf(outside, 'noalias');
    const domains = scopes.map(scope => nodeIn(scope?.operands[1], module));
    if (scopes.length > MOST_STEPS || domains.includes(undefined)) return false;
    return domains.some(domain => scopes.every((scope, i) => !looksAlike(domains[i], domain, module) || excluded.includes(scope)));
  }
}
