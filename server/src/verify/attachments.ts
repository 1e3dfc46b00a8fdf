/** The shape of the metadata that instructions and globals carry. */
import { constantOperand, integerOperand } from '../analysis/metadata-operands';
import { signedValue } from '../ir/constants';
import { type GlobalDefinition, GlobalKind } from '../ir/globals';
import type { Attachment, MetadataNode } from '../ir/metadata';
import { Op, isCall } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Constant, type Instruction, attachmentOf } from '../ir/values';
import { quote, quoteType } from '../syntax/parser';
import type { Span } from '../syntax/problem';
import { type Checker, type Verdict, firstOf, isPowerOfTwo, unless } from './checker';

interface AttachmentRule {
  /** What it may be attached to, in words and as a test. */
  readonly place?: readonly [string, (instruction: Instruction) => boolean];
  /** A rule that depends on the node alone. */
  readonly shape?: (node: MetadataNode, checker: Checker) => Verdict;
  readonly fit?: (node: MetadataNode, instruction: Instruction) => Verdict;
  /** The same for all instructions that `fit` cannot tell apart. */
  readonly fitKey?: (instruction: Instruction) => string;
}

const isAccess = ({ op }: Instruction): boolean => op === Op.Load || op === Op.Store || op === Op.CmpXchg || op === Op.AtomicRMW;
const POINTER_LOAD = ['a load of a pointer', ({ op, type }: Instruction) => op === Op.Load && type.kind === TypeKind.Pointer] as const;

const sizeIn = ({ operands }: MetadataNode): Constant | undefined =>
  operands.length === 1 && integerOperand(operands[0])?.type.bits === 64 ? integerOperand(operands[0]) : undefined;

const DEREFERENCEABLE: AttachmentRule = {
  place: [
    'a `load` or `inttoptr` that gives a pointer',
    ({ op, type }) => (op === Op.Load || op === Op.IntToPtr) && type.kind === TypeKind.Pointer,
  ],
  shape: node => unless(sizeIn(node) !== undefined, 'the node must hold one `i64`'),
};

const RULES = new Map<string, AttachmentRule>(
  Object.entries<AttachmentRule>({
    tbaa: {
      place: ['a memory access or a `call`', user => isAccess(user) || user.op === Op.Call || user.op === Op.VAArg],
      shape: accessTagProblem,
    },
    range: {
      place: ['a load or a call', ({ op }) => op === Op.Load || op === Op.Call || op === Op.Invoke],
      fit: (node, { type }) => rangesProblem(node, type.scalar),
      fitKey: ({ type }) => `range ${type.scalar.id}`,
    },
    'noalias.addrspace': {
      place: ['a memory access or a `call`', user => isAccess(user) || user.op === Op.Call],
      fit: (node, { type }) => rangesProblem(node, type.table.integer(32)),
    },
    nonnull: { place: POINTER_LOAD, shape: node => unless(node.operands.length === 0, 'the node must be empty') },
    align: {
      place: POINTER_LOAD,
      shape: node => unless(isPowerOfTwo(Number(sizeIn(node)?.bits)), 'the node must hold one `i64`, a power of two'),
    },
    dereferenceable: DEREFERENCEABLE,
    dereferenceable_or_null: DEREFERENCEABLE,
    'invariant.group': { place: ['a load or a store', ({ op }) => op === Op.Load || op === Op.Store] },
    mmra: { place: ['a memory access, a fence or a call', user => isAccess(user) || user.op === Op.Fence || isCall(user.op)] },
    memprof: { place: ['a call', ({ op }) => isCall(op)], shape: node => unless(node.operands.length > 0, 'the node cannot be empty') },
    callsite: { place: ['a call', ({ op }) => isCall(op)], shape: node => unless(node.operands.length > 0, 'the node cannot be empty') },
    fpmath: {
      place: ['a floating-point result', ({ type }) => type.scalar.kind === TypeKind.Float || type.kind === TypeKind.Struct],
      shape: ({ operands }) => {
        const accuracy = constantOperand(operands[0]),
          isPositive = accuracy !== undefined && accuracy.bits > 0n && accuracy.bits < 0x7f800000n;
        return unless(operands.length === 1 && isPositive && accuracy.type.name === 'float', 'the node must hold one positive `float`');
      },
    },
    'alias.scope': { shape: scopeListProblem },
    noalias: { shape: scopeListProblem },
    'llvm.access.group': {
      shape: (node, checker) => {
        const isGroup = (group: MetadataNode | undefined): boolean =>
          group !== undefined && group.isDistinct && group.operands.length === 0;
        return unless(
          node.operands.every(operand => isGroup(checker.node(operand))),
          'an access group is a `distinct !{}`',
        );
      },
    },
    annotation: {
      shape: ({ operands }, checker) =>
        unless(
          operands.length > 0 && operands.every(operand => typeof operand === 'string' || checker.node(operand) !== undefined),
          'the node must hold strings',
        ),
    },
    prof: { fit: weightsProblem, fitKey: ({ op, blocks }) => `prof ${op} ${blocks.length}` },
  }),
);

