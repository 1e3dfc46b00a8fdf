import { emptyList } from './lists';
import { DEFAULT_LAYOUT, WIDEST_ALIGNMENTS, layoutOfTriple } from './triples';
import { type Type, TypeKind } from './types';

/** In bytes. A scalable vector has no layout, since its size is not known. */
export interface Layout {
  /** What a store writes. */
  readonly storeSize: number;
  /** The distance between array elements. */
  readonly allocSize: number;
  readonly align: number;
  /** Of a struct's fields. */
  readonly offsets: readonly number[];
  readonly depth: number;
}

interface PointerLayout {
  readonly bits: number;
  readonly align: number;
  readonly indexBits: number;
  /** From LLVM 23, `null` may be all ones. */
  readonly isNullZero: boolean;
}

/** Types that nest deeper, as a struct that contains itself does, have no layout. */
const MAX_DEPTH = 256;

const SPECIFICATION =
  /^(?:[eE]|ve|[SPGA]\d+|F[in]\d+|m:[elmoxwa]|n\d+(?::\d+)*|ni(?::\d+)+|s.*|[ifv]\d+(?::\d+){1,2}|a\d*(?::\d+){1,2}|p[uezo]*\d*(?:\(\w+\))?(?::\d+){2,4})$/;

const numbersIn = (specification: string): number[] => specification.split(':').map(part => Number(/^[a-zA-Z]*(\d*)/.exec(part)![1]));

/** In bits: whole bytes, and a power of two, or 0 for none. */
const isAlignment = (bits: number): boolean => bits % 8 === 0 && bits < 2 ** 31 && (bits & (bits - 1)) === 0;

function isWellFormed(specification: string): boolean {
  if (!SPECIFICATION.test(specification)) return false;
  const [, ...numbers] = numbersIn(specification);
  if (specification[0] !== 'p') return !/^[aifv]/.test(specification) || numbers.every(isAlignment);
  const [bits, align, preferred = align, indexBits = bits] = numbers;
  return [align, preferred].every(isAlignment) && [bits, indexBits].every(width => width > 0 && width < 2 ** 24);
}

const roundUp = (size: number, align: number): number => Math.ceil(size / align) * align;
/** `**` gives a boxed number even where it is a small integer, and `Math.round` does not. */
const naturalAlign = (bits: number): number => Math.round(2 ** Math.ceil(Math.log2(Math.ceil(bits / 8))));

const isPlacedAlike = (a: Layout, b: Layout | undefined): boolean =>
  a.allocSize === b?.allocSize && a.offsets.every((offset, i) => offset === b.offsets[i]);

export class DataLayout {
  bigEndian = false;
  /** The address spaces called `P`, `G` and `A`, and those that a pointer specification names. */
  readonly addressSpaces = new Map([
    ['P', 0],
    ['G', 0],
    ['A', 0],
  ]);
  readonly programAddressSpace: number;
  /** The first specification that could not be read. */
  readonly malformed: string | undefined;
  /** False for an unknown triple without a layout, and for a layout that cannot be read. Byte order and sizes are guesses then. */
  readonly isKnown: boolean;
  readonly isDxil: boolean;
  private aggregateAlign = 1;
  private alignsVectorsAsElements = false;
  private readonly aligns: Record<string, Map<number, number>> = {
    i: new Map([
      [1, 1],
      [8, 1],
      [16, 2],
      [32, 4],
      [64, 4],
    ]),
    f: new Map(),
    v: new Map(),
  };
  private readonly pointers = new Map<number, PointerLayout>([[0, { bits: 64, align: 8, indexBits: 64, isNullZero: true }]]);
  private readonly defaultPointer: PointerLayout;
  /** By the type's id. */
  private cache: (Layout | undefined)[] = emptyList();
  /** Where the file states no layout: another that its target may have, and the structs that the two place differently. */
  private readonly rival: DataLayout | undefined;
  private readonly disputed = new Set<Type>();

  constructor(
    readonly description: string,
    readonly triple = '',
  ) {
    const stated = description || layoutOfTriple(triple),
      specifications = (stated ?? DEFAULT_LAYOUT).split('-');
    this.rival = description === '' ? new DataLayout(`${stated ?? DEFAULT_LAYOUT}-${WIDEST_ALIGNMENTS}`) : undefined;
    this.malformed = specifications.find(specification => !isWellFormed(specification));
    this.isKnown = stated !== undefined && this.malformed === undefined;
    if (this.malformed === undefined) for (const specification of specifications) this.read(specification);
    this.isDxil = triple.startsWith('dxil-ms-');
    this.defaultPointer = this.pointers.get(0)!;
    this.programAddressSpace = this.addressSpaces.get('P')!;
  }

