// Runs IR, with semantics written apart from the product's. It knows scalar integers, pointers, byte-addressed memory,
// poison, calls, `invoke` and the memory intrinsics, on a little-endian 64-bit target.
//
// A declared function stands for unknown code. Unless its attributes forbid it, it reads all memory that it can reach,
// writes some, keeps its pointer arguments, and sometimes unwinds. What it reads is part of the trace.
import assert from 'node:assert/strict';
import { createPatch } from 'diff';
import { Flag, Op, opcodeName, predicateName } from '../../server/src/ir/opcodes';
import { TypeKind } from '../../server/src/ir/types';
import { findAttribute } from '../../server/src/ir/attributes';
import { open } from './ir';
import { NULL, POISON, UndefinedBehaviour, binary, compare, integerIntrinsic, isPointer, undefinedIf } from './operations';
import { Random } from './random';

class Unwinding extends Error {}
class OutOfSteps extends Error {}

export class Machine {
  /** What the outside world has seen, in order. */
  readonly trace = [];
  /** Called with each instruction that has run and its result, and with each block that is entered. */
  onValue = (_body, _instruction, _value, _valueOf) => {};
  onBlock = (_body, _block) => {};
  /** Called before an instruction runs. */
  onStart = _instruction => {};
  /** The instructions that are running, outermost call first. After undefined behaviour, those that met it. */
  readonly stack = [];
  private readonly globals = new Map();
  /** The objects that unknown code has a pointer to. */
  private readonly known = new Set();
  private readonly bodies = new Map();
  private readonly layout;
  private nextAddress = 4096;
  private calls = 0;
  private steps = 3000;

  constructor(
    document,
    private readonly seed,
  ) {
    this.layout = document.source.module.layout;
    for (const chunk of document.source.chunks) {
      for (const { analyses, source } of document.check(chunk).functions)
        this.bodies.set(source.global, (analyses ?? assert.fail(`@${source.global.name} is not valid`)).body);
      for (const { symbol, global } of chunk.declarations.definitions) {
        if (global?.valueType.kind === TypeKind.Function || global === undefined) continue;
        const pointer = this.pointerTo(symbol.global);
        if (!['internal', 'private'].includes(global.linkage)) this.known.add(pointer.object);
      }
    }
  }

  /** Calls a function with integers; where it takes a pointer, the integer picks a place in one of two buffers. */
  run(name, integers) {
    const body = [...this.bodies.values()].find(({ global }) => global.name === name);
    const buffer = label => {
      const { object } = this.allocate(64, label);
      object.bytes = object.bytes.map((_, i) => (i * 37 + this.seed) & 255);
      this.known.add(object);
      return object;
    };
    const buffers = [buffer('first'), buffer('second')];
    const args = body.arguments.map(({ type }, i) => {
      if (type.kind !== TypeKind.Pointer) return BigInt.asUintN(type.bits, BigInt(integers[i]));
      const isPrivate = findAttribute(body.definition.parameterAttributes[i], 'noalias');
      const object = isPrivate ? buffer(`noalias ${i}`) : buffers[integers[i] & 1];
      if (isPrivate) object.isHidden = true;
      return { object, offset: (integers[i] >> 1) & 4 };
    });
    try {
      this.trace.push(['returns', this.shown(this.call(body, args))]);
    } catch (error) {
      if (error instanceof UndefinedBehaviour) return `undefined behaviour: ${error.message}`;
      if (error instanceof OutOfSteps) return 'out of steps';
      if (!(error instanceof Unwinding)) throw error;
      this.trace.push(['unwinds']);
    }
    for (const object of this.known) object.isHidden = false;
    this.trace.push([
      'leaves',
      ...this.reachable([...this.known].filter(object => !object.isHidden)).flatMap(object => object.bytes.map(byte => this.shown(byte))),
    ]);
    return undefined;
  }

  private allocate(size, label) {
    return {
      object: { label, bytes: Array.from({ length: size }, () => POISON), isLive: true, address: (this.nextAddress += 4096) },
      offset: 0,
    };
  }

  private pointerTo(global) {
    if (!this.globals.has(global)) {
      const { valueType, initializer } = global.definition ?? {},
        pointer = this.allocate((valueType && this.layout.of(valueType)?.allocSize) ?? 0, global.name);
      pointer.object.function = global;
      this.globals.set(global, pointer);
      if (initializer !== undefined) this.store(pointer, initializer.type, this.constant(initializer));
      pointer.object.isConstant = global.definition?.isConstant;
    }
    return this.globals.get(global);
  }

  private shown(value) {
    if (Array.isArray(value)) return value.map(part => this.shown(part)).join();
    return value === POISON || value === undefined ? POISON : isPointer(value) ? `${value.object?.label}+${value.offset}` : String(value);
  }

