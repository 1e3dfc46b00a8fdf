/** What some intrinsics demand beyond their signatures. A rule runs only on a call that fits the signature. */
import { findAttribute, hasAttribute } from '../ir/attributes';
import { sameShape } from '../ir/casts';
import { signedValue } from '../ir/constants';
import { GlobalKind } from '../ir/globals';
import type { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { isUnsized } from '../ir/type-traits';
import { type Type, TypeKind, isFloat, isInteger, isScalable } from '../ir/types';
import { type Constant, type Instruction, type Value, argumentCountOf, isGlobal, isLocal } from '../ir/values';
import { quote } from '../syntax/parser';
import { scopeListProblem } from './attachments';
import { type Checker, type Verdict, firstOf, isPowerOfTwo, mayFoldToLiteral, unless } from './checker';

export interface CallContext {
  readonly checker: Checker;
  readonly call: Instruction;
  readonly operands: readonly Value[];
  readonly body: FunctionBody;
  readonly hasControlFlow: boolean;
}

type Rule = (context: CallContext) => Verdict;

/** A literal argument as a signed number. */
const numberOf = (argument: Value): number | undefined =>
  argument.op === Op.Integer ? Number(signedValue(argument as Constant)) : undefined;

const literal =
  (index: number, what: string, holds: (value: number, context: CallContext) => boolean): Rule =>
  context => {
    const value = numberOf(context.operands[index]);
    return value === undefined || holds(value, context) ? undefined : `argument ${index + 1} must be ${what}`;
  };

const all =
  (...rules: Rule[]): Rule =>
  context =>
    firstOf(rules, rule => rule(context));
const upTo = (index: number, most: number): Rule => literal(index, `from 0 to ${most}`, value => value >= 0 && value <= most);

/** The alignment that the masked accesses took as an argument until LLVM 22. */
const formerAlignment = (index: number, mayBeZero: boolean): Rule =>
  literal(
    index,
    'a power of two',
    (value, { call }) => argumentCountOf(call) !== 4 || isPowerOfTwo(Math.abs(value)) || (mayBeZero && value === 0),
  );

const sameLanes: Rule = ({ call, operands }) =>
  unless(sameShape(call.type, operands[0].type), 'the result and the argument must have as many lanes');
const needsCollector: Rule = ({ body }) => unless(body.definition.hasCollector, 'the function must name a garbage collector, with `gc`');

const oneDeoptBundle: Rule = ({ call }) =>
  unless(
    call.op === Op.Call && call.call!.bundles.some(({ tag }) => tag === 'deopt'),
    'this intrinsic is used in a `call` with a "deopt" bundle',
  );

const pointsToObject: Rule = ({ operands, call }) => {
  const pointer = operands[argumentCountOf(call) - 1];
  // A call in the older form, with a size, is dropped if it names something else.
  const fits = argumentCountOf(call) === 2 || [Op.Alloca, Op.Poison, Op.Forward].includes(pointer.op);
  return unless(fits, 'a lifetime marker takes an `alloca`');
};

const atomicElements = (...pointers: number[]): Rule =>
  all(literal(3, 'a power of two', isPowerOfTwo), ({ call, operands }) => {
    const alignOf = (index: number): number => findAttribute(call.call!.argumentAttributes[index], 'align')?.numbers![0] ?? 0;
    return unless(
      pointers.every(index => alignOf(index) >= (numberOf(operands[3]) ?? 0)),
      'each pointer needs an `align` of at least the size of an element',
    );
  });

const fixedPointScale = (isSigned: boolean): Rule =>
  literal(2, 'a scale that the type has bits for', (scale, { call }) => scale >= 0 && scale <= call.type.scalar.bits - Number(isSigned));

/** `rows` and `columns` are the indices of arguments. */
const matrixShape =
  (rows: number, columns: number, typeOf: (context: CallContext) => Type = ({ call }) => call.type): Rule =>
  context => {
    const size = (numberOf(context.operands[rows]) ?? NaN) * (numberOf(context.operands[columns]) ?? NaN);
    return unless(Number.isNaN(size) || size === typeOf(context).count, 'the vector must have rows times columns elements');
  };

function subvectorProblem(whole: Type, part: Type, position: Value): Verdict {
  const index = numberOf(position) ?? 0;
  if (whole.element !== part.element) return 'both vectors must have the same element type';
  if (index % part.count !== 0) return 'the index must be a multiple of the length of the shorter vector';
  return unless(
    whole.variant !== part.variant || (index >= 0 && index + part.count <= whole.count),
    'the shorter vector must lie within the longer',
  );
}

const statepointToken: Rule = ({ operands: [token] }) => unless(token.op !== Op.Zero, 'the token must come from a `gc.statepoint`');

const named = (names: string, rule: Rule): [string, Rule][] => names.split(/\s+/).map(name => [name, rule]);

export const INTRINSIC_RULES = new Map<string, Rule>([
  ...named('assume', assumptionsProblem),
  ...named('lifetime.start lifetime.end', pointsToObject),
  ...named('va_start', ({ body }) => unless(body.definition.valueType.variant, 'only a variadic function can start a `va_list`')),
  ...named('bswap', ({ call }) => unless(call.type.scalar.bits % 16 === 0, 'swapping bytes needs an even number of them')),
  ...named('is.fpclass vp.is.fpclass', upTo(1, 1023)),
  ...named('prefetch', all(upTo(1, 1), upTo(2, 3), upTo(3, 1))),
  ...named('memcpy.element.unordered.atomic memmove.element.unordered.atomic', atomicElements(0, 1)),
  ...named('memset.element.unordered.atomic', atomicElements(0)),
  ...named('experimental.memset.pattern', ({ operands }) => unless(!isUnsized(operands[1].type), 'the pattern must have a size')),
  ...named('masked.load', formerAlignment(1, false)),
  ...named('masked.gather', formerAlignment(1, true)),
  ...named('masked.store', formerAlignment(2, false)),
  ...named('masked.scatter', formerAlignment(2, true)),
  ...named('smul.fix smul.fix.sat sdiv.fix sdiv.fix.sat', fixedPointScale(true)),
  ...named('umul.fix umul.fix.sat udiv.fix udiv.fix.sat', fixedPointScale(false)),
  ...named(
    'scmp ucmp',
    all(sameLanes, ({ call }) => unless(call.type.scalar.bits >= 2, 'the result needs at least two bits')),
  ),
  ...named(
    `lround llround lrint llrint vp.trunc vp.zext vp.sext vp.fptrunc vp.fpext vp.fptoui vp.fptosi vp.uitofp vp.sitofp vp.ptrtoint
    vp.inttoptr`,
    sameLanes,
  ),
  ...named('stepvector', ({ call }) =>
    unless(isInteger(call.type) && call.type.scalar.bits >= 8, 'the steps are integers of at least 8 bits'),
  ),
  ...named('get.active.lane.mask', ({ call }) => unless(call.type.scalar === call.type.table.boolean, 'the result is a vector of `i1`')),
  ...named(
    'experimental.get.vector.length',
    literal(1, 'positive', value => value > 0),
  ),
  ...named('ptrmask', ({ call, operands: [, mask], body }) => {
    if (call.type.scalar.kind !== TypeKind.Pointer || !sameShape(call.type, mask.type)) return 'this takes pointers, and a mask for each';
    const { indexBits } = body.module.layout.pointer(call.type.scalar.count);
    return unless(mask.type.scalar.bits === indexBits, `the mask must have the width of a pointer's index, ${indexBits} bits`);
  }),
  ...named('threadlocal.address', ({ operands: [address] }) => {
    const fits = isGlobal(address) ? address.definition?.threadLocal !== false : address.op === Op.Forward || mayFoldToLiteral(address);
    return unless(fits, 'the argument must be a `thread_local` global');
  }),
  ...named(['add', 'mul', 'and', 'or', 'xor', 'smax', 'smin', 'umax', 'umin'].map(name => `vector.reduce.${name}`).join(' '), ({ call }) =>
    unless(isInteger(call.type), 'this reduces integers'),
  ),
  ...named('vector.reduce.fadd vector.reduce.fmul vector.reduce.fmax vector.reduce.fmin', ({ call }) =>
    unless(isFloat(call.type), 'this reduces floating-point numbers'),
  ),
  ...named('vector.insert', ({ operands }) => subvectorProblem(operands[0].type, operands[1].type, operands[2])),
  ...named('vector.extract', ({ call, operands }) => subvectorProblem(operands[0].type, call.type, operands[1])),
  ...named(
    'vector.splice',
    literal(2, 'an index within the vector', (index, { call }) => isScalable(call.type) || Math.abs(index) <= call.type.count),
  ),
  ...named('matrix.transpose', matrixShape(1, 2)),
  ...named('matrix.multiply', matrixShape(2, 4)),
  ...named('matrix.column.major.load', matrixShape(3, 4)),
  ...named(
    'matrix.column.major.store',
    matrixShape(4, 5, ({ operands }) => operands[0].type),
  ),
  ...named('gcroot gcread gcwrite', needsCollector),
  ...named(
    'experimental.gc.statepoint',
    all(needsCollector, ({ call }) =>
      unless(
        findAttribute(call.call!.argumentAttributes[2], 'elementtype')?.type?.kind === TypeKind.Function,
        'the callee needs `elementtype`, with its function type',
      ),
    ),
  ),
  ...named('experimental.gc.result experimental.gc.relocate', statepointToken),
  ...named('experimental.guard', oneDeoptBundle),
  ...named(
    'experimental.deoptimize',
    all(oneDeoptBundle, ({ call, hasControlFlow }) =>
      unless(!hasControlFlow || call.next!.op === Op.Ret, 'this call must be followed by a `ret`'),
    ),
  ),
  ...named('localescape', ({ call, body, hasControlFlow }) => {
    if (hasControlFlow && call.block !== body.blocks[0]) return 'this call belongs in the entry block';
    let earlier = call.previous;
    while (earlier !== undefined && (earlier.op !== Op.Call || earlier.operands.at(-1) !== call.operands.at(-1)))
      earlier = earlier.previous;
    return unless(earlier === undefined, 'a function can call this only once');
  }),
  ...named('init.trampoline', ({ operands: [, target] }) => {
    const isOther = isGlobal(target) ? target.definition?.kind === GlobalKind.Variable : isLocal(target) && target.op === Op.Argument;
    return unless(!isOther, 'argument 2 must be a function');
  }),
  ...named('experimental.noalias.scope.decl', ({ checker, call }) => {
    const list = call.call!.metadata?.[0];
    if (typeof list !== 'number') return unless(typeof list !== 'string', 'the argument must be a list of one scope');
    checker.judgeMetadata(
      list,
      call,
      node => unless(node.operands.length === 1, 'the list must have one scope') ?? scopeListProblem(node, checker),
    );
    return undefined;
  }),
]);

function assumptionsProblem({ call }: CallContext): Verdict {
  for (const { tag, first, count } of call.call!.bundles) {
    // LLVM checks no bundle after this one.
    if (tag === 'ignore') break;
    const verdict = assumptionProblem(tag, call.operands.slice(first, first + count));
    if (verdict !== undefined) return verdict;
  }
  return undefined;
}

function assumptionProblem(tag: string, operands: readonly Value[]): Verdict {
  const kinds = operands.map(({ type: { kind } }) => (kind === TypeKind.Pointer ? 'p' : kind === TypeKind.Integer ? 'i' : '?')).join('');
  switch (tag) {
    case 'align':
      return unless(kinds === 'pi' || kinds === 'pii', '"align" takes a pointer, an alignment and perhaps an offset');
    case 'dereferenceable':
      return unless(kinds === 'pi', '"dereferenceable" takes a pointer and a size');
    case 'separate_storage':
      return unless(kinds === 'pp', '"separate_storage" takes two pointers');
    default:
      return undefined;
  }
}

const ROUNDING_MODE = /^round\.(?:dynamic|tonearest|tonearestaway|downward|upward|towardzero)$/;
const EXCEPTION_MODE = /^fpexcept\.(?:ignore|maytrap|strict)$/;

export function floatModesProblem(name: string, call: Instruction): Verdict {
  const { metadata } = call.call!;
  if (metadata === undefined || !name.startsWith('experimental.constrained.')) return undefined;
  const exceptions = metadata.at(-1),
    rounding = name.includes('.fcmp') ? undefined : metadata.at(-2);
  if (typeof exceptions === 'string' && !EXCEPTION_MODE.test(exceptions)) return `${quote(exceptions)} is not a way to treat exceptions`;
  return typeof rounding === 'string' && !ROUNDING_MODE.test(rounding) ? `${quote(rounding)} is not a rounding mode` : undefined;
}

export function exclusiveAccessProblem(symbol: string, call: Instruction): Verdict {
  const { argumentAttributes } = call.call!;
  const exclusive = symbol.startsWith('llvm.a')
    ? /^llvm\.(?:aarch64\.(?:lda?|(st)l?)xr|arm\.(?:ld[ra]|(st)[rl])ex)(?:\.p\d|$)/.exec(symbol)
    : null;
  const address = exclusive === null ? undefined : Number((exclusive[1] ?? exclusive[2]) !== undefined);
  return unless(address === undefined || hasAttribute(argumentAttributes[address], 'elementtype'), 'the address needs `elementtype`');
}
