/** Calls to the C library whose result follows from their arguments. */
import { libraryFunctionOf } from '../../../analysis/memory/calls';
import { trailingZeros } from '../../../analysis/evaluate/integers';
import { constantContentsOf, readConstant } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { integer, integerIn, isZero, sameValue, signedValue, zero } from '../../../ir/constants';
import type { LibraryName } from '../../../ir/library';
import { Flag, Op } from '../../../ir/opcodes';
import { type Constant, type Instruction, type Value, isLocal } from '../../../ir/values';
import { newGep } from '../../../rewrite/build';
import { erase, newInstruction } from '../../../rewrite/rewrite';
import { Effect } from '../../finding';
import { asIntrinsic } from '../../../analysis/facts/plain-form';
import { type Fold, found, replacedCall, rules } from '../rule';

export const RULES = rules({
  'library-result': {
    reason: 'the C library gives that for these arguments',
    level: 'information',
    example: [
      '@text = constant [6 x i8] c"hello\\00", align 4',
      'declare i64 @strlen(ptr)',
      '%r = call i64 @strlen(ptr @text)',
      'ret i64 %r',
    ],
  },
  'library-intrinsic': {
    reason: 'an intrinsic does what this library function does',
    effect: Effect.Canonicalises,
    example: ['declare float @floorf(float)', '%r = call float @floorf(float -1.5)', 'ret float %r'],
  },
  'free-null': {
    reason: 'it frees a null pointer',
    level: 'information',
    effect: Effect.Removes,
    claim: () => 'This call does nothing',
    title: () => 'Remove the call',
    example: ['declare void @free(ptr)', 'call void @free(ptr null)', 'ret void'],
  },
});

const MOST_BYTES = 1024;

/** Constant memory, from some place in it on. It gives undefined for a byte that is not known. */
type Bytes = (index: number) => number | undefined;

class LibraryCall {
  constructor(
    private readonly call: Instruction,
    private readonly analyses: FunctionAnalyses,
  ) {}

  result(name: LibraryName): Value | undefined {
    const {
      type,
      operands: [first, second],
    } = this.call;
    switch (name) {
      case 'strlen':
        return this.length(first, Infinity);
      case 'strnlen':
        return this.length(first, this.count(1));
      case 'strcmp':
        return this.comparison(Infinity, true);
      case 'strncmp':
        return this.comparison(this.count(2), true);
      case 'memcmp':
      case 'bcmp':
        return this.comparison(this.count(2), false);
      case 'strchr':
      case 'strrchr':
        return this.search(this.text(first, Infinity)?.concat('\0'), name === 'strrchr');
      case 'memchr':
        return this.search(this.text(first, this.count(2), Number(integerIn(second)?.bits) % 256, true), false);
      case 'memrchr':
        return this.search(this.text(first, this.count(2), NaN), true);
      case 'strstr':
      case 'strpbrk':
      case 'strspn':
      case 'strcspn':
        return this.match(name);
      case 'memcpy':
      case 'memmove':
      case 'mempcpy':
      case 'memset':
      case 'strncpy':
      case 'stpncpy':
        return this.count(2) === 0 ? first : undefined;
      case 'memccpy':
        return this.count(3) === 0 ? zero(type) : undefined;
      case 'strcat':
      case 'strncat':
        return this.text(second, name === 'strcat' || this.count(2) !== 0 ? 1 : 0) === '' ? first : undefined;
      default:
        return first.op === Op.Integer ? this.number(name, first as Constant) : undefined;
    }
  }

  /** NaN where the argument is not a constant. */
  private count(index: number): number {
    return Number(integerIn(this.call.operands[index])?.bits);
  }

  private bytesAt(pointer: Value): Bytes {
    const { layout, aliasing, body } = this.analyses,
      { object, base, offset } = aliasing.addresses.of(pointer);
    const byte = pointer.type.table.integer(8);
    const contents = base.terms.length === 0 ? constantContentsOf(object, body.module) : undefined;
    return index => {
      const constant = index < MOST_BYTES ? contents && readConstant(contents, offset + index, byte, layout) : undefined;
      return constant?.op === Op.Integer ? Number(constant.bits) : undefined;
    };
  }

  /** The bytes up to `limit` of them, or to the first that is `last`. */
  private text(pointer: Value, limit: number, last = 0, keepsLast = false): string | undefined {
    const bytes = this.bytesAt(pointer);
    let text = '';
    for (let byte; text.length !== limit; text += String.fromCharCode(byte)) {
      if ((byte = bytes(text.length)) === undefined) return undefined;
      if (byte === last) return Number.isNaN(limit) && text !== '' ? undefined : keepsLast ? text + String.fromCharCode(byte) : text;
    }
    return text;
  }

