/** Proves that one expression refines another over the same leaves, or finds inputs on which it does not. */
import { isShift } from '../../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { numberIn, operationOf } from '../lane-evaluator';
import { Circuit, type Word, constantBits } from './circuit';
import { type Cone, inputsIn, widthOf } from './cone';
import { type Diagram, Diagrams, FALSE, TRUE } from './diagrams';
import type { Assignment, Noise } from './samples';

let shared: Diagrams | undefined;

/** The leaves that decide how far something is shifted. */
function amountsIn({ operations, inputs }: Cone): Set<Value> {
  const amounts = new Set<Value>();
  for (const operation of operations.toReversed()) {
    const { op } = operation,
      own = inputs.get(operation)!;
    if (amounts.has(operation)) for (const input of own) amounts.add(input);
    if (isShift(op) || String(operationOf(operation)).startsWith('fsh')) amounts.add(own.at(-1)!);
  }
  return amounts;
}

/** Only the newest may be used, since all share their tables. Any method may throw `TOO_LARGE`. */
export class Prover {
  private readonly logic = (shared ??= new Diagrams()).reset();
  private readonly circuit = new Circuit(this.logic);
  private readonly words = new Map<Value, Word>();
  /** For each leaf, the variables of its bits. The variable of its poison is its own index. */
  private readonly variables: number[][];
  /** Where every leaf is poison or within its range, and the root is not poison. */
  private readonly matters: Diagram;

  constructor(private readonly cone: Cone) {
    const { logic, circuit } = this,
      { leaves } = cone,
      amounts = amountsIn(cone),
      count = leaves.length;
    // Bits of equal weight are neighbours, highest first, which keeps sums and comparisons small. Conditions and amounts go before all.
    this.variables = leaves.map(({ value, width }, index) =>
      Array.from({ length: width }, (_, bit) => count * ((width === 1 || amounts.has(value) ? 200 : 400) - bit) + index),
    );
    let matters = TRUE;
    leaves.forEach(({ value, width, known, range, mayBePoison }, index) => {
      const zeros = constantBits(width, known.zeros),
        ones = constantBits(width, known.ones);
      const poison = mayBePoison ? logic.variable(index) : FALSE;
      const bits = this.variables[index].map((variable, bit) => (zeros[bit] ? FALSE : ones[bit] ? TRUE : logic.variable(variable)));
      this.words.set(value, { bits, poison });
      if (range.isFull) return;
      const offset = circuit.sum(bits, constantBits(width, range.lower), true);
      matters = logic.and(matters, logic.or(poison, circuit.less(offset, constantBits(width, range.size))));
    });
    this.matters = logic.and(matters, logic.not(this.wordOf(cone.root).poison));
  }

  /** Inputs on which `candidate` differs from the root or is poison. There are none if it refines the root. */
  counterexamples(candidate: Value, noise: Noise): Assignment[] {
    const { logic, matters } = this,
      before = this.wordOf(this.cone.root),
      after = this.wordOf(candidate);
    let wrong = logic.and(matters, after.poison);
    for (let i = 0; wrong === FALSE && i < before.bits.length; i++) wrong = logic.and(matters, logic.xor(before.bits[i], after.bits[i]));
    if (wrong === FALSE) return [];
    // The least and the greatest tend to lie on a boundary.
    return [() => false, () => true, () => noise.below(2) === 0].map(prefers => {
      const example = logic.example(wrong, prefers);
      return this.cone.leaves.map(({ known }, index) =>
        example.get(index)
          ? undefined
          : (this.variables[index].reduceRight((bits, variable) => 2n * bits + BigInt(example.get(variable) ?? prefers()), 0n) &
              known.possible) |
            known.ones,
      );
    });
  }

  private wordOf(value: Value): Word {
    let word = this.words.get(value);
    if (word !== undefined) return word;
    word = isConstant(value)
      ? { bits: constantBits(widthOf(value.type), numberIn(value)!), poison: FALSE }
      : this.circuit.apply(
          value as Instruction,
          inputsIn(value).map(input => this.wordOf(input)),
        );
    this.words.set(value, word);
    return word;
  }
}
