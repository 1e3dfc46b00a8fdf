// Decides, from its declaration alone, whether a case's replacement refines its pattern.
import { type Node, literalPredicate, parseCase, predicateFormula, preorder, slotOf, translate } from '../../scripts/rules/parse';
import { FLOAT_CLASSES } from '../../server/src/ir/attributes';
import { FLOAT_PREDICATES, Flag, INTEGER_PREDICATES, OPCODES } from '../../server/src/ir/opcodes';
import { evaluateFormula } from '../../server/src/passes/instcombine/engine/formula';
import { Random } from '../support/random';
import { asRead, classOf, decode, encode, nansOf, specialFloats } from './float-semantics';
import { POISON, UNDEFINED, choices, refines, semanticsOf } from './semantics';
import { typingsOf } from './typings';

/** A typing with no more inputs than this is tried on all of them. */
const MOST_EXHAUSTED = 6000;
const SAMPLES = { small: 700, wide: 120, undef: 40 };
const INEXACT = Flag.Reassoc | Flag.Arcp | Flag.Contract | Flag.Afn;

/** Such a case is held only to being true of ordinary real numbers. */
const allowsRounding = ({ slots }) => slots.some(node => node.flags & INEXACT);

const upTo = count => Array.from({ length: count }, (_, i) => i);
const subsetsOf = flags =>
  upTo(15)
    .map(i => 1 << i)
    .filter(flag => flags & flag & ~INEXACT)
    .reduce((subsets, flag) => [...subsets, ...subsets.map(subset => subset | flag)], [0]);
const allValues = type => (type.isFloat ? specialFloats(type) : upTo(2 ** type.bits).map(BigInt));

/** Near zero, a power of two, the width or an earlier value; or else anything. */
export function edgeValue(bits, random, earlier = []) {
  const noise = () => upTo(Math.ceil(bits / 16)).reduce(value => (value << 16n) + BigInt(random.below(65536)), 0n);
  const near = random.pick([
    () => 0n,
    () => 1n << BigInt(bits - 1),
    () => 1n << BigInt(random.below(bits)),
    () => BigInt(random.below(bits + 1)),
    () => BigInt(bits),
    () => random.pick(earlier) ?? 0n,
    () => random.pick(earlier) ?? 1n,
    noise,
  ])();
  return BigInt.asUintN(bits, (random.chance(0.75) ? near : -near) + random.pick([0n, 0n, 1n, -1n]));
}

function floatValue(type, random, isInexact) {
  if (isInexact) return encode(type, random.pick([0.5, 1, 1.5, 2, 3, 4, 5]) * random.pick([1, 1, -1]));
  const bits = random.pick([
    () => random.pick(specialFloats(type)),
    () => encode(type, (random.below(64) - 32) / 4),
    // The least subnormals of the narrower types.
    () => encode(type, random.pick([2 ** -24, 2 ** -149]) * random.pick([1, -1])),
    () => edgeValue(type.bits, random),
  ])();
  return Number.isNaN(decode(type, bits)) ? random.pick(nansOf(type)) : bits;
}

