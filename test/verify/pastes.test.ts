import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { SourceModule } from '../../server/src/syntax/source-module';
import { checkChunk, isSound } from '../../server/src/verify/chunk';
import { quotedNamesIn } from '../../server/src/verify/names';
import { changeOf, check, errors, ir, open, reports } from '../support/ir';

const checked = source => source.chunks.map(chunk => checkChunk(source, chunk));
const replaced = (text, replacements) =>
  replacements.toReversed().reduce((result, { start, end, text: by }) => result.slice(0, start) + by + result.slice(end), text);

describe('a first slip', () => {
  const inFunction = line => `define i64 @f(i64 %x, float %y, ptr %p, ...) {\n  ${line}\n  ret i64 %x\n}\n`;
  const CASES = [
    ['@s = constant [4 x i8] c"ok\\n\\00"', /`\\0A`/, '[4 x i8] c"ok\\0A\\00"'],
    ['@s = constant [9 x i8] c"a\\tb\\0"', /`\\09`/, '[4 x i8] c"a\\09b\\00"'],
    ['@s = constant [2 x i8] c"ok\\00"', /3 bytes/, '[3 x i8] c"ok\\00"'],
    [inFunction('%a = and i64 %x, 0xFF'), /`u0xFF` or 255/, '%x, u0xFF'],
    [inFunction('%a = fadd float %y, 1'), /`1\.0`/, '%y, 1.0'],
    [inFunction('%a = fadd float %y, 2e3'), /`2\.0e3`/, '%y, 2.0e3'],
    [inFunction('%a = fadd float %y, 0.1'), /exactly/, '%y, 0x3FB99999A0000000'],
    [inFunction('store ptr 0, ptr %p'), /`null`/, 'ptr null,'],
    [inFunction('ret %x'), /`i64 %x`/, '  ret i64 %x\n  ret'],
    [inFunction('ret 0'), /`i64 0`/, 'ret i64 0'],
    [inFunction('%a = add %x, 1'), /`i64 %x`/, 'add i64 %x, 1'],
    [inFunction('store i8 0, %p'), /`ptr %p`/, 'i8 0, ptr %p'],
    [inFunction('call void %p(%y)'), /`float %y`/, '(float %y)'],
    [inFunction('%limit = 16\n  %c = icmp slt i64 %x, %limit'), /a constant has none/, '%limit = add i64 16, 0'],
    [inFunction('%copy = %p ; the same'), /a copy/, '%copy = bitcast ptr %p to ptr ;'],
    [inFunction('ret i64 0\n  %1 = add i64 %x, 1'), /terminator ends its block/, 'ret i64 0\nafter:\n  %1'],
  ];
  for (const [text, message, mended] of CASES) {
    it(`gets one error with its cause, and a fix that gives ${JSON.stringify(mended)}`, () => {
      const problems = checked(new SourceModule(text, 'utf8')).flatMap(chunk => chunk.problems);
      assert.equal(problems.length, 1);
      assert.match(problems[0].message, message);
      const after = replaced(text, [problems[0].correction]);
      assert.ok(after.includes(mended), after);
      assert.deepEqual(errors(after), []);
    });
  }

  it('is not seen in a type that has the name of a value, or in a string that fits', () =>
    check('%T = type { i8 }\n@s = constant [2 x i8] c"\\n"\ndefine void @f(%T %T, ptr %p) {\n  store %T %T, ptr %p\n  ret void\n}', ''));
});

describe('a function without its declarations', () => {
  it('keeps its errors and gets its findings', () =>
    check(`
      define i64 @f(i64 %n, ptr %p) {
        %same = add i64 %n, 0 ; => instcombine/add-zero
        %field = getelementptr %missing, ptr %p, i64 0, i32 3 ; => verify/undefined-type
        store i64 %same, ptr %field, !tbaa !7 ; => verify/undefined-metadata
        %v = load i64, ptr addrspace(1) @far ; => verify/undefined-global
        ret i64 %v
      }`));

  it('has the worst assumed of what is missing', () =>
    check(`
      define i8 @may_alias() {
        store i8 1, ptr @a ; => verify/undefined-global
        store i8 2, ptr @b ; => verify/undefined-global
        %v = load i8, ptr @a
        store i8 3, ptr @a
        ret i8 %v
      }
      define i1 @may_be_null_or_equal() {
        %null = icmp eq ptr @a, null ; => verify/undefined-global
        %equal = icmp eq ptr @a, @b ; => verify/undefined-global
        %r = xor i1 %null, %equal
        ret i1 %r
      }
      define i1 @may_flush() #0 {
        call void @g() ; => verify/undefined-global
        %zero = fcmp oeq double 0x0000000000000100, 0.0
        ret i1 %zero
      }`));

  it('has no errors in a fragment', () => {
    const text = ir(`
      define void @f(ptr byval(%T) %p) #0 comdat personality ptr @personality !dbg !1 {
        %v = load %T, ptr @g, !tbaa !2
          #dbg_value(%T %v, !3, !DIExpression(), !4)
        call void @h(%T %v) #1, !dbg !4
        ret void
      }`);
    const [{ problems, functions }] = checked(new SourceModule(text, 'utf8', { isFragment: true, dataLayout: '' }));
    assert.deepEqual([problems, functions.map(isSound)], [[], [true]]);
    const [unplaced] = checked(new SourceModule(text, 'utf8', { isFragment: true }));
    assert.deepEqual([unplaced.problems, unplaced.functions.map(isSound)], [[], [false]]);
  });
});

