/** The shape of each instruction, as far as completion needs it. */
import { Place } from '../../ir/attributes';
import { CALLING_CONVENTIONS } from '../../ir/globals';
import { DEBUG_RECORDS } from '../../ir/metadata';
import {
  ATOMIC_OPERATIONS,
  FLAGS,
  OPCODES,
  ORDERINGS,
  Op,
  TAIL_KINDS,
  flagsAllowedOn,
  isBinary,
  isCast,
  isComparison,
  isIntegerBinary,
  isTerminator,
  predicatesOf,
} from '../../ir/opcodes';
import { type Type, TypeKind, isAggregate, isBoolean, isFloat, isInteger, isVector } from '../../ir/types';
import { Token } from '../../syntax/scanner';
import { SymbolKind } from '../../syntax/symbols';
import { opNamed } from '../reading/meanings';
import { type TypeTest, type Walk, isArgument, isData, isResult } from './walk';

const isPointer: TypeTest = ({ scalar }) => scalar.kind === TypeKind.Pointer;

// prettier-ignore
/** What a cast takes and gives, where that is narrower than any data. */
const CASTS: Partial<Record<Op, readonly [TypeTest, TypeTest]>> = {
  [Op.Trunc]: [isInteger, isInteger], [Op.ZExt]: [isInteger, isInteger], [Op.SExt]: [isInteger, isInteger],
  [Op.FPTrunc]: [isFloat, isFloat], [Op.FPExt]: [isFloat, isFloat], [Op.FPToUI]: [isFloat, isInteger], [Op.FPToSI]: [isFloat, isInteger],
  [Op.UIToFP]: [isInteger, isFloat], [Op.SIToFP]: [isInteger, isFloat], [Op.PtrToInt]: [isPointer, isInteger],
  [Op.PtrToAddr]: [isPointer, isInteger], [Op.IntToPtr]: [isInteger, isPointer], [Op.AddrSpaceCast]: [isPointer, isPointer],
};

const givesValue = (op: Op): boolean =>
  isTerminator(op) ? op === Op.Invoke || op === Op.CallBr || op === Op.CatchSwitch : op !== Op.Store && op !== Op.Fence;

export const STATEMENT_WORDS = [...Object.keys(OPCODES), ...Object.keys(TAIL_KINDS), ...Object.keys(DEBUG_RECORDS).map(name => `#${name}`)];
const VALUE_WORDS = [...Object.keys(OPCODES).filter(word => givesValue(opNamed(word)!)), ...Object.keys(TAIL_KINDS)];
const ATTACHMENTS = ['dbg', 'tbaa', 'range', 'nonnull', 'noundef', 'prof', 'alias.scope', 'noalias', 'invariant.load', 'llvm.loop'].map(
  kind => `!${kind}`,
);

/** `result` is the type that the function returns. */
export function walkInstruction(walk: Walk, result: Type): void {
  const { p } = walk;
  p.accept(Token.Label);
  const isNamed = p.accept(Token.Local);
  if (isNamed) walk.expect(Token.Equals);
  const first = walk.word(isNamed ? VALUE_WORDS : STATEMENT_WORDS, 'opcode');
  if (first.startsWith('#')) {
    walk.expect(Token.OpenParen);
    walk.metadata();
    return walk.skipToCloser();
  }
  const op = opNamed((walk.opcode = Object.hasOwn(TAIL_KINDS, first) ? walk.word(['call'], 'opcode') : first))!;
  const flags = walk.several(
    Object.entries(FLAGS)
      .filter(([, flag]) => flag & flagsAllowedOn(op))
      .map(([name]) => name),
  );
  if (isTerminator(op)) walkTerminator(walk, op, result);
  else if (op >= Op.Alloca && op <= Op.AtomicRMW) walkMemoryAccess(walk, op, flags.includes('atomic') || op >= Op.Fence);
  else if (op >= Op.LandingPad) walkPad(walk, op);
  else walkComputation(walk, op);
  while (p.followsComma || p.accept(Token.Comma)) {
    walk.offerWords(ATTACHMENTS);
    walk.expect(Token.MetadataName);
    walk.expect(Token.MetadataId);
  }
}

