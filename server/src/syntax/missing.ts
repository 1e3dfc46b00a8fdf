/** A function that was pasted without its declarations. */
import { type Attributes, namesGroup, withUnknownAttributes } from '../ir/attributes';
import { GlobalDefinition } from '../ir/globals';
import type { ParsedBody } from './parse-body';
import { ModuleSymbol, type Reference, SymbolKind } from './symbols';

/** An attribute group or an intrinsic needs no declaration. */
const isUndeclared = ({ symbol }: Reference): boolean =>
  symbol.definitions.length === 0 && symbol.kind !== SymbolKind.AttributeGroup && !symbol.global?.isReserved;

const namesMissingGroup = (list: Attributes): boolean =>
  namesGroup(list, group => group instanceof ModuleSymbol && group.definitions.length === 0);

/** To LLVM a missing group is empty. But where other declarations are missing too, it was left behind, and may hold anything. */
export function assumeWorstOfMissingGroups({ body, unit }: ParsedBody): void {
  if (!unit.references.some(isUndeclared)) return;
  const { definition } = body;
  if (namesMissingGroup(definition.attributes)) {
    body.definition = Object.assign(new GlobalDefinition(definition.valueType), definition);
    body.definition.attributes = withUnknownAttributes(definition.attributes);
  }
  for (const value of body.values) {
    const { call } = value;
    if (call !== undefined && namesMissingGroup(call.attributes))
      value.call = { ...call, attributes: withUnknownAttributes(call.attributes) };
  }
}
