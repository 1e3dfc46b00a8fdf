/** Writes docs/rules.md. */
import fs from 'node:fs';
import { Effect } from '../../server/src/passes/finding';
import { CODED_RULES } from '../../server/src/passes/instcombine/coded';
import { INTEGER_RULES } from '../../server/src/passes/instcombine/integers';
import { RULE_GROUPS } from '../../server/src/passes/instcombine/rules';

interface Entry {
  readonly name: string;
  readonly reason: string;
  readonly effect: Effect;
  readonly cases?: readonly string[];
}

const NOTES: Record<Effect, string> = {
  [Effect.Removes]: ' Shown faded.',
  [Effect.Simplifies]: '',
  [Effect.Canonicalises]: ' Shown as a hint.',
  [Effect.Warns]: ' Shown as a warning.',
};

function entry({ name, reason, effect, cases }: Entry): string {
  const code = cases === undefined ? '' : `\n\`\`\`\n${cases.map(source => source.replace(/\s+/g, ' ')).join('\n')}\n\`\`\`\n`;
  return `### ${name}\n\n${reason[0].toUpperCase()}${reason.slice(1)}.${NOTES[effect]}\n${code}`;
}

export function ruleReference(): string {
  const groups: Record<string, readonly Entry[]> = {
    ...RULE_GROUPS,
    'Integer folds written as code': INTEGER_RULES,
    'Other folds written as code': CODED_RULES,
  };
  const names = Object.values(groups)
      .flat()
      .map(({ name }) => name),
    repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated !== undefined) throw new Error(`two rules are called ${repeated}`);
  const sections = Object.entries(groups).flatMap(([title, entries]) => [`## ${title}\n`, ...entries.map(entry)]);
  return [fs.readFileSync('scripts/rules/introduction.md', 'utf8'), ...sections].join('\n');
}
