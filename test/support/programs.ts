// Seeded programs for property tests: structured control flow around whatever statements a test wants.
import type { Random } from './random';

/** Builds one function. A value made in a scope is offered only to the code that it dominates. */
export class FunctionBuilder {
  readonly lines = [];
  private block = 'entry';
  private count = 0;

  /** `values` lists by type what is there from the start. */
  constructor(
    readonly random: Random,
    private values,
  ) {}

  fresh(prefix) {
    return `${prefix}${this.count++}`;
  }

  emit(line) {
    this.lines.push(`  ${line}`);
  }

  /** Emits an instruction, and offers its result under `kind`. */
  define(kind, instruction) {
    const name = this.fresh('%v');
    this.emit(`${name} = ${instruction}`);
    this.offer(kind, name);
    return name;
  }

  offer(kind, value) {
    this.values = { ...this.values, [kind]: [...(this.values[kind] ?? []), value] };
  }

  /** Recent values are likelier, so that statements meet each other. */
  pick(kind) {
    const all = this.values[kind];
    return this.random.chance(0.5) ? all[Math.max(0, all.length - 1 - this.random.below(2))] : this.random.pick(all);
  }

  label(name) {
    this.lines.push(`${(this.block = name)}:`);
  }

  /** Emits a block of its own, and gives its last label and a value of each of `kinds`. */
  private arm(name, next, kinds, body) {
    const outer = this.values;
    this.label(name);
    body();
    const result = { from: this.block, values: kinds.map(kind => this.pick(kind)) };
    this.emit(`br label %${next}`);
    this.values = outer;
    return result;
  }

  private join(name, kinds, arms) {
    this.label(name);
    kinds.forEach((kind, i) => this.define(kind, `phi ${kind} ${arms.map(({ from, values }) => `[ ${values[i]}, %${from} ]`).join(', ')}`));
  }

  /** `kinds` are the types that get a phi. */
  branch(condition, kinds, body) {
    const [yes, no, join] = ['yes', 'no', 'join'].map(prefix => this.fresh(prefix)),
      isTriangle = this.random.chance(0.4);
    const direct = { from: this.block, values: kinds.map(kind => this.pick(kind)) };
    this.emit(`br i1 ${condition}, label %${yes}, label %${isTriangle ? join : no}`);
    this.join(join, kinds, [this.arm(yes, join, kinds, body), isTriangle ? direct : this.arm(no, join, kinds, body)]);
  }

  choice(type, value, cases, kinds, body) {
    const [join, ...labels] = ['join', 'other', ...cases.map(() => 'case')].map(prefix => this.fresh(prefix));
    this.emit(
      `switch ${type} ${value}, label %${labels[0]} [ ${cases.map((each, i) => `${type} ${each}, label %${labels[i + 1]}`).join(' ')} ]`,
    );
    this.join(
      join,
      kinds,
      labels.map(label => this.arm(label, join, kinds, body)),
    );
  }

  /** A loop of a few trips, whose counter is offered as an `index`. */
  loop(kinds, body) {
    const [head, exit] = [this.fresh('loop'), this.fresh('exit')],
      [counter, next] = [this.fresh('%i'), this.fresh('%n')],
      from = this.block;
    const starts = kinds.map(kind => this.pick(kind)),
      names = kinds.map(() => this.fresh('%v'));
    this.emit(`br label %${head}`);
    this.label(head);
    const top = this.lines.length;
    this.offer('index', counter);
    kinds.forEach((kind, i) => this.offer(kind, names[i]));
    body();
    this.lines.splice(
      top,
      0,
      `  ${counter} = phi i64 [ 0, %${from} ], [ ${next}, %${this.block} ]`,
      ...kinds.map((kind, i) => `  ${names[i]} = phi ${kind} [ ${starts[i]}, %${from} ], [ ${this.pick(kind)}, %${this.block} ]`),
    );
    this.emit(`${next} = add i64 ${counter}, 1`);
    this.emit(`br i1 ${this.define('i1', `icmp ult i64 ${next}, ${1 + this.random.below(3)}`)}, label %${head}, label %${exit}`);
    this.label(exit);
  }

  /** Calls `@callee`, and on unwinding runs `body` and resumes. */
  invoke(call, body) {
    const [normal, pad] = [this.fresh('normal'), this.fresh('pad')],
      outer = this.values,
      caught = this.fresh('%e');
    this.emit(`invoke ${call} to label %${normal} unwind label %${pad}`);
    this.label(pad);
    this.emit(`${caught} = landingpad { ptr, i32 } cleanup`);
    body();
    this.emit(`resume { ptr, i32 } ${caught}`);
    this.values = outer;
    this.label(normal);
  }
}

