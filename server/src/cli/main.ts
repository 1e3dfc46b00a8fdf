import { join } from 'node:path';
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { version } from '../../../package.json';
import { type Settings, settingsWithOnly } from '../document/settings';
import { SERVER_FLAG } from '../lsp/v8-flags';
import { DEFAULT_PASSES, PASS_NAMES } from '../passes/finding';
import { FORMATS, check } from './check';
import { isRunElsewhere } from './engine';
import { fix } from './fix';
import { entriesAt, inputsOf } from './inputs';
import { ExitCode, complain } from './terminal';

const HELP = `irlens shows what the optimiser knows about LLVM IR.

Usage:
  irlens check [--passes LIST] [--format text|json|sarif] [--deny-findings] PATH...
  irlens fix   [--passes LIST] [--write | --diff] PATH...
  irlens lsp   [--stdio]

Commands:
  check   Print errors and findings.
  fix     Apply fixes until none is left, and print the text.
  lsp     Run the language server on standard input and output.

Options:
  --passes LIST     Some of ${PASS_NAMES.join(', ')}, with commas between. The default is all.
  --format FORMAT   How check prints. The default is text.
  --deny-findings   Exit with 1 on findings too.
  --write           Change the files in place.
  --diff            Print a unified diff.
  -h, --help        Print this help.
  -v, --version     Print the version.

A PATH is a file, a folder to search for .ll files, or - for standard input.
The exit code is 0 without errors, 1 with errors, and 2 for a wrong call or an unreadable file.
`;

class UsageError extends Error {}

const COMMON = { help: { type: 'boolean', short: 'h' }, version: { type: 'boolean', short: 'v' } } as const;
const PASSES = { passes: { type: 'string', default: DEFAULT_PASSES.join(',') } } as const;

const OPTIONS = {
  check: { ...PASSES, format: { type: 'string', default: 'text' }, 'deny-findings': { type: 'boolean' } },
  fix: { ...PASSES, write: { type: 'boolean' }, diff: { type: 'boolean' } },
  // The protocol library reads `--clientProcessId` by itself.
  lsp: { stdio: { type: 'boolean' }, clientProcessId: { type: 'string' } },
} satisfies Record<string, ParseArgsConfig['options']>;

function oneOf<Choice extends string>(choices: readonly Choice[], what: string, given: string): Choice {
  if (!choices.includes(given as Choice)) throw new UsageError(`'${given}' is not ${what}; choose from ${choices.join(', ')}`);
  return given as Choice;
}

const settingsFor = (list: string): Settings => settingsWithOnly(list.split(',').map(name => oneOf(PASS_NAMES, 'a pass', name.trim())));

async function run(args: string[]): Promise<void> {
  const { values: asked } = parseArgs({ args, options: COMMON, strict: false });
  if (asked.help || asked.version) return void process.stdout.write(asked.help ? HELP : `irlens ${version}\n`);
  if (args.length === 0) throw new UsageError('a command is needed');
  const command = oneOf(['check', 'fix', 'lsp'], 'a command', args.shift()!);
  if (command === 'lsp') {
    parseArgs({ args, options: OPTIONS.lsp });
    process.getBuiltinModule('node:v8').setFlagsFromString(SERVER_FLAG);
    // A bundle of its own, so that the other commands do not pay for loading it.
    return void require(join(__dirname, 'server.js'));
  }
  const { values, positionals: paths } = parseArgs({
    args,
    options: OPTIONS[command] as typeof OPTIONS.check & typeof OPTIONS.fix,
    allowPositionals: true,
  });
  if (paths.length === 0) throw new UsageError(`${command} needs a file, a folder or -`);
  if (values.write && values.diff) throw new UsageError('--write and --diff do not go together');
  if (values.write && paths.includes('-')) throw new UsageError('--write cannot change standard input');
  const entries = paths.flatMap(path => entriesAt(path)),
    inputs = inputsOf(entries, settingsFor(values.passes));
  if (isRunElsewhere(entries.reduce((most, { size }) => Math.max(most, size), 0))) return;
  if (command === 'check') return check(inputs, oneOf(FORMATS, 'a format', values.format), values['deny-findings'] ?? false);
  await fix(inputs, values.write ? 'write' : values.diff ? 'diff' : 'print');
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may stop early.
  if (error.code !== 'EPIPE') complain(`cannot write the output: ${error.message}`, ExitCode.Failed);
  process.exit();
});

// Left to end by itself, Node would first take the heap apart.
process.on('beforeExit', () => process.exit());

run(process.argv.slice(2)).catch((error: NodeJS.ErrnoException) => {
  const isUsage = error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS');
  complain(isUsage ? `${error.message}\nRun irlens --help for the usage.` : `internal error: ${error.stack}`, ExitCode.Failed);
});
