import assert from 'node:assert/strict';
import { evaluate, evaluateRefining, inputsOf } from '../../server/src/analysis/evaluate/evaluate';
import { loadFromConstant } from '../../server/src/analysis/evaluate/memory';
import { Op } from '../../server/src/ir/opcodes';
import { printValue } from '../../server/src/syntax/printer';
import { open } from '../support/ir';

const GLOBALS = `
@a = global [4 x i32] zeroinitializer
@b = global i32 0
@merged = unnamed_addr constant i32 1
@weak = extern_weak global i32
@replaceable = weak constant i32 1
@local = thread_local global i32 0
@text = constant [5 x i8] c"abcde"
@huge = constant [1000000000000 x i32] zeroinitializer
@mixed = constant { i8, i32, ptr, <2 x i16>, i1, float } { i8 1, i32 2, ptr @b, <2 x i16> <i16 3, i16 4>, i1 true, float 1.0 }
@second = alias i8, getelementptr (i8, ptr @text, i64 1)
`;

/** Each row is an instruction, `=>`, and its value or `?`. */
function checkRows(rows, { how = evaluate, attributes = '', layout = '' } = {}) {
  const lines = rows
      .trim()
      .split('\n')
      .map(row => row.trim()),
    code = lines.map(line => line.split(' => ')[0]);
  const { source } = open(`target datalayout = "${layout}"${GLOBALS}define void @f() ${attributes} {\n${code.join('\n')}\nret void\n}`, '');
  const { body, isWhole } = source.parseBody(source.chunks.at(-1).declarations.functions[0]);
  assert.ok(isWhole);
  assert.deepEqual(
    code.map((text, i) => {
      const instruction = body.values[i];
      const value =
        instruction.op === Op.Load
          ? loadFromConstant(instruction.operands[0], instruction.type, body.module)
          : how(instruction, inputsOf(instruction), body);
      return `${text} => ${value === undefined ? '?' : printValue(value)}`;
    }),
    lines,
  );
}

