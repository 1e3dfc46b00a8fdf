/** The named metadata that means something to LLVM, and the debug info that any other keeps alive. */
import { constantOperand, integerOperand } from '../analysis/metadata-operands';
import type { MetadataNode, MetadataOperand } from '../ir/metadata';
import type { NamedMetadata } from '../syntax/chunk';
import { quote } from '../syntax/parser';
import { type Checker, type Verdict, unless } from './checker';
import { debugNodeProblem } from './debug-info';

const enum Behaviour {
  Error = 1,
  Require = 3,
  Append = 5,
  Max = 7,
  Min = 8,
}

export function checkNamedMetadata(checker: Checker): void {
  const reached = new Set<MetadataNode>();
  for (const named of checker.chunk.declarations.namedMetadata) {
    const { name, entries } = named,
      flags = new Set<string>();
    for (const entry of entries) {
      if (name === 'llvm.module.flags') {
        checker.judgeMetadata(entry.node, entry, node => flagProblem(node, flags, checker));
      } else if (name === 'llvm.ident' || name === 'llvm.commandline') {
        const message = `an entry of ${quote(`!${name}`)} holds one string`;
        checker.judgeMetadata(entry.node, entry, ({ operands }) =>
          unless(operands.length === 1 && typeof operands[0] === 'string', message),
        );
      }
    }
    if (!name.startsWith('llvm.dbg.') && name !== 'llvm.gcov') checkReachable(checker, named, reached);
  }
}

/** LLVM drops debug info that is broken, with a warning. It is an error only where it outlives that, in other named metadata. */
function checkReachable(checker: Checker, { entries }: NamedMetadata, reached: Set<MetadataNode>): void {
  for (const entry of entries) {
    const pending = [entry.node];
    for (let operand; (operand = pending.pop()) !== undefined;) {
      const node = checker.node(operand);
      if (node === undefined || reached.has(node)) continue;
      reached.add(node);
      if (node.kind !== '') checker.judgeMetadata(operand, entry, () => debugNodeProblem(node, checker));
      for (const part of [...node.operands, ...node.fields.values()])
        if (checker.node(part) !== undefined) pending.push(part as typeof operand);
    }
  }
}

const INTEGER_FLAGS = ['wchar_size', 'SemanticInterposition'];

/** LLVM replaces the old, wide form of this flag as it reads it, behaviour and all. */
const isRewritten = (name: MetadataOperand, value: MetadataOperand): boolean =>
  name === 'Objective-C Garbage Collection' && (constantOperand(value)?.type.name ?? 'i8') !== 'i8';

function flagProblem({ operands }: MetadataNode, seen: Set<string>, checker: Checker): Verdict {
  const [first, name, value] = operands,
    behaviour = isRewritten(name, value) ? Behaviour.Error : Number(integerOperand(first)?.bits ?? 0);
  if (operands.length !== 3 || typeof name !== 'string') return 'a module flag holds a behaviour, a name and a value';
  if (behaviour < Behaviour.Error || behaviour > Behaviour.Min) {
    return `the behaviour of a module flag is from ${Behaviour.Error} to ${Behaviour.Min}`;
  }
  if (behaviour === Behaviour.Require) {
    return unless(checker.node(value)?.operands.length === 2, 'a requirement holds the name and the value of another flag');
  }
  if (seen.has(name)) return `the module flag ${quote(name)} is given twice`;
  seen.add(name);
  if (behaviour >= Behaviour.Max || INTEGER_FLAGS.includes(name)) {
    return unless(integerOperand(value) !== undefined, `the value of ${quote(name)} must be an integer`);
  }
  if (behaviour >= Behaviour.Append && checker.node(value) === undefined) return 'a flag that appends must have a node as its value';
  const isEdge = (edge: MetadataNode | undefined): boolean =>
    edge?.operands.length === 3 && constantOperand(edge.operands[2]) !== undefined;
  const edges = name === 'CG Profile' ? (checker.node(value)?.operands ?? []) : [];
  return unless(
    edges.every(edge => isEdge(checker.node(edge))),
    'an edge of the call graph holds two functions and a count',
  );
}
