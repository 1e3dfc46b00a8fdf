/** What reading a unit left to be checked against the rest of the module. */
import { mayBeIntrinsic } from '../ir/intrinsic-signatures';
import { isIntrinsicSymbol } from '../ir/intrinsics';
import { Feature, type Module } from '../ir/module';
import type { Global } from '../ir/values';
import { type Chunk, NO_NUMBERS, type Unit } from '../syntax/chunk';
import { quote, quoteType } from '../syntax/parser';
import type { Problem, Replacement, Span } from '../syntax/problem';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { type Definition, type Reference, SymbolKind } from '../syntax/symbols';
import { type Checker, linkToDefinition, linkToNode } from './checker';

const UNDEFINED_CODES = ['verify/undefined-global', 'verify/undefined-type', 'verify/undefined-comdat'] as const;
const FIRST_DEFINITION = 'first defined here';

export function checkReferences({ source, chunk, problems }: Checker, unit: Unit): void {
  for (let i = 0; i < unit.references.length; i++) {
    const reference = unit.references[i],
      problem = problemWith(source, chunk, reference);
    if (problem !== undefined) problems.push({ ...problem, start: reference.start, end: reference.end });
  }
  const pairs = unit.metadataReferences;
  if (pairs === NO_NUMBERS || source.module.isFragment || source.metadata.definesAll(pairs)) return;
  const missing = new Set<number>();
  for (let i = 0; i < pairs.length; i += 2) {
    if (source.metadata.count(pairs[i]) > 0 || missing.has(pairs[i])) continue;
    missing.add(pairs[i]);
    const name = `!${pairs[i] >>> 0}`;
    problems.push({
      code: 'verify/undefined-metadata',
      message: `${quote(name)} is not defined`,
      start: pairs[i + 1],
      end: pairs[i + 1] + name.length,
    });
  }
}

/** Each `blockaddress` must name a block of a defined function. */
export function checkBlockAddresses({ source, chunk, problems }: Checker): void {
  if (!source.hasBlockAddresses) return;
  for (const { function: symbol, block, start, end } of chunk.units.flatMap(unit => unit.blockAddresses)) {
    if (symbol.definition === undefined) continue;
    const definedBy = symbol.definition.chunk.declarations.functions.find(candidate => candidate.symbol === symbol);
    if (definedBy !== undefined && (source.blockKeysOf(definedBy)?.has(block) ?? true)) continue;
    const message = `${quote(chunk.text.slice(start, end))} is not a block of the function`;
    problems.push({ code: 'verify/undefined-block', message, start, end, elsewhere: linkToDefinition(symbol, 'the function') });
  }
}

/** The table of intrinsics is that of LLVM 22, so in a later version any name that starts with `llvm.` may be one. */
function needsNoDeclaration({ symbol }: Global, module: Module): boolean {
  if (symbol === '') return (module.features & Feature.NamelessGlobals) !== 0;
  return mayBeIntrinsic(symbol) || (isIntrinsicSymbol(symbol) && (module.chosenVersion ?? module.identVersion) > 22);
}

function problemWith(
  source: SourceModule,
  chunk: Chunk,
  { symbol, addressSpace, start, end }: Reference,
): Omit<Problem, keyof Span> | undefined {
  const { global, definition } = symbol;
  if (symbol.definitions.length === 0 && symbol.kind !== SymbolKind.AttributeGroup) {
    if (source.module.isFragment) return undefined;
    if (global !== undefined && needsNoDeclaration(global, source.module)) return undefined;
    const written = chunk.text.slice(start, end),
      name = written === 'comdat' ? 'the comdat of the same name' : quote(written);
    return { code: UNDEFINED_CODES[symbol.kind], message: `${name} is not defined` };
  }
  if (definition?.global !== undefined && addressSpace >= 0 && addressSpace !== definition.global.addressSpace) {
    const usedAs = source.module.types.pointer(addressSpace);
    const message = `${quote(chunk.text.slice(start, end))} is ${quoteType(global!.type)}, but it is used as ${quoteType(usedAs)}`;
    return { code: 'verify/type-mismatch', message, elsewhere: linkToDefinition(symbol, 'defined here') };
  }
  if (definition?.alias !== undefined && !precedes(definition, chunk, start)) {
    const message = `${quote(chunk.text.slice(start, end))} is not a struct, so it must be defined before it is used`;
    return { code: 'verify/type', message, elsewhere: linkToDefinition(symbol, 'defined here') };
  }
  return undefined;
}