/** A scope in which every true fact is known. */
function omniscientScope(parsed, typeOf, outcomes, predicateOf) {
  const bitsOf = slot => typeOf(parsed.slots[slot]).bits,
    type = slot => typeOf(parsed.slots[slot]);
  const every = (slot, test) => outcomes[slot] === UNDEFINED || choices(outcomes[slot]).every(value => value === POISON || test(value));
  const compares = (slot, predicate, a, b) =>
    semanticsOf({ name: 'icmp', flags: 0, predicate, from: type(slot), to: { bits: 1 } })(a, b) === 1n;
  const scope = {
    ownWidth: 0n,
    /** What the questions about uses and constants answer. The case must hold either way. */
    structure: true,
    width: slot => BigInt(bitsOf(slot)),
    constant: slot => (type(slot).isFloat ? decode(type(slot), outcomes[slot]) : outcomes[slot]),
    predicate: slot => predicateOf(parsed.slots[slot]),
    representable: (slot, value) => decode(type(slot), encode(type(slot), value)) === value,
    exactSubnormals: () => !parsed.slots.some(node => typeOf(node).flushes),
    oneUse: () => scope.structure,
    isConstant: () => scope.structure,
    nonZero: slot => every(slot, a => a !== 0n),
    nonNegative: slot => every(slot, a => BigInt.asIntN(bitsOf(slot), a) >= 0n),
    powerOfTwo: slot => every(slot, a => /^10*$/.test(a.toString(2))),
    powerOfTwoOrZero: slot => every(slot, a => /^1?0*$/.test(a.toString(2))),
    notUndef: slot => choices(outcomes[slot]).length === 1,
    notPoison: slot => !choices(outcomes[slot]).includes(POISON),
    disjoint: (x, y) => every(x, a => every(y, b => (a & b) === 0n)),
    clear: (slot, mask) => every(slot, a => (a & mask) === 0n),
    signBits: (slot, count) =>
      count <= bitsOf(slot) &&
      every(slot, a =>
        /^(?:0*|1*)$/.test(
          a
            .toString(2)
            .padStart(bitsOf(slot), '0')
            .slice(0, Math.max(0, Number(count))),
        ),
      ),
    is: (slot, predicate, constant) => every(slot, a => compares(slot, predicate, a, BigInt.asUintN(bitsOf(slot), constant))),
    holds: (x, predicate, y) => every(x, a => every(y, b => compares(x, predicate, a, b))),
    holdsInStep(x, predicate, y) {
      const some = (slot, test) => !every(slot, value => !test(value)) || choices(outcomes[slot]).includes(POISON);
      return every(x, a => some(y, b => compares(x, predicate, a, b))) && every(y, b => some(x, a => compares(x, predicate, a, b)));
    },
    never: (slot, classes) =>
      every(slot, a => ((classOf(type(slot), a) | (asRead(type(slot), a) === a ? 0 : FLOAT_CLASSES.zero)) & classes) === 0),
  };
  return scope;
}

/** One case at one typing. Its inputs are the values of names, and the choices of predicates and flags. */
export class Trial {
  inputs = [];
  point = [];
  outcomes = [];

  constructor(
    readonly parsed,
    readonly typeOf,
    readonly formulaOf,
  ) {
    const { slots, pattern, replacement } = parsed,
      mentioned = `${preorder(replacement)
        .map(node => node.text)
        .join(' ')} ${parsed.guard}`;
    this.scope = omniscientScope(parsed, typeOf, this.outcomes, node => this.predicateOf(node));
    // A flag that the pattern does not ask for only adds poison, which matters just where the instruction is used again.
    this.reused = slots.filter(node => node.name !== undefined && new RegExp(`\\b${node.name}\\b`).test(mentioned)).flatMap(preorder);
    this.carried = this.input('?', { options: subsetsOf(slots.reduce((flags, node) => flags | node.carriedFlags, 0)) });
    this.source = this.compile(pattern, true);
    this.target = this.compile(replacement, false);
  }

  input(key, description) {
    const known = this.inputs.findIndex(input => input.key === key);
    return known >= 0 ? known : this.inputs.push({ key, ...description }) - 1;
  }

  predicateOf(node) {
    return literalPredicate(node) ?? this.point[this.inputs.findIndex(input => input.key === node.predicate)];
  }

  compile(node: Node, isPattern) {
    const run = this.compileContent(node, isPattern),
      slot = this.parsed.slots.indexOf(node),
      { outcomes } = this;
    return isPattern ? () => (outcomes[slot] = run()) : run;
  }

  compileContent(node: Node, isPattern) {
    const { kind, text } = node,
      type = this.typeOf(node),
      { point, outcomes, scope } = this,
      fixed = outcome => () => outcome;
    switch (kind) {
      case 'integer':
        return fixed(BigInt.asUintN(type.bits, BigInt(text)));
      case 'float':
        if (text !== 'NaN' || !isPattern) return fixed(encode(type, Number(text)));
        break;
      case 'poison':
        return fixed(POISON);
      case 'undef':
        return () => [...allValues({ ...type, bits: type.isFloat ? type.bits : Math.min(type.bits, 4) }), ...this.valuesOfType(type)];
      case 'operation':
        return this.compileOperation(node, isPattern);
      case 'formula': {
        const formula = this.formulaOf(text);
        // A formula in a pattern sees every name, so the pattern is run once without those.
        return () => {
          if (this.isBinding) return 0n;
          scope.ownWidth = BigInt(type.bits);
          const value = evaluateFormula(formula, scope);
          if (Number.isNaN(value)) this.isRefused = true;
          return type.isFloat ? encode(type, value) : BigInt.asUintN(type.bits, BigInt(value));
        };
      }
    }
    const slot = slotOf(this.parsed, text);
    if (!isPattern || this.parsed.slots[slot]?.name === text) return () => outcomes[slot];
    const index =
      kind === 'float'
        ? this.input(node, { options: nansOf(type) })
        : this.input(text === '_' ? node : text, { type, isConstant: kind === 'constant' || this.isImmediate(node) });
    return () => point[index];
  }

