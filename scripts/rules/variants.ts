/** Expands the variants in a pattern: `[a|b]` in step with each other, `[[c|d]]` apart from those, and `name=[a|b]` for later use. */

const NAMED = /\b([a-z]+)=(\[\[.*?\]\]|\[.*?\])/;

function withNamesReplaced(source: string): string {
  const named = NAMED.exec(source);
  if (named === null) return source;
  const [definition, name, variants] = named;
  return withNamesReplaced(source.replace(definition, name).replace(new RegExp(`\\b${name}\\b`, 'g'), variants));
}

function expanded(source: string, brackets: RegExp): string[] {
  const counts = new Set([...source.matchAll(brackets)].map(([, variants]) => variants.split('|').length));
  if (counts.size > 1) throw new Error(`the variants of ${source} differ in number`);
  const [count = 1] = counts;
  return Array.from({ length: count }, (_, i) => source.replace(brackets, (_, variants: string) => variants.split('|')[i]));
}

/** The cases that one pattern stands for, each on one line. */
export const casesOf = (pattern: string): string[] =>
  expanded(withNamesReplaced(pattern), /\[\[(.*?)\]\]/g)
    .flatMap(source => expanded(source, /\[(.*?)\]/g))
    .map(source => source.replace(/\s+/g, ' '));
