/** Memory that is used or freed after its life has ended, and memory that cannot be freed at all. */
import { freedBy } from '../analysis/memory/calls';
import { intrinsicOf, isPlainAccess } from '../analysis/memory/effects';
import { resetsLifetime } from '../analysis/memory/chains';
import { variableOf } from '../analysis/memory/objects';
import { type Evidence, lineOf } from '../analysis/wording';
import { IntrinsicKind } from '../ir/intrinsics';
import type { FunctionBody } from '../ir/module';
import { INTEGER_PREDICATES, Op, isComputation, isEquality } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, type Value, isLocal } from '../ir/values';
import { type Access, actionOf } from './access';
import { allocationOf } from './addresses';
import type { Inspection } from './inspection';
import { type KnownFunction, knownFunctionOf } from './library';
import { type RunningCode, Walk } from './running-code';
import { actorOf, counted, describeObject, undefinedBehaviour } from './words';

/** The life of one object. */
class Life {
  /** The calls that free it, or its `lifetime.end`s. */
  readonly ends = new Set<Instruction>();
  readonly starts = new Set<Instruction>();
  /** The latest place at which it was found to be alive. A walk that comes there need go no further. */
  aliveAt: Instruction | undefined = undefined;
  /** Whether the inspection has just passed an end, or has not yet come to a start. */
  mayBeDead = false;
}

/** A free of a pointer that was loaded from memory. */
interface LoadedFree {
  readonly load: Instruction;
  readonly offset: number;
  readonly free: Instruction;
}

const MOST_TRIED = 4;

/** The pointer that a call to the library, or to a declared deallocator, frees. */
export const freedByLibrary = (call: Instruction, known: KnownFunction | undefined, body: FunctionBody): Value | undefined =>
  known === undefined ? freedBy(call, body) : known.frees ? call.operands[0] : undefined;

const notesOn = (instructions: readonly Instruction[], note: string): Evidence[] =>
  instructions.map(instruction => ({ instruction, note }));

/** It is told of each marker and free, and asked about each access, in reverse postorder. */
export class Lifetimes {
  private lives: Map<Value, Life> | undefined = undefined;
  private markers: Map<Instruction, Life> | undefined = undefined;
  /** By the object that the pointer was loaded from. */
  private loadedFrees: Map<Value, LoadedFree[]> | undefined = undefined;
  private compared: Set<Value> | undefined = undefined;
  private readonly running: RunningCode;

  constructor(private readonly inspection: Inspection) {
    const { calls } = (this.running = inspection.running!);
    for (let i = 0; i < calls.length; i++) {
      if (intrinsicOf(calls[i])?.kind !== IntrinsicKind.Lifetime || this.fileMarker(calls[i])) continue;
      // A marker on a pointer that cannot be followed may start the life of any alloca.
      this.lives = this.markers = undefined;
      return;
    }
  }

  mayBeDead(object: Value): boolean {
    return this.lives?.get(object)?.mayBeDead ?? false;
  }

  /** Unless so, `endsBefore` finds nothing. */
  mayHaveEnded(object: Value): boolean {
    return (this.loadedFrees !== undefined && object.op === Op.Load) || (this.lives !== undefined && this.mayBeDead(object));
  }

  passMarker(marker: Instruction): void {
    const life = this.markers?.get(marker);
    if (life !== undefined) life.mayBeDead = life.ends.has(marker);
  }

  passFree(call: Instruction, pointer: Value): void {
    const { inspection } = this,
      { object, terms } = inspection.targetOf(pointer, call);
    if (!isLocal(object) || object.op === Op.Alloca || terms.length > 0) return;
    const life = this.lifeOf(object);
    life.ends.add(call);
    life.mayBeDead = true;
    const home = object.op === Op.Load && isPlainAccess(object) ? inspection.targetOf(object.operands[0], object) : undefined;
    if (home === undefined || home.terms.length > 0) return;
    const others = (this.loadedFrees ??= new Map()).get(home.object) ?? [];
    this.loadedFrees.set(home.object, [{ load: object, offset: home.offset, free: call }, ...others.slice(0, MOST_TRIED - 1)]);
  }

  checkAccess(access: Access): void {
    const { object } = access.target,
      ends = this.mayHaveEnded(object) ? this.endsBefore(object, access.instruction) : undefined;
    if (ends !== undefined) this.reportAccess(access, ends);
  }

