import type { Position } from 'vscode-languageserver-textdocument';
import { type IntrinsicSignature, intrinsicSignatures, isChosenType } from '../../ir/intrinsic-signatures';
import { type Type, TypeKind } from '../../ir/types';
import { type Value, isGlobal } from '../../ir/values';
import { nestingChange } from '../../rewrite/edit-list';
import { printType } from '../../syntax/printer';
import type { Document } from '../../document/document';
import { Token } from '../../syntax/scanner';
import type { SourceModule } from '../../syntax/source-module';
import type { ModuleSymbol } from '../../syntax/symbols';
import { functionSourceOf } from '../navigation/names';
import { type Meaning, intrinsicMeaning } from '../reading/meanings';
import { contextAt } from './context';
import type { Prefix } from './prefix';

export interface Signature {
  readonly label: string;
  /** The start and end of each in the label. */
  readonly parameters: [number, number][];
  /** Past the last parameter where the call has too many arguments. */
  readonly active: number;
  readonly meaning: Meaning | undefined;
}

interface Parts {
  readonly result: string;
  readonly parameters: readonly string[];
  readonly isVariadic: boolean;
}

/** The argument list that is open at the cursor. */
interface OpenCall {
  /** Undefined for an indirect call. */
  readonly callee: ModuleSymbol | undefined;
  readonly type: Type | undefined;
  readonly calleeText: string;
  readonly argument: number;
}

function openCallIn(source: SourceModule, prefix: Prefix): OpenCall | undefined {
  const mention = prefix.callee;
  if (mention === undefined) return undefined;
  const scanner = source.scan(prefix.text.slice(mention.end));
  if (!scanner.at(Token.OpenParen)) return undefined;
  let argument = 0;
  for (let depth = 0; !scanner.at(Token.End); scanner.next()) {
    if ((depth += nestingChange(scanner.token)) === 0) return undefined;
    if (depth === 1 && scanner.at(Token.Comma)) argument++;
  }
  const target = mention.target as Value,
    callee = isGlobal(target) ? source.symbolOf(target) : undefined;
  const type = [callee?.global!.definition?.valueType, prefix.calleeType].find(candidate => candidate?.kind === TypeKind.Function);
  return { callee, type, calleeText: prefix.text.slice(mention.start, mention.end), argument };
}

function declaredParts({ type, callee }: OpenCall): Parts | undefined {
  const source = callee && functionSourceOf(callee);
  const nameOf = (index: number): string => {
    const parameter = source?.parameters[index];
    return parameter?.key === undefined ? '' : ` ${source!.chunk.text.slice(parameter.start, parameter.end)}`;
  };
  if (type === undefined) return undefined;
  const parameters = type.members.map((member, i) => printType(member) + nameOf(i));
  return { result: printType(type.element), parameters, isVariadic: type.variant };
}

/** A type that the caller chooses is shown as its kind, in angle brackets. */
function intrinsicParts({ results, parameters, isVariadic }: IntrinsicSignature): Parts {
  const chosen = [...results, ...parameters].filter(isChosenType);
  const show = (pattern: string): string => {
    const [, relation, index] = /^(\w*)\$(\d)$/.exec(pattern) ?? [];
    if (relation === undefined) return pattern === '_' ? '‹any›' : isChosenType(pattern) ? `‹${pattern}›` : pattern;
    return `‹${relation === '' ? chosen[Number(index)] : relation === 'lane' ? 'element' : 'i1 for each lane'}›`;
  };
  const result = results.length > 1 ? `{ ${results.map(show).join(', ')} }` : show(results[0] ?? 'void');
  return { result, parameters: parameters.map(show), isVariadic };
}

/** The signature of the call whose argument list is open at the position. */
export function signatureAt(document: Document, position: Position): Signature | undefined {
  const call = openCallIn(document.source, contextAt(document, position).prefixes[0]);
  if (call === undefined) return undefined;
  const symbol = call.callee?.global!.symbol ?? '',
    parts = declaredParts(call) ?? intrinsicSignatures(symbol).map(intrinsicParts)[0];
  if (parts === undefined) return undefined;
  const texts = parts.isVariadic ? [...parts.parameters, '...'] : parts.parameters,
    opening = `${parts.result} ${call.calleeText}(`;
  let end = opening.length - ', '.length;
  return {
    label: `${opening}${texts.join(', ')})`,
    parameters: texts.map(text => [(end += ', '.length), (end += text.length)]),
    active: parts.isVariadic ? Math.min(call.argument, texts.length - 1) : call.argument,
    meaning: intrinsicMeaning(symbol),
  };
}
