/** Every pass, in the order in which fix-all runs them. */
import { zeroAllocations } from './dse/calloc';
import { mergeStores } from './dse/partial';
import { eliminateDeadStores } from './dse/pass';
import type { Pass } from './finding';
import { combineInstructions } from './instcombine/pass';
import { propagateConstants } from './sccp/pass';

/**
 * Constants first, since they open the way for folds, and both for dead stores. Narrow stores are merged into a wide one
 * before that is found dead: one store is better than several.
 */
export const PIPELINE: readonly Pass[] = [propagateConstants, combineInstructions, mergeStores, eliminateDeadStores, zeroAllocations];