export function checkAttachments(checker: Checker, instruction: Instruction): void {
  for (let attachment = instruction.attachments; attachment !== undefined; attachment = attachment.next) {
    const { kind, node } = attachment,
      rule = RULES.get(kind);
    // Of two attachments of a kind, the one written last counts.
    if (rule === undefined || (attachment !== instruction.attachments && attachmentOf(instruction, kind) !== attachment)) continue;
    if (rule.place !== undefined && !rule.place[1](instruction)) {
      checker.report('verify/metadata', `${quote(`!${kind}`)} belongs on ${rule.place[0]}`, instruction);
      continue;
    }
    const memoKey = rule.shape === undefined ? rule.fitKey?.(instruction) : kind;
    if (memoKey === undefined || !checker.hasPassed(node, memoKey)) judge(checker, instruction, attachment, rule, memoKey);
  }
}

function judge(checker: Checker, user: Instruction, { kind, node }: Attachment, { shape, fit }: AttachmentRule, memoKey?: string): void {
  if (shape !== undefined) checker.judgeMetadata(node, user, built => about(kind, shape(built, checker)), memoKey);
  else if (fit !== undefined) checker.judgeMetadata(node, user, built => about(kind, fit(built, user)), memoKey);
}

const about = (kind: string, verdict: Verdict): Verdict => verdict && `in ${quote(`!${kind}`)}, ${verdict}`;

export function checkGlobalAttachments(checker: Checker, global: GlobalDefinition, name: Span): void {
  const { layout, types } = checker.source.module,
    isFunction = global.kind === GlobalKind.Function;
  for (let attachment = global.attachments; attachment !== undefined; attachment = attachment.next) {
    const { kind, node } = attachment,
      judge = (rule: (node: MetadataNode) => Verdict): void => checker.judgeMetadata(node, name, built => about(kind, rule(built)));
    if (kind === 'absolute_symbol') {
      judge(built => rangesProblem(built, types.integer(layout.pointer(global.addressSpace).bits), true));
    } else if (kind === 'associated') {
      judge(({ operands }) =>
        unless(operands.length === 1 && constantOperand(operands[0])?.type.kind === TypeKind.Pointer, 'the node must hold one pointer'),
      );
    } else if (kind === 'prof' && isFunction) {
      if (global.isDefined) judge(entryCountProblem);
      else checker.report('verify/metadata', 'a declaration cannot have `!prof`', name);
    }
  }
}

function entryCountProblem({ operands: [name, count] }: MetadataNode): Verdict {
  const isCount = (name === 'function_entry_count' || name === 'synthetic_function_entry_count') && constantOperand(count) !== undefined;
  return unless(isCount || name === 'unknown', 'the node must be `!{!"function_entry_count", i64 N}`');
}

