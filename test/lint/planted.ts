// Generated programs with one mistake each. The faulty value takes a random route to the line that misuses it, through
// harmless branches and loops. Each program has a twin with the right value in its place.
import { FunctionBuilder } from '../support/programs';

const PRELUDE = `
@cell = global i64 0, align 8
@word = global i32 0
@fixed = constant i32 1
declare void @print(i32) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)
define void @plain() {\n  ret void\n}
define fastcc void @fast() {\n  ret void\n}
`;

const storeTo = (code, pointer) => code.emit(`store i32 1, ptr ${pointer}, align 4`);
const offset = (code, pointer, bytes, type = 'i8') => code.define('made', `getelementptr inbounds ${type}, ptr ${pointer}, i64 ${bytes}`);
const heap = (code, size) => code.define('made', `call ptr @malloc(i64 ${size})`);

/** `make` gives a value of `type`, a faulty one if `isWrong`. `spoil` may follow later, and `use` is where it goes wrong. */
export const MISTAKES = {
  'null pointer': { type: 'ptr', make: (_, isWrong) => (isWrong ? 'null' : '@word'), use: storeTo },
  'division by zero': {
    type: 'i32',
    make: (_, isWrong) => (isWrong ? '0' : '3'),
    use: (code, divisor) => code.emit(`call void @print(i32 ${code.define('made', `udiv i32 7, ${divisor}`)})`),
  },
  'oversized shift': {
    type: 'i32',
    make: (_, isWrong) => (isWrong ? '32' : '31'),
    use: (code, amount) => code.emit(`call void @print(i32 ${code.define('made', `shl i32 1, ${amount}`)})`),
  },
  'past an alloca': { type: 'ptr', make: (code, isWrong) => offset(code, '%array', isWrong ? 16 : 12), use: storeTo },
  'past a heap object': { type: 'ptr', make: (code, isWrong) => offset(code, heap(code, isWrong ? 4 : 8), 4), use: storeTo },
  misaligned: { type: 'ptr', make: (code, isWrong) => offset(code, '%array', isWrong ? 2 : 4), use: storeTo },
  'store to a constant': { type: 'ptr', make: (_, isWrong) => (isWrong ? '@fixed' : '@word'), use: storeTo },
  'use after free': {
    type: 'ptr',
    make: code => heap(code, 4),
    spoil: (code, pointer) => code.emit(`call void @free(ptr ${pointer})`),
    use: storeTo,
  },
  'double free': {
    type: 'ptr',
    make: code => heap(code, 4),
    spoil: (code, pointer) => code.emit(`call void @free(ptr ${pointer})`),
    use: (code, pointer) => code.emit(`call void @free(ptr ${pointer})`),
    isOnce: true,
  },
  'free of the stack': {
    type: 'ptr',
    make: (code, isWrong) => (isWrong ? '%array' : heap(code, 4)),
    use: (code, pointer) => code.emit(`call void @free(ptr ${pointer})`),
    isOnce: true,
  },
  'use after its lifetime': {
    type: 'ptr',
    make(code) {
      code.emit('call void @llvm.lifetime.start.p0(ptr %array)');
      return '%array';
    },
    spoil: (code, pointer) => code.emit(`call void @llvm.lifetime.end.p0(ptr ${pointer})`),
    use: storeTo,
  },
  uninitialised: {
    type: 'i32',
    make(code, isWrong) {
      const pointer = code.random.chance(0.7) ? '%array' : heap(code, 4);
      if (!isWrong) storeTo(code, pointer);
      return code.define('made', `load i32, ptr ${pointer}`);
    },
    use: (code, value) => code.branch(code.define('made', `icmp eq i32 ${value}, 1`), [], () => code.emit('call void @print(i32 1)')),
  },
  'wrong convention': {
    type: 'ptr',
    make: (_, isWrong) => (isWrong ? '@fast' : '@plain'),
    use: (code, callee) => code.emit(`call void ${callee}()`),
  },
};