  pointer(addressSpace: number): PointerLayout {
    return addressSpace === 0 ? this.defaultPointer : (this.pointers.get(addressSpace) ?? this.defaultPointer);
  }

  /** The width of a number, a pointer or a fixed vector of them; otherwise 0. */
  bitsOf(type: Type): number {
    const { scalar } = type,
      bits = scalar.kind === TypeKind.Pointer ? this.pointer(scalar.count).bits : scalar.bits;
    return scalar === type ? bits : type.variant ? 0 : bits * type.count;
  }

  /** Undefined for a type whose size is unknown, too large to count exactly, or up to a target that the file does not describe. */
  of(type: Type, depth = 0): Layout | undefined {
    const { cache } = this;
    let layout = type.id < cache.length ? cache[type.id] : undefined;
    if (layout === undefined && depth < MAX_DEPTH && !this.disputed.has(type)) {
      layout = this.compute(type, depth + 1);
      if (layout === undefined || layout.depth > MAX_DEPTH || !Number.isSafeInteger(layout.allocSize * 8)) return undefined;
      if (this.rival !== undefined && type.kind === TypeKind.Struct && !isPlacedAlike(layout, this.rival.of(type))) {
        this.disputed.add(type);
        return undefined;
      }
      while (cache.length <= type.id) cache.push(undefined);
      cache[type.id] = layout;
    }
    return layout;
  }

  /** Call when the body of a named struct has changed. */
  forgetLayouts(): void {
    this.cache = emptyList();
    this.disputed.clear();
    this.rival?.forgetLayouts();
  }

  private read(specification: string): void {
    const letter = specification[0],
      name = /\((\w+)\)/.exec(specification)?.[1];
    const [size, ...numbers] = numbersIn(specification);
    if (letter === 'E' || letter === 'e') this.bigEndian = letter === 'E';
    else if (this.addressSpaces.has(letter)) this.addressSpaces.set(letter, size);
    else if (letter === 'a') this.aggregateAlign = Math.max(1, numbers[0] / 8);
    else if (specification === 've') this.alignsVectorsAsElements = true;
    else if (letter === 'p') {
      const [bits, align, , indexBits = bits] = numbers;
      this.pointers.set(size, { bits, align: Math.max(1, align / 8), indexBits, isNullZero: !/^p[ue]*o/.test(specification) });
    } else this.aligns[letter]?.set(size, Math.max(1, numbers[0] / 8));
    if (name !== undefined) this.addressSpaces.set(name, size);
  }

  private compute(type: Type, depth: number): Layout | undefined {
    if (!this.isKnown && (type.kind === TypeKind.Struct || type.scalar.kind === TypeKind.Pointer)) return undefined;
    if (type.kind === TypeKind.Struct) return type.opaque ? undefined : this.computeStruct(type, depth);
    if (type.kind === TypeKind.Array) {
      const element = this.of(type.element, depth);
      if (element === undefined) return undefined;
      const size = element.allocSize * type.count;
      return { storeSize: size, allocSize: size, align: element.align, offsets: [], depth: element.depth + 1 };
    }
    const bits = this.bitsOf(type);
    if (bits === 0) return undefined;
    const storeSize = Math.ceil(bits / 8),
      align = this.alignOf(type, bits);
    return { storeSize, allocSize: roundUp(storeSize, align), align, offsets: [], depth: 1 };
  }

  private computeStruct(type: Type, depth: number): Layout | undefined {
    const offsets: number[] = [],
      packed = type.variant;
    let size = 0,
      align = 1,
      deepest = 0;
    for (const member of type.members) {
      const field = this.of(member, depth);
      if (field === undefined) return undefined;
      if (!packed) {
        size = roundUp(size, field.align);
        align = Math.max(align, field.align);
      }
      offsets.push(size);
      size += field.allocSize;
      deepest = Math.max(deepest, field.depth);
    }
    const storeSize = roundUp(size, align);
    if (!packed) align = Math.max(align, this.aggregateAlign);
    return { storeSize, allocSize: roundUp(storeSize, align), align, offsets, depth: deepest + 1 };
  }

  private alignOf(type: Type, bits: number): number {
    if (type.kind === TypeKind.Pointer) return this.pointer(type.count).align;
    if (type.kind === TypeKind.Float) return this.aligns.f.get(bits) ?? naturalAlign(bits);
    if (type.kind === TypeKind.Vector) {
      const usual = this.alignsVectorsAsElements ? this.alignOf(type.element, this.bitsOf(type.element)) : naturalAlign(bits);
      return this.aligns.v.get(bits) ?? usual;
    }
    // An integer without an entry aligns like the next wider one that has, or else like the widest.
    const widths = [...this.aligns.i.keys()].toSorted((a, b) => a - b);
    return this.aligns.i.get(widths.find(width => width >= bits) ?? widths.at(-1)!)!;
  }
}
