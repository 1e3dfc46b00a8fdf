import assert from 'node:assert/strict';
import { FLOAT_FORMATS, numberToFloat, roundToFloat } from '../../server/src/ir/floats';
import { SourceModule } from '../../server/src/syntax/source-module';
import { checkChunk } from '../../server/src/verify/chunk';
import { allReports } from '../../server/src/document/reports';
import { changeOf, check, errors, fixAll, ir, open, reports } from '../support/ir';
import { Random } from '../support/random';

function read(text, options = {}) {
  const source = new SourceModule(text, 'utf8', options);
  return { source, problems: source.chunks.flatMap(chunk => checkChunk(source, chunk).problems) };
}

const ident = version => `\n!llvm.ident = !{!99}\n!99 = !{!"clang version ${version}.1.0"}\n`;
const codes = (text, options) => read(text, options).problems.map(({ code }) => code);

describe('the version of a file', () => {
  const CASES = [
    ['declare i32 @f(i32)', 14, 'default'],
    ['declare i32 @f(i32*)', 3, 'spellings'],
    ['declare i32 @f(i32* noundef)', 11, 'spellings'],
    ['declare i32 @f(ptr)', 15, 'spellings'],
    ['define i8 @f(i8 %a) {\n  %b = or disjoint i8 %a, 1\n  ret i8 %b\n}', 18, 'spellings'],
    [`declare i32 @f(i32)${ident(9)}`, 9, 'ident'],
    [`declare i32 @f(ptr captures(none))${ident(14)}`, 21, 'spellings'],
    ['declare i32 @f(ptr)\n!0 = !{!"Apple clang version 17.0.0"}', 15, 'spellings'],
    ['target triple = "dxil-ms-dx"', 3, 'target'],
    ['!nvvmir.version = !{}', 7, 'target'],
    ['@g = global float 1.000000e-01', 23, 'spellings'],
  ];
  it('comes from its ident, its target and its spellings', () => {
    for (const [text, major, basis] of CASES) assert.deepEqual(read(text).source.version, { major, basis }, text);
  });

  it('can be set, and newer spellings are then errors', () => {
    for (const [text, version] of [
      ['@g = global float f0x3F800000', 23],
      ['declare void @f(ptr dead_on_return(4))', 23],
      ['declare void @f(b8)', 23],
      ['declare void @f() memory(none)', 16],
      ['define void @f(i8 %a) {\n  %b = icmp samesign ult i8 %a, 1\n  ret void\n}', 20],
      ['@g = global i8 poison', 12],
    ]) {
      assert.deepEqual([codes(text, { version: version - 1 }), codes(text, { version })], [['verify/version'], []], text);
    }
    const dropped = '@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 2)';
    assert.deepEqual([codes(dropped), codes(dropped, { version: 20 }), codes(dropped, { version: 21 })], [[], [], ['verify/version']]);
  });

  it('decides whether a decimal may round, whichever function shows it', () => {
    const inexact = 'define float @f() {\n  ret float 0.1\n}\n',
      newer = 'define float @g() {\n  ret float +inf\n}\n';
    assert.deepEqual(codes(inexact), ['verify/inexact-float']);
    assert.deepEqual([codes(inexact + newer), codes(inexact + ident(23)), codes(inexact, { version: 23 })], [[], [], []]);
    assert.deepEqual(codes('@g = global float 1.000000e-01\n@p = global i8* null'), ['verify/inexact-float']);
    const document = open(inexact + newer, '');
    document.edit([changeOf(inexact + newer, '+inf', '1.0')]);
    document.work();
    assert.deepEqual(allReports(document), reports(inexact + newer.replace('+inf', '1.0'), ''));
  });

  it('limits what a fix writes', () => {
    const code = ir(`
      define i32 @larger(i32 %a, i32 %b) {
        %c = icmp sgt i32 %a, %b
        %r = select i1 %c, i32 %a, i32 %b
        ret i32 %r
      }
      define float @negated(float %x) {
        %r = fsub float -0.0, %x
        ret float %r
      }
    `);
    const written = extra => ['llvm.smax', 'fneg'].filter(word => fixAll(extra + code).includes(word));
    assert.deepEqual(written(''), ['llvm.smax', 'fneg']);
    assert.deepEqual(written(ident(11)), ['fneg']);
    for (const old of [ident(7), '@p = global i8* null\n', 'target triple = "dxil-ms-dx"\n', '!nvvmir.version = !{}\n'])
      assert.deepEqual(written(old), [], old);
    const sum = 'define float @f() {\n  %r = fdiv float 1.0, THREE\n  ret float %r\n}\n';
    assert.match(fixAll(sum.replace('THREE', 'f0x40400000')), /ret float f0x3EAAAAAB/);
    assert.match(fixAll(sum.replace('THREE', '3.0')), /ret float 0x3FD5555560000000/);
  });
});