  private length(pointer: Value, limit: number): Value | undefined {
    const { type } = this.call,
      lengthAt = (start: Value): Constant | undefined => {
        const text = this.text(start, limit);
        return text === undefined ? undefined : integer(type, text.length);
      };
    if (!isLocal(pointer) || pointer.op !== Op.Select) return lengthAt(pointer);
    const [condition, ...arms] = pointer.operands,
      [a, b] = arms.map(lengthAt);
    return a && b && newInstruction(Op.Select, type, [condition, a, b]);
  }

  private comparison(limit: number, stopsAtZero: boolean): Value | undefined {
    const {
        type,
        operands: [left, right],
      } = this.call,
      a = this.bytesAt(left),
      b = this.bytesAt(right);
    if (sameValue(left, right)) return zero(type);
    for (let i = 0; i !== limit; i++) {
      const x = a(i),
        y = b(i);
      if (x === undefined || y === undefined) return undefined;
      if (x !== y) return Number.isNaN(limit) ? undefined : integer(type, Math.sign(x - y));
      if (x === 0 && stopsAtZero) break;
    }
    return zero(type);
  }

  /** A pointer so far into the first argument, or null for -1. */
  private pointerTo(index: number): Value {
    const {
        writtenType,
        type,
        operands: [start],
      } = this.call,
      { table } = type;
    if (index <= 0) return index < 0 ? zero(type) : start;
    const offset = integer(table.integer(this.analyses.layout.pointer(type.count).indexBits), index);
    return newGep(writtenType, table.integer(8), [start, offset], Flag.InBounds | Flag.Nusw);
  }

  private search(text: string | undefined, isBackward: boolean): Value | undefined {
    const sought = integerIn(this.call.operands[1]);
    if (text === '') return zero(this.call.type);
    if (text === undefined || sought === undefined || (this.call.operands.length === 4 && Number.isNaN(this.count(2)))) return undefined;
    const character = String.fromCharCode(Number(sought.bits % 256n));
    return this.pointerTo(isBackward ? text.lastIndexOf(character) : text.indexOf(character));
  }

  private match(name: 'strstr' | 'strpbrk' | 'strspn' | 'strcspn'): Value | undefined {
    const {
        type,
        operands: [first, second],
      } = this.call,
      text = this.text(first, Infinity),
      other = this.text(second, Infinity);
    if (name === 'strstr') {
      if (other === '' || sameValue(first, second)) return first;
      return text === undefined || other === undefined ? undefined : this.pointerTo(text.indexOf(other));
    }
    if (text === '' || (other === '' && name !== 'strcspn')) return zero(type);
    if (text === undefined || other === undefined) return undefined;
    const index = text.split('').findIndex(character => other.includes(character) !== (name === 'strspn'));
    return name === 'strpbrk' ? this.pointerTo(index) : integer(type, index < 0 ? text.length : index);
  }

  private number(name: LibraryName, first: Constant): Value | undefined {
    const { type } = this.call,
      value = signedValue(first);
    switch (name) {
      case 'ffs':
      case 'ffsl':
      case 'ffsll':
        return integer(type, value === 0n ? 0 : trailingZeros(first.bits) + 1);
      case 'toascii':
        return integer(type, first.bits % 128n);
      // Of these two, only the false answer is the same number in every library.
      case 'isdigit':
        return value >= 48n && value <= 57n ? undefined : zero(type);
      case 'isascii':
        return first.bits < 128n ? undefined : zero(type);
      default:
        return undefined;
    }
  }
}

export const foldLibraryCall: Fold = (call, { analyses }) => {
  const known = libraryFunctionOf(call, analyses.body);
  if (known === undefined || call.flags & Flag.MustTail || call.call!.convention !== 'ccc') return undefined;
  if (known.heapRole === 'frees') return isZero(call.operands[0]) ? found(RULES['free-null'], call, erase(call)) : undefined;
  const intrinsic = asIntrinsic(call, analyses.body);
  if (intrinsic !== undefined) return replacedCall(RULES['library-intrinsic'], call, intrinsic);
  const result = known.heapRole === undefined ? new LibraryCall(call, analyses).result(known.name) : undefined;
  return result?.type === call.type ? replacedCall(RULES['library-result'], call, result) : undefined;
};
