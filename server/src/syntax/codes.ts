/** The code of everything that reading and verifying can report. `Problem` takes no other, so the list cannot go stale. */

// prettier-ignore
export const PROBLEM_CODES = [
  'syntax/expected', 'syntax/name', 'syntax/number', 'syntax/old-form', 'syntax/order', 'syntax/too-deep', 'syntax/unclosed-comment',
  'syntax/unclosed-function', 'syntax/unclosed-string', 'syntax/missing-type', 'syntax/named-constant', 'syntax/unknown-word',
  'syntax/unquoted-name',

  'verify/address-space', 'verify/alignment', 'verify/arguments', 'verify/attribute', 'verify/call', 'verify/constant-type',
  'verify/data-layout', 'verify/debug-record', 'verify/dominance', 'verify/duplicate', 'verify/empty-function', 'verify/entry-block',
  'verify/exception', 'verify/function', 'verify/global', 'verify/index', 'verify/inexact-float', 'verify/inline-asm',
  'verify/intrinsic', 'verify/linkage', 'verify/memory', 'verify/metadata', 'verify/metadata-field', 'verify/missing-terminator',
  'verify/musttail', 'verify/numbering', 'verify/operand', 'verify/phi', 'verify/type', 'verify/type-mismatch',
  'verify/undefined-block', 'verify/undefined-comdat', 'verify/undefined-global', 'verify/undefined-metadata', 'verify/undefined-type',
  'verify/undefined-value', 'verify/use-list', 'verify/version', 'verify/void-name',

  'lint/filecheck', 'lint/filecheck-label', 'lint/filecheck-pattern', 'lint/filecheck-prefix', 'lint/foreign-metadata', 'lint/old-form', 'lint/unknown-rule',
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];