function through(code, pointer, type, value, between) {
  code.emit(`store ${type} ${value}, ptr ${pointer}`);
  between();
  return code.define('made', `load ${type}, ptr ${pointer}`);
}

/** How the value gets from where it is made to where it is used. */
export const ROUTES = {
  direct(_code, _type, value, between) {
    between();
    return value;
  },
  variable: (code, type, value, between) => through(code, '%variable', type, value, between),
  'field of a variable': (code, type, value, between) => through(code, offset(code, '%record', 8), type, value, between),
  'heap cell': (code, type, value, between) => through(code, heap(code, 8), type, value, between),
  global: (code, type, value, between) => through(code, '@cell', type, value, between),
  'result of a call'(code, type, value, between) {
    between();
    return code.define('made', `call ${type} @same(${type} ${value})`);
  },
  'argument of a call'(_code, _type, value, between) {
    between();
    return value;
  },
};

export function plantedProgram(random, kind, route, isWrong) {
  const { type, make, spoil, use, isOnce } = MISTAKES[kind],
    code = new FunctionBuilder(random, { i32: ['%x', '5'], i1: ['%c', '%d'], index: [] }),
    linkage = random.pick(['internal', '']);
  const harmless = [
    () => code.define('i32', `${random.pick(['add', 'xor', 'mul'])} i32 ${code.pick('i32')}, ${code.pick('i32')}`),
    () => code.emit(`store i32 ${code.pick('i32')}, ptr %other`),
    () => code.define('i32', 'load i32, ptr %other'),
    () => code.define('i1', `icmp ult i32 ${code.define('i32', `xor i32 %x, ${code.pick('i32')}`)}, 3`),
  ];
  const statements = depth => () => {
    for (let count = 1 + random.below(3); count > 0; count--) {
      const choice = depth < 2 ? random.below(6) : 2;
      if (choice === 0) code.branch(code.pick('i1'), ['i32'], statements(depth + 1));
      else if (choice === 1) code.loop(['i32'], statements(depth + 1));
      else random.pick(harmless)();
    }
  };
  code.lines.push(
    '  %array = alloca [4 x i32], align 4',
    '  %record = alloca [2 x i64], align 8',
    '  %variable = alloca i64, align 8',
    '  %other = alloca i32',
  );
  code.emit('store i32 %x, ptr %other');
  statements(0)();
  const made = make(code, isWrong);
  const value = ROUTES[route](code, type, made, () => {
    statements(0)();
    if (isWrong) spoil?.(code, made);
    statements(0)();
  });
  const callee = new FunctionBuilder(random, {}),
    isInCallee = route === 'argument of a call';
  let isUsed = false;
  const misuse = () => {
    if (isUsed) return;
    isUsed = true;
    if (isInCallee) code.emit(`call void @helper(${type} ${value})`);
    else use(code, value);
  };
  const place = random.below(isOnce ? 2 : 3);
  if (place === 0) misuse();
  else if (place === 1) code.branch('%c', [], misuse);
  else code.loop([], misuse);
  callee.emit(`%a.addr = alloca ${type}`);
  use(
    callee,
    through(callee, '%a.addr', type, '%a', () => {}),
  );
  const helpers = {
    'result of a call': `define ${linkage} ${type} @same(${type} %a) {\n  ret ${type} %a\n}\n`,
    'argument of a call': `define ${linkage} void @helper(${type} %a) {\nentry:\n${callee.lines.join('\n')}\n  ret void\n}\n`,
  };
  return `${PRELUDE}${helpers[route] ?? ''}define void @main(i1 %c, i1 %d, i32 %x) {\nentry:\n${code.lines.join('\n')}\n  ret void\n}\n`;
}

/** Every kind of mistake by every route, `count` times each. */
export const plantings = count =>
  Object.keys(MISTAKES)
    .flatMap(kind => Object.keys(ROUTES).flatMap(route => Array.from({ length: count }, () => ({ kind, route }))))
    .map(({ kind, route }, seed) => ({ kind, route, seed }));
