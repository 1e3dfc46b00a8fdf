import assert from 'node:assert/strict';
import fs from 'node:fs';
import { applied, check as checkWith, checkFix, fixAll, fixesAt, ir, lineRange, open, positionOf, reports } from '../support/ir';

const check = fixture => checkWith(fixture, 'sccp');
const trap = name => fs.readFileSync(`test/fixtures/traps/${name}.ll`, 'utf8');

function actionsAt(text, needle) {
  const document = open(text),
    fixes = fixesAt(document, lineRange(positionOf(text, needle).line));
  return Object.fromEntries(fixes.map(({ title, target }) => [title.split(' ')[0], () => applied(document, target)]));
}

describe('constant propagation', () => {
  describe('in a function', () => {
    it('follows only the edges that can be taken, round loops too', () =>
      check(`
      define i32 @f(i32 %n) {
      entry:
        br label %loop
      loop:
        %x = phi i32 [ 1, %entry ], [ %y, %next ] ; => sccp/constant
        %i = phi i32 [ 0, %entry ], [ %j, %next ]
        %odd = icmp ne i32 %x, 1 ; => sccp/constant
        br i1 %odd, label %never, label %next ; => sccp/decided-branch
      never: ; => sccp/unreachable
        br label %next
      next:
        %y = phi i32 [ 2, %never ], [ %x, %loop ] ; => sccp/constant
        %j = add i32 %i, 1
        %more = icmp ne i32 %j, %n
        br i1 %more, label %loop, label %done
      done:
        ret i32 %y
      }`));

    it('computes library calls and constrained operations that have no effect to keep', () =>
      check(`
      declare double @sqrt(double)
      declare i32 @abs(i32)
      declare void @use(...)
      define void @f(i32 %n) {
        %pure = call double @sqrt(double 4.0) memory(none) ; => sccp/constant
        %errno = call double @sqrt(double -4.0)
        %size = call i32 @abs(i32 -3) ; => sccp/constant
        %some = call i32 @abs(i32 %n)
        %sign = icmp slt i32 %some, 0 ; => sccp/constant
        %own = call i32 @abs(i32 -3) nobuiltin
        call void (...) @use(double %pure, double %errno, i32 %size, i1 %sign, i32 %own)
        ret void
      }
      define void @g() strictfp {
        %quiet = call i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 1.0, metadata !"oeq", metadata !"fpexcept.ignore") strictfp ; => sccp/constant
        %strict = call i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 1.0, metadata !"oeq", metadata !"fpexcept.strict") strictfp
        %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
        call void (...) @use(i1 %quiet, i1 %strict, double %up) strictfp
        ret void
      }`));

    it('uses branches, switches and assumptions only where they hold', () =>
      check(`
      declare void @use(i1)
      define void @f(i8 %x, i8 %y, ptr %p) {
        %before = icmp ult i8 %y, 50
        %assumed = icmp ult i8 %y, 5
        call void @llvm.assume(i1 %assumed)
        %after = icmp ult i8 %y, 50 ; => sccp/constant
        %small = icmp ult i8 %x, 10
        br i1 %small, label %yes, label %join
      yes:
        %inside = icmp ult i8 %x, 20 ; => sccp/constant
        switch i8 %x, label %join [ i8 3, label %three  i8 30, label %join ] ; => sccp/dead-cases
      three:
        %six = add i8 %x, %x ; => sccp/constant
        br label %join
      join:
        %outside = icmp ult i8 %x, 20
        ret void
      }`));

    it('takes ranges and non-null from attributes and metadata, and fields one by one', () =>
      check(`
      define void @f(i8 range(i8 0, 4) %x, ptr nonnull %p, ptr %q, i32 %n) {
        %a = icmp ult i8 %x, 4 ; => sccp/constant
        %b = icmp eq ptr %p, null ; => sccp/constant
        %c = icmp eq ptr %q, null
        %v = load i8, ptr %q, !range !{i8 1, i8 3}
        %sum = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %v)
        %overflow = extractvalue { i8, i1 } %sum, 1 ; => sccp/constant
        %value = extractvalue { i8, i1 } %sum, 0
        ret void
      }`));

    it('reads constant globals, but not those that the linker may replace', () =>
      check(`
      @table = constant [2 x i16] [i16 1, i16 2]
      @weak = weak constant i16 1
      define void @f() {
        %a = load i16, ptr getelementptr (i8, ptr @table, i64 2) ; => sccp/constant
        %b = load i16, ptr @weak
        %c = load volatile i16, ptr @table
        ret void
      }`));

    it('follows known bits, round a loop and into a switch', () =>
      check(`
      define void @f(i8 %n, i8 %x) {
      entry:
        br label %loop
      loop:
        %i = phi i8 [ 0, %entry ], [ %next, %loop ]
        %low = and i8 %i, 3 ; => sccp/constant
        %third = and i8 %i, 4
        %next = add i8 %i, 4
        %more = icmp ne i8 %next, %n
        br i1 %more, label %loop, label %done
      done:
        %even = and i8 %x, 2
        switch i8 %even, label %end [ i8 1, label %odd  i8 2, label %two ] ; => sccp/dead-cases
      odd: ; => sccp/unreachable
        ret void
      two:
        %bit = and i8 %x, 2 ; => sccp/constant
        %other = and i8 %x, 4
        ret void
      end:
        ret void
      }`));

    it('learns of a value from a branch on its extension', () =>
      check(`
      define void @f(i8 %c) {
        %a = zext i8 %c to i32
        %small = icmp slt i32 %a, 10
        br i1 %small, label %yes, label %no
      yes:
        %b = zext i8 %c to i32
        %below = icmp slt i32 %b, 20 ; => sccp/constant
        %tiny = icmp slt i32 %b, 5
        ret void
      no:
        ret void
      }`));

    it('keeps the state of a large state machine among its cases', () => {
      const cases = Array.from({ length: 40 }, (_, i) => i);
      check(`
      define i32 @f() {
      entry:
        br label %loop
      loop:
        %state = phi i32 [ 0, %entry ], ${cases.map(i => `[ ${(i + 1) % 40}, %s${i} ]`).join(', ')}
        switch i32 %state, label %other [ ${cases.map(i => `i32 ${i}, label %s${i}`).join(' ')} ] ; => sccp/dead-cases
      ${cases.map(i => `s${i}: br label %loop`).join(' ')}
      other: ; => sccp/unreachable
        ret i32 1
      }`);
    });

    it('makes a constant of an address that went through an integer, but does not take it for the object', () =>
      assert.match(
        fixAll(
          ir(`
      @g = constant i8 1
      define i8 @f() {
        %n = ptrtoint ptr @g to i64
        %p = inttoptr i64 %n to ptr
        %v = load i8, ptr %p
        ret i8 %v
      }`),
          'sccp',
        ),
        /load i8, ptr inttoptr \(i64 ptrtoint \(ptr @g to i64\) to ptr\)/,
      ));

    it('decides an indirectbr', () =>
      check(`
      define void @f() {
        indirectbr ptr blockaddress(@f, %b), [label %a, label %b] ; => sccp/decided-branch
      a: ; => sccp/unreachable
        ret void
      b:
        ret void
      }`));

    it('resolves undef to a constant, but relies on it for nothing else', () =>
      check(`
      define void @f(i1 %c, i4 %small) {
      entry:
        %wide = zext i4 %small to i8
        br i1 %c, label %side, label %join
      side:
        br label %join
      join:
        %five = phi i8 [ undef, %entry ], [ 5, %side ] ; => sccp/constant
        %loose = phi i8 [ undef, %entry ], [ %wide, %side ]
        %frozen = freeze i8 %five
        %a = sext i8 %loose to i16
        %b = and i8 %loose, 15
        %d = sext i8 %wide to i16 ; => sccp/unsigned
        %e = and i8 %wide, 15 ; => sccp/redundant-mask
        ret void
      }`));

    it('does not take a pointer for another that equals it', () =>
      check(`
      @g = global i8 0
      define ptr @f(ptr %p) {
        %same = icmp eq ptr %p, @g
        br i1 %same, label %yes, label %no
      yes:
        %q = getelementptr i8, ptr %p, i64 1
        ret ptr %q
      no:
        ret ptr null
      }`));

    it('makes the last case the default where the cases cover everything', () =>
      assert.match(
        fixAll(
          ir(`
      define i8 @f(i1 %x) {
        %wide = zext i1 %x to i8
        switch i8 %wide, label %other [ i8 0, label %zero  i8 1, label %one ]
      other:
        ret i8 9
      zero:
        ret i8 3
      one:
        ret i8 4
      }`),
          'sccp',
        ),
        /switch i8 %wide, label %one \[\s+i8 0, label %zero\s+\]\nzero:/,
      ));
  });

  describe('through memory', () => {
    it('follows allocas, their fields and copies of them', () =>
      check(`
      declare void @keep(ptr)
      define void @f(i1 %c, i32 %x) {
        %pair = alloca { i32, i32 }
        %copy = alloca { i32, i32 }
        %escaped = alloca i32
        %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
        call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 8, i1 false)
        store i32 1, ptr %escaped
        call void @keep(ptr %escaped)
        br i1 %c, label %side, label %join
      side:
        store i32 %x, ptr %second
        br label %join
      join:
        call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %pair, i64 8, i1 false)
        %a = load i32, ptr %copy ; => sccp/constant
        %b = load i32, ptr %second
        %d = load i32, ptr %escaped
        ret void
      }`));

    it('carries what a branch says from one load to the next, until a store', () =>
      check(`
      define void @f(i32 %x, i32 %y) {
        %slot = alloca i32
        store i32 %x, ptr %slot
        %a = load i32, ptr %slot
        %seven = icmp eq i32 %a, 7
        br i1 %seven, label %yes, label %no
      yes:
        %b = load i32, ptr %slot ; => sccp/constant
        store i32 %y, ptr %slot
        %d = load i32, ptr %slot
        ret void
      no:
        ret void
      }`));

    it('keeps out of a function that calls setjmp', () =>
      check(`
      declare i32 @_setjmp(ptr)
      define i32 @f(ptr %env) {
        %slot = alloca i32
        store i32 1, ptr %slot
        call i32 @_setjmp(ptr %env)
        %v = load i32, ptr %slot
        store i32 2, ptr %slot
        ret i32 %v
      }`));
  });

  describe('across functions', () => {
    it('follows arguments and results, through recursion', () =>
      check(`
      define internal i32 @down(i32 %n,
          i32 %k) { ; => sccp/constant
        %end = icmp eq i32 %n, 0
        br i1 %end, label %base, label %step
      base:
        ret i32 %k
      step:
        %m = sub i32 %n, 1
        %r = call i32 @down(i32 %m, i32 %k) ; => sccp/constant
        ret i32 %r
      }
      define i32 @f(i32 %n) {
        %r = call i32 @down(i32 %n, i32 7) ; => sccp/constant
        ret i32 %r
      }`));

    it('knows nothing of the arguments where the address is taken, a call has another type, or they are copied', () =>
      check(`
      @g = global i32 0
      @address = global ptr @taken
      define internal void @taken(i32 %x) {
        store volatile i32 %x, ptr @g
        ret void
      }
      define internal void @mistyped(i32 %x) {
        store volatile i32 %x, ptr @g
        ret void
      }
      define internal void @copied(ptr byval(i32) %p) {
        store volatile i32 1, ptr %p
        ret void
      }
      define internal void @confined(ptr %p) memory(argmem: write) {
        store i32 1, ptr %p
        ret void
      }
      define void @f() {
        call void @taken(i32 1)
        call void @mistyped(i32 1)
        call void @mistyped(i64 2) ; => lint/call-signature
        call void @copied(ptr byval(i32) @g)
        call void @confined(ptr @g)
        ret void
      }`));

    it('gives an uncalled function any arguments, and offers to remove it only by hand', () => {
      const text = ir(`
        define internal i32 @helper(i32 %x) {
          ret i32 %x
        }
        ; not yet used
        define internal i32 @spare(i32 %y) { ; => sccp/uncalled
          %r = call i32 @helper(i32 %y)
          ret i32 %r
        }
        define i32 @f() {
          %r = call i32 @helper(i32 1)
          ret i32 %r
        }`);
      check(text);
      assert.equal(fixAll(text), text);
      assert.match(actionsAt(text, '@spare').Remove(), /; not yet used\n; => sccp\/uncalled\ndefine i32 @f/);
    });

    it('takes a function that only dead code calls for dead, and leaves it whole', () => {
      const text = ir(`
        @level = internal global i32 0
        define internal void @raise(i32 %by) {
          %old = load i32, ptr @level
          %new = add i32 %old, %by
          store i32 %new, ptr @level
          ret void
        }
        define i32 @f() {
          br i1 false, label %debug, label %done ; => sccp/decided-branch
        debug: ; => sccp/unreachable
          call void @raise(i32 1)
          br label %done
        done:
          %level = load i32, ptr @level ; => sccp/constant
          ret i32 %level
        }`);
      check(text);
      assert.ok(fixAll(text, 'sccp').startsWith(text.slice(0, text.indexOf('define i32 @f'))));
      assert.match(fixAll(text.replace('call void @raise(i32 1)', ''), 'sccp'), /ret i32 %level/);
    });

    it('follows the address of a constant into a function that touches only its arguments', () =>
      check(`
      @table = constant [2 x i8] c"ab"
      define internal i8 @second(ptr noalias %p) memory(argmem: read) { ; => sccp/constant
        %q = getelementptr i8, ptr %p, i64 1 ; => sccp/constant
        %v = load i8, ptr %q ; => sccp/constant
        ret i8 %v
      }
      define i8 @f() {
        %r = call i8 @second(ptr @table) ; => sccp/constant
        ret i8 %r
      }`));

    it('keeps null out of a function that touches only its arguments, where memory can be at null', () =>
      check(`
      define internal i8 @far(ptr addrspace(1) %p) memory(argmem: read) {
        %v = load i8, ptr addrspace(1) %p
        ret i8 %v
      }
      define internal i1 @near(ptr %p) memory(argmem: read) { ; => sccp/constant
        %c = icmp eq ptr %p, null ; => sccp/constant
        ret i1 %c
      }
      define i8 @f() {
        call i1 @near(ptr null)
        %r = call i8 @far(ptr addrspace(1) null)
        ret i8 %r
      }`));

    it('drops a global that only ever holds its initial value, and no other', () =>
      checkFix(
        `
      @off = internal global i1 false
      @count = internal global i32 0
      define i32 @f() {
        %off = load i1, ptr @off
        br i1 %off, label %set, label %done
      set:
        store i1 true, ptr @off
        br label %done
      done:
        %n = load i32, ptr @count
        %m = add i32 %n, 1
        store i32 %m, ptr @count
        ret i32 %m
      }`,
        `
      @count = internal global i32 0
      define i32 @f() {
        br label %done
      done:
        %n = load i32, ptr @count
        %m = add i32 %n, 1
        store i32 %m, ptr @count
        ret i32 %m
      }`,
        'sccp',
      ));

    it('leaves what is in a section of its own, where other code may find it', () => {
      const codes = (variable, placement) =>
        reports(`
        @slot = internal global i32 1 ${variable}
        define internal i32 @get(i32 %x) ${placement} {
          %v = load i32, ptr @slot
          %r = udiv i32 %x, %v
          ret i32 %r
        }`).map(({ code }) => code);
      for (const variable of [', section "mine"', '"data-section"="mine"', '"bss-section"="mine"'])
        for (const placement of ['section "init"', '"implicit-section-name"="init"']) assert.deepEqual(codes(variable, placement), []);
      assert.deepEqual(codes(', section "mine"', 'section ".text.startup"'), ['sccp/uncalled']);
      assert.ok(codes('', 'section "init"').includes('sccp/constant-global'));
    });

    it('follows nothing into or out of a noipa function', () =>
      check(`
      define internal i32 @g(i32 %x) noipa {
        store volatile i32 %x, ptr @sink
        ret i32 2
      }
      define i32 @f() {
        %r = call i32 @g(i32 1)
        ret i32 %r
      }
      @sink = global i32 0`));

    it('takes text that cannot be read to do anything with what it names', () =>
      assert.deepEqual(
        reports(
          ir(`
      define internal i32 @g(i32 %x) {
        ret i32 %x
      }
      define void @f() {
        call i32 @g(i32 1)
        ret void
      }
      define void @broken() {
        cal i32 @g(i32 2)
        ret void
      }`),
        ).map(({ code }) => code),
        ['syntax/expected'],
      ));

    it('leaves a musttail call and replaceable bodies alone', () => {
      assert.match(fixAll(trap('ipsccp-musttail')), /musttail call i32 @tick\(\)\n {2}ret i32 %r/);
      assert.equal(actionsAt(trap('ipsccp-musttail'), 'ret i32 26\n}').Discard, undefined);
      assert.deepEqual(
        reports(trap('ipsccp-replaceable-body'), 'sccp').map(({ message }) => message.split(':')[0]),
        ['`%c` is always `20`'],
      );
    });

    it('discards an unread result only by hand, with the attributes that rely on it', () => {
      const fixed = fixAll(trap('ipsccp-zapped-return')),
        discarded = actionsAt(fixed, 'define internal')
          .Discard()
          .replace(/^;.*\n/gm, '');
      assert.match(fixed, /noundef i32 @pass\(i32 returned %v\)[^]*ret i32 30/);
      assert.match(discarded, /define internal i32 @pass\(i32 %v\)[^]*ret i32 poison[^]*call i32 @pass\(i32 30\)/);
    });

    it('gives a specialised copy the declarations that it needs, and none of the assignment ids', () => {
      const text = actionsAt(
        ir(`
        declare ptr @malloc(i64)
        define ptr @fill(i64 %n, i8 %byte, ptr %log) {
          store volatile i8 1, ptr %log, !DIAssignID !0
          %p = call ptr @malloc(i64 %n)
          call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 %n, i1 false)
          ret ptr %p
        }
        define ptr @f(i64 %n, ptr %log) {
          %p = call ptr @fill(i64 %n, i8 0, ptr %log)
          ret ptr %p
        }
        !0 = distinct !DIAssignID()`),
        'call ptr @fill',
      ).Specialise();
      assert.match(text, /declare ptr @calloc/);
      assert.equal(text.match(/, !DIAssignID/g).length, 1);
    });

    it('specialises a callee for one call', () =>
      assert.equal(
        actionsAt(
          ir(`
      define dso_local i32 @pick(i1 %first, i32 %a, i32 %b) {
        br i1 %first, label %yes, label %no
      yes:
        ret i32 %a
      no:
        ret i32 %b
      }
      define i32 @f(i32 %x, i32 %y) {
        %r = call i32 @pick(i1 true, i32 %x, i32 %y)
        ret i32 %r
      }`),
          '%r = call',
        ).Specialise(),
        ir(`
      define dso_local i32 @pick(i1 %first, i32 %a, i32 %b) {
        br i1 %first, label %yes, label %no
      yes:
        ret i32 %a
      no:
        ret i32 %b
      }

      define internal i32 @pick.specialised(i1 %first, i32 %a, i32 %b) {
        br label %yes
      yes:
        ret i32 %a
      }
      define i32 @f(i32 %x, i32 %y) {
        %r = call i32 @pick.specialised(i1 true, i32 %x, i32 %y)
        ret i32 %r
      }`),
      ));
  });
});
