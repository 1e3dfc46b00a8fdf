import { join } from 'node:path';
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { isMainThread, workerData } from 'node:worker_threads';
import { version } from '../../../package.json';
import { problemWithRule } from '../document/levels';
import { DEFAULT_SETTINGS, type RuleLevel, SEVERITIES, type Settings } from '../document/settings';
import { SERVER_FLAG } from '../lsp/v8-flags';
import { DEFAULT_PASSES, PASS_NAMES } from '../passes/finding';
import { type CheckOptions, FORMATS } from './check';
import { withConfigs } from './configs';
import { isRunElsewhere, v8 } from './engine';
import { distinct, entriesAt, largestSize } from './entries';
import type { FixOptions } from './fix';
import { runTask } from './run';
import type { Task } from './task';
import { ExitCode, complain, hasColours, write } from './terminal';
import { serve, threadCount } from './threads';

const HELP = `irlens finds mistakes in LLVM IR, and shows what the optimiser knows about it.

Usage:
  irlens check [OPTION...] PATH...   Print errors and findings.
  irlens fix   [OPTION...] PATH...   Apply fixes until none is left, and print the text.
  irlens lsp   [--stdio]             Run the language server on standard input and output.

A PATH is a file, a folder to search for .ll files, or - for standard input.

Options of check and fix:
  --passes LIST          Some of ${PASS_NAMES.join(', ')}, with commas between.
                         The default is ${DEFAULT_PASSES.join(',')}. Lints always run.
  --rule CODE=LEVEL      Set a rule or a group to error, warning, information, hint or off.
                         It may be repeated, and wins over the nearest irlens.json.
  --llvm-version NUMBER  Read and write the IR of this LLVM. The default is what each file shows.
  --jobs COUNT           Work on so many files at once. The default suits the files and the machine.

Options of check:
  --format FORMAT        text (the default), json or sarif.
  --min-severity LEVEL   Print only this level and graver ones: ${SEVERITIES.join(', ')}.
                         The default is information, and for json hint.
  --deny-findings        Exit with 1 if a finding is printed.

Options of fix:
  --write                Change the files in place.
  --diff                 Print a diff for git apply or patch -p1.

  -h, --help             Print this help.
  -v, --version          Print the version.

The exit code is 0 without errors, 1 with errors, and 2 for a wrong call or a file that cannot be read or written.
`;

class UsageError extends Error {}

const EVERYWHERE = { help: { type: 'boolean', short: 'h' }, version: { type: 'boolean', short: 'v' } } as const;
const ON_FILES = {
  passes: { type: 'string', default: DEFAULT_PASSES.join(',') },
  rule: { type: 'string', multiple: true },
  'llvm-version': { type: 'string' },
  jobs: { type: 'string' },
} as const;

const OPTIONS = {
  check: {
    ...ON_FILES,
    format: { type: 'string', default: 'text' },
    'min-severity': { type: 'string' },
    'deny-findings': { type: 'boolean' },
  },
  fix: { ...ON_FILES, write: { type: 'boolean' }, diff: { type: 'boolean' } },
  // The protocol library reads `--clientProcessId` by itself.
  lsp: { stdio: { type: 'boolean' }, clientProcessId: { type: 'string' } },
} satisfies Record<string, ParseArgsConfig['options']>;

type FileOptions = typeof OPTIONS.check & typeof OPTIONS.fix;
type Values = ReturnType<typeof parseArgs<{ options: FileOptions }>>['values'];

function oneOf<Choice extends string>(choices: readonly Choice[], what: string, given: string): Choice {
  if (!choices.includes(given as Choice)) throw new UsageError(`'${given}' is not ${what}; choose from ${choices.join(', ')}`);
  return given as Choice;
}

function numberFrom(option: string, given: string | undefined): number | undefined {
  if (given !== undefined && !/^[1-9]\d?$/.test(given)) throw new UsageError(`${option} takes a number from 1 to 99`);
  return given === undefined ? undefined : Number(given);
}

function ruleFrom(given: string): [code: string, level: RuleLevel] {
  const [code, level, ...rest] = given.split('=');
  const problem = level === undefined || rest.length > 0 ? 'Write CODE=LEVEL, such as dse/no-op=off' : problemWithRule(code, level);
  if (problem !== undefined) throw new UsageError(`--rule ${given}: ${problem}`);
  return [code, level as RuleLevel];
}

const settingsFrom = (values: Values): Settings => ({
  ...DEFAULT_SETTINGS,
  passes: values.passes.split(',').map(name => oneOf(PASS_NAMES, 'a pass', name.trim())),
  rules: [Object.fromEntries((values.rule ?? []).map(ruleFrom))],
  llvmVersion: numberFrom('--llvm-version', values['llvm-version']),
});

function checkOptions(values: Values): CheckOptions {
  const format = oneOf(FORMATS, 'a format', values.format);
  const least = oneOf(SEVERITIES, 'a severity', values['min-severity'] ?? (format === 'json' ? 'hint' : 'information'));
  return {
    command: 'check',
    format,
    least,
    deniesFindings: values['deny-findings'] ?? false,
    isColoured: hasColours('stdout'),
  };
}

function fixOptions(values: Values, paths: readonly string[]): FixOptions {
  if (values.write && values.diff) throw new UsageError('--write and --diff do not go together');
  if (values.write && paths.includes('-')) throw new UsageError('--write cannot change standard input');
  return { command: 'fix', result: values.write ? 'write' : values.diff ? 'diff' : 'print', isColoured: hasColours('stderr') };
}

async function run(args: string[]): Promise<void> {
  const { values: asked } = parseArgs({ args, options: EVERYWHERE, strict: false });
  if (asked.help || asked.version) return write('stdout', asked.help ? HELP : `irlens ${version}\n`);
  if (args.length === 0) throw new UsageError('a command is needed');
  const command = oneOf(['check', 'fix', 'lsp'], 'a command', args.shift()!);
  if (command === 'lsp') {
    parseArgs({ args, options: OPTIONS.lsp });
    v8().setFlagsFromString(SERVER_FLAG);
    // A bundle of its own, so that the other commands do not pay for loading it.
    return void require(join(__dirname, 'server.js'));
  }
  const { values, positionals: paths } = parseArgs({ args, options: OPTIONS[command] as FileOptions, allowPositionals: true });
  if (paths.length === 0) throw new UsageError(`${command} needs a file, a folder or -`);
  const jobs = numberFrom('--jobs', values.jobs);
  const task: Task = {
    ...(command === 'check' ? checkOptions(values) : fixOptions(values, paths)),
    settings: settingsFrom(values),
  };
  const found = paths.flatMap(path => entriesAt(path)),
    entries = values.write || values.diff ? distinct(found) : found;
  if (isRunElsewhere(largestSize(entries))) return;
  await runTask(task, withConfigs(entries), Math.min(jobs ?? threadCount(entries), entries.length));
}

function main(): void {
  // Left to end by itself, Node would first take the heap apart.
  process.on('beforeExit', () => process.exit());
  run(process.argv.slice(2)).catch((error: NodeJS.ErrnoException) => {
    const isUsage = error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS');
    complain(isUsage ? `${error.message}\nRun irlens --help for the usage.` : `internal error: ${error.stack}`, ExitCode.Failed);
  });
}

if (isMainThread) main();
else serve(workerData);
