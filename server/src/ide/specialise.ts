/** The refactoring that gives one call a copy of its callee, with the constant arguments propagated. */
import { DLL_STORAGE_CLASSES, LINKAGES, VISIBILITIES } from '../ir/globals';
import { Flag } from '../ir/opcodes';
import { type Global, type Instruction, attachmentOf } from '../ir/values';
import { applyAll } from '../passes/driver';
import { constantArguments, contextFor } from '../analysis/propagation/call-site';
import { type Context, exactCallee, hasOpaqueResult } from '../analysis/propagation/cells';
import type { Solution } from '../analysis/propagation/solver';
import { type Edit, EditList, applyEdits, normalised } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch } from '../rewrite/scratch';
import { type Mention, Role } from '../syntax/local-scope';
import { Token } from '../syntax/scanner';
import { lineBreakIn } from '../syntax/strings';
import { type CheckedFunction, type SoundFunction, isSound } from '../verify/chunk';
import type { Document } from '../document/document';
import { definitionOf } from '../document/global-findings';
import { completed } from '../document/steps';
import type { ModuleRewriter } from '../document/module-rewriter';

/** A call's callee, and the context in which the call runs it. */
export interface CallTarget {
  readonly callee: SoundFunction;
  readonly context: Context;
}

/** Undefined unless the call passes a constant to a function of this file. */
export function targetWithConstants(document: Document, call: Instruction, caller: Solution): CallTarget | undefined {
  const global = exactCallee(call),
    passed = global && caller.isExecutable(call.block!) ? constantArguments(call, caller) : undefined;
  const definition = passed && definitionOf(document, global!);
  const callee = definition && document.check(definition.chunk).functions.find(({ source }) => source.global === global);
  if (callee === undefined || !isSound(callee) || hasOpaqueResult(callee.body)) return undefined;
  return { callee, context: contextFor(callee.analyses, document.moduleAnalysis.summaryOf(callee.analyses)?.context, passed!) };
}

/** A function with the addresses of its blocks taken, or with data or code that must exist once, cannot be copied. */
export const canBeCopied = (document: Document, { source, body }: SoundFunction): boolean =>
  document.source.blockAddressesOf(source).length === 0 &&
  !body.values.some(({ flags }) => flags & Flag.MustTail) &&
  !/\b(?:asm|noduplicate|llvm\.localescape)\b/.test(source.chunk.text.slice(source.start, source.end));

const OF_THE_SYMBOL: ReadonlySet<string> = new Set([...LINKAGES, ...VISIBILITIES, ...DLL_STORAGE_CLASSES, 'dso_local', 'dso_preemptable']);

function freshName({ source: { module } }: Document, { symbol }: Global): string {
  const stem = `${/^[a-zA-Z$._][-\w$.]*$/.test(symbol) ? symbol : 'function'}.specialised`;
  let name = stem;
  for (let count = 2; module.globalNamed(name) !== undefined; count++) name = `${stem}.${count}`;
  return name;
}

/** The callee's text as an internal function of another name. A subprogram belongs to one function, so the copy has none. */
function copyOf(document: Document, { callee: { source }, context }: CallTarget, name: string): { text: string; declarations: Edit[] } {
  const scratch = new Scratch(document.source, source),
    list = new EditList(document.source, source.chunk);
  completed(applyAll(scratch.rewriter, { passes: document.passes, context }));
  for (const instruction of scratch.body.values.filter(value => value.block !== undefined && attachmentOf(value, 'DIAssignID'))) {
    scratch.rewriter.apply([{ kind: 'drop-attachments', instruction, kinds: ['DIAssignID'] }]);
  }
  const tokens = list.tokensIn({ start: source.start, end: source.bodyStart }),
    drop = (first: number, last: number): void => list.set({ start: tokens[first - 1].end, end: tokens[last].end }, '');
  list.set(tokens[0], 'define internal');
  list.set(source.name, `@${name}`);
  tokens.forEach(({ keyword, token, start }, i) => {
    if (start < source.name.start && OF_THE_SYMBOL.has(keyword)) drop(i, i);
    else if (keyword === 'comdat') drop(i, tokens[i + 1].token === Token.OpenParen ? i + 3 : i);
    else if (token === Token.MetadataName && tokens[i + 1].token === Token.MetadataId) drop(i, i + 1);
  });
  for (const record of scratch.map.debugRecords) list.remove(record);
  const edits = normalised([...emitEdits(scratch), ...list.finish()]),
    isInside = ({ chunk, start }: Edit): boolean => chunk === source.chunk && start < source.end;
  const text = applyEdits([source.chunk], edits.filter(isInside));
  return {
    text: text.slice(source.start, text.length - (source.chunk.text.length - source.end)),
    declarations: edits.filter(edit => !isInside(edit)),
  };
}

export function specialise(
  document: Document,
  moduleRewriter: ModuleRewriter,
  caller: CheckedFunction,
  call: Instruction,
  mentions: readonly Mention[],
  target: CallTarget,
): void {
  const { source } = target.callee,
    name = freshName(document, source.global),
    newLine = lineBreakIn(source.chunk.text);
  moduleRewriter.edit(caller.source, list =>
    list.set(
      mentions.find(({ user, role }) => user === call && role === Role.Callee)!,
      `@${name}`,
    ),
  );
  const { text, declarations } = copyOf(document, target, name);
  moduleRewriter.edit(source, list => list.set({ start: source.end, end: source.end }, newLine + newLine + text));
  for (const declaration of declarations) moduleRewriter.edit(declaration, list => list.set(declaration, declaration.text));
}