const MEMORY_PRELUDE = `
@g = global [32 x i8] zeroinitializer
@slot = global ptr null
declare void @any()
declare void @keep(ptr)
declare void @peek(ptr captures(none)) nounwind nosync memory(argmem: read)
declare void @poke(ptr captures(none)) nounwind nosync memory(argmem: readwrite)
declare void @raise() nosync memory(inaccessiblemem: readwrite)
declare void @print(i32) nounwind nosync memory(inaccessiblemem: readwrite)
declare noalias ptr @malloc(i64)
declare noalias ptr @calloc(i64, i64)
declare void @free(ptr)
declare i32 @personality(...)
`;

/** `@f`, with pointers that may alias, loops, partial overlaps, escapes and calls that unwind. */
export function memoryProgram(random) {
  const all = ['%p', '%q', '%r', '%a', '%b', '%h', '@g'],
    few = all.filter(() => random.chance(0.4));
  const code = new FunctionBuilder(random, { ptr: few.length > 0 ? few : all, i32: ['0', '7', '%x'], i1: ['%c', '%d'], index: ['0', '1'] });
  const pointer = () => code.pick('ptr'),
    size = () => random.pick([1, 2, 4, 4, 8, 8]);
  const simple = [
    ...Array.from({ length: 4 }, () => () => code.emit(`store i32 ${code.pick('i32')}, ptr ${pointer()}, align 1`)),
    () => code.emit(`store i${8 * size()} ${random.pick([0, 0, 1, -1, 77])}, ptr ${pointer()}, align 1`),
    () => code.emit(`store i${8 * size()} ${random.pick([0, 0, 1, -1, 77])}, ptr ${pointer()}, align 1`),
    () => code.define('i32', `load i32, ptr ${pointer()}, align 1`),
    () =>
      code.emit(`call void @print(i32 ${code.define('i32', `freeze i32 ${code.define('i32', `load i32, ptr ${pointer()}, align 1`)}`)})`),
    () => code.define('i1', `icmp eq i32 ${code.define('i32', `load i32, ptr ${pointer()}, align 1`)}, 0`),
    () => code.define('ptr', `getelementptr i8, ptr ${pointer()}, i64 ${random.pick([0, 1, 2, 4])}`),
    () => code.define('ptr', `getelementptr i32, ptr ${pointer()}, i64 ${code.pick('index')}`),
    () => code.define('ptr', `select i1 ${code.pick('i1')}, ptr ${pointer()}, ptr ${pointer()}`),
    () => code.emit(`call void @llvm.memset.p0.i64(ptr ${pointer()}, i8 ${random.pick([0, 0, -1])}, i64 ${2 * size()}, i1 false)`),
    () =>
      code.emit(
        `call void @llvm.${random.pick(['memcpy', 'memmove'])}.p0.p0.i64(ptr ${pointer()}, ptr ${pointer()}, i64 ${size()}, i1 false)`,
      ),
    () =>
      code.emit(
        random.pick([
          'call void @any()',
          'call void @raise()',
          'fence seq_cst',
          `call void @${random.pick(['peek', 'poke', 'keep'])}(ptr ${pointer()})`,
        ]),
      ),
    () => {
      code.emit(`store ptr ${pointer()}, ptr @slot`);
      if (random.chance(0.7)) code.define('ptr', 'load ptr, ptr @slot');
    },
  ];
  const statements = depth => () => {
    for (let count = 1 + random.below(depth === 0 ? 9 : 4); count > 0; count--) {
      const kind = depth < 2 ? random.below(12) : 9,
        phis = ['ptr', 'i32'].filter(() => random.chance(0.3));
      if (kind === 0) code.branch(code.pick('i1'), phis, statements(depth + 1));
      else if (kind === 1) code.loop(phis, statements(depth + 1));
      else if (kind === 2 && random.chance(0.3)) code.invoke(`void @${random.pick(['any', 'raise'])}()`, statements(2));
      else random.pick(simple)();
    }
  };
  for (const name of ['%a', '%b']) {
    code.emit(`${name} = alloca [32 x i8]`);
    code.emit(`call void @llvm.memset.p0.i64(ptr ${name}, i8 ${random.pick([0, 5])}, i64 32, i1 false)`);
  }
  if (random.chance(0.5)) code.emit('%h = call ptr @calloc(i64 1, i64 32)');
  else code.lines.push('  %h = call ptr @malloc(i64 32)', '  call void @llvm.memset.p0.i64(ptr %h, i8 0, i64 32, i1 false)');
  statements(0)();
  statements(0)();
  if (random.chance(0.3)) code.emit('call void @free(ptr %h)');
  code.emit(`ret i32 ${code.pick('i32')}`);
  return `${MEMORY_PRELUDE}define i32 @f(ptr %p, ptr %q, ptr noalias %r, i32 %x, i1 %c, i1 %d) personality ptr @personality {\nentry:\n${code.lines.join('\n')}\n}\n`;
}

