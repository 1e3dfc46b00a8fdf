/** Describes rules in the words of the installed manual, so that each is described once. */
import { existsSync, readFileSync } from 'node:fs';
import { entryFor } from '../lsp/diagnostics';

export interface ManualEntry {
  readonly code: string;
  /** The first sentence and the first paragraph, as plain text. */
  readonly sentence: string;
  readonly paragraph: string;
  readonly markdown: string;
}

/** For the codes that share one entry with their whole group. */
const GROUPS: Record<string, string | undefined> = {
  syntax: 'The text cannot be read as LLVM IR. The message says what is wrong at this place.',
  verify: "The code breaks a rule of LLVM IR, so LLVM's verifier rejects it. The message names the rule.",
  lint: 'The code is valid, but probably not what was meant. The message says why.',
};

/** The text under each heading of a page. A link keeps only its words, since it would lead nowhere from another place. */
function sectionsOf(page: URL): Map<string, string> {
  const text = readFileSync(page, 'utf8')
    .replaceAll('\r\n', '\n')
    .replace(/\[([^\]\n]+)\]\([\w./#-]+\)/g, '$1');
  const sections = text.split(/^#+ /m).map(section => {
    const [heading] = section.split('\n', 1);
    return [heading, section.slice(heading.length).trim()] as const;
  });
  return new Map(sections);
}

export function manualEntries(codes: readonly string[]): ManualEntry[] {
  const pages = new Map<string, Map<string, string>>();
  return codes.map(code => {
    const url = new URL(entryFor(code)!.href);
    if (!pages.has(url.pathname)) pages.set(url.pathname, existsSync(url) ? sectionsOf(url) : new Map());
    const entry = url.hash === '' ? undefined : pages.get(url.pathname)!.get(url.hash.slice(1));
    const markdown = entry ?? GROUPS[code.split('/')[0]] ?? `A finding of the rule ${code}.`;
    const paragraph = markdown.split('\n\n', 1)[0].replaceAll('\n', ' ').replaceAll('`', '');
    return { code, sentence: paragraph.split(/(?<=\.) /, 1)[0], paragraph, markdown };
  });
}
