// The work is counted, and not timed: every lint asks where a pointer points, or walks, for each step that it takes.
import assert from 'node:assert/strict';
import { Inspection } from '../../server/src/lint/inspection';
import { RunningCode } from '../../server/src/lint/running-code';
import { lintsOf, textOf, when } from './rows';

const repeated = (count, row) => Array.from({ length: count }, (_, i) => row(i)).join(' | ');
const marker = (name, i) => `call void @llvm.lifetime.${name}.p0(ptr %a${i})`;

const SHAPES = {
  'objects that are all freed before any is used': count =>
    [i => `%a${i} = call ptr @malloc(i64 4)`, i => `call void @free(ptr %a${i})`, i => `store i8 0, ptr %a${i}`]
      .map(row => repeated(count, row))
      .join(' | '),
  'one object that many branches free': count =>
    `${repeated(count, i => `${when('%c', 'call void @free(ptr %p)', `b${i}`)} | store i8 0, ptr %p`)} | store i8 0, ptr null`,
  'lifetimes that may have ended long before': count =>
    `${repeated(count, i => `%a${i} = alloca i8 | ${marker('start', i)}`)} | ${repeated(count, i => when('%c', marker('end', i), `b${i}`))} | ${repeated(count, i => `store i8 0, ptr %a${i}`)} | store i8 0, ptr null`,
  'heap objects that are read long after they are made': count =>
    `${repeated(count, i => `%a${i} = call ptr @malloc(i64 1)`)} | ${repeated(count, i => `%r${i} = load i8, ptr %a${i}`)} | store i8 0, ptr null`,
  'many mistakes in one alloca': count => `%a = alloca i8 | ${repeated(count, () => 'store i16 0, ptr %a')}`,
};

function stepsFor(text) {
  const { targetOf } = Inspection.prototype,
    { walkBack } = RunningCode.prototype;
  let steps = 0;
  Inspection.prototype.targetOf = function (...args) {
    steps++;
    return targetOf.apply(this, args);
  };
  RunningCode.prototype.walkBack = function (start, judge, isExcused) {
    return walkBack.call(this, start, instruction => ++steps && judge(instruction), isExcused);
  };
  try {
    assert.ok(lintsOf(text).length > 0);
  } finally {
    Object.assign(Inspection.prototype, { targetOf });
    Object.assign(RunningCode.prototype, { walkBack });
  }
  return steps;
}

describe('the work of the lints', () => {
  for (const [name, shape] of Object.entries(SHAPES)) {
    it(`grows in step with ${name}`, () => {
      const [small, large] = [400, 1600].map(count => stepsFor(textOf(shape(count))));
      assert.ok(small >= 400 && large <= 4.5 * small, `${small} steps became ${large}`);
    });
  }
});
