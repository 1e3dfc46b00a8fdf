import assert from 'node:assert/strict';
import { integer } from '../../server/src/ir/constants';
import { Flag, INTEGER_PREDICATES, Op } from '../../server/src/ir/opcodes';
import { newCast, newGep, newIntrinsicCall, newLoad, newPhi, newStore, newTerminator } from '../../server/src/rewrite/build';
import { isExpressible } from '../../server/src/rewrite/dialect';
import { applyEdits, normalised } from '../../server/src/rewrite/edit-list';
import { emitEdits } from '../../server/src/rewrite/emit';
import { RESULT, erase, newInstruction, replace } from '../../server/src/rewrite/rewrite';
import { Scratch } from '../../server/src/rewrite/scratch';
import { errors, ir, open } from '../support/ir';

/** Applies a rewrite to every function. It is made from a finder of instructions, by the text that they start with. */
function rewritten(text, make) {
  const { source } = open(text, '');
  const edits = source.chunks
    .flatMap(chunk => chunk.declarations.functions)
    .flatMap(definition => {
      const scratch = new Scratch(source, definition);
      const rewrite = make(
        start => scratch.body.values.find(value => definition.chunk.text.startsWith(start, value.start)),
        source.module.types,
      );
      if (isExpressible(rewrite, source.module)) scratch.rewriter.apply(rewrite);
      return emitEdits(scratch);
    });
  const result = applyEdits(source.chunks, normalised(edits));
  assert.deepEqual(
    errors(result).map(error => error.message),
    [],
    result,
  );
  return result;
}

const checkSteps = (before, make, after) => assert.equal(rewritten(ir(before), make), ir(after));

