import type { StatusParams } from '../../server/src/lsp/custom-messages';

const counted = (count: number, noun: string): string => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

const PASSES = {
  on: undefined,
  off: { text: 'passes off', tooltip: 'The passes are turned off in the settings.' },
  waiting: { text: 'save to update', tooltip: 'The findings that still hold are shown. New ones come when you save.' },
};

/** Errors and findings are what the Problems list shows. It leaves out hints, so they are counted apart. */
export function statusText({ errors, warnings, information, hints, shown, isBusy, passes, version }: StatusParams): {
  text: string;
  tooltip: string;
} {
  const findings = warnings + information,
    state = PASSES[passes];
  const counts = [
    counted(errors, 'error'),
    (passes !== 'off' || findings > 0) && counted(findings, 'finding'),
    hints > 0 && counted(hints, 'hint'),
  ];
  const parts = [counts.filter(Boolean).join(', '), state?.text, version];
  const sentences = [
    findings > 0 && `The findings are ${counted(warnings, 'warning')} and ${information.toLocaleString('en')} for information.`,
    hints > 0 && 'Hints are marked with dots in the text, and are not in the Problems list.',
    shown < errors + findings && `The Problems list has the ${shown} nearest to the view. Scroll to see others.`,
    state?.tooltip,
    version && `The file is read as ${version}. The setting irlens.llvmVersion overrides that.`,
    'Click to show the Problems list.',
  ];
  return {
    text: `${isBusy ? '$(sync~spin) ' : ''}irlens: ${parts.filter(Boolean).join(' · ')}`,
    tooltip: sentences.filter(Boolean).join('\n'),
  };
}
