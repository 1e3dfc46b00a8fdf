// Runs one command's phases on a file several times in this process, and prints the times of each run as JSON.
import { readFileSync } from 'node:fs';
import { prepareFor } from '../../server/src/cli/engine';
import { finalReports } from '../../server/src/document/file-reports';
import { ModuleRewriter } from '../../server/src/document/module-rewriter';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { TextFile } from '../../server/src/document/text-file';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { KEYWORDS } from '../../server/src/syntax/keywords';
import { Scanner, Token } from '../../server/src/syntax/scanner';
import { WordTable } from '../../server/src/syntax/words';

export type PhaseTimes = Record<string, number>;

const RUNS = 4;
const [command, path] = process.argv.slice(2);

function tokenise(text: string): void {
  const scanner = new Scanner(new WordTable(KEYWORDS), new WordTable(), 'utf8');
  scanner.load(text);
  for (scanner.seek(0); !scanner.at(Token.End);) scanner.next();
}

function run(): PhaseTimes {
  const times: PhaseTimes = {};
  const phase = <Result>(name: string, work: () => Result): Result => {
    const start = performance.now(),
      result = work();
    times[name] = performance.now() - start;
    return result;
  };
  const text = phase('reading the file', () => readFileSync(path).toString());
  prepareFor(text.length);
  if (command === 'tokenise') {
    phase('tokens alone', () => tokenise(text));
    return times;
  }
  const options = { settings: DEFAULT_SETTINGS, isFixedInPlace: command === 'fix', onFault: console.error };
  const file = phase('declarations and metadata', () => new TextFile(text, options)),
    [document] = file.documents();
  phase('bodies and verifier', () => document.checkAll());
  phase('solving the module', () => document.solve());
  if (command === 'check') {
    phase('lints, passes and messages', () => [...finalReports(file, 'information')]);
  } else {
    const rewriter = new ModuleRewriter(document);
    phase('lints and rewriting', () => completed(rewriter.fixEverything()));
    phase('making the text', () => Buffer.from(applyEdits(file.chunks, completed(rewriter.finish()))));
  }
  return times;
}

console.log(JSON.stringify(Array.from({ length: RUNS }, run)));
