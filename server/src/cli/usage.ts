/** What all commands share: the help, the version, and the answer to a wrong call. */
import { parseArgs } from 'node:util';
import { version } from '../../../package.json';
import { SEVERITIES } from '../document/settings';
import { DEFAULT_PASSES, PASS_NAMES } from '../passes/finding';
import { ExitCode, complain, write } from './terminal';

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

export class UsageError extends Error {}

const EVERYWHERE = { help: { type: 'boolean', short: 'h' }, version: { type: 'boolean', short: 'v' } } as const;

/** `run` gets the arguments, starting with the name of the command. */
export async function runCommand(run: (args: string[]) => Promise<void> | void): Promise<void> {
  // Left to end by itself, Node would first take the heap apart.
  process.on('beforeExit', () => process.exit());
  try {
    const args = process.argv.slice(2),
      { values: asked } = parseArgs({ args, options: EVERYWHERE, strict: false });
    if (asked.help || asked.version) write('stdout', asked.help ? HELP : `irlens ${version}\n`);
    else await run(args);
  } catch (thrown) {
    const error = thrown as NodeJS.ErrnoException,
      isUsage = error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS');
    complain(isUsage ? `${error.message}\nRun irlens --help for the usage.` : `internal error: ${error.stack}`, ExitCode.Failed);
  }
}
