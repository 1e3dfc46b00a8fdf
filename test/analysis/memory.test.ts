import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { ChainBuilder } from '../../server/src/analysis/memory/chains';
import { memoryEffectsOf } from '../../server/src/analysis/memory/effects';
import { Access, EVERY_LOCATION } from '../../server/src/ir/attributes';
import { Op } from '../../server/src/ir/opcodes';
import { changeOf, check, fixAll, ir, open, reports } from '../support/ir';
import { allReports } from '../../server/src/document/reports';

function analysesOf(text) {
  const document = open(ir(text), '');
  return document.check(document.source.chunks.at(-1)).functions[0].analyses;
}

function chainsBuiltFor(text) {
  const build = mock.method(ChainBuilder.prototype, 'build');
  reports(ir(text), 'dse,sccp');
  const count = build.mock.callCount();
  mock.restoreAll();
  return count;
}

describe('stack variables', () => {
  const variableIn = lines => {
    const { aliasing, body } = analysesOf(`
      declare void @use(ptr)
      define void @f(i32 %x, i1 %c, ptr %p) {
        %a = alloca i32
        ${lines.replaceAll(' | ', '\n        ')}
        ret void
      }`);
    return aliasing.addresses.variables.at(body.values.find(({ op }) => op === Op.Alloca));
  };

  it('are assigned once where one store comes before every load', () =>
    assert.ok(variableIn('store i32 %x, ptr %a | br label %z | z: | %r = load i32, ptr %a').isAssignedOnce));

  for (const lines of [
    'store i32 %x, ptr %a | store i32 1, ptr %a | %r = load i32, ptr %a',
    '%r = load i32, ptr %a | store i32 %x, ptr %a',
    'br i1 %c, label %y, label %z | y: | store i32 %x, ptr %a | br label %z | z: | %r = load i32, ptr %a',
    'store i32 %x, ptr %a | %r = load i8, ptr %a',
    'store i32 %x, ptr %a | call void @llvm.lifetime.end.p0(ptr %a) | %r = load i32, ptr %a',
    'store i32 %x, ptr %a | ret void | z: | %r = load i32, ptr %a',
  ])
    it(`but not in: ${lines}`, () => assert.equal(variableIn(lines).isAssignedOnce, false));

  for (const lines of ['store ptr %a, ptr %p', 'store ptr %a, ptr %a', 'call void @use(ptr %a)', 'store volatile i32 %x, ptr %a'])
    it(`have no other uses: ${lines}`, () => assert.equal(variableIn(lines), undefined));
});

describe('the chains of MemorySSA', () => {
  it('are not built for variables that are assigned once, nor for stores that nothing overlaps', () =>
    assert.equal(
      chainsBuiltFor(`
      define void @f(ptr %p) {
        %a = alloca ptr
        store ptr %p, ptr %a
        %q = load ptr, ptr %a
        store i32 1, ptr %q
        %r = getelementptr i8, ptr %q, i64 4
        store i32 1, ptr %r
        ret void
      }`),
      0,
    ));

  it('are built for the variables alone where only those need them', () =>
    assert.equal(
      chainsBuiltFor(`
      define i32 @f(ptr %p, i1 %c) {
        %a = alloca i32
        store i32 1, ptr %a
        store i32 1, ptr %p
        br i1 %c, label %yes, label %end
      yes:
        store i32 2, ptr %a
        br label %end
      end:
        %r = load i32, ptr %a
        ret i32 %r
      }`),
      1,
    ));

  it('still show a store to be dead whose killer has another base', () =>
    check(
      `
      @g = global [2 x i32] zeroinitializer
      declare void @free(ptr)
      declare void @fill(ptr initializes((0, 4))) nounwind willreturn memory(argmem: readwrite)
      define void @whole(i64 %i) {
        %e = getelementptr inbounds i32, ptr @g, i64 %i
        store i32 1, ptr %e ; => dse/overwritten
        store i64 2, ptr @g
        ret void
      }
      define void @freed(ptr %p, i64 %i) {
        %e = getelementptr inbounds i32, ptr %p, i64 %i
        store i32 1, ptr %e ; => dse/never-read
        call void @free(ptr %p)
        ret void
      }
      define void @initialized(ptr %p) {
        store i32 1, ptr %p ; => dse/overwritten
        call void @fill(ptr %p)
        ret void
      }
      define void @translated(ptr %p, ptr %q, i1 %c) {
        br i1 %c, label %yes, label %end
      yes:
        store i32 1, ptr %p ; => dse/overwritten
        br label %end
      end:
        %either = phi ptr [ %p, %yes ], [ %q, %0 ]
        store i32 2, ptr %either
        ret void
      }
      define void @inHeader(ptr %p, i1 %c) {
        br label %header
      header:
        store i32 1, ptr %p
        br i1 %c, label %body, label %end
      body:
        store i32 2, ptr %p ; => dse/overwritten
        br label %header
      end:
        ret void
      }`,
      'dse',
    ));

  it('keep the edges that a fix has just taken away, so that no value in a loop becomes its own operand', () =>
    assert.doesNotMatch(
      fixAll(
        ir(`
        define void @f(ptr noalias %p, i1 %c) {
          br i1 true, label %end, label %loop
        loop:
          %old = load ptr, ptr %p
          %new = getelementptr i8, ptr %old, i64 4
          %byte = load i8, ptr %new
          store i8 %byte, ptr %old
          store ptr %new, ptr %p
          br i1 %c, label %loop, label %end
        end:
          ret void
        }`),
        'instcombine',
      ),
      /loop/,
    ));

  it('are renewed for a load that reads a merged store', () =>
    assert.match(
      fixAll(
        ir(`
        define i32 @f(i32 %x, i32 %y, i1 %c) {
          %a = alloca i32
          br i1 %c, label %yes, label %no
        yes:
          store i32 %x, ptr %a
          br label %end
        no:
          store i32 %y, ptr %a
          br label %end
        end:
          %r = load i32, ptr %a
          ret i32 %r
        }`),
        'instcombine',
      ),
      /^(?!.*alloca).*phi i32/s,
    ));
});

describe('what is known of a call', () => {
  it('follows an edit of its attribute group', () => {
    const text = ir(`
      declare void @g() #0
      define void @f(ptr %p) {
        store i32 1, ptr %p
        call void @g()
        store i32 2, ptr %p
        ret void
      }
      attributes #0 = { nounwind willreturn memory(none) }
      `);
    const document = open(text, 'dse', 'onType');
    const codes = () => [...allReports(document)].map(({ code }) => code);
    assert.deepEqual(codes(), ['dse/overwritten']);
    document.edit([changeOf(text, 'memory(none)', 'memory(read)')]);
    document.work();
    assert.deepEqual(codes(), []);
  });

  it('is not shared between two attribute groups that each have an unknown word', () => {
    const { body } = analysesOf(`
      declare void @g()
      !llvm.ident = !{!0}
      !0 = !{!"clang version 99.1.0"}
      attributes #0 = { fancy_word memory(none) }
      attributes #1 = { fancy_word memory(read) }
      attributes #2 = { fancy_word }
      define void @f() {
        call void @g() #0
        call void @g() #1
        call void @g() #2
        ret void
      }`);
    const effects = body.values.filter(({ op }) => op === Op.Call).map(memoryEffectsOf);
    assert.deepEqual(effects, [0, Access.Read * EVERY_LOCATION, Access.ReadWrite * EVERY_LOCATION]);
  });
});
