// Modules of branches, loops, calls and memory on three-bit integers, with undef and poison among the operands.

const CONSTANTS = { i1: ['true', 'false'], i3: [0, 0, 1, 1, 2, 3, -1, -2, -3, -4], i5: [0, 1, 2, 3, 4, 7, 8, 15, -1, -4] };
const LOGIC = ['and', 'or', 'xor', 'or disjoint'];
const ARITHMETIC = [...LOGIC, 'add', 'add nsw', 'add nuw', 'sub', 'sub nsw', 'mul', 'mul nuw'];
const SCALING = ['shl', 'shl nuw', 'lshr', 'ashr exact', 'udiv', 'urem', 'sdiv', 'srem'];
const PREDICATES = ['eq', 'eq', 'ne', 'ne', 'ult', 'ugt', 'ule', 'uge', 'slt', 'sgt', 'sle', 'samesign sge'];

class Writer {
  lines = ['entry:', '%slot = alloca i3'];
  block = 'entry';
  count = 0;

  /** `scope` holds the values that dominate the end of the text. */
  constructor(
    private random,
    private scope,
    private mayCall,
    private undefinedness = random.pick([0, 0.03, 0.1, 0.2]),
  ) {}

  value(type, constancy = 0) {
    const { random } = this,
      names = this.scope.filter(local => local.type === type).map(({ name }) => name);
    if (random.chance(this.undefinedness)) return random.pick(['undef', 'undef', 'undef', 'poison']);
    if (names.length === 0 || random.chance(constancy)) return random.pick(CONSTANTS[type]);
    return random.pick(random.chance(0.6) ? names.slice(-2) : names);
  }

  typed(type, constancy = 0) {
    return `${type} ${this.value(type, constancy)}`;
  }

  define(type, computation) {
    const name = `%v${this.count++}`;
    this.lines.push(`${name} = ${computation}`);
    this.scope = [...this.scope, { name, type }];
    return name;
  }

  label(name) {
    this.lines.push(`${(this.block = name)}:`);
  }

  condition() {
    const { random } = this;
    return random.chance(0.3)
      ? this.value('i1')
      : this.define('i1', `icmp ${random.pick(PREDICATES)} ${this.typed('i3')}, ${this.value('i3', 0.6)}`);
  }

  instruction() {
    const { random, lines } = this,
      type = random.pick(['i3', 'i3', 'i3', 'i3', 'i1', 'i5']),
      place = random.pick(['%slot', '%slot', '@g']);
    const arithmetic = () =>
      this.define(type, `${random.pick(type === 'i1' ? LOGIC : ARITHMETIC)} ${this.typed(type)}, ${this.value(type, 0.5)}`);
    random.pick([
      arithmetic,
      arithmetic,
      arithmetic,
      () => this.define('i3', `${random.pick(SCALING)} ${this.typed('i3')}, ${this.value('i3', 0.8)}`),
      () => this.define(type, `select i1 ${this.condition()}, ${this.typed(type, 0.4)}, ${this.typed(type, 0.4)}`),
      () => this.define(type, `freeze ${this.typed(type)}`),
      () => this.define('i5', `${random.pick(['zext', 'sext', 'zext nneg'])} ${this.typed(random.pick(['i1', 'i3']))} to i5`),
      () => this.define('i3', `${random.pick(['trunc', 'trunc nuw', 'trunc nsw'])} ${this.typed('i5')} to i3`),
      () =>
        this.define('i3', `call i3 @llvm.${random.pick(['smax', 'umin', 'usub.sat'])}.i3(${this.typed('i3')}, ${this.typed('i3', 0.4)})`),
      () => this.define('i3', this.mayCall && random.chance(0.5) ? `call i3 @helper(${this.typed('i3', 0.5)})` : `load i3, ptr ${place}`),
      () => lines.push(`store ${this.typed('i3', 0.4)}, ptr ${place}`),
      () =>
        lines.push(random.chance(0.2) ? `call void @llvm.assume(i1 ${this.condition()})` : `call void (...) @show(${this.typed(type)})`),
    ])();
  }

  loop(depth) {
    const id = this.count++,
      start = `[ ${this.value('i3', 0.7)}, %${this.block} ]`;
    this.lines.push(`br label %loop${id}`);
    this.label(`loop${id}`);
    const counter = this.define('i3', `phi i3 ${start}`),
      phiLine = this.lines.length - 1;
    this.statements(depth, 1 + this.random.below(3));
    const next = this.random.chance(0.5) ? this.define('i3', `add i3 ${counter}, 1`) : this.value('i3');
    this.lines[phiLine] += `, [ ${next}, %${this.block} ]`;
    this.lines.push(`br i1 ${this.condition()}, label %loop${id}, label %exit${id}`);
    this.label(`exit${id}`);
  }

  choice(depth) {
    const { random } = this,
      id = this.count++,
      type = random.pick(['i3', 'i3', 'i1']),
      arms = (random.chance(0.25) ? ['a', 'b', 'c'] : ['a', 'b']).map(letter => letter + id),
      [first, second, third] = arms.map(arm => `label %${arm}`);
    this.lines.push(
      third ? `switch ${this.typed('i3')}, ${first} [ i3 0, ${second} i3 1, ${third} ]` : `br i1 ${this.condition()}, ${first}, ${second}`,
    );
    const outer = this.scope;
    const entries = arms.map(arm => {
      this.label(arm);
      this.statements(depth, random.below(3));
      this.lines.push(`br label %join${id}`);
      const entry = `[ ${this.value(type, 0.45)}, %${this.block} ]`;
      this.scope = outer;
      return entry;
    });
    this.label(`join${id}`);
    this.define(type, `phi ${type} ${entries.join(', ')}`);
  }

  statements(depth, count) {
    for (let i = 0; i < count; i++) {
      if (depth > 1 || this.random.chance(0.7)) this.instruction();
      else if (this.random.chance(0.25)) this.loop(depth + 1);
      else this.choice(depth + 1);
    }
  }

  body(count) {
    this.statements(0, count);
    return `{\n${this.lines.join('\n')}\nret ${this.typed('i3')}\n}`;
  }
}

/** `@main` takes an `i1`, an `i3` that is `noundef`, and any `i3`. */
export function undefModule(random) {
  const parameters = [
    { name: '%c', type: 'i1' },
    { name: '%y', type: 'i3' },
    { name: '%x', type: 'i3' },
  ];
  return `@g = internal global i3 ${random.pick([0, 1, 'undef'])}
declare void @show(...)
define i3 @main(i1 %c, i3 noundef %y, i3 %x) ${new Writer(random, parameters, true).body(3 + random.below(5))}
define internal i3 @helper(i3 %x) ${new Writer(random, parameters.slice(2), false).body(1 + random.below(3))}
`;
}