describe('LLVM 23', () => {
  const bitsOf = (type, literal) => {
    const { source, problems } = read(`@g = global ${type} ${literal}`, { version: 23 });
    return problems[0]?.code ?? source.module.globalNamed('g').definition.initializer.bits.toString(16);
  };

  it('has new floating-point literals', () => {
    for (const [type, literal, expected] of [
      ['float', 'f0x3EAAAAAB', '3eaaaaab'],
      ['half', 'f0x3c00', '3c00'],
      ['fp128', 'f0x3FFF0000000000000000000000000000', '3fff0000000000000000000000000000'],
      ['float', '0.1', '3dcccccd'],
      // As a double, this is exactly halfway between two floats.
      ['float', '1.00000005960464477539062500000001', '3f800001'],
      ['float', '1.0e-45', '1'],
      ['float', '-0x1.8p1', 'c0400000'],
      ['double', '+0x1.p-1074', '1'],
      ['float', '-inf', 'ff800000'],
      ['float', '+qnan', '7fc00000'],
      ['float', '-nan(0x5)', 'ffc00005'],
      ['half', '+snan(0x1)', '7c01'],
      ['float', '1.0e39', 'verify/inexact-float'],
      ['float', '1.0e-46', 'verify/inexact-float'],
      ['float', 'f0x3c00', 'verify/constant-type'],
      ['float', 'inf', 'syntax/expected'],
    ])
      assert.equal(bitsOf(type, literal), expected, literal);
  });

  it('rounds a fraction as the hardware rounds a double', () => {
    const random = new Random(1);
    for (const format of FLOAT_FORMATS.slice(0, 3)) {
      for (let i = 0; i < 2000; i++) {
        const numerator = random.below(2 ** 30),
          shift = random.below(180);
        assert.equal(roundToFloat(format, BigInt(numerator), 1n << BigInt(shift)), numberToFloat(format, numerator / 2 ** shift));
      }
    }
  });

  it('has new attributes, flags, layouts, debug fields and assembly', () =>
    check(
      `
    target datalayout = "e-ve-po3:32:32"
    module asm(target_features: "+a", target_cpu: "b")
      "one"
      "two"
    @s = constant [3 x b8] c"ab\\00"
    declare void @g(ptr nofreeobj dead_on_return(8)) flatten noipa nooutline memory(target_mem: read)
    define b32 @f(ptr %p, i32 %n, b32 %b, ptr addrspace(3) %q) denormal_fpenv(ieee|dynamic, float: preservesign) prefalign(16) {
      %a = sitofp nnan i32 %n to float
      %v = load atomic elementwise <3 x i32>, ptr %p monotonic, align 16
      %m = atomicrmw fmaximumnum ptr %p, float %a monotonic
      %c = addrspacecast nonnull ptr addrspace(3) %q to ptr
      %e = bitextract i8, b32 %b, i32 8
      %i = bitinsert b32 %b, i8 %e, i32 0
      %x = bitcast b32 %i to i64 ; => verify/operand
      %y = add b32 %i, 1 ; => verify/operand
      ret b32 %i
    }
    !0 = !DIBasicType(name: "t", file: !1, line: 1, scope: !1)
    !1 = !DIFile(filename: "a", directory: "")
    !2 = !DILocation(line: 1, scope: !1, irlayers: !DILayerLocList(!DILayerLoc(line: 1, file: !1, kind: "tile")))`,
      '',
    ));

  it('keeps from the passes what they have no model of', () =>
    check(`
    target datalayout = "e-po3:32:32"
    @k = constant i64 5
    declare void @use(b64)
    define void @captures() {
      %a = alloca i8
      store i8 1, ptr %a
      %b = bitcast ptr %a to b64
      call void @use(b64 %b)
      ret void
    }
    define i64 @through_bytes(ptr %p) {
      %b = bitcast ptr %p to b64
      %i = bitcast b64 %b to i64
      ret i64 %i
    }
    define b64 @loads_bytes() {
      %v = load b64, ptr @k
      ret b64 %v
    }
    define i32 @null_is_not_zero() {
      %i = ptrtoint ptr addrspace(3) null to i32
      ret i32 %i
    }
    define i1 @flushes() denormal_fpenv(dynamic) {
      %zero = fcmp oeq double 0x0000000000000100, 0.0
      ret i1 %zero
    }
    define void @partly_dead(ptr dead_on_return(4) %p) {
      %q = getelementptr i8, ptr %p, i64 4
      store i32 1, ptr %q
      ret void
    }
    define internal i32 @apart(i32 %x) noipa {
      %r = add i32 %x, 1
      ret i32 %r
    }
    define i32 @caller() {
      %r = call i32 @apart(i32 1)
      ret i32 %r
    }`));
});

