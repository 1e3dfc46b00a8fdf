import { DEFAULT_PASSES, type PassName } from '../passes/finding';

export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;
export const RULE_LEVELS = [...SEVERITIES, 'off'] as const;
const TRIGGERS = ['onSave', 'onType', 'off'] as const;

export type Severity = (typeof SEVERITIES)[number];
export type RuleLevel = (typeof RULE_LEVELS)[number];
/** By a code such as `dse/no-op`, or by a group such as `dse`. */
export type RuleLevels = Readonly<Record<string, RuleLevel | undefined>>;

export interface Settings {
  readonly trigger: (typeof TRIGGERS)[number];
  /** The passes that were chosen. `rules` may turn some of them off. */
  readonly passes: readonly PassName[];
  /** How a pass's findings are shown, other than its hints. */
  readonly severities: Readonly<Partial<Record<PassName, Severity>>>;
  /** The strongest source comes first. */
  readonly rules: readonly RuleLevels[];
  /** The passes that the file is a test of. Its code can be optimised on purpose, so their findings are hints. */
  readonly testedPasses: readonly PassName[];
  /** The major version of LLVM that the file is for, where the user has said so. */
  readonly llvmVersion?: number;
}

export const DEFAULT_SETTINGS: Settings = { trigger: 'onSave', passes: DEFAULT_PASSES, severities: {}, rules: [], testedPasses: [] };

export const settingsWithOnly = (passes: readonly PassName[]): Settings => ({ ...DEFAULT_SETTINGS, passes });

/** At these values, `irlens.PASS.severity` leaves each rule at its own level. */
const USUAL_SEVERITIES = { dse: 'warning', instcombine: 'information', sccp: 'information' } as const;

const memberOf = (object: unknown, key: string): unknown => (object as Record<string, unknown> | null | undefined)?.[key];

const oneOf = <Choice>(choices: readonly Choice[], value: unknown): Choice | undefined => choices.find(choice => choice === value);

/** The entries of `irlens.rules`, as the user wrote them. */
export const ruleEntriesIn = (section: unknown): [code: string, level: unknown][] => Object.entries(memberOf(section, 'rules') ?? {});

/** Reads the `irlens` section of an editor's configuration. What is missing or invalid takes its default. */
export function readSettings(section: unknown): Settings {
  const passes: PassName[] = [],
    severities: Partial<Record<PassName, Severity>> = {};
  for (const pass of DEFAULT_PASSES) {
    const level = oneOf(RULE_LEVELS, memberOf(memberOf(section, pass), 'severity'));
    if (level === 'off') continue;
    passes.push(pass);
    if (level !== USUAL_SEVERITIES[pass]) severities[pass] = level;
  }
  const version = memberOf(section, 'llvmVersion');
  return {
    ...DEFAULT_SETTINGS,
    trigger: oneOf(TRIGGERS, memberOf(memberOf(section, 'analysis'), 'trigger')) ?? DEFAULT_SETTINGS.trigger,
    passes,
    severities,
    rules: [Object.fromEntries(ruleEntriesIn(section).map(([code, level]) => [code, oneOf(RULE_LEVELS, level)]))],
    llvmVersion: Number.isInteger(version) && Number(version) > 0 ? Number(version) : undefined,
  };
}