describe('the steps of a rewrite', () => {
  it('puts a phi before debug records, its operands on their edges, and renumbers', () =>
    checkSteps(
      `
    define void @f(i1 %0, ptr %1, i8 %2) {
      br i1 %0, label %4, label %5
    4:
      br label %5
    5:
        #dbg_value(i8 %2, !0, !DIExpression(), !0)
      %6 = load volatile i8, ptr %1
      ret void
    }
    !0 = !{}`,
      at => {
        const load = at('%6'),
          byte = load.type,
          [pointer] = load.operands;
        const phi = newPhi(byte, [integer(byte, 1), newLoad(byte, pointer, 0)], load.block.predecessors);
        const address = newGep(pointer.type, byte, [pointer, integer(byte, 1)], Flag.InBounds | Flag.Nusw);
        return [{ kind: 'insert', instruction: load, added: newStore(phi, address, 0) }];
      },
      `
    define void @f(i1 %0, ptr %1, i8 %2) {
      br i1 %0, label %4, label %6
    4:
      %5 = load i8, ptr %1, align 1
      br label %6
    6:
      %7 = phi i8 [ 1, %3 ], [ %5, %4 ]
        #dbg_value(i8 %2, !0, !DIExpression(), !0)
      %8 = getelementptr inbounds i8, ptr %1, i8 1
      store i8 %7, ptr %8, align 1
      %9 = load volatile i8, ptr %1
      ret void
    }
    !0 = !{}`,
    ));

  it('puts what replaces a phi after the other phis', () =>
    checkSteps(
      `
    define i16 @f(i8 %x) {
    a:
      br label %b
    b:
      %p = phi i16 [ 0, %a ]
      %q = phi i8 [ %x, %a ]
      ret i16 %p
    }`,
      at => replace(at('%p'), newCast(Op.ZExt, at('%q'), at('%p').type, Flag.NNeg)),
      `
    define i16 @f(i8 %x) {
    a:
      br label %b
    b:
      %q = phi i8 [ %x, %a ]
      %p = zext i8 %q to i16
      ret i16 %p
    }`,
    ));

  it('changes predicates, flags, alignments, attachments and attributes in place', () =>
    checkSteps(
      `
    define void @f(ptr %p, i8 %x) {
      %c = icmp ult i8 %x, 3
      %v = load i8, ptr %p, align 4, !noundef !0, !note !{!0, !0}, !dbg !0
      store i8 %v, ptr %p, !note !0
      %r = tail call nnan noundef float @g(ptr noundef align 8 dereferenceable(8) %p, ptr align 8 %p)
      ret void
    }
    declare float @g(ptr, ptr)
    !0 = !{}`,
      at => [
        { kind: 'predicate', instruction: at('%c'), predicate: INTEGER_PREDICATES.sge },
        { kind: 'align', instruction: at('%v'), alignLog: 0 },
        { kind: 'drop-attachments', instruction: at('%v'), kinds: ['note', 'noundef'] },
        { kind: 'align', instruction: at('store'), alignLog: 1 },
        { kind: 'flags', instruction: at('%r'), flags: Flag.Tail | Flag.Nsz },
        { kind: 'drop-attributes', instruction: at('%r'), argument: 0, names: ['align', 'dereferenceable'] },
        { kind: 'drop-attributes', instruction: at('%r'), argument: RESULT, names: ['noundef'] },
      ],
      `
    define void @f(ptr %p, i8 %x) {
      %c = icmp sge i8 %x, 3
      %v = load i8, ptr %p, align 1, !dbg !0
      store i8 %v, ptr %p, align 2, !note !0
      %r = tail call nsz float @g(ptr noundef %p, ptr align 8 %p)
      ret void
    }
    declare float @g(ptr, ptr)
    !0 = !{}`,
    ));

  it('keeps weights with their edges, and deletes what a dropped case cuts off', () =>
    checkSteps(
      `
    define i8 @f(i8 %x, i1 %c) {
    a:
      br i1 %c, label %b, label %out, !prof !0
    b:
      switch i8 %x, label %out [
        i8 1, label %gone
        i8 2, label %out
        i8 3, label %out
      ], !prof !1
    gone:
      ret i8 0
    out:
      %r = phi i8 [ 1, %a ], [ 2, %b ], [ 2, %b ], [ 2, %b ]
      ret i8 %r
    }
    !0 = !{!"branch_weights", !"expected", i32 1, i32 9}
    !1 = !{!"branch_weights", i32 5, i32 6, i32 7, i32 8}`,
      at => [
        { kind: 'swap-targets', instruction: at('br') },
        { kind: 'drop-cases', instruction: at('switch'), cases: new Set([1, 2]) },
      ],
      `
    define i8 @f(i8 %x, i1 %c) {
    a:
      br i1 %c, label %out, label %b, !prof !{!"branch_weights", !"expected", i32 9, i32 1}
    b:
      switch i8 %x, label %out [
        i8 3, label %out
      ], !prof !{!"branch_weights", i32 5, i32 8}
    out:
      %r = phi i8 [ 1, %a ], [ 2, %b ], [ 2, %b ]
      ret i8 %r
    }
    !0 = !{!"branch_weights", !"expected", i32 1, i32 9}
    !1 = !{!"branch_weights", i32 5, i32 6, i32 7, i32 8}`,
    ));

  it('ends a block early', () =>
    checkSteps(
      `
    define i8 @f(ptr %p) {
      %v = load volatile i8, ptr %p
      br label %b
    b:
      ret i8 %v
    }`,
      (at, types) => [{ kind: 'terminate', instruction: at('%v'), by: newTerminator(Op.Unreachable, types, [], []) }],
      `
    define i8 @f(ptr %p) {
      unreachable
    }`,
    ));

  it('declares each new intrinsic once, unless the file does', () => {
    const body = (name, type) => `define ${type} @${name}(${type} %x) {\r\n  %r = add ${type} %x, %x\r\n  ret ${type} %r\r\n}\r\n`;
    const text = rewritten(
      `${body('f', 'i8')}${body('g', '<2 x i8>')}${body('h', 'i8')}${body('i', 'i4')}declare i4 @llvm.ctpop.i4(i4) ; mine\r\n!0 = !{}`,
      at => replace(at('%r'), newIntrinsicCall('ctpop', at('%r').type, [at('%x')])),
    );
    assert.match(text, /%r = call <2 x i8> @llvm.ctpop.v2i8\(<2 x i8> %x\)/);
    assert.equal(
      text.slice(text.indexOf('; mine')),
      '; mine\r\n\r\ndeclare i8 @llvm.ctpop.i8(i8)\r\n\r\ndeclare <2 x i8> @llvm.ctpop.v2i8(<2 x i8>)\r\n!0 = !{}',
    );
  });

  it('keeps to typed pointers', () => {
    const text = 'define void @f(i8* %p, i32* %q, i8 %x) {\n  ret void\n}\n!llvm.ident = !{!0}\n!0 = !{!"clang version 14.0.6"}\n',
      before = (at, added) => [{ kind: 'insert', instruction: at('ret'), added }];
    assert.equal(
      rewritten(text, at => before(at, newStore(at('%x'), at('%q'), 0))),
      text,
    );
    assert.match(
      rewritten(text, at => before(at, newStore(at('%x'), at('%p'), 0))),
      /store i8 %x, i8\* %p, align 1/,
    );
    const fill = (at, types) =>
      newIntrinsicCall('memset', types.void, [at('%p'), at('%x'), integer(types.integer(64), 4), integer(types.boolean, 0)]);
    assert.match(
      rewritten(text, (at, types) => before(at, fill(at, types))),
      /declare void @llvm.memset.p0i8.i64\(i8\*, i8, i64, i1\)/,
    );
  });

  it('writes no flag or intrinsic that is newer than the file', () => {
    const text = extra => `define i8 @f(i8 %x, i8 %y) {\n  %r = add i8 %x, %y\n  ret i8 %r\n}\n${extra}`;
    const disjoint = at => replace(at('%r'), newInstruction(Op.Or, at('%r').type, [at('%x'), at('%y')], Flag.Disjoint));
    assert.match(rewritten(text(''), disjoint), /or i8/);
    assert.match(rewritten(text('@g = global <1 x i8> splat (i8 1)'), disjoint), /or disjoint i8/);
    assert.equal(
      rewritten(text(''), at => replace(at('%r'), newIntrinsicCall('scmp', at('%r').type, [at('%x'), at('%y')]))),
      text(''),
    );
  });

  it('takes along a cycle that fed only what is gone', () =>
    checkSteps(
      `
    define void @f(ptr %p, i1 %c) {
    a:
      br label %b
    b:
      %i = phi i8 [ 0, %a ], [ %next, %b ]
      %next = add i8 %i, 1
      store i8 %next, ptr %p
      br label %b
    }`,
      at => erase(at('store')),
      `
    define void @f(ptr %p, i1 %c) {
    a:
      br label %b
    b:
      br label %b
    }`,
    ));
});
