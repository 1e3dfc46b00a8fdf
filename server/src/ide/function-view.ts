import { FunctionAnalyses } from '../analysis/function-analyses';
import type { FunctionBody } from '../ir/module';
import type { Context } from '../analysis/propagation/cells';
import type { Solution } from '../analysis/propagation/solver';
import { examinerOf } from '../passes/driver';
import type { PassName } from '../passes/finding';
import { KnownValues } from './known-values';
import type { Mention } from '../syntax/local-scope';
import type { SourceMap } from '../syntax/parse-body';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from '../document/document';

/** A function with the places of its names, for the features that work at a cursor. */
export class FunctionView {
  readonly body: FunctionBody;
  readonly mentions: readonly Mention[];
  /** Undefined for a function with errors. */
  readonly analyses: FunctionAnalyses | undefined;
  private known:
    { readonly context: Context | undefined; readonly passes: ReadonlySet<PassName>; readonly values: KnownValues } | undefined = undefined;

  constructor(
    private readonly document: Document,
    readonly checked: CheckedFunction,
  ) {
    const map: SourceMap = { mentions: [], debugRecords: [] };
    this.body = document.source.parseBody(checked.source, map).body;
    this.mentions = map.mentions;
    this.analyses = checked.analyses && new FunctionAnalyses(this.body);
  }

  /** In the context that the module was last solved for. Call `Document.solve` first where that must be the present one. */
  get values(): KnownValues | undefined {
    const { analyses, known } = this,
      { passes, moduleAnalysis } = this.document;
    if (analyses === undefined) return undefined;
    const context = moduleAnalysis.summaryOf(this.checked.analyses!)?.context;
    if (known !== undefined && known.context === context && known.passes === passes) return known.values;
    const examine = examinerOf(analyses, { passes, context });
    this.known = { context, passes, values: new KnownValues(analyses.solution, examine) };
    return this.known.values;
  }

  get solution(): Solution | undefined {
    return this.values?.solution;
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
