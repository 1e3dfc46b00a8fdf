import type { FoldRule } from '../fold';

export const INTEGER_RULES: readonly FoldRule[] = [];
