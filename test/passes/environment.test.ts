// What the linker, the unwinder and the processor's modes may do, though no instruction shows it.
import assert from 'node:assert/strict';
import { check, fixAll, reports } from '../support/ir';

const count = text => reports(text).length;

describe('exceptions that match no clause', () => {
  const storeBefore = clauses => `
    declare void @throws() willreturn
    declare i32 @personality(...)
    @type = external global ptr
    define void @f(ptr noalias %p) personality ptr @personality {
      store i32 1, ptr %p
      invoke void @throws() to label %done unwind label %pad
    pad:
      %e = landingpad { ptr, i32 } ${clauses}
      br label %done
    done:
      store i32 2, ptr %p
      ret void
    }`;

  it('show the caller a store that the landing pad would overwrite', () => {
    for (const clauses of ['catch ptr @type', 'filter [1 x ptr] [ptr @type]', 'filter [1 x ptr] zeroinitializer'])
      assert.equal(count(storeBefore(clauses)), 0, clauses);
  });

  it('do not exist where the pad takes them all', () => {
    for (const clauses of ['cleanup', 'cleanup catch ptr @type', 'catch ptr @type catch ptr null', 'filter [0 x ptr] zeroinitializer'])
      assert.equal(count(storeBefore(clauses)), 1, clauses);
  });
});

describe('an intrinsic that claims to write its argument', () => {
  it('is not a dead store, as a function with its attributes is', () =>
    check(`
    declare void @llvm.aarch64.settag(ptr writeonly captures(none), i64) #0
    declare void @fill(ptr writeonly captures(none), i64) #0
    define void @f() {
      %a = alloca [16 x i8], align 16
      call void @llvm.aarch64.settag(ptr %a, i64 16)
      call void @fill(ptr %a, i64 16) ; => dse/never-read
      ret void
    }
    attributes #0 = { nosync nounwind willreturn memory(argmem: write) }`));
});

describe('semantic interposition', () => {
  const FLAG = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}';
  const USES = {
    'a load': '%r = load i64, ptr @g',
    'a load through an alias': '%r = load i64, ptr @alias',
    'a copy':
      '%a = alloca i64\ncall void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @g, i64 8, i1 false)\nbr label %next\nnext:\n%r = load i64, ptr %a',
    'a string': '%r = call i64 @strlen(ptr @g)',
    'a size': '%r = call i64 @llvm.objectsize.i64.p0(ptr @g, i1 false, i1 false, i1 false)',
    'an address': '%c = icmp eq ptr @g, @other\n%r = zext i1 %c to i64',
    'an entry': '%p = getelementptr inbounds i8, ptr @g, i64 %i\n%b = load i8, ptr %p\n%c = icmp eq i8 %b, 9\n%r = zext i1 %c to i64',
  };
  const textOf = (use, marker, flag) => `
    @g = ${marker} constant [8 x i8] c"abcdefg\\00"
    @alias = internal alias i8, ptr @g
    @other = dso_local global i8 0
    declare i64 @strlen(ptr)
    define i64 @f(i64 %i) {
      ${use}
      ret i64 %r
    }
    ${flag}`;

  for (const [name, use] of Object.entries(USES)) {
    it(`leaves ${name} unknown, unless the variable cannot be preempted`, () => {
      assert.match(fixAll(textOf(use, '', FLAG)), /ret i64 %r/);
      for (const text of [
        textOf(use, '', ''),
        ...['dso_local', 'hidden', 'protected', 'internal'].map(marker => textOf(use, marker, FLAG)),
      ])
        assert.match(fixAll(text), /ret i64 \d/);
    });
  }
});