  private reachable(roots) {
    const objects = new Set(roots);
    for (const object of objects) for (const byte of object.bytes) if (byte?.object) objects.add(byte.object);
    return [...objects].filter(object => object.isLive).toSorted((a, b) => (a.label < b.label ? -1 : 1));
  }

  private bytesAt(pointer, size) {
    undefinedIf(
      pointer === POISON || !pointer.object?.isLive || pointer.offset < 0 || pointer.offset + size > pointer.object.bytes.length,
      'bad access',
    );
    return pointer.object.bytes;
  }

  private writableBytesAt(pointer, size) {
    const bytes = this.bytesAt(pointer, size);
    undefinedIf(pointer.object.isConstant || pointer.object.hasEnded, 'bad write');
    return bytes;
  }

  private membersOf(pointer, type) {
    const count = type.kind === TypeKind.Struct ? type.members.length : type.count;
    return Array.from({ length: count }, (_, i) =>
      type.kind === TypeKind.Struct
        ? [{ ...pointer, offset: pointer.offset + this.layout.of(type).offsets[i] }, type.members[i]]
        : [{ ...pointer, offset: pointer.offset + i * this.layout.of(type.element).allocSize }, type.element],
    );
  }

  private store(pointer, type, value) {
    const size = this.layout.of(type).storeSize,
      bytes = this.writableBytesAt(pointer, size);
    if (type.kind >= TypeKind.Vector)
      return this.membersOf(pointer, type).forEach(([at, member], i) => this.store(at, member, value && value[i]));
    for (let i = 0; i < size; i++) {
      bytes[pointer.offset + i] =
        value === POISON ? POISON : !isPointer(value) ? Number((value >> BigInt(8 * i)) & 255n) : value.object ? { ...value, part: i } : 0;
    }
    return undefined;
  }

  private load(pointer, type) {
    const size = this.layout.of(type).storeSize,
      bytes = this.bytesAt(pointer, size).slice(pointer.offset, pointer.offset + size);
    if (type.kind >= TypeKind.Vector) return this.membersOf(pointer, type).map(([at, member]) => this.load(at, member));
    if (type.kind !== TypeKind.Pointer) {
      return bytes.every(byte => typeof byte === 'number')
        ? BigInt.asUintN(
            type.bits,
            bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
          )
        : POISON;
    }
    if (bytes.every(byte => byte === 0)) return NULL;
    return bytes.every((byte, i) => byte?.part === i && byte.object === bytes[0].object && byte.offset === bytes[0].offset)
      ? { object: bytes[0].object, offset: bytes[0].offset }
      : POISON;
  }

  constant(value) {
    const { op, type } = value,
      members = () => this.membersOf(NULL, type).map(([, member]) => member);
    const zero = of =>
      of.kind === TypeKind.Pointer ? NULL : of.kind >= TypeKind.Vector ? this.membersOf(NULL, of).map(([, member]) => zero(member)) : 0n;
    switch (op) {
      case Op.Integer:
      case Op.Float:
        return value.bits;
      case Op.Global:
        return this.pointerTo(value);
      case Op.Zero:
        return zero(type);
      case Op.Undef:
      case Op.Poison:
        return POISON;
      case Op.Aggregate:
        return value.operands.map(operand => this.constant(operand));
      case Op.Splat:
        return members().map(() => this.constant(value.operands[0]));
      case Op.Bytes:
        return [...value.bytes].map(byte => BigInt(byte.charCodeAt(0)));
      default:
        return this.compute(
          value.expression,
          value.operands.map(operand => this.constant(operand)),
        );
    }
  }

  private call(body, args) {
    const values = [...args],
      allocas = [],
      depth = this.stack.length,
      valueOf = value => (value.op < Op.Global ? values[value.id] : this.constant(value));
    const define = (instruction, value) => this.onValue(body, instruction, (values[instruction.id] = value), valueOf);
    body.arguments.forEach((argument, i) => define(argument, args[i]));
    try {
      for (let block = body.blocks[0], from; ;) {
        this.onBlock(body, block);
        const phis = [];
        let instruction = block.first;
        for (; instruction.op === Op.Phi; instruction = instruction.next)
          phis.push([instruction, valueOf(instruction.operands[instruction.blocks.indexOf(from)])]);
        for (const [phi, value] of phis) define(phi, value);
        for (from = block; instruction !== undefined; instruction = instruction.next) {
          if (--this.steps < 0) throw new OutOfSteps();
          this.stack.length = depth;
          this.stack.push(instruction);
          this.onStart(instruction);
          const { op, blocks } = instruction,
            operands = instruction.operands.map(valueOf);
          if (op === Op.Ret) return operands[0];
          if (op === Op.Resume) throw new Unwinding();
          undefinedIf(op === Op.Unreachable || ((op === Op.Br || op === Op.Switch) && operands[0] === POISON), 'bad branch');
          if (op === Op.Br || op === Op.Switch) {
            this.onValue(body, instruction, undefined, valueOf);
            block = blocks[op === Op.Br ? Number(operands[0] === 0n) : Math.max(0, operands.indexOf(operands[0], 1))];
            continue;
          }
          try {
            define(instruction, this.execute(instruction, operands, allocas));
            if (op === Op.Invoke) block = blocks[0];
          } catch (error) {
            if (op !== Op.Invoke || !(error instanceof Unwinding)) throw error;
            block = blocks[1];
          }
        }
      }
    } finally {
      for (const { object } of allocas) object.isLive = false;
    }
  }

