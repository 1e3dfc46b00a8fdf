import { isValidCast } from '../ir/casts';
import { emptyList } from '../ir/lists';
import {
  ATOMIC_OPERATIONS,
  Flag,
  ORDERINGS,
  Op,
  TAIL_KINDS,
  isCall,
  isCast,
  isComputation,
  isMemoryInstruction,
  opcodeName,
} from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Block, Detail, Instruction, NO_VALUES, type Value, isConstant } from '../ir/values';
import { entryIn } from './keywords';
import { parseAlignment } from './parse-attributes';
import { parseArgument, parseCall } from './parse-calls';
import { isByteCast, parseBitAccess, parseComputation, parseFlags } from './parse-computations';
import { parseAttachment } from './parse-metadata';
import { parseAccessedType, parseAddressSpace, parseResultType, parseType } from './parse-types';
import { parseTypedValue, parseValue } from './parse-values';
import { type Parser, quoteType } from './parser';
import { Token } from './scanner';
import { omittedType, reportOmittedType } from './slips';
import { SymbolKind } from './symbols';
import { isNewWord, skipNewWord } from './unknown-words';

/** Reads an instruction from its opcode to its last attachment. */
export function parseInstruction(p: Parser): Instruction {
  let op = p.keyword === '' ? undefined : p.word.meaning.op,
    tail = 0;
  if (op === undefined) {
    tail = entryIn<number>(TAIL_KINDS, p.keyword) ?? p.expected('an instruction');
    p.next();
    op = p.keyword === 'call' ? Op.Call : p.expected('`call`');
  }
  const instruction = new Instruction(op, p.module.types.void, NO_VALUES);
  p.noteKeywordVersion();
  p.next();
  instruction.flags = tail | parseFlags(p, op);
  const hasUnmodelledFlag = (p.expectsNewWords || op === Op.AddrSpaceCast) && skipUnmodelledFlags(p, instruction);
  if (isMemoryInstruction(op)) parseMemoryAccess(p, instruction);
  else if (isComputation(op)) parseComputation(p, instruction, false);
  else if (op === Op.Call) parseCall(p, instruction);
  else parseControlFlow(p, instruction);
  if (hasUnmodelledFlag || isByteCast(instruction)) hideFromPasses(p, instruction);
  if (instruction.op !== Op.Load) instruction.writtenType = instruction.type;
  while (p.followsComma || p.accept(Token.Comma)) {
    if (instruction.call !== undefined && p.word === p.debugLocationWord) instruction.call.isLocated = true;
    instruction.attachments = parseAttachment(p, instruction.attachments);
  }
  return instruction;
}

/** Reads the flags whose meaning irlens does not know, and any others among them. Says whether there was one. */
function skipUnmodelledFlags(p: Parser, instruction: Instruction): boolean {
  const { start } = p;
  if (instruction.op === Op.AddrSpaceCast && p.acceptWord('nonnull')) p.needsVersion(24, start, p.previousEnd);
  // A new word in a call is read as an attribute of its result.
  while (isNewWord(p) && !p.isFirstOnLine && !isCall(instruction.op)) {
    skipNewWord(p);
    instruction.flags |= parseFlags(p, instruction.op);
  }
  return p.start !== start;
}

/** The verifier will not see what the instruction was, so a cast is checked here. */
function hideFromPasses(p: Parser, instruction: Instruction): void {
  const { op, operands, type } = instruction;
  if (isCast(op) && !isValidCast(op, operands[0].type, type)) {
    p.report(
      'verify/operand',
      `\`${opcodeName(op)}\` cannot turn ${quoteType(operands[0].type)} into ${quoteType(type)}`,
      p.statementStart,
    );
  }
  if (isComputation(op)) instruction.op = Op.Unmodelled;
  else p.unit.hasUnknownEffects = true;
}

function parseNextValue(p: Parser): Value {
  p.expect(Token.Comma);
  return parseTypedValue(p);
}

