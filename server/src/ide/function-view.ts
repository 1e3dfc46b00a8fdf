import type { FunctionBody } from '../ir/module';
import { Solution } from '../passes/sccp/solver';
import { FunctionAnalyses } from '../analysis/function-analyses';
import type { Mention } from '../syntax/local-scope';
import type { SourceMap } from '../syntax/parse-body';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from './document';

/** A function with the places of its names, for the features that work at a cursor. */
export class FunctionView {
  readonly body: FunctionBody;
  readonly mentions: readonly Mention[];
  private cachedSolution: Solution | undefined = undefined;

  constructor(document: Document, readonly checked: CheckedFunction) {
    const map: SourceMap = { mentions: [], debugRecords: [] };
    this.body = document.source.parseBody(checked.source, map).body;
    this.mentions = map.mentions;
  }

  /** Undefined for a function with errors. */
  get solution(): Solution | undefined {
    return this.checked.analyses && (this.cachedSolution ??= new Solution(new FunctionAnalyses(this.body)));
  }
}

/** A view is a second reading of its function, so only the most recent few are kept. */
const MOST_KEPT = 32;
const recentViews = new WeakMap<Document, Map<CheckedFunction, FunctionView>>();

export function viewOf(document: Document, checked: CheckedFunction): FunctionView {
  const views = recentViews.get(document) ?? new Map<CheckedFunction, FunctionView>();
  const view = views.get(checked) ?? new FunctionView(document, checked);
  for (const known of views.keys()) if (known === checked || known.source.chunk.index < 0 || views.size >= MOST_KEPT) views.delete(known);
  recentViews.set(document, views.set(checked, view));
  return view;
}
