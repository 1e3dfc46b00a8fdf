import type { PackedTable } from './packed';

/** `npm run build` writes compiled.js from the patterns in ../folds. */
export const TABLE: PackedTable;
