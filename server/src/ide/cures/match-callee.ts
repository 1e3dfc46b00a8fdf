/** Rewrites the text of a call so that it agrees with the function that it names. */
import { ATTRIBUTES, type Attributes } from '../../ir/attributes';
import { signedValue } from '../../ir/constants';
import type { GlobalDefinition } from '../../ir/globals';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, TAIL_KINDS } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, argumentCountOf } from '../../ir/values';
import { PASSING_ATTRIBUTES, spellAttribute } from '../../lint/signatures';
import { type EditList, type TokenSpan, nestingChange } from '../../rewrite/edit-list';
import { printType } from '../../syntax/printer';
import { Token } from '../../syntax/scanner';

/** An integer that stands in the text can be given another width, if it means the same number there. */
function canBeRetyped(argument: Value, type: Type): boolean {
  if (argument.op !== Op.Integer || type.kind !== TypeKind.Integer || argument.type.bits === 1) return false;
  const number = signedValue(argument as Constant);
  return BigInt.asIntN(type.bits, number) === number;
}

/** Whether what the author meant is clear. It is not where an argument is missing, or a value would have to be converted. */
export function canMatchCallee(call: Instruction, callee: GlobalDefinition, body: FunctionBody): boolean {
  const { element, members, variant } = callee.valueType.erased,
    { operands, name } = call,
    { argumentAttributes, resultAttributes } = call.call!,
    count = argumentCountOf(call);
  if (call.flags & Flag.MustTail || count < members.length || (count > members.length && !variant)) return false;
  if (!members.every((type, i) => operands[i].type === type || (argumentAttributes[i] === undefined && canBeRetyped(operands[i], type))))
    return false;
  // These attributes need the argument to come from a special instruction.
  const isSpecial = (list: Attributes): boolean =>
    (['inalloca', 'preallocated', 'swifterror'] as const).some(each => spellAttribute(list, each));
  if ([...argumentAttributes, ...callee.parameterAttributes].some(isSpecial)) return false;
  if (element === call.type) return true;
  // A result that goes away takes its number with it, which later numbers would miss.
  const keepsNumbers =
    element.kind !== TypeKind.Void ||
    typeof name === 'string' ||
    ![...body.values, ...body.blocks].some(local => typeof local.name === 'number' && local.name > name);
  return call.useCount === 0 && (call.flags & Flag.Fast) === 0 && resultAttributes === undefined && keepsNumbers;
}

/** A place among the tokens of a call. */
class Cursor {
  index = 0;

  constructor(private readonly tokens: readonly TokenSpan[]) {}

  get current(): TokenSpan {
    return this.tokens[this.index];
  }

  get previousEnd(): number {
    return this.tokens[this.index - 1].end;
  }

  /** Passes a token, or a whole group in brackets. */
  skip(): void {
    let depth = 0;
    do depth += nestingChange(this.tokens[this.index++].token);
    while (depth > 0);
  }

  /** Passes a word with its arguments in parentheses, if it has any. */
  skipWord(): void {
    this.skip();
    if (this.current.token === Token.OpenParen) this.skip();
  }

  skipType(): void {
    this.skip();
    while (this.current.token === Token.Star || this.current.token === Token.OpenParen || this.current.keyword === 'addrspace') this.skip();
  }
}

/** Passes the attributes at the cursor. Those that decide how a value is passed become those of `wanted`. */
function matchAttributes(cursor: Cursor, own: Attributes, wanted: Attributes, list: EditList): void {
  const differing = PASSING_ATTRIBUTES.filter(name => spellAttribute(own, name) !== spellAttribute(wanted, name)),
    added = differing.flatMap(name => spellAttribute(wanted, name) ?? []),
    front = cursor.previousEnd;
  if (added.length > 0) list.set({ start: front, end: front }, ` ${added.join(' ')}`);
  for (let { keyword } = cursor.current; Object.hasOwn(ATTRIBUTES, keyword); { keyword } = cursor.current) {
    const start = cursor.previousEnd;
    cursor.skipWord();
    if (keyword === 'align' && cursor.current.token === Token.Integer) cursor.skip();
    if (differing.some(name => name === keyword)) list.replace({ start, end: cursor.previousEnd }, ['']);
  }
}

function matchConvention(cursor: Cursor, own: string, wanted: string, list: EditList): void {
  const start = cursor.previousEnd,
    word = list.textOf(cursor.current);
  if (word === 'cc') cursor.index += 2;
  else if (word === own.split('(')[0]) cursor.skipWord();
  if (own !== wanted) list.replace({ start, end: cursor.previousEnd }, [wanted === 'ccc' ? '' : ` ${wanted}`]);
}

/** `freshName` gives a name for a result that the call did not have. */
export function matchCallee(call: Instruction, callee: GlobalDefinition, list: EditList, freshName: () => string): void {
  const cursor = new Cursor(list.tokensIn(call)),
    { valueType } = callee,
    site = call.call!,
    isNamed = cursor.current.token === Token.Local,
    isVoid = valueType.element.kind === TypeKind.Void;
  if (isNamed) cursor.index += 2;
  if (isNamed && isVoid) list.replace({ start: call.start, end: cursor.current.start }, ['']);
  if (!isVoid && call.type.kind === TypeKind.Void) list.set({ start: call.start, end: call.start }, `%${freshName()} = `);
  if (Object.hasOwn(TAIL_KINDS, cursor.current.keyword)) cursor.skip();
  do cursor.skip();
  while (cursor.current.flag !== 0);

  matchConvention(cursor, site.convention, callee.convention, list);
  matchAttributes(cursor, site.resultAttributes, callee.resultAttributes, list);
  if (cursor.current.keyword === 'addrspace') cursor.skipWord();
  const { start } = cursor.current;
  cursor.skipType();
  if (call.subjectType!.erased !== valueType.erased)
    list.replace({ start, end: cursor.previousEnd }, [printType(valueType.variant ? valueType : valueType.element)]);

  // The callee, and the opening parenthesis.
  cursor.index += 2;
  valueType.members.forEach((type, i) => {
    const first = cursor.current;
    cursor.skipType();
    if (call.operands[i].type !== type.erased) list.set(first, printType(type));
    matchAttributes(cursor, site.argumentAttributes[i], callee.parameterAttributes[i], list);
    while (cursor.current.token !== Token.Comma && cursor.current.token !== Token.CloseParen) cursor.skip();
    cursor.index++;
  });
}
