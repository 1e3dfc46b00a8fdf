import type { DataLayout } from '../ir/data-layout';
import type { FunctionBody } from '../ir/module';
import { Dominators } from './dominators';
import { Uses } from './uses';

/** The analyses of one function that several passes share, each made when it is first asked for. */
export class FunctionAnalyses {
  private cachedDominators: Dominators | undefined = undefined;
  private cachedUses: Uses | undefined = undefined;

  constructor(readonly body: FunctionBody) {}

  get layout(): DataLayout {
    return this.body.module.layout;
  }

  get dominators(): Dominators {
    return this.cachedDominators ??= new Dominators(this.body);
  }

  /** The rewriter keeps these up to date. */
  get uses(): Uses {
    return this.cachedUses ??= new Uses(this.body);
  }

  forgetControlFlow(): void {
    this.cachedDominators = undefined;
  }
}