function weightsProblem({ operands }: MetadataNode, { op, blocks }: Instruction): Verdict {
  if (typeof operands[0] !== 'string') return 'the node must start with a string';
  if (operands[0] !== 'branch_weights') return undefined;
  const weights = operands.slice(typeof operands[1] === 'string' ? 2 : 1);
  const expected = op === Op.Select ? 2 : op === Op.Call || (op === Op.Invoke && weights.length === 1) ? 1 : blocks.length;
  if (op === Op.Phi || expected === 0) return 'weights belong on a branch, a `select` or a call';
  if (weights.length !== expected) return `this instruction takes ${expected} weights, not ${weights.length}`;
  return unless(
    weights.every(weight => integerOperand(weight) !== undefined),
    'each weight must be an integer',
  );
}

function rangesProblem({ operands }: MetadataNode, type: Type, mayBeFull = false): Verdict {
  if (operands.length === 0 || operands.length % 2 !== 0) return 'the node must hold pairs of bounds';
  if (operands.some(operand => integerOperand(operand)?.type !== type)) return `each bound must be a constant of type ${quoteType(type)}`;
  const bounds = operands.map(operand => signedValue(operand as Constant));
  return firstOf(bounds, (lower, i) => {
    if (i % 2 === 1) return undefined;
    if (lower === bounds[i + 1] && !(mayBeFull && lower === -1n)) return 'a range cannot be empty or full';
    return unless(
      i === 0 || (lower > bounds[i - 2] && (lower > bounds[i - 1] || bounds[i - 1] < bounds[i - 2])),
      'the ranges must rise, with a gap between any two',
    );
  });
}

export function scopeListProblem(list: MetadataNode, checker: Checker): Verdict {
  const isNamed = (node: MetadataNode | undefined, least: number): node is MetadataNode => {
    const { operands } = node ?? { operands: [] },
      first = checker.node(operands[0]);
    // A copy of a node that holds itself is that node to LLVM.
    const hasIdentity = typeof operands[0] === 'string' || (first !== undefined && checker.node(first.operands[0]) === first);
    return hasIdentity && (operands.length === least || (operands.length === least + 1 && typeof operands[least] === 'string'));
  };
  return firstOf(list.operands, operand => {
    const scope = checker.node(operand);
    if (!isNamed(scope, 2)) return 'a scope holds itself or a name, then its domain, then perhaps a description';
    return unless(isNamed(checker.node(scope.operands[1]), 1), 'a domain holds itself or a name, then perhaps a description');
  });
}

function accessTagProblem({ operands }: MetadataNode, checker: Checker): Verdict {
  // LLVM converts a tag in the older form, which is the scalar type itself.
  if (operands.length < 3 || checker.node(operands[0]) === undefined) return undefined;
  const accessed = checker.node(operands[1]);
  if (accessed === undefined || integerOperand(operands[2]) === undefined) return 'a tag holds a base type, an access type and an offset';
  const hasSizes = accessed.operands.length >= 3 && checker.node(accessed.operands[0]) !== undefined,
    least = hasSizes ? 4 : 3;
  if (operands.length !== least && operands.length !== least + 1) return `a tag has ${least} or ${least + 1} operands`;
  if (operands.length > least && (integerOperand(operands[least])?.bits ?? 2n) > 1n) {
    return 'the last operand says whether the memory is constant, by 0 or 1';
  }
  if (hasSizes) return undefined;
  const seen = new Set<MetadataNode>();
  let type: MetadataNode | undefined = accessed;
  do {
    const { 0: name, 1: parent, 2: offset, length }: MetadataNode['operands'] = type.operands;
    seen.add(type);
    type = checker.node(parent);
    const isScalar = typeof name === 'string' && length <= 3 && (offset === undefined || integerOperand(offset)?.bits === 0n);
    if (!isScalar || type === undefined || seen.has(type)) return 'the access type must be a scalar type, whose parents lead to a root';
  } while (type.operands.length >= 2);
  return undefined;
}
