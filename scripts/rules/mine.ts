/**
 * Mines IR for rules to declare: `npx tsx scripts/rules/mine.ts FILE...`. Each file is first fixed as far as the folds go. The search
 * then runs on what is left, and its results are printed in the notation of the patterns, the commonest first.
 */
import fs from 'node:fs';
import { intrinsicOf } from '../../server/src/analysis/memory/effects';
import { isComparison, opcodeName, predicateName } from '../../server/src/ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../server/src/ir/values';
import { Cone, inputsIn } from '../../server/src/passes/instcombine/algorithms/search/cone';
import { combinerFor, searchedFinding } from '../../server/src/passes/instcombine/pass';
import { resultOf } from '../../server/src/passes/instcombine/wording';
import { isNew } from '../../server/src/rewrite/rewrite';
import { printFlags, printValue } from '../../server/src/syntax/printer';
import { fixed, opened } from './documents';

const NAMES = 'xyzuvw';

function patternFor(cone: Cone, result: Value): string {
  const print = (value: Value, isRoot: boolean): string => {
    if (isConstant(value)) return printValue(value);
    if (!isNew(value) && !cone.inputs.has(value)) return NAMES[cone.leaves.findIndex(leaf => leaf.value === value)];
    const { op, flags, predicate } = value as Instruction,
      head =
        (intrinsicOf(value as Instruction)?.name ?? opcodeName(op) + printFlags(flags)) +
        (isComparison(op) ? ` ${predicateName(op, predicate)}` : '');
    const text = `${head} ${inputsIn(value)
      .map(input => print(input, false))
      .join(', ')}`;
    return isRoot ? text : `(${text})`;
  };
  return `${print(cone.root, true)} => ${print(result, true)}`;
}

function* candidatesIn(text: string): Generator<string> {
  const document = opened(fixed(text));
  for (const { analyses } of document.source.chunks.flatMap(chunk => document.check(chunk).functions)) {
    if (analyses === undefined) continue;
    for (const block of analyses.dominators.order) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        const finding = inputsIn(instruction).length > 0 ? searchedFinding(instruction, analyses) : undefined;
        if (finding !== undefined) yield patternFor(new Cone(instruction, combinerFor(analyses).facts.at(instruction)), resultOf(finding));
      }
    }
  }
}

/** One line for each shape, whatever its constants: how often it occurs, and one instance. */
export function mine(texts: readonly string[]): string[] {
  const shapes = new Map<string, string[]>();
  for (const text of texts) {
    for (const pattern of candidatesIn(text)) {
      const shape = pattern.replace(/-?\b\d+/g, 'C');
      shapes.set(shape, [...(shapes.get(shape) ?? []), pattern]);
    }
  }
  return [...shapes.values()].toSorted((a, b) => b.length - a.length).map(patterns => `${patterns.length}\t${patterns[0]}`);
}

if (require.main === module) for (const line of mine(process.argv.slice(2).map(file => fs.readFileSync(file, 'utf8')))) console.log(line);
