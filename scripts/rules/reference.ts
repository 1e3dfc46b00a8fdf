/** Writes docs/rules.md. Each example is run, so the page shows what irlens really says and does. */
import fs from 'node:fs';
import type { FoldRule } from '../../server/src/passes/instcombine/rule';
import { ALL_RULES, RULE_GROUPS } from '../../server/src/passes/instcombine/all-rules';
import { quickFixOf } from './documents';
import { moduleOf } from './example';

const block = (language: string, text: string): string => `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;

function entry({ name, level, declaration: { reason, patterns, example } }: FoldRule): string {
  const before = moduleOf(example),
    fix = quickFixOf(name, before);
  if (fix === undefined) throw new Error(`the example of ${name} does not get its finding:\n${before}`);
  const paragraphs = [
    `### ${name}`,
    `${reason[0].toUpperCase()}${reason.slice(1)}. Default level: ${level}.`,
    block('llvm', before),
    `> ${fix.message}`,
    block('llvm', fix.after),
    ...(patterns === undefined ? [] : ['Patterns:', block('', patterns.map(source => source.replace(/\s+/g, ' ')).join('\n'))]),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

export function ruleReference(): string {
  const names = ALL_RULES.map(({ name }) => name),
    repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated !== undefined) throw new Error(`two rules are called ${repeated}`);
  const sections = Object.entries(RULE_GROUPS).flatMap(([title, rules]) => [`## ${title}\n`, ...Object.values(rules).map(entry)]);
  return [fs.readFileSync('scripts/rules/introduction.md', 'utf8'), ...sections].join('\n');
}