function walkComputation(walk: Walk, op: Op): void {
  const { p } = walk;
  if (isBinary(op) || isComparison(op)) {
    if (isComparison(op)) walk.word(Object.keys(predicatesOf(op)));
    const type = walk.typedValue(
      op === Op.ICmp ? other => isInteger(other) || isPointer(other) : isIntegerBinary(op) ? isInteger : isFloat,
    );
    walk.expect(Token.Comma);
    return walk.value(type);
  }
  if (isCast(op)) {
    const [from, to] = CASTS[op] ?? [isData, isData];
    walk.typedValue(from);
    walk.word(['to']);
    return void walk.type(to);
  }
  switch (op) {
    case Op.Call:
      return walkCall(walk);
    case Op.FNeg:
      return void walk.typedValue(isFloat);
    case Op.Freeze:
      return void walk.typedValue();
    case Op.Select:
      walk.typedValue(type => isBoolean(type.scalar));
      return void walk.nextValue(walk.nextValue());
    case Op.GetElementPtr:
      walk.type();
      walk.nextValue(isPointer);
      while (p.acceptOperandComma()) walk.typedValue(isInteger);
      return;
    case Op.ExtractElement:
    case Op.InsertElement:
    case Op.ShuffleVector: {
      const vector = walk.typedValue(isVector);
      if (op !== Op.ExtractElement) walk.nextValue(op === Op.InsertElement ? vector.scalar : vector);
      return void walk.nextValue(isInteger);
    }
    case Op.ExtractValue:
    case Op.InsertValue:
      walk.typedValue(isAggregate);
      if (op === Op.InsertValue) walk.nextValue();
      while (p.acceptOperandComma()) walk.expect(Token.Integer);
      return;
    case Op.Phi: {
      const type = walk.type();
      do {
        walk.expect(Token.OpenBracket);
        walk.value(type, true);
        walk.expect(Token.Comma);
        walk.block(true);
        walk.expect(Token.CloseBracket);
      } while (p.acceptOperandComma());
      return;
    }
    case Op.VAArg:
      walk.typedValue(isPointer);
      walk.expect(Token.Comma);
      walk.type();
  }
}

function walkMemoryAccess(walk: Walk, op: Op, isAtomic: boolean): void {
  const { p } = walk;
  if (op === Op.AtomicRMW) walk.word(ATOMIC_OPERATIONS);
  if (op === Op.Alloca || op === Op.Load) walk.type();
  if (op === Op.Store) walk.typedValue();
  if (op === Op.Load || op === Op.Store) walk.nextValue(isPointer);
  if (op === Op.CmpXchg || op === Op.AtomicRMW) {
    walk.typedValue(isPointer);
    const type = walk.nextValue();
    if (op === Op.CmpXchg) walk.nextValue(type);
  }
  if (isAtomic) {
    walk.qualifier('syncscope');
    walk.word(orderingsFor(op));
    if (op === Op.CmpXchg) walk.word(orderingsFor(Op.Load).filter(ordering => ordering !== 'unordered'));
  }
  while (op !== Op.Fence && p.acceptOperandComma()) {
    if (walk.optional(['align']) !== undefined) walk.expect(Token.Integer);
    else if (op === Op.Alloca) walk.typedValue(isInteger);
    else return;
  }
}

function orderingsFor(op: Op): string[] {
  const barred =
    op === Op.Load
      ? ['release', 'acq_rel']
      : op === Op.Store
        ? ['acquire', 'acq_rel']
        : op === Op.Fence
          ? ['unordered', 'monotonic']
          : ['unordered'];
  return Object.keys(ORDERINGS).filter(ordering => !barred.includes(ordering));
}