describe('the constant evaluator', () => {
  it('is exact about floats', () =>
    checkRows(`
    fadd float -0.0, 0.0 => 0.000000e+00
    fmul double -0.0, 2.0 => -0.000000e+00
    fdiv float 0.0, 0.0 => ?
    fadd nnan float 0x7FF8000000000000, 1.0 => ?
    fadd float bitcast (i32 1065353216 to float), 1.0 => 2.000000e+00
    fneg double 0x7FF0000000000001 => 0xFFF0000000000001
    fcmp uno float 0x7FF8000000000000, 1.0 => true
    fmul double 0x0010000000000000, 0.5 => 0x0008000000000000
    uitofp i64 9007199791611905 to float => 0x4340000020000000
    fptosi double 3.0e10 to i32 => ?
    call double @llvm.fma.f64(double 0x3FF0000000000001, double 0x3FF0000000000001, double 0xBFF0000000000002) => 0x3970000000000000
    call double @llvm.fmuladd.f64(double 0x3FF0000000000001, double 0x3FF0000000000001, double 0xBFF0000000000002) => ?
    call float @llvm.fmuladd.f32(float 2.0, float 3.0, float 1.0) => 7.000000e+00
    call float @llvm.round.f32(float -2.5) => -3.000000e+00
    call float @llvm.roundeven.f32(float -0.5) => -0.000000e+00
    call float @llvm.minimum.f32(float 0.0, float -0.0) => -0.000000e+00
    call float @llvm.minnum.f32(float 0.0, float -0.0) => ?
    call float @llvm.maxnum.f32(float 0x7FF8000000000000, float 2.0) => 2.000000e+00
    call double @llvm.sin.f64(double 1.0) => ?
    call i8 @llvm.fptosi.sat.i8.f32(float -300.0) => -128
    call i1 @llvm.is.fpclass.f32(float -0.0, i32 32) => true
    call { float, i32 } @llvm.frexp.f32.i32(float 12.0) => { float 7.500000e-01, i32 4 }`));

  it('leaves what the function computes in its own way', () => {
    checkRows('fmul double 0x0010000000000000, 0.5 => ?', { attributes: '"denormal-fp-math"="preserve-sign,preserve-sign"' });
    checkRows('fdiv double 1.0, 3.0 => ?', { attributes: 'strictfp' });
    checkRows('icmp eq ptr @b, null => ?', { attributes: 'null_pointer_is_valid' });
  });

  it('knows overflow, saturation and whole vectors', () =>
    checkRows(`
    call { i8, i1 } @llvm.smul.with.overflow.i8(i8 16, i8 8) => { i8 -128, i1 true }
    call { i8, i1 } @llvm.umul.with.overflow.i8(i8 16, i8 8) => { i8 -128, i1 false }
    call i8 @llvm.sshl.sat.i8(i8 -100, i8 1) => -128
    call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -4, i8 2>) => -4
    call float @llvm.vector.reduce.fadd.v2f32(float 1.0, <2 x float> <float 2.0, float 4.0>) => 7.000000e+00
    bitcast <4 x i1> <i1 true, i1 false, i1 false, i1 false> to i4 => 1
    bitcast i32 65538 to <2 x i16> => <i16 2, i16 1>
    add <2 x i8> <i8 1, i8 undef>, <i8 1, i8 1> => ?`));

  it('follows the byte order', () =>
    checkRows(
      `
    bitcast i32 65538 to <2 x i16> => <i16 1, i16 2>
    load i16, ptr @text => 24930`,
      { layout: 'E' },
    ));

  it('computes and compares addresses', () =>
    checkRows(`
    getelementptr i32, ptr getelementptr (i8, ptr @a, i64 4), i64 2 => getelementptr inbounds (i8, ptr @a, i64 12)
    getelementptr inbounds i32, ptr @a, i64 9 => getelementptr (i8, ptr @a, i64 36)
    getelementptr i8, ptr @local, i64 1 => ?
    ptrtoint ptr getelementptr (i32, ptr null, i64 3) to i32 => 12
    sub i64 ptrtoint (ptr getelementptr (i32, ptr @a, i64 3) to i64), ptrtoint (ptr @a to i64) => 12
    icmp ult ptr @a, getelementptr (i32, ptr @a, i64 4) => true
    icmp slt ptr @a, getelementptr (i32, ptr @a, i64 4) => ?
    icmp eq ptr @a, @b => false
    icmp eq ptr getelementptr (i32, ptr @a, i64 4), @b => ?
    icmp eq ptr @merged, @b => ?
    icmp ne ptr @b, null => true
    icmp ne ptr @weak, null => ?`));

  it('loads any type from any place in a constant', () =>
    checkRows(`
    load i16, ptr getelementptr (i8, ptr @text, i64 3) => 25956
    load i16, ptr getelementptr (i8, ptr @text, i64 4) => ?
    load i8, ptr @second => 98
    load double, ptr getelementptr (i8, ptr @huge, i64 3000000000001) => 0.000000e+00
    load ptr, ptr getelementptr (i8, ptr @mixed, i64 8) => @b
    load i32, ptr getelementptr (i8, ptr @mixed, i64 8) => ?
    load i32, ptr getelementptr (i8, ptr @mixed, i64 16) => 262147
    load i8, ptr getelementptr (i8, ptr @mixed, i64 20) => ?
    load i32, ptr getelementptr (i8, ptr @mixed, i64 24) => 1065353216
    load [2 x i8], ptr @text => [i8 97, i8 98]
    load i32, ptr @b => ?
    load i32, ptr @replaceable => ?`));

  it('chooses values for undef, and passes poison on, only when asked to', () =>
    checkRows(
      `
    add <2 x i8> <i8 1, i8 undef>, <i8 1, i8 1> => <i8 2, i8 undef>
    or i8 undef, 1 => -1
    zext i8 undef to i16 => 0
    icmp ult i8 undef, 3 => false
    shl i8 1, 8 => poison
    select i1 poison, i8 1, i8 2 => poison
    select i1 true, i8 1, i8 poison => 1
    freeze <2 x i8> <i8 poison, i8 1> => <i8 0, i8 1>
    fadd double 0x7FF0000000000001, 1.0 => 0x7FF8000000000001
    shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> poison, <3 x i32> <i32 1, i32 undef, i32 2> => <i8 2, i8 undef, i8 poison>`,
      { how: evaluateRefining },
    ));
});
