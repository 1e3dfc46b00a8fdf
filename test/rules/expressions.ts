// Random integer functions, each drawn mostly from one family of operations, so that the folds of that family come into play.
import { edgeValue } from './checker';

// prettier-ignore
const FLAGS = {
  add: ['nuw', 'nsw'], sub: ['nuw', 'nsw'], mul: ['nuw', 'nsw'], shl: ['nuw', 'nsw'], trunc: ['nuw', 'nsw'], udiv: ['exact'], sdiv: ['exact'],
  lshr: ['exact'], ashr: ['exact'], or: ['disjoint'], zext: ['nneg'], icmp: ['samesign'],
};
const PREDICATES = ['eq', 'ne', 'eq', 'ne', 'ult', 'ule', 'ugt', 'uge', 'slt', 'sle', 'sgt', 'sge'];

const FAMILIES = [
  'and or xor not',
  'add sub neg not mul shl',
  'add sub and or xor not neg',
  'shl lshr ashr and or xor cast',
  'icmp icmp select logic logic',
  'icmp logic and add',
  'icmp select umin umax smin smax not',
  'cast cast add mul and lshr ashr shl udiv urem select icmp',
  'icmp add sub mul shl lshr ashr udiv sdiv cast',
  'mul shl udiv sdiv urem srem neg',
  'icmp select add sub uadd.sat usub.sat sadd.sat ssub.sat overflow abs',
  'ctpop ctlz cttz bitreverse bswap fshl fshr shl lshr and or icmp select',
  'select select icmp cast add or mul freeze',
  'scmp ucmp icmp select cast neg',
].map(family => family.split(' '));

export class Expressions {
  lines = [];
  declarations = new Set();
  count = 0;

  constructor(readonly random) {
    const width = random.pick([2, 3, 4, 4, 8, 8, 16, 32, 64]);
    this.widths = [width, random.pick([width * 2, width + 1, (width / 2 + 1) | 0].filter(other => other !== width))];
    this.isVector = random.chance(0.15);
    this.family = [...random.pick(FAMILIES), ...(random.chance(0.3) ? random.pick(FAMILIES) : [])];
    this.parameters = [width, width, random.pick([width, this.widths[1]]), 1]
      .slice(0, 1 + random.below(4))
      .map((bits, i) => ({ name: `%a${i}`, bits }));
    this.values = [...this.parameters];
  }

  type(bits) {
    return this.isVector ? `<2 x i${bits}>` : `i${bits}`;
  }

  constant(bits, value) {
    const { random } = this,
      number = () => BigInt.asIntN(bits, value ?? edgeValue(bits, random, (this.constants ??= [])));
    const first = number(),
      lane = digits => `i${bits} ${digits}`;
    this.constants?.push(first);
    return {
      bits,
      name: this.isVector ? `<${lane(first)}, ${lane(random.pick([first, first, first, first, number(), 'poison']))}>` : String(first),
    };
  }

  /** Most often a recent one. */
  variable(test) {
    const fitting = this.values.filter(({ bits }) => test(bits));
    return this.random.chance(0.5) ? fitting.at(-1) : this.random.pick(fitting);
  }

  operand(bits, constantChance = 0.4) {
    return (
      (this.random.chance(constantChance) ? undefined : this.random.pick(this.values.filter(value => value.bits === bits))) ??
      this.constant(bits)
    );
  }

  emit(bits, text) {
    const value = { name: `%v${this.count++}`, bits };
    this.lines.push(`  ${value.name} = ${text}`);
    this.values.push(value);
    return value;
  }

  typed({ bits, name }) {
    return `${this.type(bits)} ${name}`;
  }

  opcode(op) {
    return [op, ...(FLAGS[op] ?? []).filter(() => this.random.chance(op === 'icmp' ? 0.08 : 0.25))].join(' ');
  }

  call(name, result, overloads, inputs) {
    const symbol = `@llvm.${name}.${overloads.map(bits => `${this.isVector ? 'v2' : ''}i${bits}`).join('.')}`;
    this.declarations.add(`declare ${result} ${symbol}(${inputs.map(input => input.replace(/(?<=^i\d+|^<2 x i\d+>) .*/, '')).join(', ')})`);
    return `call ${result} ${symbol}(${inputs.join(', ')})`;
  }

  comparison() {
    const a = this.variable(bits => bits > 1);
    return this.emit(1, `${this.opcode('icmp')} ${this.random.pick(PREDICATES)} ${this.typed(a)}, ${this.operand(a.bits, 0.6).name}`);
  }

  condition() {
    return (this.random.chance(0.6) ? this.variable(bits => bits === 1) : undefined) ?? this.comparison();
  }