function parseMemoryAccess(p: Parser, instruction: Instruction): void {
  const { types } = p.module,
    { op } = instruction;
  switch (op) {
    case Op.Load:
      instruction.writtenType = parseAccessedType(p, 'load');
      instruction.type = instruction.writtenType.erased;
      instruction.operands = [parseTypedValue(p)];
      break;
    case Op.Store:
      instruction.operands = [parseTypedValue(p), parseNextValue(p)];
      break;
    case Op.Alloca:
      return parseAlloca(p, instruction);
    case Op.CmpXchg:
      instruction.operands = [parseTypedValue(p), parseNextValue(p), parseNextValue(p)];
      instruction.type = types.struct([instruction.operands[1].type, types.boolean], false);
      break;
    case Op.AtomicRMW:
      p.noteKeywordVersion();
      instruction.predicate = ATOMIC_OPERATIONS.indexOf(
        p.acceptOneOf(ATOMIC_OPERATIONS) ?? p.expected(`an operation (${ATOMIC_OPERATIONS.join(', ')})`),
      );
      instruction.operands = [parseTypedValue(p), parseNextValue(p)];
      instruction.type = instruction.operands[1].type;
  }
  if (instruction.flags & Flag.Atomic || (op !== Op.Load && op !== Op.Store)) instruction.detail = parseOrderings(p, op);
  while (op !== Op.Fence && p.acceptOperandComma()) {
    p.expectWord('align');
    instruction.alignLog = parseAlignment(p);
  }
}

function parseOrderings(p: Parser, op: Op): Detail {
  const detail = new Detail();
  if (p.acceptWord('syncscope')) {
    p.expect(Token.OpenParen);
    detail.syncScope = p.expectString('the name of a scope');
    p.expect(Token.CloseParen);
  }
  detail.ordering = p.expectEntry(ORDERINGS, 'an ordering');
  if (op === Op.CmpXchg) detail.failureOrdering = p.expectEntry(ORDERINGS, 'the ordering on failure');
  return detail;
}

function parseAlloca(p: Parser, alloca: Instruction): void {
  alloca.subjectType = parseType(p);
  let more = p.acceptOperandComma();
  if (more && p.keyword !== 'align' && p.keyword !== 'addrspace') {
    alloca.operands = [parseTypedValue(p)];
    more = p.acceptOperandComma();
  }
  if (more && p.acceptWord('align')) {
    alloca.alignLog = parseAlignment(p);
    more = p.acceptOperandComma();
  }
  if (more && p.keyword !== 'addrspace') p.expected('`align`, `addrspace` or a metadata attachment');
  alloca.type = more ? p.module.types.pointer(parseAddressSpace(p)) : p.module.types.ptr;
}

/** Whether the name at the cursor is a type that stands for `label`. */
const isLabelAlias = (p: Parser): boolean =>
  p.token === Token.Local && p.symbolHere(SymbolKind.Type).definitions.some(({ alias }) => alias?.kind === TypeKind.Label);

function parseLabel(p: Parser): Block {
  if (isLabelAlias(p)) parseType(p);
  else p.expectWord('label');
  return p.scope!.useBlock();
}

function parseNextLabel(p: Parser): Block {
  p.expect(Token.Comma);
  return parseLabel(p);
}

function parseBracketed<Item>(p: Parser, parseItem: (p: Parser) => Item): Item[] {
  const items: Item[] = [];
  p.expect(Token.OpenBracket);
  if (!p.accept(Token.CloseBracket))
    do items.push(parseItem(p));
    while (p.continuesList(Token.CloseBracket));
  return items;
}

/** Reads `unwind label %block` or `unwind to caller`. */
function parseUnwindTarget(p: Parser): Block[] {
  p.expectWord('unwind');
  if (!p.acceptWord('to')) return [parseLabel(p)];
  p.expectWord('caller');
  return emptyList();
}

function parsePad(p: Parser, keyword: 'within' | 'from'): Value {
  p.expectWord(keyword);
  return parseValue(p, p.module.types.primitive('token'));
}

