/** The action that searches for a shorter form of the instruction under the cursor. */
import type { Range } from 'vscode-languageserver-textdocument';
import type { Document } from '../document/document';
import { ModuleRewriter } from '../document/module-rewriter';
import type { Steps } from '../document/steps';
import { searchedFinding } from '../passes/instcombine/pass';
import type { Edit } from '../rewrite/edit-list';
import type { CheckedFunction } from '../verify/chunk';
import { covers, cursorAt } from './lexemes';
import { functionAt } from './locals';
import type { OfferedRepair } from './repairs/offer';

function* editsFor(document: Document, checked: CheckedFunction, id: number): Steps<Edit[]> {
  const moduleRewriter = new ModuleRewriter(document);
  moduleRewriter.change(checked, ({ rewriter, body }) => {
    const finding = searchedFinding(body.values[id], rewriter.analyses);
    if (finding !== undefined) rewriter.apply(finding.rewrite);
  });
  return yield* moduleRewriter.finish();
}

export function shorterFormAt(document: Document, { start }: Range): OfferedRepair[] {
  if (!document.passes.has('instcombine')) return [];
  const cursor = cursorAt(document.source, start),
    checked = functionAt(document, cursor),
    analyses = checked?.analyses;
  const instruction = analyses?.body.values.find(value => value.block !== undefined && covers(value, cursor.offset));
  if (analyses === undefined || instruction === undefined || !analyses.dominators.isReachable(instruction.block!)) return [];
  const finding = searchedFinding(instruction, analyses);
  if (finding === undefined || document.filterFor(checked!)?.(finding) === false) return [];
  return [{ title: `${finding.rule.title(finding)} (a shorter form)`, edits: () => editsFor(document, checked!, instruction.id) }];
}