  private execute(instruction, operands, allocas) {
    const [a, b] = operands;
    switch (instruction.op) {
      case Op.Alloca:
        return allocas[
          allocas.push(this.allocate(this.layout.of(instruction.subjectType).allocSize * Number(a ?? 1n), `%${instruction.name}`)) - 1
        ];
      case Op.Load:
      case Op.Store: {
        const isLoad = instruction.op === Op.Load,
          value = isLoad ? this.load(a, instruction.type) : this.store(b, instruction.operands[0].type, a);
        undefinedIf(instruction.alignLog >= 0 && (isLoad ? a : b).offset % 2 ** instruction.alignLog !== 0, 'misaligned access');
        if (instruction.flags & Flag.Volatile) this.trace.push(['volatile', this.shown(isLoad ? value : a)]);
        return value;
      }
      case Op.Fence:
        return this.outside('fence', [], true);
      case Op.LandingPad:
        return [NULL, 0n];
      case Op.Call:
      case Op.Invoke:
        return this.dispatch(instruction, operands.slice(0, -1), operands.at(-1)?.object?.function);
      default:
        return this.compute(instruction, operands);
    }
  }

  private compute(instruction, operands) {
    const { op, flags, type, detail } = instruction,
      name = opcodeName(op),
      [a, b, c] = operands,
      from = instruction.operands[0].type.bits;
    if (op >= Op.Add && op <= Op.Xor) return binary(name, flags, from, a, b);
    if (op === Op.ICmp) return compare(predicateName(op, instruction.predicate), flags, from, a, b);
    if (op === Op.Freeze) return a ?? (type.kind === TypeKind.Pointer ? NULL : 0n);
    if (op === Op.Select) return a === POISON ? POISON : a === 1n ? b : c;
    if (op === Op.ExtractValue) return detail.indices.reduce((whole, index) => whole && whole[index], a);
    if (op === Op.InsertValue) return this.membersOf(NULL, type).map((_, i) => (i === detail.indices[0] ? b : a && a[i]));
    if (operands.includes(POISON)) return POISON;
    if (op === Op.GetElementPtr) return this.offset(instruction, operands);
    if (op === Op.BitCast) return a;
    assert.ok(op >= Op.Trunc && op <= Op.SExt, `the interpreter does not know ${name}`);
    const signed = BigInt.asIntN(from, a),
      result = BigInt.asUintN(type.bits, op === Op.SExt ? signed : a);
    return (flags & Flag.Nuw && result !== a) ||
      (flags & Flag.Nsw && BigInt.asIntN(type.bits, result) !== signed) ||
      (flags & Flag.NNeg && signed < 0n)
      ? POISON
      : result;
  }

  private offset(gep, [pointer, ...indices]) {
    let type = gep.subjectType,
      { offset } = pointer;
    indices.forEach((bits, i) => {
      const index = Number(BigInt.asIntN(gep.operands[i + 1].type.bits, bits)),
        isField = i > 0 && type.kind === TypeKind.Struct;
      offset += isField ? this.layout.of(type).offsets[index] : index * this.layout.of(i === 0 ? type : type.element).allocSize;
      if (i > 0) type = isField ? type.members[index] : type.element;
    });
    const isOutside = offset !== pointer.offset && [offset, pointer.offset].some(at => at < 0 || at > (pointer.object?.bytes.length ?? 0));
    return gep.flags & Flag.InBounds && isOutside ? POISON : { object: pointer.object, offset };
  }