function parseControlFlow(p: Parser, instruction: Instruction): void {
  switch (instruction.op) {
    case Op.Br:
      if (p.keyword === 'label' || isLabelAlias(p)) {
        instruction.blocks = [parseLabel(p)];
      } else {
        instruction.operands = [parseTypedValue(p)];
        instruction.blocks = [parseNextLabel(p), parseNextLabel(p)];
      }
      return;
    case Op.Ret: {
      const type = (p.token === Token.Word ? undefined : omittedResultType(p)) ?? parseResultType(p);
      if (type.kind !== TypeKind.Void) instruction.operands = [parseValue(p, type)];
      return;
    }
    case Op.Phi:
      return parsePhi(p, instruction);
    case Op.Switch:
      return parseSwitch(p, instruction);
    case Op.IndirectBr:
      instruction.operands = [parseTypedValue(p)];
      p.expect(Token.Comma);
      instruction.blocks = parseBracketed(p, parseLabel);
      return;
    case Op.Invoke:
    case Op.CallBr: {
      parseCall(p, instruction);
      p.expectWord('to');
      const normal = parseLabel(p);
      if (instruction.op === Op.Invoke) p.expectWord('unwind');
      instruction.blocks = instruction.op === Op.Invoke ? [normal, parseLabel(p)] : [normal, ...parseBracketed(p, parseLabel)];
      return;
    }
    case Op.VAArg:
      instruction.operands = [parseTypedValue(p)];
      p.expect(Token.Comma);
      instruction.type = parseType(p).erased;
      return;
    case Op.BitInsert:
    case Op.BitExtract:
      return parseBitAccess(p, instruction);
    case Op.Unreachable:
      return;
    default:
      parseExceptionHandling(p, instruction);
  }
}

function omittedResultType(p: Parser): Type | undefined {
  if (p.at(Token.Local)) return omittedType(p);
  const result = p.scope!.functionType.element;
  if ((!p.at(Token.Integer) && !p.at(Token.Float)) || result.kind === TypeKind.Void) return undefined;
  reportOmittedType(p, result);
  return result;
}

function parsePhi(p: Parser, phi: Instruction): void {
  const written: Type = parseType(p),
    operands: Value[] = [],
    blocks: Block[] = [];
  if (p.at(Token.OpenBracket)) {
    do {
      p.expect(Token.OpenBracket);
      operands.push(parseValue(p, written));
      p.expect(Token.Comma);
      blocks.push(p.scope!.useBlock());
      p.expect(Token.CloseBracket);
    } while (p.acceptOperandComma());
  }
  phi.type = written.erased;
  phi.operands = operands.slice();
  phi.blocks = blocks.slice();
}

/** Operand 0 is the condition and block 0 the default; after those, operand n leads to block n. */
function parseSwitch(p: Parser, instruction: Instruction): void {
  instruction.operands = [parseTypedValue(p)];
  instruction.blocks = [parseNextLabel(p)];
  p.expect(Token.OpenBracket);
  while (!p.accept(Token.CloseBracket)) {
    if (p.startsStatement) p.expected('a case or `]`');
    instruction.operands.push(parseTypedValue(p));
    instruction.blocks.push(parseNextLabel(p));
  }
}

function parseClause(p: Parser): Value {
  const { start } = p,
    isFilter = p.keyword === 'filter';
  p.next();
  const value = parseTypedValue(p);
  if (!isConstant(value) || value.type.kind !== (isFilter ? TypeKind.Array : TypeKind.Pointer)) {
    p.report('verify/exception', isFilter ? '`filter` takes a constant array' : '`catch` takes a constant pointer', start);
  }
  return value;
}

function parseExceptionHandling(p: Parser, instruction: Instruction): void {
  const token = p.module.types.primitive('token');
  switch (instruction.op) {
    case Op.Resume:
      instruction.operands = [parseTypedValue(p)];
      return;
    case Op.LandingPad:
      instruction.type = parseType(p).erased;
      instruction.operands = emptyList();
      if (p.acceptWord('cleanup')) instruction.flags |= Flag.Cleanup;
      while (p.keyword === 'catch' || p.keyword === 'filter') instruction.operands.push(parseClause(p));
      return;
    case Op.CatchSwitch:
      instruction.type = token;
      instruction.operands = [parsePad(p, 'within')];
      instruction.blocks = parseBracketed(p, parseLabel);
      if (instruction.blocks.length === 0) p.fail('verify/exception', 'a `catchswitch` needs at least one handler', p.previousEnd - 1);
      for (const block of parseUnwindTarget(p)) {
        instruction.blocks.push(block);
        instruction.flags |= Flag.Unwinds;
      }
      return;
    case Op.CatchRet:
      instruction.operands = [parsePad(p, 'from')];
      p.expectWord('to');
      instruction.blocks = [parseLabel(p)];
      return;
    case Op.CleanupRet:
      instruction.operands = [parsePad(p, 'from')];
      instruction.blocks = parseUnwindTarget(p);
      return;
    default:
      instruction.type = token;
      instruction.operands = [parsePad(p, 'within'), ...parseBracketed(p, () => parseArgument(p, parseType(p)))];
  }
}
