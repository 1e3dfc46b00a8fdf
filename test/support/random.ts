/** A seeded source of choices, so that a failure can be replayed from its seed. */
export class Random {
  private state;

  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  }

  /** From 0 up to, and without, `limit`. */
  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor(((Math.imul(this.state ^ (this.state >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32) * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  chance(probability) {
    return this.below(1000) < probability * 1000;
  }
}

/** The seeds of a property test. SEEDS=10000 in the environment runs a longer hunt. */
export const seeds = count => Array.from({ length: Number(process.env.SEEDS ?? count) }, (_, seed) => seed);
