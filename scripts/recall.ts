// Of what `opt` removes from each function of the .ll files in a folder, how much does `irlens fix` remove?
// Usage: npm run recall -- dse|sccp|instcombine|all|memory FOLDER_OR_FILE...
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const OPT = process.env.OPT ?? 'opt-22';
const INSTCOMBINE = 'instcombine<no-verify-fixpoint>';
const INSTRUCTIONS = /^ {2}(?!unreachable)[%a-z]/gm;

const COMPARISONS: Record<string, { passes: string; pipeline: string; counts: Record<string, RegExp> }> = {
  dse: {
    passes: 'dse',
    pipeline: 'function(dse)',
    counts: { writes: /^ {2}(?:store |.*call .*@(?:llvm\.mem|llvm\.masked\.store|mem[scm]|strn?c[pa]))/gm },
  },
  sccp: { passes: 'sccp', pipeline: 'ipsccp<no-func-spec>', counts: { instructions: INSTRUCTIONS } },
  instcombine: { passes: 'instcombine', pipeline: `function(${INSTCOMBINE})`, counts: { instructions: INSTRUCTIONS } },
  all: { passes: 'dse,instcombine,sccp', pipeline: `ipsccp,function(${INSTCOMBINE},dse)`, counts: { instructions: INSTRUCTIONS } },
  // What only promoting the allocas lets `opt` see.
  memory: {
    passes: 'sccp',
    pipeline: 'function(sroa),ipsccp<no-func-spec>',
    counts: { 'conditional branches': /^ {2}(?:br i1|switch) /gm, 'variable results': /^ {2}ret .* %[^ ]+(?:, !.*)?$/gm },
  },
};

function output(command: string, args: string[], input: string): string | undefined {
  const { status, stdout } = spawnSync(command, args, { input, encoding: 'latin1', maxBuffer: 2 ** 29 - 100 });
  return status === 0 ? stdout : undefined;
}

/** The bodies by name, less unreachable blocks and unused values, for which neither side earns credit. */
function bodiesAfter(pipeline: string[], text: string | undefined): Map<string, string> | undefined {
  const printed = text && output(OPT, ['-S', `-passes=${[...pipeline, 'function(unreachableblockelim,dce)'].join(',')}`], text);
  return printed === undefined
    ? undefined
    : new Map([...printed.matchAll(/^define .*?@("[^"]*"|[^(]+)\(.*\n([^]*?)^}/gm)].map(([, name, body]) => [name, body]));
}

const [choice, ...roots] = process.argv.slice(2),
  comparison = COMPARISONS[choice];
if (comparison === undefined || roots.length === 0)
  throw new Error(`usage: recall.ts ${Object.keys(COMPARISONS).join('|')} FOLDER_OR_FILE...`);
const files = roots.flatMap(root =>
  fs.statSync(root).isFile()
    ? [root]
    : fs
        .readdirSync(root, { recursive: true, encoding: 'utf8' })
        .filter(name => name.endsWith('.ll'))
        .map(name => path.join(root, name)),
);
const totals = Object.entries(comparison.counts).map(([what, pattern]) => ({ what, pattern, theirs: 0, matched: 0, beyond: 0 }));

for (const file of files) {
  // `opt` passes over a function that is marked so.
  const text = fs.readFileSync(file, 'latin1').replace(/^attributes .*/gm, line => line.replace(' optnone', ''));
  const before = bodiesAfter([], text),
    theirs = before && bodiesAfter([comparison.pipeline], text);
  if (before === undefined || theirs === undefined) continue;
  const ours = bodiesAfter([], output(process.execPath, ['dist/irlens.js', 'fix', '--passes', comparison.passes, '-'], text));
  if (ours === undefined) console.log(`${file}: irlens gave no valid result`);
  for (const [name, body] of before) {
    // `opt` empties a function that is never called, which an editor must not.
    if (theirs.get(name)?.search(INSTRUCTIONS) === -1) continue;
    for (const total of totals) {
      const removedBy = (side: Map<string, string> | undefined): number =>
        Math.max(0, (body.match(total.pattern)?.length ?? 0) - ((side?.get(name) ?? body).match(total.pattern)?.length ?? 0));
      total.theirs += removedBy(theirs);
      total.matched += Math.min(removedBy(theirs), removedBy(ours));
      total.beyond += Math.max(0, removedBy(ours) - removedBy(theirs));
    }
  }
}

for (const { what, theirs, matched, beyond } of totals)
  console.log(`${what}: ${((100 * matched) / theirs).toFixed(1)}% of the ${theirs} that opt removes, and ${beyond} more`);
