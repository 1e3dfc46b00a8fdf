/** What the line above a section of a pass dump says. */
import type { Section } from '../../document/section';

export interface Banner {
  /** Whether the section shows the IR that `pass` was given, and not what it made. */
  readonly isBefore: boolean;
  readonly pass: string;
  /** What the pass ran on, such as `sum` or `loop %body in function sum`; or empty. */
  readonly unit: string;
}

const BANNER = /\*\*\* IR Dump (Before|After) (.+?)(?: on (.+?))? \*\*\*/;
/** A pass's template arguments say nothing to a reader. */
const TEMPLATE_ARGUMENTS = /<.*>/;

export function bannerOf({ heading }: Section): Banner | undefined {
  const [, when, pass, unit = ''] = BANNER.exec(heading) ?? [];
  return when === undefined ? undefined : { isBefore: when === 'Before', pass: pass.replace(TEMPLATE_ARGUMENTS, ''), unit };
}

/** As in "@sum after SROAPass". */
export function stageOf(section: Section): string {
  const banner = bannerOf(section);
  if (banner !== undefined) return `${banner.isBefore ? 'before' : 'after'} ${banner.pass}`;
  return section.firstLine === 0 || section.heading !== '' ? 'at the start' : 'at the end';
}