/** Functions over `i8` that call each other, with variables in allocas and in internal globals. `@main` is the way in. */
export function integerModule(random) {
  const count = 1 + random.below(4),
    constant = () => String(random.pick([0, 0, 1, 1, 2, 3, 7, 10, -1, 100, -128, 127]));
  const functions = Array.from({ length: count }, (_, index) => {
    const isMain = index === 0,
      code = new FunctionBuilder(random, {
        i8: [constant(), constant(), '%x', '%y'],
        i1: ['true'],
        ptr: ['@a', '@b', '%s', '%t', '%u'],
        index: [],
      });
    const value = () => (random.chance(0.35) ? constant() : code.pick('i8')),
      flag = (...flags) => random.pick(['', '', ...flags]);
    const compare = () =>
      code.define('i1', `icmp ${random.pick(['eq', 'ne', 'ult', 'ule', 'ugt', 'slt', 'sge'])} i8 ${code.pick('i8')}, ${value()}`);
    const callee = () => `@f${random.chance(0.1) ? 1 + random.below(count - 1) : Math.min(count - 1, index + 1 + random.below(2))}`;
    const simple = [
      () => code.define('i8', `${random.pick(['add', 'sub', 'mul'])}${flag(' nsw', ' nuw')} i8 ${value()}, ${value()}`),
      () => code.define('i8', `${random.pick(['and', 'or', 'xor'])} i8 ${value()}, ${value()}`),
      () =>
        code.define('i8', `${random.pick(['shl', 'lshr', 'ashr', 'udiv', 'sdiv', 'urem', 'srem'])} i8 ${value()}, ${1 + random.below(7)}`),
      () => code.define('i8', `select i1 ${compare()}, i8 ${value()}, i8 ${value()}`),
      () => code.define('i8', `trunc i16 ${code.define('i16', `${random.pick(['sext', 'zext'])} i8 ${code.pick('i8')} to i16`)} to i8`),
      () => code.define('i8', `call i8 @llvm.${random.pick(['smax', 'umin', 'uadd.sat'])}.i8(i8 ${value()}, i8 ${value()})`),
      () => code.define('i8', `freeze i8 ${value()}`),
      () => code.define('i8', `load i8, ptr ${code.pick('ptr')}`),
      () => code.define('i8', `load i8, ptr ${code.pick('ptr')}`),
      () => code.emit(`store i8 ${value()}, ptr ${code.pick('ptr')}`),
      () => code.emit(`call void @print(i8 ${code.pick('i8')})`),
      () => index + 1 < count && code.define('i8', `call i8 ${callee()}(i8 ${value()}, i8 ${value()})`),
      () => index + 1 < count && code.define('i8', `call i8 ${callee()}(i8 ${constant()}, i8 ${value()})`),
    ];
    const statements = depth => () => {
      for (let left = 1 + random.below(depth === 0 ? 8 : 3); left > 0; left--) {
        const kind = depth < 2 ? random.below(12) : 9;
        if (kind <= 1)
          code.branch(
            random.chance(0.2) ? code.define('i1', `${random.pick(['and', 'or'])} i1 ${compare()}, ${compare()}`) : compare(),
            ['i8'],
            statements(depth + 1),
          );
        else if (kind === 2) code.loop(['i8'], statements(depth + 1));
        else if (kind === 3 && random.chance(0.5)) code.choice('i8', code.pick('i8'), [0, 1, 7], ['i8'], statements(depth + 1));
        else random.pick(simple)();
      }
    };
    code.lines.push(
      '  %s = alloca i8',
      '  %t = alloca [2 x i8]',
      '  %u = getelementptr i8, ptr %t, i64 1',
      `  store i8 ${value()}, ptr %s`,
      `  store i16 ${constant()}, ptr %t`,
    );
    statements(0)();
    return `define ${isMain ? 'i8 @main' : `internal i8 @f${index}`}(i8 %x, i8 %y) {\nentry:\n${code.lines.join('\n')}\n  ret i8 ${code.pick('i8')}\n}\n`;
  });
  return `@a = internal global i8 ${constant()}\n@b = internal global i8 ${constant()}\ndeclare void @print(i8) nounwind\n${functions.join('')}`;
}
