import fs from 'node:fs';

/** The sections of the fixture: a verdict, and the modules that have it. */
export const VERDICTS = fs
  .readFileSync('test/fixtures/verdicts.txt', 'utf8')
  .split(/^\[/m)
  .slice(1)
  .map(section => {
    const [heading, ...modules] = section.trim().split(/\r?\n/),
      verdict = heading.slice(0, -1);
    return { verdict, isValid: verdict.startsWith('valid'), modules };
  });
