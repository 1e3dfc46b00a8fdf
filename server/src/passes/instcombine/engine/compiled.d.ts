import type { PackedTable } from './table';

/** `npm run build` writes compiled.js from the declarations in ../rules. */
export const TABLE: PackedTable;
