/** Sizes and offsets, under the module's data layout. */
import { type Term, constantOffsetOf } from '../../analysis/memory/pointers';
import type { DataLayout } from '../../ir/data-layout';
import { type Type, TypeKind } from '../../ir/types';
import type { Instruction } from '../../ir/values';
import { printType, printValue } from '../../syntax/printer';
import { codeBlock, inlineCode } from '../markdown';

const MOST_FIELDS = 32;

const bytes = (count: number): string => `${count} byte${Math.abs(count) === 1 ? '' : 's'}`;

/** Undefined for a type without a size. */
export function describeLayout(written: Type, dataLayout: DataLayout): string | undefined {
  const type = written.erased,
    layout = dataLayout.of(type);
  if (layout === undefined) return undefined;
  const stored = layout.storeSize === layout.allocSize ? '' : ` (a store writes ${layout.storeSize})`;
  const summary = `Size ${bytes(layout.allocSize)}${stored}, alignment ${layout.align}.`;
  if (type.kind !== TypeKind.Struct || type.members.length === 0) return summary;
  const fields = type.members.slice(0, MOST_FIELDS).map((member, i) => {
    const size = dataLayout.of(member)!.allocSize,
      padding = (layout.offsets[i + 1] ?? layout.allocSize) - layout.offsets[i] - size;
    // A bar would end the cell, even inside code.
    const cell = inlineCode(printType(member)).replaceAll('|', '\\|');
    return `| ${i} | ${cell} | ${layout.offsets[i]} | ${size}${padding > 0 ? ` + ${padding} padding` : ''} |`;
  });
  const rest = type.members.length > MOST_FIELDS ? `\n\nAnd ${type.members.length - MOST_FIELDS} more fields.` : '';
  return `${summary}\n\n| Field | Type | Offset | Size |\n|:--|:--|:--|:--|\n${fields.join('\n')}${rest}`;
}

export const describeType = (type: Type, dataLayout: DataLayout): string =>
  [codeBlock(printType(type)), describeLayout(type, dataLayout)].filter(Boolean).join('\n\n');

/** What a valid `getelementptr` adds to its pointer. */
export function describeOffset(gep: Instruction, layout: DataLayout): string | undefined {
  const terms: Term[] = [],
    offset = gep.type.kind === TypeKind.Pointer ? constantOffsetOf(gep, layout, terms) : undefined;
  if (offset === undefined) return undefined;
  const base = inlineCode(printValue(gep.operands[0]));
  if (terms.length === 0) return `Offset: ${bytes(offset)} from ${base}.`;
  const parts = terms.map(({ value, scale }) => (scale === 1 ? '' : `${scale} × `) + inlineCode(printValue(value)));
  return `Offset: ${[...parts, ...(offset === 0 ? [] : [offset])].join(' + ')} bytes from ${base}.`;
}
