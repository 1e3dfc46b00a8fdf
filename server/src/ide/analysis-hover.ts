import type { Position } from 'vscode-languageserver-textdocument';
import { signedValue } from '../ir/constants';
import { Op } from '../ir/opcodes';
import { Block, type Constant, type Value, isGlobal, isLocal } from '../ir/values';
import { Extreme, type Solution } from '../passes/sccp/solver';
import { printType, printTypedValue, printValue } from '../syntax/printer';
import type { Document } from './document';
import { viewOf } from './function-view';
import { type Hover, codeBlock, inlineCode } from './markdown';

/** What the passes know of the value, block or memory access at a position. Links in it lead into the document at `uri`. */
export function analysisHoverAt(document: Document, _uri: string, position: Position): Hover | undefined {
  const chunk = document.source.text.chunkAtLine(position.line), offset = chunk.offsetAt(position);
  const covers = ({ start, end }: { start: number; end: number }): boolean => start <= offset && offset <= end;
  const name = chunk.declarations.definitions.find(covers);
  if (name?.symbol.global !== undefined) return { range: chunk.rangeOf(name), markdown: describeValue(name.symbol.global, undefined) };
  const checked = document.check(chunk).functions.find(({ source }) => covers(source));
  if (checked === undefined) return undefined;
  const view = viewOf(document, checked), mention = view.mentions.find(covers);
  if (mention === undefined) return undefined;
  const { target } = mention, solution = document.settings.trigger !== 'off' && document.passes.has('sccp') ? view.solution : undefined;
  if (target instanceof Block) {
    const fate = solution?.isExecutable(target) === false ? '\n\nNever executed.' : '';
    return target.id < 0 ? undefined : { range: chunk.rangeOf(mention), markdown: codeBlock(`label %${target.name}`) + fate };
  }
  const isNamed = isGlobal(target) || (isLocal(target) && target.op !== Op.Forward);
  return isNamed ? { range: chunk.rangeOf(mention), markdown: describeValue(target, solution) } : undefined;
}

function describeValue(value: Value, solution: Solution | undefined): string {
  const heading = codeBlock(printTypedValue(value));
  if (isGlobal(value)) return value.definition === undefined ? heading : `${heading}\n\nThe address of ${inlineCode(printType(value.definition.valueType))}.`;
  if (solution === undefined) return heading;
  const lattice = solution.valueOf(value);
  const state = lattice === Extreme.Overdefined ? '**overdefined** (not known to be one constant)'
    : lattice === Extreme.Unknown ? '**unknown** (never computed: its block is not executed)'
    : `**constant** ${inlineCode(printValue(lattice))}${otherReadings(lattice)}`;
  return `${heading}\n\nLattice value: ${state}`;
}

function otherReadings(constant: Constant): string {
  if (constant.op !== Op.Integer || constant.type.bits === 1 || constant.bits < 10n && signedValue(constant) >= 0n) return '';
  const unsigned = signedValue(constant) < 0n ? `unsigned ${inlineCode(String(constant.bits))}, ` : '';
  return ` (${unsigned}${inlineCode(`0x${constant.bits.toString(16).toUpperCase()}`)})`;
}