describe('a constant whose layout is not known', () => {
  const loaded = (type, path) =>
    /ret \w+ (\S+)/.exec(
      fixAll(`
      %Huge = type { [2 x [2 x i8]], <2 x i1>, [9007199254740993 x i64] }
      @g = constant %Huge { [2 x [2 x i8]] [[2 x i8] c"ab", [2 x i8] c"cd"], <2 x i1> <i1 false, i1 true>, [9007199254740993 x i64] zeroinitializer }
      define ${type} @f() {
        %p = getelementptr %Huge, ptr @g, ${path.map(index => `i32 ${index}`).join(', ')}
        %r = load ${type}, ptr %p
        ret ${type} %r
      }`),
    )[1];

  it('is read member by member, and in no other way', () => {
    assert.equal(loaded('i8', [0, 0, 1, 0]), '99');
    assert.deepEqual(
      [loaded('i16', [0, 0, 1, 0]), loaded('i8', [0, 0, 1, -1]), loaded('i8', [1, 0, 1, 0]), loaded('i1', [0, 1, 1])],
      ['%r', '%r', '%r', '%r'],
    );
  });
});

describe('an authenticated call', () => {
  it('stays indirect', () => {
    const called = bundle =>
      fixAll(`declare void @g()\ndefine void @f() {\n%p = select i1 true, ptr @g, ptr null\ncall void %p() ${bundle}\nret void\n}`);
    assert.match(called('[ "ptrauth"(i32 0, i64 0) ]'), /call void %p/);
    assert.match(called(''), /call void @g/);
  });
});

describe('an absolute symbol', () => {
  it('may be null', () => {
    const compared = attachment =>
      `@g = external global i8${attachment}\ndefine i1 @f() {\n%c = icmp eq ptr @g, null\nret i1 %c\n}\n!0 = !{i64 0, i64 256}`;
    assert.deepEqual([count(compared(', !absolute_symbol !0')), count(compared(''))], [0, 1]);
  });

  it('may be the address of another global', () =>
    check(
      `
    @number = external global i8, !absolute_symbol !0
    @own = global i8 0
    @object = external global i8
    define i1 @f() {
      %c = icmp eq ptr @number, @own
      ret i1 %c
    }
    define i1 @g() {
      %c = icmp eq ptr @object, @own ; => instcombine/constant-fold
      ret i1 %c
    }
    !0 = !{i64 0, i64 256}`,
      'instcombine',
    ));
});

describe('the floating-point environment', () => {
  const FLUSHING = '"denormal-fp-math"="preserve-sign,preserve-sign"';
  const isFolded = (body, attributes) => count(`define ${/ret (\w+)/.exec(body)[1]} @f(float %x) ${attributes} {\n${body}\n}`) > 0;
  const compared = constant => `%wide = fpext float %x to double\n%c = fcmp oeq double %wide, ${constant}\nret i1 %c`;

  it('may read as zero a constant that is subnormal only when narrowed', () => {
    assert.deepEqual([isFolded(compared('0x3730000000000000'), FLUSHING), isFolded(compared('0x3730000000000000'), '')], [false, true]);
    assert.ok(isFolded(compared('0.5'), FLUSHING));
  });
});

describe('an internal global that assembly names', () => {
  const GLOBALS = `@count = internal global i32 3
define internal i32 @get() {\n  %v = load i32, ptr @count\n  ret i32 %v\n}\n`;
  const codesWith = assembly => reports(`${assembly}\n${GLOBALS}`).map(({ code }) => code);

  it('may be called and written there, under any name that the target gives it', () => {
    for (const code of [
      'call get; incl count(%rip)',
      'bl _get\\0Aadrp x0,\\09_count@PAGE',
      'movl $$get, .Lcount',
      '$(call get$|call get$); incl count$$',
      '$(bl g$|call g$)et; mov $0count',
      'jmp \\22get\\22; .long count+4',
    ]) {
      assert.deepEqual(codesWith(`module asm "${code}"`), [], code);
      assert.deepEqual(codesWith(`define void @f() {\n  call void asm sideeffect "${code}", ""()\n  ret void\n}`), [], code);
    }
  });

  it('stays when the variable before the assembly goes', () => {
    const reader = 'define i32 @f() {\n  %a = load i32, ptr @other\n  %b = call i32 @get()\n  %c = add i32 %a, %b\n  ret i32 %c\n}\n';
    assert.match(fixAll(`@other = internal global i32 1\nmodule asm "incl count"\n${GLOBALS}${reader}`), /load i32, ptr @count/);
  });

  it('is not one whose name is only part of a word there', () =>
    assert.deepEqual(codesWith('module asm "call getter; incl recount"'), codesWith('')));
});
