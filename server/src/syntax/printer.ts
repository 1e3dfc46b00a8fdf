/** IR to text, for messages and for the pieces that a fix writes. */
import { containsConstant, isZero, signedValue } from '../ir/constants';
import { DOUBLE, type FloatFormat, convertExactly, floatToNumber } from '../ir/floats';
import { FLAGS, Flag, ORDERINGS, Op, isBinary, isCast, isComparison, opcodeName, predicateName } from '../ir/opcodes';
import { type Type, TypeKind, isBoolean } from '../ir/types';
import { type Block, type Constant, type Global, type Instruction, type Value, argumentCountOf, calleeOf, isLocal } from '../ir/values';

export interface PrintStyle {
  /** A local's or block's name, without the `%`. */
  nameOf(local: Instruction | Block): string;
  /** Whether `splat (…)` may be written. */
  readonly usesSplat: boolean;
  /** Whether a pointer is spelled with what it points to, and not as `ptr`. */
  readonly usesPointees?: boolean;
  /** Whether the bits of a float are written as LLVM 23 does, `f0x…`. */
  readonly usesFloatBits?: boolean;
  /** Before LLVM 12 there is no `poison`. `undef` may always stand for it. */
  readonly lacksPoison?: boolean;
}

export const READING_STYLE: PrintStyle = { nameOf: local => String(local.name), usesSplat: true };

const hex = (bits: bigint | number, digits: number): string => bits.toString(16).toUpperCase().padStart(digits, '0');

export const escapeOf = (byte: string): string => `\\${hex(byte.charCodeAt(0), 2)}`;

export const printString = (bytes: string): string => `"${bytes.replace(/[^ !#-[\]-~]/g, escapeOf)}"`;

const braced = (items: readonly string[], packed: boolean): string => {
  const body = items.length === 0 ? '{}' : `{ ${items.join(', ')} }`;
  return packed ? `<${body}>` : body;
};

/** Type aliases can build, in a few lines, a type whose spelling is exponentially long. */
const MOST_TYPE_PARTS = 2000;

export function printType(root: Type): string {
  let budget = MOST_TYPE_PARTS;
  const print = (type: Type): string => {
    if (type.name !== '') return type.name;
    if (--budget < 0) return '…';
    switch (type.kind) {
      case TypeKind.Pointer: {
        const space = type.count === 0 ? '' : ` addrspace(${type.count})`;
        return type === type.erased ? `ptr${space}` : `${print(type.element)}${space}*`;
      }
      case TypeKind.Vector:
        return `<${type.variant ? 'vscale x ' : ''}${type.count} x ${print(type.element)}>`;
      case TypeKind.Array:
        return `[${type.count} x ${print(type.element)}]`;
      case TypeKind.Struct:
        return braced(type.members.map(print), type.variant);
      default:
        return `${print(type.element)} (${[...type.members.map(print), ...(type.variant ? ['...'] : [])].join(', ')})`;
    }
  };
  return print(root);
}

const printWritten = (type: Type, style: PrintStyle): string => printType(style.usesPointees ? type : type.erased);

function printFloat(format: FloatFormat, bits: bigint, { usesFloatBits }: PrintStyle): string {
  const digits = hex(bits, format.bits / 4);
  if (format.hexPrefix !== '') {
    if (usesFloatBits) return `f0x${digits}`;
    return `0x${format.hexPrefix}${format.bits === 128 ? digits.slice(16) + digits.slice(0, 16) : digits}`;
  }
  const value = floatToNumber(format, bits);
  const decimal = (Object.is(value, -0) ? '-' : '') + value.toExponential(6).replace(/e([+-])(\d)$/, 'e$10$2');
  if (Number.isFinite(value) && Number(decimal) === value) return decimal;
  return usesFloatBits ? `f0x${digits}` : `0x${hex(convertExactly(format, bits, DOUBLE)!, 16)}`;
}

const FLAG_NAMES = Object.entries(FLAGS);

/** Each flag follows a space. */
export function printFlags(flags: number): string {
  if (flags === 0) return '';
  let text = '',
    left = flags & Flag.InBounds ? flags & ~Flag.Nusw : flags;
  for (const [name, flag] of FLAG_NAMES) {
    if ((left & flag) !== flag) continue;
    text += ` ${name}`;
    left &= ~flag;
  }
  return text;
}

const MOST_SPELLED_LANES = 1024;

/** Whether printing gives text that reads back as the same constant. */
export const isPrintable = (constant: Constant): boolean =>
  !containsConstant(
    constant,
    part =>
      part.op === Op.Opaque ||
      (part.op === Op.Splat && part.type.count > MOST_SPELLED_LANES && !isZero(part)) ||
      (part.operands.length > 0 && printType(part.expression?.subjectType ?? part.writtenType).includes('…')),
  );