describe('debug info from elsewhere', () => {
  const module = (header, location) =>
    ir(`
      define void @pasted() ${header} {
        ret void${location}
      }
      define void @own() !dbg !1 {
        call void @pasted(), !dbg !4
        ret void, !dbg !2
      }
      !0 = !DIFile(filename: "a.c", directory: "")
      !1 = distinct !DISubprogram(name: "own")
      !2 = !DILocation(line: 1, scope: !DILexicalBlock(scope: !1))
      !3 = distinct !DISubprogram(name: "other")
      !4 = !DILocation(line: 2, scope: !3, inlinedAt: !2)
      !5 = !DILocation(line: 2, scope: !3)
    `);
  const warnings = (...parts) => reports(module(...parts), '').map(({ code, range, message }) => `${code} ${range.start.line} ${message}`);

  it('gets one warning in the function that it does not belong to', () => {
    assert.match(warnings('!dbg !1', ', !dbg !2').join('\n'), /^lint\/foreign-metadata 0 `!1` is the debug info of `@own`[^\n]*$/);
    assert.match(warnings('!dbg !0', '').join('\n'), /^lint\/foreign-metadata 0 `!0` is a `!DIFile`/);
    assert.match(warnings('!dbg !3', ', !dbg !2').join('\n'), /^lint\/foreign-metadata 1 `!2` is a location in another function/);
    assert.match(warnings('', ', !dbg !0').join('\n'), /^lint\/foreign-metadata 1 `!0` is a `!DIFile`/);
  });

  it('gets none where it is inlined, or the function has another name', () => assert.deepEqual(warnings('!dbg !3', ', !dbg !5'), []));

  it('loses the warning when the other function goes', () => {
    const text = module('!dbg !1', ''),
      document = open(text, '');
    document.edit([changeOf(text, '@own() !dbg !1', '@own()')]);
    document.work();
    assert.deepEqual(allReports(document), []);
  });
});

describe('demangled names without quotes', () => {
  const NAMES = [
    'tile(int)',
    'f()',
    'geometry::area(int, int)',
    'operator new(unsigned long)',
    'operator<<(std::ostream&, A const&)',
    'A::operator()(int) const',
    'A::operator->() &&',
    'A::operator bool() const',
    'A::operator%(A)',
    'A::~A()',
    'bool std::operator<<char, T>(S<char> const&)',
    'unsigned long const& std::max<unsigned long>(unsigned long const&, unsigned long const&)',
    'bool std::operator< <int>(P<int>, void (*)(int, ...))',
    '(anonymous namespace)::g(char const*)',
    "main::'lambda'(int)::operator()(int) const",
    'h(int)::{lambda()#1}::operator()() const',
    'name[abi:cxx11](int)',
    'non-virtual thunk to B::f()',
    'decltype(auto) k<int>(int)',
    'f(int) (.cold)',
  ];

  it('get one error each, and are quoted whole', () => {
    const text = quote =>
      NAMES.map(bare => {
        const name = quote + bare + quote;
        return ir(`
          $${name} = comdat any
          define i32 @${name}(ptr dereferenceable(4) %p) #0 comdat($${name}) align 2 {
            store ptr @${name}, ptr @${quote}vtable for A${quote}, align 8
            %r = tail call i32 @${name}(ptr @${name}) #0
            ret i32 ptrtoint (ptr @${name} to i32)
          }
        `);
      }).join('') + `@${quote}vtable for A${quote} = global [1 x ptr] [ptr @${quote}f()${quote}]\n`;
    const source = new SourceModule(text(''), 'utf8'),
      results = checked(source);
    assert.equal(source.chunks.map(chunk => replaced(chunk.text, quotedNamesIn(source, chunk))).join(''), text('"'));
    assert.deepEqual(
      results.flatMap(({ problems }) => problems.map(({ code }) => code)),
      Array(NAMES.length + 1).fill('syntax/unquoted-name'),
    );
    assert.ok(results.flatMap(({ functions }) => functions).every(isSound));
  });

  it('are not seen in ordinary mistakes', () => {
    for (const line of [
      'call void @g i32 1)',
      'call void @g(i32 1)(i32 2)',
      'call void @g(i32 1',
      'store ptr @g ptr @g',
      'call void @g(1, 2)',
    ]) {
      const source = new SourceModule(`declare void @g(i32)\ndefine void @f() {\n  ${line}\n  ret void\n}`, 'utf8');
      checked(source);
      assert.equal(source.hasDemangledNames, false, line);
    }
  });
});

describe('assembly', () => {
  it('names a global beside any escape, and in any of its strings', () => {
    for (const code of [
      '"call f"',
      '"mov $$f, $0"',
      '"$(call f$|nop$)"',
      '"$(nop$|f$)"',
      '"call f$0"',
      '"nop"\n  "call f"',
      '(target_cpu: "x") "call _f"',
    ]) {
      const source = new SourceModule('declare void @f()\ndeclare void @other()', 'utf8');
      assert.deepEqual(
        [...source.globalsInAssemblyOf(`asm ${code}`)].map(({ name }) => name),
        ['f'],
        code,
      );
    }
  });
});

describe('a choice of dialects', () => {
  it('may cut a name in two', () => {
    const source = new SourceModule('declare void @get()\ndeclare void @set()\ndeclare void @let()', 'utf8');
    const named = [...source.globalsInAssemblyOf('asm "call $(g$|s$)et"')].map(({ name }) => name);
    assert.deepEqual(named, ['get', 'set']);
  });
});

describe('a statepoint', () => {
  it('may pass `sret` to the call that it wraps, unlike another variadic call', () =>
    check(
      `
      declare void @make(ptr sret(i64))
      define void @f(ptr %out) gc "statepoint-example" {
        %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr)) @make, i32 1, i32 0, ptr sret(i64) %out, i32 0, i32 0)
        call void (i32, ...) %out(i32 0, ptr sret(i64) %out) ; => verify/attribute
        ret void
      }`,
      '',
    ));
});
