import { grammar } from './grammar';
import { ruleReference } from './rules/reference';

/** The files that are derived from the source, by path. `npm run generate` writes them, and a test holds them current. */
export const generatedFiles = (): Record<string, string> => ({
  'syntaxes/llvm.tmLanguage.json': `${JSON.stringify(grammar(), undefined, 2)}\n`,
  'docs/rules.md': ruleReference(),
});
