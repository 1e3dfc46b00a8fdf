/** Every pass, in the order in which fix-all runs them. */
import { zeroAllocations } from './dse/calloc';
import { mergeStores } from './dse/partial';
import { eliminateDeadStores } from './dse/pass';
import type { Pass } from './finding';
import { combineInstructions } from './instcombine/pass';
import { promoteAllocas } from './mem2reg/pass';
import { propagateConstants } from './sccp/pass';
import { simplifyControlFlow } from './simplifycfg/pass';

/**
 * Promotion is first, while every store that a debugger should see is still there. Constants come next, since they open the
 * way for folds, and both for dead stores. Narrow stores are merged into a wide one before that is found dead: one store
 * is better than several. The blocks that all this has emptied go last.
 */
export const PIPELINE: readonly Pass[] = [
  promoteAllocas,
  propagateConstants,
  combineInstructions,
  mergeStores,
  eliminateDeadStores,
  zeroAllocations,
  simplifyControlFlow,
];
