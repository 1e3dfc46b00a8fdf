import assert from 'node:assert/strict';
import { repairsAt } from '../../server/src/ide/repairs/offer';
import { errors, fixAll, ir, lineRange, open } from '../support/ir';
import { afterRepair, repairTitles, repaired } from '../support/repairs';

describe('declaring everything that is missing', () => {
  it('covers functions, variables, strings, types, comdats, the personality and attribute groups', () => {
    const pasted = ir(`
      ; Function Attrs: noinline
      define i32 @f(ptr %p) #0 comdat personality ptr @rescue {
        %field = getelementptr %pair, ptr %p, i32 0, i32 1
        %n = load i32, ptr %field
        store i32 %n, ptr addrspace(1) @count
        %r = call i32 @puts(ptr @.str.1)
        ret i32 %r
      }
    `);
    const expected =
      '%pair = type { i8, i32 } ; guessed from its uses: the real size and offsets may differ\n\n' +
      pasted +
      ir(`

        $f = comdat any
        @count = external addrspace(1) global i32
        @.str.1 = external constant [0 x i8]

        declare i32 @rescue(...)

        declare i32 @puts(ptr)

        attributes #0 = { "stub" }
      `);
    const crlf = text => text.replaceAll('\n', '\r\n');
    assert.equal(repaired(pasted, /^Declare everything/), expected);
    assert.equal(repaired(crlf(pasted), /^Declare everything/), crlf(expected));
    assert.deepEqual(errors(expected), []);
  });

  it('is offered for intrinsics alone only where the LLVM needs their declarations', () => {
    const pasted = flag =>
      `define i32 @f(i32 %x) {\n  %r = call i32 @llvm.ctpop.i32(i32 %x)\n  %c = icmp ${flag} eq i32 %r, 0\n  ret i32 %r\n}\n`;
    const document = open(pasted(''), '');
    assert.equal(afterRepair(document, repairsAt(document, lineRange(1))[0]), `${pasted('')}\ndeclare i32 @llvm.ctpop.i32(i32)\n`);
    assert.deepEqual(repairTitles(pasted(''), 2), []);
    assert.deepEqual(repairTitles(pasted('samesign'), 1), []);
  });

  it('does not offer a function in place of a variable whose type is missing too', () => {
    const titles = other =>
      repairTitles(`define void @f() {\n  %r = load %T, ptr @h\n  ret void\n}\n${other}`, 1).filter(title => title.startsWith('Change'));
    assert.deepEqual(titles(''), []);
    assert.deepEqual(titles('@g = global i32 0'), ['Change `@h` to `@g`']);
  });

  it('takes the types that typed pointers spell out', () => {
    const text = repaired(
      'define void @f(%handle* %h) {\n  store void (i8*)* @callback, void (i8*)** @slot\n  ret void\n}',
      /^Declare everything/,
    );
    for (const line of ['%handle = type opaque', '@slot = external global void (i8*)*', 'declare void @callback(i8*)'])
      assert.ok(text.split('\n').includes(line), text);
  });
});

describe('a respelling', () => {
  const titles = (definition, use) =>
    repairTitles(`${definition}\ndefine void @function(i32 %count, ptr %mount) {\n  ${use}\n  ret void\n}`, 2);

  it('comes after the declarations', () =>
    assert.deepEqual(titles('@.str = constant i8 0', 'call void @puts(ptr @.str.1)').slice(0, 4), [
      'Declare everything that is missing',
      'Declare `@puts`',
      'Declare `@.str.1`',
      'Change `@.str.1` to `@.str`',
    ]));

  it('is offered only where its type fits', () => {
    const changes = (definition, use) => titles(definition, use).filter(title => title.startsWith('Change')).length;
    assert.equal(changes('declare void @puts(ptr)', 'call void @putc(ptr null)'), 1);
    assert.equal(changes('declare void @puts(ptr)', 'call void @putc(i32 0)'), 0);
    assert.equal(changes('@total = global i32 0', 'store i32 0, ptr @totals'), 1);
    assert.equal(changes('@total = global i32 0', 'store double 0.0, ptr @totals'), 0);
    assert.equal(changes('@total = global i32 0', 'store i32 0, ptr addrspace(1) @totals'), 0);
    assert.deepEqual(titles('', 'add i32 %ount, 1'), ['Change `%ount` to `%count`']);
  });
});

describe('the metadata of a pasted function', () => {
  it('is dropped from that function alone', () => {
    const own = 'define void @own() !dbg !1 {\n  ret void, !dbg !2\n}\n';
    const nodes = ir(`
      !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
      !1 = distinct !DISubprogram(name: "own", unit: !0, spFlags: DISPFlagDefinition)
      !2 = !DILocation(line: 1, scope: !1)
      !3 = !DIFile(filename: "a.c", directory: "")
      !4 = !DILocalVariable(name: "x", scope: !1)
    `);
    const pasted = 'define void @pasted() !dbg !1 {\n  #dbg_value(i8 0, !4, !DIExpression(), !2)\n  ret void, !dbg !2 ; done\n}\n';
    assert.equal(repaired(own + pasted + nodes, /^Drop all metadata/), `${own}define void @pasted() {\n  ret void ; done\n}\n${nodes}`);
    assert.equal(repaired(own + nodes, /^Drop all metadata/), own + nodes);
  });
});

describe('demangled names', () => {
  it('are all quoted by one fix', () =>
    assert.equal(
      repaired('define i32 @twice(int)(i32 %n) {\n  %r = call i32 @twice(int)(i32 %n)\n  ret i32 %r\n}\n', /^Quote all/),
      'define i32 @"twice(int)"(i32 %n) {\n  %r = call i32 @"twice(int)"(i32 %n)\n  ret i32 %r\n}\n',
    ));
});

describe('a fix in a file with uselistorder', () => {
  it('drops the directives that it makes false, and no others', () => {
    const text = ir(`
      @g = global i32 0
      @h = global i32 0
      define i32 @f(i32 %x, i32 %y) {
        store i32 %x, ptr @g
        store i32 %x, ptr @g
        store volatile i32 %y, ptr @h
        store volatile i32 %y, ptr @h
        ret i32 %x
        uselistorder i32 %x, { 1, 0, 2 }
        uselistorder i32 %y, { 1, 0 }
      }
      uselistorder ptr @g, { 1, 0 }
      uselistorder ptr @h, { 1, 0 }
    `);
    assert.deepEqual(fixAll(text, 'dse').match(/uselistorder \w+ \S+,/g), ['uselistorder i32 %y,', 'uselistorder ptr @h,']);
  });
});
