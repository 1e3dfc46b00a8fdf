/** The `check` and `fix` commands, from their arguments to a task. */
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { isMainThread, workerData } from 'node:worker_threads';
import { problemWithRule } from '../document/levels';
import { DEFAULT_SETTINGS, type RuleLevel, SEVERITIES, type Settings } from '../document/settings';
import { DEFAULT_PASSES, PASS_NAMES } from '../passes/finding';
import { type CheckOptions, FORMATS } from './check';
import { withConfigs } from './configs';
import { isRunElsewhere } from './engine';
import { distinct, entriesAt, largestSize } from './entries';
import type { FixOptions } from './fix';
import { runTask } from './run';
import type { Task } from './task';
import { hasColours } from './terminal';
import { serve, threadCount } from './threads';
import { UsageError, runCommand } from './usage';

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
  if (args.length === 0) throw new UsageError('a command is needed');
  // The launcher has sent `lsp` elsewhere.
  const command = oneOf(['check', 'fix', 'lsp'], 'a command', args.shift()!) as keyof typeof OPTIONS;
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

if (isMainThread) void runCommand(run);
else serve(workerData);