const precedes = (definition: Definition, chunk: Chunk, offset: number): boolean =>
  definition.chunk === chunk ? definition.start < offset : definition.chunk.index < chunk.index;

const isOnlyDefinition = ({ symbol }: Definition): boolean => symbol.definitions.length === 1;

/** Of several definitions of a name, all but the first are errors. */
export function checkDuplicates({ source, chunk, problems }: Checker): void {
  if (!source.metadata.hasRepeats && chunk.declarations.definitions.every(isOnlyDefinition)) return;
  const report = (name: string, start: number, elsewhere: Problem['elsewhere']): void =>
    void problems.push({
      code: 'verify/duplicate',
      message: `${quote(name)} is already defined`,
      start,
      end: start + name.length,
      elsewhere,
    });
  for (const { symbol, isGuess, start, end } of chunk.declarations.definitions) {
    if (symbol.definitions.length === 1 || isGuess || symbol.kind === SymbolKind.AttributeGroup) continue;
    // The variants of a constructor or destructor have one name when they are demangled.
    if (isUnquoted(chunk.text.slice(start, end))) continue;
    if (symbol.definitions.some(other => !other.isGuess && precedes(other, chunk, start))) {
      report(chunk.text.slice(start, end), start, linkToDefinition(symbol, FIRST_DEFINITION));
    }
  }
  const triples = chunk.declarations.metadataDefinitions,
    repeated = new Set<number>();
  for (let i = 0; i < triples.length; i += 3) {
    const id = triples[i];
    if (source.metadata.count(id) === 1) continue;
    if (repeated.has(id) || source.metadata.ownersOf(id).some(owner => owner.index < chunk.index)) {
      report(`!${id >>> 0}`, triples[i + 1], linkToNode(source, id, FIRST_DEFINITION));
    }
    repeated.add(id);
  }
}

const isUnquoted = (name: string): boolean => /^[@$](?!")[-\w$.]*[^-\w$.]/.test(name);

/** Reports a demangled name that lacks its quotes where it is defined, or else where each function first mentions it. */
export function checkQuotes({ source, chunk, problems }: Checker): void {
  if (!source.hasDemangledNames) return;
  const defined = chunk.declarations.definitions.filter(definition => {
    const { symbol, start } = definition;
    return symbol.kind === SymbolKind.Global && !symbol.definitions.some(other => precedes(other, chunk, start));
  });
  const missing = chunk.units.flatMap(unit => unit.references).filter(({ symbol }) => symbol.definitions.length === 0);
  for (const { start, end } of [...defined, ...missing]) {
    if (!isUnquoted(chunk.text.slice(start, end))) continue;
    problems.push({ code: 'syntax/unquoted-name', message: 'this name has been demangled, so LLVM reads it only in quotes', start, end });
  }
}

/** What puts each demangled name of a chunk in quotes. */
export function quotedNamesIn(source: SourceModule, { text }: Chunk): Replacement[] {
  const replacements: Replacement[] = [];
  for (const scanner = source.scan(text); !scanner.at(Token.End); scanner.next()) {
    const { start, end } = scanner,
      isName = scanner.at(Token.Global) || scanner.at(Token.Comdat);
    if (isName && isUnquoted(scanner.tokenText)) replacements.push({ start, end, text: text[start] + scanner.word.text });
  }
  return replacements;
}
