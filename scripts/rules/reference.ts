/** Writes docs/rules.md. */
import fs from 'node:fs';
import type { FoldRule } from '../../server/src/passes/instcombine/rule';
import { ALL_RULES, RULE_GROUPS } from '../../server/src/passes/instcombine/table';

function entry({ name, declaration: { reason, patterns } }: FoldRule): string {
  const code = patterns === undefined ? '' : `\n\`\`\`\n${patterns.map(source => source.replace(/\s+/g, ' ')).join('\n')}\n\`\`\`\n`;
  return `### ${name}\n\n${reason[0].toUpperCase()}${reason.slice(1)}.\n${code}`;
}

export function ruleReference(): string {
  const names = ALL_RULES.map(({ name }) => name),
    repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated !== undefined) throw new Error(`two rules are called ${repeated}`);
  const sections = Object.entries(RULE_GROUPS).flatMap(([title, rules]) => [`## ${title}\n`, ...Object.values(rules).map(entry)]);
  return [fs.readFileSync('scripts/rules/introduction.md', 'utf8'), ...sections].join('\n');
}
