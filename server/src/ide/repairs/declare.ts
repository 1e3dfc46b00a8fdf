/** Declares a function that is called but missing, as the call describes it. */
import type { Attributes } from '../../ir/attributes';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { type Global, type Instruction, calleeOf } from '../../ir/values';
import type { Edit } from '../../rewrite/edit-list';
import type { FunctionSource } from '../../syntax/chunk';
import { quote } from '../../syntax/parser';
import { printType } from '../../syntax/printer';
import { endOfLine, lineBreakIn } from '../../syntax/strings';
import type { Repair, Trouble } from './repair';

// prettier-ignore
/** The attributes that decide how a value is passed, on which a call and its function must agree. */
const PASSING = new Set(['zeroext', 'signext', 'inreg', 'byval', 'byref', 'sret', 'inalloca', 'nest', 'swiftself', 'swiftasync', 'swifterror']);

function passingAttributes(list: Attributes): string[] {
  const words: string[] = [];
  for (let attribute = list; attribute !== undefined; attribute = attribute.next) {
    if (PASSING.has(attribute.name)) words.unshift(attribute.name + (attribute.type ? `(${printType(attribute.type)})` : ''));
  }
  return words;
}

function declarationFor(call: Instruction, addressSpace: number, programAddressSpace: number): string {
  const { element, members, variant } = call.subjectType!,
    { convention, resultAttributes, argumentAttributes } = call.call!;
  const parameters = members.map((type, i) => [printType(type), ...passingAttributes(argumentAttributes[i])].join(' '));
  return [
    'declare',
    ...(convention === 'ccc' ? [] : [convention]),
    ...passingAttributes(resultAttributes),
    printType(element),
    `@${(calleeOf(call) as Global).name}(${[...parameters, ...(variant ? ['...'] : [])].join(', ')})`,
    ...(addressSpace === programAddressSpace ? [] : [`addrspace(${addressSpace})`]),
  ].join(' ');
}

/** Puts lines after a function, and after any comment beside its closing brace. */
function after({ chunk, end }: FunctionSource, lines: readonly string[], lineBreak: string): Edit {
  const rest = chunk.text.slice(end, endOfLine(chunk.text, end)),
    endsLine = /^\s*(?:;|$)/.test(rest);
  const start = endsLine ? end + rest.length : end;
  return { chunk, start, end: start, text: lines.map(line => lineBreak + lineBreak + line).join('') + (endsLine ? '' : lineBreak) };
}

export function declarations({ document: { source }, chunk, problem, owner, text }: Trouble): Repair[] {
  // Without its closing brace, the function has no end to write after.
  if (problem.code !== 'verify/undefined-global' || owner === undefined || owner.source.bodyEnd === owner.source.end) return [];
  const firstCalls = new Map(
    owner.body.values
      .filter(({ call }) => call !== undefined)
      .toReversed()
      .map(call => [calleeOf(call), call]),
  );
  const missing = chunk.bodyUnits.get(owner.source)!.references.flatMap(({ symbol: { global, definitions }, addressSpace, start }) => {
    const isMissing = global !== undefined && definitions.length === 0 && global.symbol !== '' && !isIntrinsicSymbol(global.symbol);
    const call = isMissing ? firstCalls.get(global) : undefined;
    return call === undefined ? [] : [{ start, line: declarationFor(call, addressSpace, source.module.layout.programAddressSpace) }];
  });
  const own = missing.find(({ start }) => start === problem.start),
    lines = [...new Set(missing.map(({ line }) => line))];
  const repair = (title: string, added: readonly string[]): Repair => ({
    title,
    edits: () => [after(owner.source, added, lineBreakIn(source.chunks[0].text))],
  });
  if (own === undefined) return [];
  return [
    repair(`Declare ${quote(text)}`, [own.line]),
    ...(lines.length > 1 ? [repair(`Declare all ${lines.length} missing functions`, lines)] : []),
  ];
}
