import type { Formula } from './formula';
import type { PackedTable } from './packed';

/** `npm run build` writes compiled.js from the patterns in ../folds. */
export const TABLE: PackedTable;

/** Those of all cases, which name them by their places. */
export function allFormulas(): readonly Formula[];
