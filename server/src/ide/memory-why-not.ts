/**
 * "Why not?" for memory: which missing attribute is all that keeps a store alive or a load in place. Each guess is tried
 * by asking the analysis again on a copy of the function that has the attribute, so an answer is always true.
 */
import { FunctionAnalyses } from '../analysis/function-analyses';
import { argumentAttribute, libraryFunctionOf } from '../analysis/memory/calls';
import { callHas } from '../analysis/memory/effects';
import { argumentHas } from '../analysis/memory/objects';
import { code } from '../analysis/wording';
import { Access, Attribute, type AttributeName, type Attributes, EVERY_LOCATION, Location } from '../ir/attributes';
import { GlobalDefinition } from '../ir/globals';
import { isIntrinsicSymbol } from '../ir/intrinsics';
import { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { Block, type Global, Instruction, type Value, calleeOf, isGlobal, isLocal } from '../ir/values';
import { describe } from '../passes/finding';

/** Changes a copy of the function, whose values have the same ids. */
type Assumption = (copy: FunctionBody) => void;

/** What is asked of the copy. It is given the copy of the instruction in question. */
export type Question = (instruction: Instruction, analyses: FunctionAnalyses) => boolean;

const MOST_OBSTACLES = 4;
/** Each guess costs a copy of the function, and a hover must not keep the server from other requests. */
const MOST_INSTRUCTIONS = 5000;

/** The copy has its own instructions, blocks and header, and shares the module. */
function copyOf(body: FunctionBody): FunctionBody {
  const definition = Object.assign(new GlobalDefinition(body.definition.valueType), body.definition),
    copy = new FunctionBody(body.module, body.global, definition);
  for (const value of body.values) copy.register(Object.assign(new Instruction(value.op, value.type, []), value));
  copy.blocks = body.blocks.map(block => Object.assign(new Block(block.name), block));
  copy.arguments = copy.values.slice(0, body.arguments.length);
  const valueOf = (value: Instruction | undefined): Instruction | undefined => value && copy.values[value.id];
  for (const value of copy.values) {
    value.operands = value.operands.map(operand => (isLocal(operand) ? copy.values[operand.id] : operand));
    value.blocks = value.blocks.map(({ id }) => copy.blocks[id]);
    value.block &&= copy.blocks[value.block.id];
    value.previous = valueOf(value.previous);
    value.next = valueOf(value.next);
  }
  for (const block of copy.blocks) {
    block.first = valueOf(block.first);
    block.last = valueOf(block.last);
  }
  copy.linkBlocks();
  return copy;
}

const assumeNoAlias =
  ({ id }: Instruction): Assumption =>
  ({ definition }) => {
    const parameters = [...definition.parameterAttributes];
    parameters[id] = new Attribute('noalias', parameters[id]);
    definition.parameterAttributes = parameters;
  };

/** The forms of `memory(…)` that are tried, by their spelling. */
const MEMORY_EFFECTS: Readonly<Record<string, number>> = {
  'memory(read)': Access.Read * EVERY_LOCATION,
  'memory(argmem: readwrite)': Access.ReadWrite << Location.Argument,
  'memory(none)': 0,
};

function withAttribute(list: Attributes, spelling: string): Attributes {
  if (!(spelling in MEMORY_EFFECTS)) return new Attribute(spelling as AttributeName, list);
  const attribute = new Attribute('memory', list);
  attribute.numbers = [MEMORY_EFFECTS[spelling]];
  return attribute;
}

/** An attribute of a function holds at each call to it. */
const assumeOfCallee =
  (callee: Global, spellings: readonly string[]): Assumption =>
  ({ values }) => {
    for (const value of values)
      if (value.call !== undefined && calleeOf(value) === callee)
        value.call = { ...value.call, attributes: spellings.reduce(withAttribute, value.call.attributes) };
  };

const pointersOf = (access: Instruction): Value[] =>
  access.op === Op.Store ? [access.operands[1]] : access.operands.filter(operand => operand.type.kind === TypeKind.Pointer);

const listed = (words: readonly string[], conjunction: string): string =>
  words.length === 1 ? words[0] : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;

/**
 * The conditions under which the answer to `question` would be yes, such as "`%p` or `%q` were `noalias`".
 * `obstacles` are the instructions that now stand in the way.
 */
export function conditionsFor(
  question: Question,
  access: Instruction,
  obstacles: readonly Instruction[],
  analyses: FunctionAnalyses,
): string | undefined {
  if (analyses.body.values.length > MOST_INSTRUCTIONS) return undefined;
  const { body, aliasing } = analyses,
    tried = obstacles.slice(0, MOST_OBSTACLES),
    objectsOf = (instruction: Instruction): Value[] => pointersOf(instruction).map(pointer => aliasing.addresses.of(pointer).object);
  const holdsWith = (assume: Assumption): boolean => {
    const copy = copyOf(body);
    assume(copy);
    return question(copy.values[access.id], new FunctionAnalyses(copy));
  };

  const objects = new Set([access, ...tried].flatMap(objectsOf)),
    parameters = body.arguments.filter(
      parameter => objects.has(parameter) && !argumentHas(parameter, 'noalias', body) && holdsWith(assumeNoAlias(parameter)),
    );
  const conditions = parameters.length === 0 ? [] : [`${listed(parameters.map(describe), 'or')} were ${code('noalias')}`];

  const own = objectsOf(access),
    callees = new Set<Global>();
  for (const call of tried) {
    const callee = call.call && calleeOf(call);
    if (callee === undefined || !isGlobal(callee) || callees.has(callee) || isIntrinsicSymbol(callee.symbol)) continue;
    // A function that is handed the very memory is surely meant to use it.
    if (libraryFunctionOf(call, body) !== undefined || objectsOf(call).some(object => own.includes(object))) continue;
    callees.add(callee);
    const needed = leastAttributes(call, spellings => holdsWith(assumeOfCallee(callee, spellings)));
    if (needed !== undefined) conditions.push(`${describe(callee)} were ${listed(needed.map(code), 'and')}`);
  }
  return conditions.length === 0 ? undefined : conditions.join(', or if ');
}

/** Attributes that are enough for the callee, and of which none can be left out. The weakest `memory(…)` that will do is chosen. */
function leastAttributes(call: Instruction, areEnough: (spellings: readonly string[]) => boolean): string[] | undefined {
  const promises = (['nounwind', 'nosync', 'willreturn'] as const).filter(name => !callHas(call, name));
  if (!areEnough([...promises, 'memory(none)'])) return undefined;
  const takesPointer = call.call!.argumentAttributes.some(
    (_, i) => call.operands[i].type.kind === TypeKind.Pointer && argumentAttribute(call, i, 'readnone') === undefined,
  );
  const effects = [[], ['memory(read)'], ...(takesPointer ? [['memory(argmem: readwrite)']] : [])];
  const effect = effects.find(candidate => areEnough([...promises, ...candidate])) ?? ['memory(none)'];
  let needed: string[] = [...promises, ...effect];
  for (const name of promises.toReversed()) {
    const rest = needed.filter(other => other !== name);
    if (areEnough(rest)) needed = rest;
  }
  return needed;
}