  valuesOfType({ bits }) {
    return this.inputs.flatMap(({ type }, i) => (type?.bits === bits ? this.point[i] : [])).filter(value => value !== POISON);
  }

  isImmediate(node) {
    return this.parsed.slots.some(parent => /abs|ct[lt]z/.test(parent.text) && parent.operands[1] === node);
  }

  compileOperation(node: Node, isPattern) {
    const { text: name, operands } = node,
      { point, scope, carried } = this;
    const [a, b, c] = operands.map(operand => this.compile(operand, isPattern));
    const from = this.typeOf(operands[name === 'select' ? 1 : 0]),
      to = this.typeOf(node),
      literal = literalPredicate(node);
    const variants = new Map();
    const predicates = Object.values(name === 'icmp' ? INTEGER_PREDICATES : FLOAT_PREDICATES);
    const chosen = literal === undefined && isPattern ? this.input(node.predicate, { options: predicates }) : -1;
    const formula = literal === undefined && !isPattern ? this.formulaOf(predicateFormula(node)) : undefined;
    const allowed = (OPCODES[name] ?? OPCODES.call)[1] & (from.isFloat || to.isFloat ? ~0 : ~Flag.Fast);
    const extra = this.reused.includes(node) ? this.input(node, { options: subsetsOf(allowed & ~node.flags) }) : -1;
    return () => {
      const flags = node.flags | (node.carriedFlags & point[carried]) | (extra < 0 ? 0 : point[extra]);
      const predicate = literal ?? (isPattern ? point[chosen] : evaluateFormula(formula, scope));
      let apply = variants.get(flags * 32 + predicate);
      if (apply === undefined) {
        if (node.predicate !== undefined && !predicates.includes(predicate)) throw new Error(`${predicate} is no predicate`);
        if (flags & ~allowed & ~Flag.Fast) throw new Error(`${name} does not take these flags`);
        variants.set(flags * 32 + predicate, (apply = semanticsOf({ name, flags, predicate, from, to })));
      }
      return apply(a(), b?.(), c?.());
    };
  }

  /** Whether the case applies at `point` to a pattern that has a value. Throws where it applies wrongly. */
  check(isInexact) {
    const {
      parsed: { pattern, guard, slots },
      scope,
    } = this;
    this.isRefused = false;
    this.isBinding = this.hasFormulas ??= slots.some(node => node.kind === 'formula');
    if (this.isBinding) this.source();
    this.isBinding = false;
    const before = this.source();
    scope.ownWidth = BigInt(this.typeOf(pattern.operands[pattern.text === 'select' ? 1 : 0]).bits);
    const passes = structure => {
      scope.structure = structure;
      return evaluateFormula(this.formulaOf(guard), scope);
    };
    if (guard !== undefined && !passes(true) && !((this.asksStructure ??= /oneUse|isConstant/.test(guard)) && passes(false))) return false;
    const after = this.target();
    if (this.isRefused) return false;
    if (!refines(before, after) && !this.onlySkipsFlushing(before, after) && !(isInexact && this.isClose(before, after))) {
      throw new Error(`${this.describe()} gives ${before}, but the replacement gives ${after}`);
    }
    return (
      before !== UNDEFINED && (before !== POISON || slots.some(node => node.kind === 'poison') || this.parsed.replacement.kind === 'poison')
    );
  }

  /** Arithmetic may be left out although it would have made zero of a subnormal, as in LLVM. */
  onlySkipsFlushing(before, after) {
    const { pattern } = this.parsed,
      type = this.typeOf(pattern);
    const flushed = outcome => choices(outcome).map(value => (typeof value === 'bigint' ? asRead(type, value) : value));
    return type.flushes && pattern.text !== 'select' && refines(flushed(before), flushed(after));
  }

  isClose(before, after) {
    const type = this.typeOf(this.parsed.pattern),
      [x, y] = [before, after].map(outcome => choices(outcome)[0]);
    if (!type.isFloat || typeof y !== 'bigint') return false;
    return !Number.isFinite(decode(type, x)) || Math.abs(decode(type, x) - decode(type, y)) <= 0.02 * (1 + Math.abs(decode(type, x)));
  }

