/** What one call may do to memory. A walk meets the same call again and again, so this is worked out once. */
import { Access, Location as EffectLocation } from '../../ir/attributes';
import type { PointerParameter } from '../../ir/library';
import { appended } from '../../ir/lists';
import type { FunctionBody } from '../../ir/module';
import { type Type, TypeKind } from '../../ir/types';
import { type CallSite, type Instruction, type Value, calleeOf } from '../../ir/values';
import type { Location } from './location';
import { ParameterTrait, declaredAccess, knownPointerParameter, libraryFunctionOf, maySynchronise, traitsOfArgument } from './calls';
import { memoryEffectsOf } from './effects';

/** An operand that is or may hold a pointer, and through which the call may access memory. */
export class AccessedOperand {
  /** The bytes that were last worked out for it, and the length that the call had then. */
  location: Location | undefined = undefined;
  length: Value | undefined = undefined;

  constructor(
    readonly index: number,
    readonly access: Access,
    readonly known: PointerParameter | undefined,
  ) {}
}

const mayHoldPointer = ({ kind, scalar }: Type): boolean =>
  scalar.kind === TypeKind.Pointer || kind === TypeKind.Struct || kind === TypeKind.Array;

/** What a call's attributes let it do to shared bytes, other than through its arguments. */
export function accessBesideArguments(call: Instruction, mayBeErrno: boolean): Access {
  const effects = memoryEffectsOf(call);
  return ((effects >> EffectLocation.Other) | (mayBeErrno ? effects >> EffectLocation.Errno : 0)) & Access.ReadWrite;
}

export class CallEffects {
  readonly synchronises: boolean;
  /** What it may do, other than through its operands, to shared bytes that cannot be `errno` and to those that can. */
  readonly onShared: Access = Access.None;
  readonly onErrno: Access = Access.None;
  private initializing: boolean | undefined = undefined;
  private accessed: readonly AccessedOperand[] | undefined = undefined;
  private readonly site: CallSite;
  private readonly callee: Value;

  constructor(
    private readonly call: Instruction,
    private readonly body: FunctionBody,
  ) {
    this.site = call.call!;
    this.callee = calleeOf(call);
    this.synchronises = maySynchronise(call, body);
    const library = libraryFunctionOf(call, body);
    if (library === undefined) {
      this.onShared = this.synchronises ? Access.ReadWrite : accessBesideArguments(call, false);
      this.onErrno = this.synchronises ? Access.ReadWrite : accessBesideArguments(call, true);
    } else if (library.heapRole === 'allocates') {
      this.onErrno = Access.Write;
    }
  }

  /** False once a rewrite has given the call another callee or other attributes. */
  get isCurrent(): boolean {
    return this.call.call === this.site && calleeOf(this.call) === this.callee;
  }

  /** Whether `initializesArgument` holds for any argument. */
  get initializes(): boolean {
    if (this.initializing !== undefined) return this.initializing;
    let index = this.site.argumentAttributes.length - 1;
    while (index >= 0 && !initializesArgument(this.call, index)) index--;
    return (this.initializing = index >= 0);
  }

  get operands(): readonly AccessedOperand[] {
    if (this.accessed !== undefined) return this.accessed;
    const { call } = this;
    let accessed: AccessedOperand[] | undefined;
    for (let i = 0; i < call.operands.length - 1; i++) {
      if (!mayHoldPointer(call.operands[i].type)) continue;
      const known = knownPointerParameter(call, i, this.body);
      const access = known?.access ?? declaredAccess(call, i);
      if (access !== Access.None) accessed = appended(accessed, new AccessedOperand(i, access, known));
    }
    return (this.accessed = accessed ?? NO_OPERANDS);
  }
}

const NO_OPERANDS: readonly AccessedOperand[] = [];

/** Whether the argument is a pointer through which the call promises to write some bytes before it reads them. */
export const initializesArgument = (call: Instruction, index: number): boolean =>
  call.operands[index].type.kind === TypeKind.Pointer &&
  (traitsOfArgument(call, index) & (ParameterTrait.Initializes | ParameterTrait.ByValue)) === ParameterTrait.Initializes;