export function printValue(value: Value, style = READING_STYLE): string {
  if (isLocal(value)) return `%${style.nameOf(value)}`;
  const { type } = value,
    typed = (operand: Value): string => printTypedValue(operand, style);
  switch (value.op) {
    case Op.Global:
      return `@${(value as Global).name}`;
    case Op.Integer:
      return isBoolean(type) ? String(value.bits === 1n) : String(signedValue(value));
    case Op.Float:
      return printFloat(type.format!, value.bits, style);
    case Op.Zero:
      return type.kind === TypeKind.Pointer ? 'null' : type.kind === TypeKind.Token ? 'none' : 'zeroinitializer';
    case Op.Undef:
      return 'undef';
    case Op.Poison:
      return style.lacksPoison ? 'undef' : 'poison';
    case Op.Bytes:
      return `c${printString(value.bytes)}`;
    case Op.Splat: {
      if (isZero(value)) return 'zeroinitializer';
      const element = typed(value.operands[0]);
      return style.usesSplat || type.variant ? `splat (${element})` : `<${Array.from({ length: type.count }, () => element).join(', ')}>`;
    }
    case Op.Aggregate: {
      const elements = value.operands.map(typed);
      if (type.kind === TypeKind.Struct) return braced(elements, type.variant);
      return type.kind === TypeKind.Vector ? `<${elements.join(', ')}>` : `[${elements.join(', ')}]`;
    }
    case Op.Expression: {
      const computation = value.expression!;
      return `${printOpcode(computation)} (${printTypedOperands(computation, style)})`;
    }
    default:
      return '…';
  }
}

export const printTypedValue = (value: Value, style = READING_STYLE): string =>
  `${printWritten(value.writtenType, style)} ${printValue(value, style)}`;

const printOpcode = ({ op, flags, predicate }: Instruction): string =>
  opcodeName(op) + printFlags(flags) + (isComparison(op) ? ` ${predicateName(op, predicate)}` : '');

function printTypedOperands(instruction: Instruction, style: PrintStyle): string {
  const { op, operands, subjectType, detail, blocks } = instruction,
    leadingType = op === Op.Load ? instruction.writtenType : subjectType;
  const parts = [
    ...(leadingType === undefined ? [] : [printWritten(leadingType, style)]),
    ...operands.map(operand => printTypedValue(operand, style)),
    ...(detail?.indices ?? []),
    ...blocks.map(block => printLabel(block, style)),
  ];
  return parts.join(', ') + (isCast(op) ? ` to ${printWritten(instruction.writtenType, style)}` : '');
}

const printLabel = (block: Block, style: PrintStyle): string => `label %${style.nameOf(block)}`;

function printOrderingAndAlignment({ detail, alignLog }: Instruction): string {
  const scope = detail?.syncScope ? ` syncscope(${printString(detail.syncScope)})` : '';
  const ordering = Object.entries(ORDERINGS).find(([, value]) => value === detail?.ordering)?.[0];
  return scope + (ordering === undefined ? '' : ` ${ordering}`) + (alignLog < 0 ? '' : `, align ${2 ** alignLog}`);
}

function printOperands(instruction: Instruction, style: PrintStyle): string {
  const { op, operands, blocks, subjectType } = instruction,
    typed = (operand: Value): string => printTypedValue(operand, style);
  if (isBinary(op) || isComparison(op)) return `${typed(operands[0])}, ${printValue(operands[1], style)}`;
  switch (op) {
    case Op.Phi: {
      const entries = operands.map((operand, i) => `[ ${printValue(operand, style)}, %${style.nameOf(blocks[i])} ]`);
      return `${printWritten(instruction.writtenType, style)} ${entries.join(', ')}`;
    }
    case Op.Switch: {
      const [head, ...cases] = operands.map((operand, i) => `${typed(operand)}, ${printLabel(blocks[i], style)}`);
      return [head, '[', ...cases, ']'].join(' ');
    }
    case Op.Call: {
      const type = printWritten(subjectType!.variant ? subjectType! : subjectType!.element, style);
      return `${type} ${printValue(calleeOf(instruction), style)}(${operands.slice(0, argumentCountOf(instruction)).map(typed).join(', ')})`;
    }
    case Op.Load:
    case Op.Store:
    case Op.Alloca:
      return printTypedOperands(instruction, style) + printOrderingAndAlignment(instruction);
    default:
      return op === Op.Ret && operands.length === 0 ? 'void' : printTypedOperands(instruction, style);
  }
}

/** An instruction of a kind that a fix can make, from its opcode on, without attributes and attachments. */
export const printInstruction = (instruction: Instruction, style = READING_STYLE): string =>
  `${printOpcode(instruction)} ${printOperands(instruction, style)}`.trimEnd();