  private dispatch(call, args, callee) {
    undefinedIf(callee === undefined, 'bad callee');
    if (this.bodies.has(callee)) {
      const { convention, valueType } = callee.definition;
      undefinedIf(call.call.convention !== convention || call.subjectType.erased !== valueType.erased, 'mismatched call');
      return this.call(this.bodies.get(callee), args);
    }
    const name = callee.intrinsic?.name ?? callee.name,
      [a, b, c] = args;
    switch (name) {
      case 'assume':
        return undefinedIf(a !== 1n, 'false assumption');
      case 'lifetime.start':
      case 'lifetime.end':
        args.at(-1).object.hasEnded = name === 'lifetime.end';
        return void args.at(-1).object.bytes.fill(POISON);
      case 'malloc':
      case 'calloc': {
        const pointer = this.allocate(Number(a * (b ?? 1n)), `heap ${String(call.name).replace(/\.\d+$/, '')}`);
        pointer.object.isHeap = true;
        if (name === 'calloc') pointer.object.bytes.fill(0);
        return pointer;
      }
      case 'free':
        if (a === NULL) return undefined;
        this.bytesAt(a, 0);
        undefinedIf(!a.object.isHeap || a.offset !== 0, 'bad free');
        return void (a.object.isLive = false);
      case 'memset':
      case 'memcpy':
      case 'memmove': {
        undefinedIf(c === POISON, 'poison length');
        if (c === 0n) return a;
        const size = Number(c),
          bytes =
            name === 'memset'
              ? Array.from({ length: size }, () => (b === POISON ? b : Number(b & 255n)))
              : this.bytesAt(b, size).slice(b.offset, b.offset + size);
        undefinedIf(
          name === 'memcpy' && a?.object === b.object && a.offset !== b.offset && Math.abs(a.offset - b.offset) < size,
          'overlapping memcpy',
        );
        this.writableBytesAt(a, size).splice(a.offset, size, ...bytes);
        return a;
      }
    }
    if (callee.intrinsic === undefined) return this.unknown(call, args, callee);
    const result = integerIntrinsic(name, call.operands[0].type.bits, args);
    return result === POISON ? POISON : BigInt.asUintN(call.type.bits, result);
  }

  private unknown(call, args, { name, definition }) {
    const effects = findAttribute(definition.attributes, 'memory')?.numbers[0] ?? -1,
      random = new Random(this.seed * 1000 + this.calls++);
    const pointers = args.filter(isPointer).filter(({ object }) => object);
    undefinedIf(args.includes(POISON), 'poison passed to unknown code');
    for (const { object } of findAttribute(definition.parameterAttributes[0], 'captures') ? [] : pointers) {
      this.known.add(object);
      object.isHidden = false;
    }
    const seen = effects & 1 ? pointers.map(({ object }) => object) : [];
    this.outside(
      name,
      [...args.map(value => this.shown(value)), ...seen.flatMap(object => object.bytes.map(byte => this.shown(byte)))],
      (effects & 64) !== 0,
    );
    const writable = [...(effects & 2 ? pointers.map(({ object }) => object) : []), ...(effects & 128 ? this.visible() : [])].filter(
      object => object.isLive && !object.isConstant && object.bytes.length > 0,
    );
    const [which, where, what] = [random.below(64), random.below(16), random.below(256)],
      target = writable[which % writable.length];
    if (target !== undefined) target.bytes[where % target.bytes.length] = what;
    if (random.chance(0.15) && !findAttribute(definition.attributes, 'nounwind')) throw new Unwinding();
    return call.type.kind === TypeKind.Integer ? BigInt.asUintN(call.type.bits, BigInt(random.below(4))) : undefined;
  }

  private visible() {
    return this.reachable([...this.known].filter(object => !object.isHidden));
  }

  private outside(name, seen, readsAll) {
    this.trace.push([name, ...seen, ...(readsAll ? this.visible().flatMap(object => object.bytes.map(byte => this.shown(byte))) : [])]);
  }
}

/**
 * Runs a function of the original and of each changed text on the same seeded inputs. A changed one may be more defined,
 * but never less, and never different. Returns how many runs of the original were defined.
 */
export function assertRefines(original, changed, name, runs = 6) {
  const documents = [original, ...changed].map(text => open(text, ''));
  let defined = 0;
  for (let seed = 0; seed < runs; seed++) {
    const random = new Random(seed),
      inputs = Array.from({ length: 12 }, () => random.pick([0, 1, 2, 3, -1, random.below(256), random.below(2 ** 31)]));
    const before = new Machine(documents[0], seed);
    if (before.run(name, inputs) !== undefined) continue;
    defined++;
    changed.forEach((text, i) => {
      const after = new Machine(documents[i + 1], seed),
        failure = after.run(name, inputs);
      const agrees = (event, other) => event?.length === other?.length && event.every((part, j) => part === POISON || part === other[j]);
      const first = [...before.trace, ...after.trace].findIndex(
        (_, k) => k < Math.max(before.trace.length, after.trace.length) && !agrees(before.trace[k], after.trace[k]),
      );
      if (failure === 'out of steps' || (failure === undefined && first < 0)) return;
      assert.fail(
        `on ${inputs}, seed ${seed}: ${failure ?? `\n${before.trace[first]}\nbecame\n${after.trace[first]}`}\n${createPatch('', original, text, '', '', { context: 200 })}`,
      );
    });
  }
  return defined;
}
