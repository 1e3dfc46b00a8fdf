import { accessSync, constants } from 'node:fs';
import { editsFor } from '../ide/fixes';
import { allReports, errorCount } from '../document/reports';
import { applyEdits, editedTexts } from '../rewrite/edit-list';
import { type Input, reasonOf } from './inputs';
import { print } from './output';
import { ExitCode, clearProgress, complain } from './terminal';
import { textOf } from './text-format';
import { unifiedDiff } from './unified-diff';

export async function fix(inputs: Iterable<Input>, output: 'print' | 'write' | 'diff'): Promise<void> {
  for (const input of inputs) {
    const { path, document, encoding, mark } = input,
      { chunks } = document.source;
    document.checkAll();
    print(textOf(input, allReports(document), process.stderr), process.stderr);
    const hasErrors = errorCount(document) > 0,
      edits = hasErrors ? [] : editsFor(document, { scope: 'document' });
    clearProgress();
    if (hasErrors) complain(`${path} has errors, so it is left as it is`, ExitCode.Errors);
    if (output === 'print') {
      // Also with errors: in a pipe, printing nothing would lose the user's text.
      process.stdout.write(mark, encoding);
      print(editedTexts(chunks, edits), process.stdout, encoding);
    } else if (edits.length === 0) {
      continue;
    } else if (output === 'diff') {
      process.stdout.write(unifiedDiff(path, mark, chunks, edits), encoding);
    } else {
      await write(input, applyEdits(chunks, edits));
    }
  }
}

/** The file is the user's only copy, so the result is verified first. That reads again only the chunks that changed. */
async function write({ path, document, encoding, mark }: Input, text: string): Promise<void> {
  document.edit([{ text }]);
  document.checkAll();
  if (errorCount(document) > 0)
    return complain(`${path}: internal error: the fixed text has errors, so the file is left as it is`, ExitCode.Failed);
  try {
    // Renaming over a file takes no notice of its being read-only.
    accessSync(path, constants.W_OK);
    // Loaded only here, since it costs every other call several milliseconds.
    (await import('write-file-atomic')).default.sync(path, mark + text, encoding);
  } catch (error) {
    complain(`${path}: ${reasonOf(error)}`, ExitCode.Failed);
  }
}