function walkCall(walk: Walk): void {
  const { p } = walk;
  walk.optional(CALLING_CONVENTIONS);
  walk.attributes(Place.Result);
  walk.qualifier('addrspace');
  walk.offer({ what: 'callee', written: undefined });
  // The callee of a line that is being written may come before its type.
  const written = p.at(Token.Global) ? undefined : walk.type(isResult);
  walk.need({ what: 'callee', written });
  const callee = p.at(Token.Global) ? p.symbolHere(SymbolKind.Global) : undefined,
    calleeText = p.tokenText;
  if (!p.accept(Token.Global)) walk.expect(Token.Local);
  const type = [callee?.definition?.global?.valueType, written].find(candidate => candidate?.kind === TypeKind.Function);
  walk.expect(Token.OpenParen);
  const call = (walk.call = { callee, calleeText, type, argument: -1 });
  walk.list(Token.CloseParen, () => {
    call.argument++;
    const argumentType = walk.type(type?.members[call.argument] ?? isArgument, true);
    walk.attributes(Place.Parameter);
    walk.value(argumentType);
  });
  walk.call = undefined;
  walk.attributes(Place.Function);
  walk.offer({ what: 'group' });
  if (p.accept(Token.OpenBracket)) walk.skipToCloser();
}

function walkLabels(walk: Walk): void {
  walk.expect(Token.OpenBracket);
  walk.list(Token.CloseBracket, () => walk.label());
}

function walkUnwindTarget(walk: Walk): void {
  walk.word(['unwind']);
  if (walk.optional(['to']) === undefined) walk.label();
  else walk.word(['caller']);
}

function walkParent(walk: Walk, word: 'within' | 'from'): void {
  walk.word([word]);
  walk.value(walk.p.module.types.primitive('token'));
}

function walkTerminator(walk: Walk, op: Op, result: Type): void {
  const { p } = walk;
  const nextLabel = (): void => {
    walk.expect(Token.Comma);
    walk.label();
  };
  switch (op) {
    case Op.Ret: {
      const type = walk.type(result, true);
      return type.kind === TypeKind.Void ? undefined : walk.value(type);
    }
    case Op.Br:
      if (walk.optional(['label']) !== undefined) return walk.block();
      walk.typedValue(p.module.types.boolean);
      nextLabel();
      return nextLabel();
    case Op.Switch: {
      const type = walk.typedValue(isInteger);
      nextLabel();
      for (walk.expect(Token.OpenBracket); !p.accept(Token.CloseBracket); nextLabel()) {
        walk.type(type);
        if (!p.accept(Token.Integer)) walk.expect(Token.Word);
      }
      return;
    }
    case Op.IndirectBr:
      walk.typedValue(isPointer);
      walk.expect(Token.Comma);
      return walkLabels(walk);
    case Op.Invoke:
    case Op.CallBr:
      walkCall(walk);
      walk.word(['to']);
      walk.label();
      if (op === Op.CallBr) return walkLabels(walk);
      walk.word(['unwind']);
      return walk.label();
    case Op.Resume:
      return void walk.typedValue();
    case Op.CatchSwitch:
      walkParent(walk, 'within');
      walkLabels(walk);
      return walkUnwindTarget(walk);
    case Op.CatchRet:
      walkParent(walk, 'from');
      walk.word(['to']);
      return walk.label();
    case Op.CleanupRet:
      walkParent(walk, 'from');
      walkUnwindTarget(walk);
  }
}

function walkPad(walk: Walk, op: Op): void {
  if (op === Op.LandingPad) {
    walk.type();
    walk.optional(['cleanup']);
    while (walk.optional(['catch', 'filter']) !== undefined) walk.typedValue();
  } else {
    walkParent(walk, 'within');
    walk.expect(Token.OpenBracket);
    walk.list(Token.CloseBracket, () => walk.typedValue());
  }
}