  private reportAccess(access: Access, ends: readonly Instruction[]): void {
    const { instruction, pointer, target } = access,
      { object } = target,
      [end] = ends,
      { inspection } = this;
    if (object.op !== Op.Alloca) {
      return inspection.report({
        rule: 'use-after-free',
        instruction,
        focus: pointer,
        object,
        evidence: [...heapAllocationOf(object), ...notesOn(ends, 'freed here')],
        message: () =>
          `${actionOf(access)} memory that was freed on ${linesOf(ends)}. ` +
          undefinedBehaviour('it may hit another object, and the optimiser may delete the stores before the free'),
      });
    }
    const [start] = this.lives!.get(object)!.starts,
      markers = end === undefined ? [start] : ends,
      when = (): string =>
        end === undefined ? `before its lifetime starts on ${lineOf(markers[0])}` : `after its lifetime has ended on ${linesOf(ends)}`;
    inspection.report({
      rule: 'outside-lifetime',
      instruction,
      focus: pointer,
      object,
      evidence: [...allocationOf(object), ...notesOn(markers, `its lifetime ${end === undefined ? 'starts' : 'ends'} here`)],
      message: () =>
        `${actionOf(access)} ${describeObject(object)} ${when()}. ` +
        'The optimiser may give its place on the stack to another variable, and delete the stores to it',
    });
  }

  /** For a call that frees or reallocates a pointer. */
  checkFree(call: Instruction, pointer: Value): void {
    const { inspection } = this,
      { object, offset, terms } = inspection.targetOf(pointer, call),
      isHeap = heapAllocationOf(object).length > 0 && knownFunctionOf(object as Instruction, inspection.body)?.allocates === true;
    const isElsewhere = object.op === Op.Alloca || variableOf(object) !== undefined,
      isInside = isHeap && offset !== 0 && terms.length === 0;
    if (isElsewhere ? !this.isCompared(object) : isInside) {
      const what = (): string =>
        isInside
          ? `an address that is ${counted(Math.abs(offset), 'byte')} from the start of ${describeObject(object)}`
          : `${describeObject(object)}, which is not on the heap`;
      return inspection.report({
        rule: 'invalid-free',
        instruction: call,
        focus: pointer,
        object,
        evidence: allocationOf(object),
        message: () => `${actorOf(call)} frees ${what()}. ${undefinedBehaviour('it may crash, or corrupt the heap')}`,
      });
    }
    const ends = isElsewhere ? undefined : this.endsBefore(object, call);
    if (ends === undefined || inspection.constantAt(pointer, call) !== undefined) return;
    inspection.report({
      rule: 'double-free',
      instruction: call,
      focus: pointer,
      object,
      evidence: [...heapAllocationOf(object), ...notesOn(ends, 'freed here')],
      message: () =>
        `${actorOf(call)} frees memory that was already freed on ${linesOf(ends)}. ` +
        undefinedBehaviour('it may crash, or free another object that has been put there'),
    });
  }

  /** What ends an object's life on every path to a place. That is nothing for an alloca whose life has not started. */
  endsBefore(object: Value, place: Instruction): Instruction[] | undefined {
    const life = this.lives?.get(object);
    const ends = life?.mayBeDead
      ? this.findEnds(object as Instruction, life, place)
      : this.loadedFrees !== undefined && object.op === Op.Load
        ? this.findEarlierFree(object as Instruction)
        : undefined;
    return ends === undefined || this.inspection.analyses.hasHiddenEdges ? undefined : ends;
  }

  private findEnds(object: Instruction, life: Life, place: Instruction): Instruction[] | undefined {
    const { analyses } = this.inspection,
      isAlloca = object.op === Op.Alloca,
      found: Instruction[] = [];
    // Nothing undoes a free, so one that comes first on every path needs no walk.
    for (const end of isAlloca || life.ends.size > MOST_TRIED ? [] : life.ends)
      if (end.block === place.block ? end.id < place.id : analyses.dominators.dominates(end.block!, place.block!)) return [end];
    const judge = (instruction: Instruction): Walk => {
      if (instruction === object) return life.starts.size > 0 ? Walk.EndPath : Walk.Fail;
      if (instruction.call !== undefined && life.ends.has(instruction)) {
        found.push(instruction);
        return Walk.EndPath;
      }
      return instruction === life.aliveAt || (instruction.call !== undefined && life.starts.has(instruction)) ? Walk.Fail : Walk.Continue;
    };
    // `if (p) free(p)` leaves `p` as unusable as a plain free does.
    const isDead = this.running.walkBack(place, judge, isAlloca ? undefined : (from, to) => this.isNullOnEdge(object, from, to));
    if (isDead && (isAlloca || found.length > 0)) return found.toSorted((a, b) => a.id - b.id);
    life.aliveAt = place;
    return undefined;
  }

