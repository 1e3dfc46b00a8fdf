/** Calls that compute what an ordinary instruction or a pure intrinsic does, so that the passes need know only those. */
import { libraryFunctionOf } from '../memory/calls';
import { callHas } from '../memory/effects';
import { isStrict } from '../evaluate/floats';
import { boolean } from '../../ir/constants';
import { IntrinsicKind, type IntrinsicName, intrinsicNamed } from '../../ir/intrinsics';
import type { FunctionBody } from '../../ir/module';
import { FLOAT_PREDICATES, Flag, OPCODES, Op, isFloatBinary, isFloatCast } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, calleeOf, isGlobal } from '../../ir/values';
import { newInstruction, newIntrinsicCall } from '../../ir/build';
import { entryIn } from '../../syntax/keywords';

const CONSTRAINED_NAME = /^llvm\.experimental\.constrained\.([a-z]\w*)/;

/** These never round, or round in a way of their own. */
const MODELESS = /^(?:fcmps?|frem|fpext|fpto[su]i|floor|ceil|trunc|round|roundeven|l?lround|m(?:in|ax)(?:num|imum))$/;

export interface Unconstrained {
  /** What does the same in the default environment. */
  readonly plain: Instruction;
  readonly roundsAsUsual: boolean;
}

/** A constrained floating-point operation whose exceptions need not be kept. */
export function unconstrained(call: Instruction): Unconstrained | undefined {
  const words = call.call!.metadata,
    callee = calleeOf(call);
  if (words === undefined || !isGlobal(callee) || call.flags & Flag.MustTail || call.call!.bundles.length > 0) return undefined;
  const name = CONSTRAINED_NAME.exec(callee.symbol)?.[1];
  if (name === undefined || !(words.includes('fpexcept.ignore') || words.includes('fpexcept.maytrap'))) return undefined;
  const plain = inDefaultEnvironment(
    call,
    name,
    words.find(word => typeof word === 'string'),
  );
  return plain && { plain, roundsAsUsual: words.includes('round.tonearest') || MODELESS.test(name) };
}

function inDefaultEnvironment({ type, flags, operands }: Instruction, name: string, firstWord: unknown): Instruction | undefined {
  const inputs = operands.slice(0, -1).filter(input => input.type.kind !== TypeKind.Metadata);
  if (inputs.length === 0 || type.kind === TypeKind.Void) return undefined;
  const op = name === 'trunc' ? undefined : entryIn<readonly [Op, Flag?]>(OPCODES, name === 'fcmps' ? 'fcmp' : name)?.[0];
  if (op === undefined) {
    const intrinsic = intrinsicNamed(`llvm.${name}`);
    return intrinsic?.kind === IntrinsicKind.Pure ? newIntrinsicCall(intrinsic.name, type, inputs, flags & Flag.Fast) : undefined;
  }
  const predicate = op === Op.FCmp ? entryIn<number>(FLOAT_PREDICATES, String(firstWord)) : 0;
  const isConversion = isFloatCast(op);
  const isFloatOperation = op === Op.FCmp || isFloatBinary(op) || isConversion;
  return isFloatOperation && predicate !== undefined && inputs.length === (isConversion ? 1 : 2)
    ? newInstruction(op, type, inputs, flags & Flag.Fast, predicate)
    : undefined;
}

/** The intrinsic that does what a call to the C library does. */
export function asIntrinsic(call: Instruction, body: FunctionBody): Instruction | undefined {
  const { type, flags } = call,
    name = type.kind === TypeKind.Integer || type.kind === TypeKind.Float ? libraryFunctionOf(call, body)?.name : undefined;
  if (name === undefined || call.flags & Flag.MustTail || call.call!.convention !== 'ccc') return undefined;
  const inputs = call.operands.slice(0, -1);
  if (name.endsWith('abs') && type === inputs[0].type && type.kind === TypeKind.Integer) {
    return newIntrinsicCall('abs', type, [inputs[0], boolean(type.table.boolean, true)]);
  }
  if (type.kind !== TypeKind.Float || isStrict(body) || callHas(call, 'strictfp')) return undefined;
  const stem = name.replace(/f$/, '');
  return newIntrinsicCall(
    stem === 'fmin' ? 'minnum' : stem === 'fmax' ? 'maxnum' : (stem as IntrinsicName),
    type,
    inputs,
    flags & Flag.Fast,
  );
}

/** The result has the call's arguments in their places, and perhaps constants after them. The call has no effect to keep. */
export function plainFormOf(call: Instruction, body: FunctionBody): Instruction | undefined {
  const constrained = unconstrained(call);
  return constrained?.roundsAsUsual ? constrained.plain : asIntrinsic(call, body);
}
