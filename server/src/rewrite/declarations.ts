/** Declares the intrinsics and library functions that a fix has brought in. */
import { GlobalKind } from '../ir/globals';
import type { Global } from '../ir/values';
import { printType } from '../syntax/printer';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { endOfLine, lineBreakIn } from '../syntax/strings';
import { SymbolKind } from '../syntax/symbols';
import type { Edit } from './edit-list';

/** Every fix of one text puts them in the same place, after the last function, so `normalised` keeps one of each. */
export function missingDeclarations(source: SourceModule, callees: ReadonlyMap<string, Global>): Edit[] {
  const isDeclared = (name: string): boolean =>
    (source.scan(`@${name}`).word.canonical.symbols?.[SymbolKind.Global]?.definitions.length ?? 0) > 0;
  const missing = [...callees.values()].filter(({ name, definition }) => definition !== undefined && !isDeclared(name));
  // A function that is dumped alone has no declarations, and one would make its file look like a whole module.
  if (missing.length === 0 || source.isFragment) return [];
  const chunk = source.chunks.findLast(({ declarations }) =>
    declarations.definitions.some(({ global }) => global?.kind === GlobalKind.Function),
  )!;
  const { text } = chunk,
    from = chunk.declarations.functions.at(-1)?.end ?? 0,
    scanner = source.scan(text.slice(from));
  let lastToken = from;
  for (; !scanner.at(Token.End); scanner.next()) lastToken = from + scanner.end;
  const lineEnd = endOfLine(text, lastToken),
    start = text.slice(lastToken, lineEnd).includes('/*') ? lastToken : lineEnd;
  const newLine = lineBreakIn(text);
  return missing.map(({ name, definition }) => {
    const { element, members } = definition!.valueType;
    const declaration = `declare ${printType(element)} @${name}(${members.map(printType).join(', ')})`;
    return { chunk, start, end: start, text: newLine + newLine + declaration };
  });
}