  /** In `free(node->name); use(node->name)` the two loads give one pointer, if nothing is written between them. */
  private findEarlierFree(load: Instruction): Instruction[] | undefined {
    const { inspection } = this,
      home = inspection.targetOf(load.operands[0], load);
    if (home.terms.length > 0 || !isPlainAccess(load)) return undefined;
    const isUnchanged = (from: Instruction, to: Instruction): boolean =>
      this.running.walkBack(to, instruction =>
        instruction === from
          ? Walk.EndPath
          : instruction === home.object || this.mayWrite(instruction, home.object)
            ? Walk.Fail
            : Walk.Continue,
      );
    const earlier = this.loadedFrees!.get(home.object)?.find(
      ({ load: first, offset, free }) => offset === home.offset && first !== load && isUnchanged(free, load) && isUnchanged(first, free),
    );
    // A function of the file may do more than free the pointer.
    return earlier === undefined || inspection.summaryOf(earlier.free) !== undefined ? undefined : [earlier.free];
  }

  private mayWrite(instruction: Instruction, home: Value): boolean {
    const { op, operands } = instruction,
      { analyses } = this.inspection;
    if (op === Op.Load) return !isPlainAccess(instruction);
    if (op !== Op.Store) return !isComputation(op) && op !== Op.Br && op !== Op.Switch && op !== Op.Phi;
    const { object } = analyses.aliasing.addresses.of(operands[1]);
    return object === home || object.op !== Op.Alloca || !analyses.aliasing.captures.isConfined(object as Instruction);
  }

  private isNullOnEdge(object: Value, { last }: Block, to: Block): boolean {
    const condition = last!.op === Op.Br && last!.blocks[0] !== last!.blocks[1] ? last!.operands[0] : undefined;
    if (condition?.op !== Op.ICmp) return false;
    const { predicate, operands } = condition as Instruction;
    if (!isEquality(predicate) || operands[1].op !== Op.Zero || operands[1].type.kind !== TypeKind.Pointer) return false;
    const isEqual = (predicate === INTEGER_PREDICATES.eq) === (to === last!.blocks[0]);
    return isEqual && this.inspection.targetOf(operands[0], last!).object === object;
  }

  /** A small buffer is often guarded by `if (p != buffer) free(p)`, which constant propagation cannot always decide. */
  private isCompared(object: Value): boolean {
    const { inspection } = this;
    this.compared ??= new Set(
      inspection.body.values
        .filter(value => value.op === Op.ICmp && value.operands[0].type.kind === TypeKind.Pointer && this.running.includes(value))
        .filter(({ operands }) => operands.every(operand => operand.op !== Op.Zero))
        .flatMap(comparison => comparison.operands.map(operand => inspection.targetOf(operand, comparison).object)),
    );
    return this.compared.has(object);
  }

  private lifeOf(object: Value): Life {
    let life = (this.lives ??= new Map()).get(object);
    if (life === undefined) this.lives.set(object, (life = new Life()));
    return life;
  }

  /** Says whether the marker's alloca is known. */
  private fileMarker(marker: Instruction): boolean {
    const { analyses } = this.inspection,
      { object } = analyses.aliasing.addresses.of(marker.operands[marker.operands.length - 2]);
    if (object.op !== Op.Alloca) return !isLocal(object) || object.op === Op.Argument;
    const life = this.lifeOf(object),
      isStart = intrinsicOf(marker)!.name === 'lifetime.start';
    // A marker for a part of an alloca ends nothing, and counts as a start.
    (isStart || !resetsLifetime(marker, object, analyses) ? life.starts : life.ends).add(marker);
    life.mayBeDead ||= isStart;
    (this.markers ??= new Map()).set(marker, life);
    return true;
  }
}

const heapAllocationOf = (object: Value): Evidence[] => (isLocal(object) && object.call !== undefined ? allocationOf(object) : []);

const linesOf = (ends: readonly Instruction[]): string => ends.slice(0, 2).map(lineOf).join(' or ');
