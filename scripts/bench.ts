// Times the command line and the server on .ll files, beside `opt` where that is installed. A time is a median, or a single run.
// Usage: npm run bench -- [--only commands,phases,opening,cursor,long,edits,memory,dump] FILE...
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { dump } from './bench/dump';
import { phases } from './bench/phases';
import { placesIn } from './bench/places';
import { cursor, edits, long, memory, opening } from './bench/server';
import { Session } from './bench/session';
import { repeated, reportTimes, timed } from './bench/timing';

const OPT = process.env.OPT ?? 'opt-22';
const PIPELINE = '-passes=ipsccp,function(instcombine<no-verify-fixpoint>,dse)';
const SERVER_PARTS = { opening, cursor, long, edits, memory, dump };
const PARTS = ['commands', 'phases', ...Object.keys(SERVER_PARTS)];

async function benchCommands(file: string): Promise<void> {
  const commands: Record<string, string[]> = {
    'node, doing nothing': [process.execPath, '-e', '0'],
    'irlens check': [process.execPath, 'dist/irlens.js', 'check'],
    'irlens check, the lints alone': [
      process.execPath,
      'dist/irlens.js',
      'check',
      ...['dse', 'instcombine', 'sccp'].map(pass => `--rule=${pass}=off`),
    ],
    'irlens fix, mem2reg alone': [process.execPath, 'dist/irlens.js', 'fix', '--passes=mem2reg'],
    'irlens fix': [process.execPath, 'dist/irlens.js', 'fix'],
    'opt, verifying': [OPT, '-disable-output', '-passes=verify'],
    'opt, ipsccp': [OPT, '-disable-output', '-passes=ipsccp'],
    'opt, mem2reg, printing': [OPT, '-S', '-passes=mem2reg'],
    'opt, three passes': [OPT, '-disable-output', PIPELINE],
    'opt, three passes, printing': [OPT, '-S', PIPELINE],
  };
  for (const [what, [command, ...args]] of Object.entries(commands)) {
    if (spawnSync(command, ['--version']).error === undefined)
      reportTimes(what, await repeated(3, () => timed(() => spawnSync(command, [...args, file], { stdio: 'ignore' }))));
  }
}

async function benchServer(file: string, parts: readonly string[]): Promise<void> {
  const text = fs.readFileSync(file, 'utf8'),
    places = placesIn(text);
  // A server for each part, so that none inherits another's garbage.
  for (const [, part] of Object.entries(SERVER_PARTS).filter(([name]) => parts.includes(name))) {
    const session = await Session.start();
    try {
      if (part !== opening) await session.editor.open(text).then(() => session.settled());
      await part(session, places, text);
    } finally {
      session.editor.stop();
      for (const fault of session.editor.log) console.error(fault);
    }
  }
}

async function main(): Promise<void> {
  const { values, positionals: files } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true }),
    parts = values.only?.split(',') ?? PARTS;
  if (files.length === 0 || !parts.every(part => PARTS.includes(part))) {
    console.error(`Usage: npm run bench -- [--only ${PARTS.join(',')}] FILE...`);
    process.exit(2);
  }
  for (const file of files) {
    console.log(`${file}, ${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);
    if (parts.includes('commands')) await benchCommands(file);
    if (parts.includes('phases')) phases(file);
    await benchServer(file, parts);
  }
}

void main();