  describe() {
    const show = (type, value) => (type?.isFloat && typeof value === 'bigint' ? `${decode(type, value)}/0x${value.toString(16)}` : value);
    return this.inputs
      .map(
        ({ key, type }, i) =>
          `${type ? `${type.isFloat ? 'f' : 'i'}${type.bits} ` : ''}${key.text ?? key} = ${choices(this.point[i])
            .map(value => show(type, value))
            .join(' or ')}`,
      )
      .join(', ');
  }
}

const isUsable = ({ type, isConstant }, bits) => !isConstant || !type.isFloat || !Number.isNaN(decode(type, bits));

function exhaust(trial) {
  const { inputs, point } = trial;
  if (inputs.some(({ type }) => type?.bits > 8 && !type.isFloat)) return undefined;
  const options = inputs.map(
    input => input.options ?? [...allValues(input.type).filter(bits => isUsable(input, bits)), ...(input.isConstant ? [] : [POISON])],
  );
  if (options.reduce((count, { length }) => count * length, 1) > MOST_EXHAUSTED) return undefined;
  const from = i =>
    i === inputs.length
      ? Number(trial.check(false))
      : options[i].reduce((matches, option) => {
          point[i] = option;
          return matches + from(i + 1);
        }, 0);
  return from(0);
}

function sample(trial, count, random, isInexact, withUndef = false) {
  const { inputs, point } = trial;
  let matches = 0;
  for (let n = 0; n < count; n++) {
    const earlier = [];
    inputs.forEach((input, i) => {
      const { options, type, isConstant } = input;
      const one = () =>
        type.isFloat
          ? floatValue(type, random, isInexact)
          : type.bits <= 4
            ? BigInt(random.below(2 ** type.bits))
            : edgeValue(type.bits, random, earlier);
      if (options !== undefined) point[i] = random.pick(options);
      else if (!isConstant && withUndef && random.chance(0.6))
        point[i] = type.bits <= 3 && random.chance(0.5) ? allValues(type) : [...new Set([one(), one()])];
      else if (!isConstant && random.chance(0.05)) point[i] = POISON;
      else
        do earlier.push((point[i] = one()));
        while (!isUsable(input, point[i]));
    });
    matches += Number(trial.check(isInexact));
  }
  return matches;
}

export function formulasOf(parsed) {
  const formulas = new Map();
  return text => formulas.get(text) ?? formulas.set(text, new Function(`return ${translate(text, parsed)}`)()).get(text);
}

/** Trials, each stopped at inputs to which the case applies and of which none is poison. */
export function* witnessesOf(parsed, random) {
  const { small, wide } = typingsOf(parsed, random),
    formulaOf = formulasOf(parsed);
  const trials = [...wide.slice(0, 2), ...small.toReversed(), ...wide.slice(2)].map(typeOf => new Trial(parsed, typeOf, formulaOf));
  for (let round = 0; round < 40; round++) {
    for (const trial of trials) {
      let left = 300;
      while (left > 0 && (sample(trial, 1, random, allowsRounding(parsed)) === 0 || trial.point.includes(POISON))) left--;
      if (left > 0) yield trial;
    }
  }
}

/** What is wrong with a case, if anything. */
export function faultOf(source) {
  try {
    const parsed = parseCase(source),
      random = new Random(1),
      { small, wide } = typingsOf(parsed, random),
      formulaOf = formulasOf(parsed);
    const isInexact = allowsRounding(parsed),
      share = Math.min(1, 4 / small.length);
    let matches = 0;
    for (const typeOf of small) {
      const trial = new Trial(parsed, typeOf, formulaOf),
        all = isInexact ? undefined : exhaust(trial);
      const hasFloats = trial.inputs.some(({ type }) => type?.isFloat);
      matches += (all ?? 0) + sample(trial, all === undefined ? SAMPLES.small * share : hasFloats ? SAMPLES.wide : 0, random, isInexact);
      if (isInexact) continue;
      sample(trial, SAMPLES.undef, random, false, true);
      if (!parsed.slots.some(node => typeOf(node).isFloat)) continue;
      const flushing = new Trial(parsed, node => ({ ...typeOf(node), flushes: typeOf(node).isFloat }), formulaOf);
      if (exhaust(flushing) === undefined) sample(flushing, SAMPLES.small * share, random, false);
    }
    for (const typeOf of wide) matches += sample(new Trial(parsed, typeOf, formulaOf), SAMPLES.wide, random, isInexact);
    return matches > 0 ? undefined : 'it never matched';
  } catch (error) {
    return error.message;
  }
}