  step(op = this.random.pick(this.family)) {
    const { random } = this,
      a = this.variable(bits => bits > 1),
      { bits } = a,
      typed = value => this.typed(value);
    const intrinsic = (...rest) => this.emit(bits, this.call(op, this.type(bits), [bits], [typed(a), ...rest]));
    const amount = () => (random.chance(0.75) ? this.constant(bits, BigInt(random.below(bits))) : this.operand(bits, 0));
    switch (op) {
      case 'icmp':
        return this.comparison();
      case 'not':
        return this.emit(bits, `xor ${typed(a)}, ${this.constant(bits, -1n).name}`);
      case 'neg':
        return this.emit(bits, `${this.opcode('sub')} ${typed(this.constant(bits, 0n))}, ${a.name}`);
      case 'freeze':
        return this.emit(bits, `freeze ${typed(a)}`);
      case 'select':
        return this.emit(
          bits,
          `select ${typed(this.condition())}, ${random
            .pick([
              [a, this.operand(bits)],
              [this.operand(bits), this.operand(bits)],
            ])
            .map(typed)
            .join(', ')}`,
        );
      case 'logic': {
        const [x, y] = [this.condition(), this.condition()],
          [no, yes] = [0n, 1n].map(value => this.constant(1, value));
        const forms = [`select ${[x, y, no].map(typed)}`, `select ${[x, yes, y].map(typed)}`, `xor ${typed(x)}, ${yes.name}`];
        return this.emit(1, random.pick([...forms, ...['and', 'or', 'xor'].map(join => `${join} ${typed(x)}, ${y.name}`)]));
      }
      case 'cast': {
        const from = this.variable(() => true),
          to = random.pick([...this.widths, ...this.widths, 1].filter(other => other !== from.bits));
        return this.emit(to, `${this.opcode(to < from.bits ? 'trunc' : random.pick(['zext', 'sext']))} ${typed(from)} to ${this.type(to)}`);
      }
      case 'overflow': {
        const pair = `{ ${this.type(bits)}, ${this.type(1)} }`,
          name = `%p${this.count++}`;
        const operation = `${random.pick(['s', 'u'])}${random.pick(['add', 'sub', 'mul'])}`;
        this.lines.push(`  ${name} = ${this.call(`${operation}.with.overflow`, pair, [bits], [a, this.operand(bits)].map(typed))}`);
        return random
          .pick([[0], [1], [0, 1]])
          .map(index => this.emit(index === 0 ? bits : 1, `extractvalue ${pair} ${name}, ${index}`))
          .at(-1);
      }
      case 'shl':
      case 'lshr':
      case 'ashr':
        return this.emit(bits, `${this.opcode(op)} ${typed(random.chance(0.1) ? this.constant(bits) : a)}, ${amount().name}`);
      case 'abs':
      case 'ctlz':
      case 'cttz':
        return intrinsic(`i1 ${random.chance(0.5)}`);
      case 'ctpop':
      case 'bitreverse':
        return intrinsic();
      case 'bswap':
        return bits % 16 === 0 ? intrinsic() : this.step('bitreverse');
      case 'fshl':
      case 'fshr':
        return intrinsic(typed(this.operand(bits, 0.1)), typed(amount()));
      case 'scmp':
      case 'ucmp':
        return this.emit(bits, this.call(op, this.type(bits), [bits, bits], [a, this.operand(bits)].map(typed)));
      default:
        if (/min|max|sat/.test(op)) return intrinsic(typed(this.operand(bits)));
        return this.emit(bits, `${this.opcode(op)} ${typed(random.chance(0.1) ? this.constant(bits) : a)}, ${this.operand(bits).name}`);
    }
  }

  use(value) {
    this.declarations.add(`declare void @use${value.bits}(${this.type(value.bits)})`);
    this.lines.push(`  call void @use${value.bits}(${this.typed(value)})`);
  }

  /** A guard, an assumption or a loop, after which more is known. */
  control() {
    const { random } = this,
      n = this.count++,
      kind = random.pick(['assume', 'guard', 'guard', 'diamond', 'loop']);
    const start = this.variable(bits => bits > 1);
    if (kind === 'loop') {
      this.lines.push(`  br label %before${n}`, `before${n}:`, `  br label %loop${n}`, `loop${n}:`);
      const by = this.operand(start.bits, 0.8);
      const phi = this.emit(
        start.bits,
        `phi i${start.bits} [ ${this.operand(start.bits, 0.7).name}, %before${n} ], [ %next${n}, %loop${n} ]`,
      );
      this.lines.push(
        `  %next${n} = ${this.opcode(random.pick(['add', 'sub', 'mul', 'shl', 'lshr', 'ashr', 'and', 'or', 'xor']))} ${this.typed(phi)}, ${by.name}`,
      );
      this.lines.push(`  br i1 ${this.comparison().name}, label %loop${n}, label %after${n}`, `after${n}:`);
      return;
    }
    const { name } = this.condition();
    if (kind === 'assume') {
      this.declarations.add('declare void @llvm.assume(i1)');
      this.lines.push(`  call void @llvm.assume(i1 ${name})`);
      return;
    }
    this.lines.push(`  br i1 ${name}, ${random.pick([`label %in${n}, label %out${n}`, `label %out${n}, label %in${n}`])}`, `out${n}:`);
    this.lines.push(
      ...(kind === 'guard'
        ? ['  ret RESULT zeroinitializer', `in${n}:`]
        : [`  br label %join${n}`, `in${n}:`, `  br label %join${n}`, `join${n}:`]),
    );
    if (kind === 'diamond') {
      this.emit(start.bits, `phi i${start.bits} [ ${start.name}, %in${n} ], [ ${this.operand(start.bits).name}, %out${n} ]`);
    }
  }

  function() {
    const { random } = this,
      controlChance = this.isVector ? 0 : random.pick([0, 0, 0.3]);
    let last;
    for (let steps = 2 + random.below(6); steps > 0; steps--) {
      if (random.chance(controlChance)) this.control();
      last = this.step();
      if (random.chance(0.08)) this.use(last);
    }
    const parameters = this.parameters.map(({ bits, name }) => `${this.type(bits)} ${random.chance(0.3) ? 'noundef ' : ''}${name}`);
    const lines = [`define RESULT @f(${parameters.join(', ')}) {`, ...this.lines, `  ret ${this.typed(last)}`, '}', ...this.declarations];
    return `${lines.join('\n').replaceAll('RESULT', this.type(last.bits))}\n`;
  }
}
