/** The formats of `printf` and `scanf`, against the arguments that follow them. */
import { argumentAttribute } from '../analysis/memory/calls';
import { code } from '../analysis/wording';
import type { Module } from '../ir/module';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, type Value, argumentCountOf } from '../ir/values';
import { printString } from '../syntax/printer';
import type { Inspection } from './inspection';
import { counted, nameOfType, undefinedBehaviour } from './words';

/** One argument that a format asks for. */
export interface Conversion {
  /** As it stands in the format. */
  readonly text: string;
  readonly kind: 'integer' | 'float' | 'string' | 'pointer' | 'destination';
  readonly length: string;
  /** A string's bytes are read up to its terminator. */
  readonly isUnbounded: boolean;
}

const PRINT_DIRECTIVE = /%(?:[-+ #0']*(\*|\d*)(\.(?:\*|\d*))?(hh|ll|[hlLjzt])?([diouxXcfFeEgGaAspn%]))?/g;
const SCAN_DIRECTIVE = /%(?:(\*?)\d*(hh|ll|[hlLjzt])?([diouxXcfFeEgGaAspn%]|\[\^?\]?[^\]]*\]))?/g;

/** Undefined for a format with anything but the standard directives, since a library may define more. */
function printConversions(format: string): Conversion[] | undefined {
  const conversions: Conversion[] = [];
  for (const [text, width, precision, length = '', letter] of format.matchAll(PRINT_DIRECTIVE)) {
    if (letter === undefined) return undefined;
    for (const part of [width, precision])
      if (part?.endsWith('*')) conversions.push({ text, kind: 'integer', length: '', isUnbounded: false });
    if (letter === '%') continue;
    const kind =
      letter === 's'
        ? 'string'
        : letter === 'p'
          ? 'pointer'
          : letter === 'n'
            ? 'destination'
            : /[fega]/i.test(letter)
              ? 'float'
              : 'integer';
    // A character is passed as an `int`, of which only a byte counts.
    conversions.push({ text, kind, length: letter === 'c' ? 'hh' : length, isUnbounded: precision === undefined && length === '' });
  }
  return conversions;
}

function scanConversions(format: string): Conversion[] | undefined {
  const conversions: Conversion[] = [];
  for (const [text, skip, length = '', letter] of format.matchAll(SCAN_DIRECTIVE)) {
    if (letter === undefined) return undefined;
    if (letter !== '%' && skip === '') conversions.push({ text, kind: 'destination', length, isUnbounded: false });
  }
  return conversions;
}

/** Their `printf` takes a `float` as it is, or has integers of other sizes. */
const HAS_OWN_PRINTF = /^(?:avr|msp430|spir|amdgcn|r600|nvptx)/;

/** The widths that an integer may have under a length modifier. */
function widthsFor(length: string, { layout }: Module): readonly number[] {
  const { bits } = layout.pointer(0),
    isKnown = layout.triple !== '';
  if (length === 'hh') return [32, 16, 8, bits];
  if (length === 'h') return [32, 16];
  if (length === 'l') return !isKnown ? [64, 32] : /windows|mingw|uefi/.test(layout.triple) ? [32, bits] : [bits];
  if (length === 'z' || length === 't') return isKnown ? [bits] : [64, 32];
  return length === '' ? [32] : [64];
}

const POINTERS = { pointer: 'a pointer', string: 'a pointer to a string', destination: 'a pointer to store through' };

/** What the argument should have been, if it is not. */
function wantedFor({ kind, length }: Conversion, call: Instruction, index: number, module: Module): string | undefined {
  const { type } = call.operands[index],
    bits = module.layout.bitsOf(type),
    isPointer = type.kind === TypeKind.Pointer;
  // An ABI may pass a number inside a struct, in memory, or as integers.
  if (type.kind === TypeKind.Struct || argumentAttribute(call, index, 'byval') !== undefined) return undefined;
  if (kind === 'float') return type.name === 'double' || length === 'L' ? undefined : 'a `double`';
  // A language without types passes an address as an integer.
  const isAddress = isPointer || (type.kind === TypeKind.Integer && bits === module.layout.pointer(0).bits);
  if (kind !== 'integer') return isAddress ? undefined : POINTERS[kind];
  const widths = widthsFor(length, module),
    isExtended = bits < 32 && (argumentAttribute(call, index, 'zeroext') ?? argumentAttribute(call, index, 'signext')) !== undefined;
  return (type.kind === TypeKind.Integer || isPointer) && widths.includes(isExtended ? 32 : bits) ? undefined : `an \`i${widths[0]}\``;
}

export interface Format {
  readonly text: string;
  readonly global: Global;
  /** Of the format among the call's arguments. */
  readonly index: number;
  readonly isScan: boolean;
}

/** Gives the arguments that the call reads as whole strings. */
export function checkFormat(call: Instruction, { text, global, index, isScan }: Format, inspection: Inspection): Value[] {
  const { module } = inspection.body,
    first = index + 1,
    given = argumentCountOf(call) - first;
  const conversions = HAS_OWN_PRINTF.test(module.layout.triple) ? undefined : isScan ? scanConversions(text) : printConversions(text);
  if (conversions === undefined) return [];
  const report = (describe: () => string, focus?: Value): Value[] => {
    inspection.report({
      rule: 'format-arguments',
      instruction: call,
      focus,
      evidence: [],
      declarations: [{ global, note: 'the format is here' }],
      message: () => `${describe()}. ${undefinedBehaviour(isScan ? 'it may write anywhere' : 'it may print anything, or crash')}`,
    });
    return [];
  };
  if (given < conversions.length)
    return report(() => `The format ${code(printString(text))} needs ${counted(conversions.length, 'argument')}, but is given ${given}`);
  for (const [i, conversion] of conversions.entries()) {
    const argument = call.operands[first + i],
      wanted = wantedFor(conversion, call, first + i, module);
    if (wanted === undefined) continue;
    return report(
      () => `${code(conversion.text)} in the format needs ${wanted}, but argument ${first + i + 1} is ${nameOfType(argument.type)}`,
      argument,
    );
  }
  return conversions
    .flatMap(({ kind, isUnbounded }, i) => (kind === 'string' && isUnbounded ? [call.operands[first + i]] : []))
    .filter(({ type }) => type.kind === TypeKind.Pointer);
}
