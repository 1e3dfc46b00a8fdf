/** How loudly each rule speaks: its own default, unless the user has set another level. */
import leven from 'leven';
import { code as quoted } from '../analysis/wording';
import { LINT_RULES } from '../lint';
import { FILECHECK_RULES } from '../lint/filecheck';
import { Effect, type Finding, PASS_NAMES, type PassName, type Rule } from '../passes/finding';
import { PIPELINE } from '../passes/pipeline';
import { PROBLEM_CODES } from '../syntax/codes';
import { RULE_LEVELS, type RuleLevel, type Settings } from './settings';

export { RULE_LEVELS, SEVERITIES } from './settings';

const GROUPS: readonly string[] = ['syntax', 'verify', 'lint', ...PASS_NAMES];

export const groupOf = (code: string): string => code.slice(0, code.indexOf('/'));
export const codeOf = ({ pass, name }: Rule): string => `${pass}/${name}`;

let known: ReadonlySet<string> | undefined;

/** Every group, and every code that a diagnostic can have. */
export const knownCodes = (): ReadonlySet<string> =>
  (known ??= new Set([
    ...GROUPS,
    ...[...LINT_RULES, ...FILECHECK_RULES].map(rule => `lint/${rule}`),
    ...PROBLEM_CODES,
    ...PIPELINE.flatMap(({ rules }) => rules.map(codeOf)),
    'sccp/constant-global',
    'sccp/uncalled',
  ]));

const LONGEST_COMPARED = 100;
const MOST_SLIPS = 3;

export function problemWithCode(code: string): string | undefined {
  if (knownCodes().has(code)) return undefined;
  const slipsTo = (other: string): number => (other.endsWith(`/${code}`) ? 0 : leven(code.slice(0, LONGEST_COMPARED), other));
  const [nearest] = [...knownCodes()].filter(other => slipsTo(other) <= MOST_SLIPS).toSorted((a, b) => slipsTo(a) - slipsTo(b));
  return `There is no rule or group ${quoted(code)}${nearest === undefined ? '' : `; did you mean ${quoted(nearest)}?`}`;
}

export function problemWithLevel(level: unknown): string | undefined {
  if (RULE_LEVELS.includes(level as RuleLevel)) return undefined;
  const written = typeof level === 'string' ? level : (JSON.stringify(level) ?? '');
  return `${quoted(written)} is not a level; the levels are ${RULE_LEVELS.join(', ')}`;
}

export const problemWithRule = (code: string, level: unknown): string | undefined => problemWithCode(code) ?? problemWithLevel(level);

export function defaultLevelOf(rule: Rule): RuleLevel {
  if (rule.level !== undefined) return rule.level;
  if (rule.effect === Effect.Canonicalises || rule.isOptional) return 'hint';
  return rule.pass === 'dse' ? 'warning' : 'information';
}

export class Levels {
  /** The passes that run: those chosen, unless all their rules are off. */
  readonly passes: ReadonlySet<PassName>;
  private readonly byRule = new Map<Rule, RuleLevel | undefined>();

  constructor(private readonly settings: Settings) {
    const named = settings.rules.flatMap(Object.keys),
      isOn = (code: string): boolean => this.setFor(code) !== 'off';
    this.passes = new Set(settings.passes.filter(pass => isOn(`${pass}/`) || named.some(code => groupOf(code) === pass && isOn(code))));
  }

  /** The level that the user has set. Within one source, a code goes before its group. */
  setFor(code: string): RuleLevel | undefined {
    for (const rules of this.settings.rules) {
      const level = rules[code] ?? rules[groupOf(code)];
      if (level !== undefined) return level;
    }
    return undefined;
  }

  /** Whether the user has set a level that may make more than a hint of what is one by default. */
  get raisesHints(): boolean {
    return this.settings.rules.flatMap(Object.values).some(level => level !== 'hint' && level !== 'off');
  }

  ofFinding({ rule, level }: Finding): RuleLevel {
    if (!this.byRule.has(rule)) this.byRule.set(rule, this.setFor(codeOf(rule)));
    return this.byRule.get(rule) ?? this.inPass(rule.pass, level ?? defaultLevelOf(rule));
  }

  /** For a finding of a pass, where no level is set for its rule. */
  inPass(pass: PassName, usual: RuleLevel): RuleLevel {
    const { testedPasses, severities } = this.settings;
    return usual === 'hint' || testedPasses.includes(pass) ? 'hint' : (severities[pass] ?? usual);
  }
}
