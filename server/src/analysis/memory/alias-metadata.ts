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
  return (
    a.operands.length === b.operands.length &&
    a.operands.slice(0, 4).every((operand, i) => {
      const other = b.operands[i];
      return typeof operand === 'string' || typeof other === 'string'
        ? operand === other
        : looksAlike(nodeIn(operand, module), nodeIn(other, module), module, depth - 1);
    })
  );
}

/** Whether an access along `outer` may touch what one along `inner` does. */
const meets = (outer: readonly PathStep[], [inner]: readonly PathStep[], module: Module): boolean =>
  outer.some(({ type, offset }) => looksAlike(type, inner.type, module) && (type !== inner.type || offset === inner.offset));

export class AliasMetadata {
  private readonly paths = new Map<MetadataNode | number, PathStep[] | undefined>();

  constructor(private readonly module: Module) {}

  /** Whether the types of two accesses rule out that they overlap. */
  separatesTypes(a: Instruction, b: Instruction): boolean {
    const x = this.pathOf(a),
      y = x && this.pathOf(b);
    if (x === undefined || y === undefined || x.at(-1)!.type !== y.at(-1)!.type) return false;
    return (
      !meets(x, y, this.module) &&
      !meets(y, x, this.module) &&
      x.length > 1 &&
      y.length > 1 &&
      !this.isAncestor(a, y) &&
      !this.isAncestor(b, x)
    );
  }

  /** Whether scopes rule it out. They hold only within one execution of the code that declares them. */
  separatesScopes(a: Instruction, b: Instruction): boolean {
    return this.excludes(a, b) || this.excludes(b, a);
  }

  /** Whether an access is of the most general type that it shares with the other, as one of `char` is. */
  private isAncestor(access: Instruction, path: readonly PathStep[]): boolean {
    const { operands } = attachedNode(access, 'tbaa', this.module)!,
      base = nodeIn(operands[0], this.module)!;
    return base === nodeIn(operands[1], this.module) && path.some(({ type }) => looksAlike(type, base, this.module));
  }

  private pathOf(access: Instruction): PathStep[] | undefined {
    const key = attachmentOf(access, 'tbaa')?.node;
    if (key === undefined) return undefined;
    if (!this.paths.has(key)) {
      const tag = nodeIn(key, this.module);
      this.paths.set(key, tag && pathOf(tag, this.module));
    }
    return this.paths.get(key);
  }

  /** Whether, in some domain, all scopes of `inside` are among those that `outside` does not alias. */
  private excludes(inside: Instruction, outside: Instruction): boolean {
    const { module } = this,
      listOf = (instruction: Instruction, kind: string): (MetadataNode | undefined)[] =>
        attachedNode(instruction, kind, module)
          ?.operands.slice(0, MOST_STEPS + 1)
          .map(operand => nodeIn(operand, module)) ?? [];
    if (attachmentOf(inside, 'alias.scope') === undefined || attachmentOf(outside, 'noalias') === undefined) return false;
    const scopes = listOf(inside, 'alias.scope'),
      excluded = listOf(outside, 'noalias');
    const domains = scopes.map(scope => nodeIn(scope?.operands[1], module));
    if (scopes.length > MOST_STEPS || domains.includes(undefined)) return false;
    return domains.some(domain => scopes.every((scope, i) => !looksAlike(domains[i], domain, module) || excluded.includes(scope)));
  }
}
