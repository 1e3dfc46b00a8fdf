import { PASS_NAMES, type PassName } from '../passes/finding';

const TRIGGERS = ['onSave', 'onType', 'off'] as const;
const SEVERITIES = ['warning', 'information', 'hint', 'off'] as const;

type Trigger = (typeof TRIGGERS)[number];
type PassSeverity = (typeof SEVERITIES)[number];

export interface Settings {
  readonly trigger: Trigger;
  readonly severities: Readonly<Record<PassName, PassSeverity>>;
}

export const DEFAULT_SETTINGS: Settings = {
  trigger: 'onSave',
  severities: { dse: 'warning', instcombine: 'information', sccp: 'information', mem2reg: 'off', simplifycfg: 'off' },
};

/** The defaults, with every other pass turned off. */
export function settingsWithOnly(passes: readonly PassName[]): Settings {
  const severities = { ...DEFAULT_SETTINGS.severities };
  for (const pass of PASS_NAMES)
    severities[pass] = !passes.includes(pass) ? 'off' : severities[pass] === 'off' ? 'information' : severities[pass];
  return { ...DEFAULT_SETTINGS, severities };
}

export const enabledPasses = ({ severities }: Settings): Set<PassName> => new Set(PASS_NAMES.filter(pass => severities[pass] !== 'off'));

/** Reads the `irlens` section of an editor's configuration. What is missing or invalid takes its default. */
export function readSettings(section: unknown): Settings {
  const choose = <Choice>(group: string, key: string, choices: readonly Choice[], otherwise: Choice): Choice => {
    const value = (section as Record<string, Record<string, unknown> | undefined> | null | undefined)?.[group]?.[key];
    return choices.find(choice => choice === value) ?? otherwise;
  };
  const severityOf = (pass: PassName): PassSeverity => choose(pass, 'severity', SEVERITIES, DEFAULT_SETTINGS.severities[pass]);
  return {
    trigger: choose('analysis', 'trigger', TRIGGERS, DEFAULT_SETTINGS.trigger),
    severities: {
      ...DEFAULT_SETTINGS.severities,
      dse: severityOf('dse'),
      instcombine: severityOf('instcombine'),
      sccp: severityOf('sccp'),
    },
  };
}