describe('a file for a later LLVM than irlens knows', () => {
  const text = ir(`
    declare void @g(ptr shiny(1, (2))) memory(newmem: read)
    define i32 @f(i32 %x, ptr shiny %p) #0 {
      %same = add i32 %x, 0
      %odd = add sparkling nsw i32 %same, 0
      call void @g(ptr shiny %p)
      ret i32 %odd
    }
    attributes #0 = { nounwind glossy=4 }
    !0 = !DIBasicType(name: "t", colour: !{!"red", !0}, encoding: DW_ATE_quantum)
    !1 = !DINovelty(a: 1)
  `);

  it('gets one warning for each unknown word, and the findings that cannot depend on one', () => {
    const found = reports(text + ident(30));
    assert.deepEqual(
      found
        .filter(({ code }) => code === 'syntax/unknown-word')
        .map(({ message, severity }) => `${severity} ${/`(.*?)`/.exec(message)[1]}`),
      ['shiny', 'newmem', 'sparkling', 'glossy', 'colour', 'DW_ATE_quantum', 'DINovelty'].map(word => `warning ${word}`),
    );
    assert.deepEqual(
      found.filter(({ code }) => code !== 'syntax/unknown-word').map(({ range }) => range.start.line),
      [2],
    );
    assert.match(fixAll(text + ident(30)), /%odd = add sparkling nsw i32 %x, 0/);
  });

  it('moves the warning when the first mention goes', () => {
    const document = open(text + ident(30), '');
    document.edit([changeOf(text, ' shiny(1, (2))', '')]);
    document.work();
    assert.deepEqual(allReports(document), reports(text.replace(' shiny(1, (2))', '') + ident(30), ''));
  });

  it('gets errors if it is for a version that irlens knows', () => assert.ok(errors(text + ident(23)).length >= 4));
});

describe('the debug info of LLVM 3.7', () => {
  const nodes = `
    !0 = !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: 1, subprograms: !{!2})
    !1 = !DIFile(filename: "a.hlsl", directory: "")
    !2 = !DISubprogram(name: "f", isDefinition: true, function: null, variables: !{})
    !3 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "x", scope: !2)`;

  it('is read in DXIL, and not in a current file', () => {
    assert.deepEqual(codes(`target triple = "dxil-ms-dx"${nodes}`), []);
    assert.deepEqual([...new Set(codes(nodes))], ['verify/metadata-field']);
  });
});

describe('a triple without a data layout', () => {
  const firstByte = triple =>
    /ret i8 (\S+)/.exec(
      fixAll(`target triple = "${triple}"\n@one = constant i32 1\ndefine i8 @f() {\n  %v = load i8, ptr @one\n  ret i8 %v\n}\n`),
    )[1];
  const pointerBits = triple => read(`target triple = "${triple}"`).source.module.layout.pointer(0).bits;

  it('gives the byte order and the width of pointers where it is known', () => {
    assert.deepEqual(['x86_64-linux', 'csky-linux', 'powerpcspe-linux', 'mipsisa32r6-linux', 'armv7eb'].map(firstByte), [
      '1',
      '1',
      '0',
      '0',
      '0',
    ]);
    assert.deepEqual(
      ['mips64-linux-gnuabin32', 'aarch64-linux-gnu_ilp32', 'csky', 'mips64-linux-gnuabi64'].map(pointerBits),
      [32, 32, 32, 64],
    );
  });

  it('otherwise allows only the findings that need neither', () => {
    assert.deepEqual(['kalimba-unknown', 'bpf'].map(firstByte), ['%v', '%v']);
    assert.match(fixAll('target triple = "kalimba"\ndefine i8 @f(i8 %x) {\n  %v = add i8 %x, 0\n  ret i8 %v\n}\n'), /ret i8 %x/);
  });
});
