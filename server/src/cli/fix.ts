import { isValid, problemReports } from '../document/file-reports';
import { fixAllEdits } from '../document/fix-all';
import { completed } from '../document/steps';
import { type Edit, applyEdits, editedTexts } from '../rewrite/edit-list';
import { realPathOf } from './entries';
import type { Input } from './input';
import type { Output } from './output';
import { diffName, isOutside } from './paths';
import { replaceFile } from './replace-file';
import { ExitCode, reasonOf } from './terminal';
import { textOf } from './text-format';
import { unifiedDiff } from './unified-diff';

export interface FixOptions {
  readonly command: 'fix';
  readonly result: 'print' | 'write' | 'diff';
  readonly isColoured: boolean;
}

export function fix(input: Input, { result, isColoured }: FixOptions, output: Output): void {
  const { path, file, config, encoding, mark } = input;
  output.print(textOf(input, problemReports(file), isColoured), 'stderr');
  let edits: readonly Edit[] = [];
  if (!isValid(file)) output.complain(`${path} has errors, so it is left as it is`, ExitCode.Errors);
  // What could not be read may have turned a rule off.
  else if (config?.problems.length) output.complain(`${path} is left as it is until its irlens.json is mended`, ExitCode.Failed);
  else edits = completed(fixAllEdits(file));
  if (result === 'print') {
    // Also with errors: in a pipe, printing nothing would lose the user's text.
    output.print([mark], 'stdout', encoding);
    output.print(editedTexts(file.chunks, edits), 'stdout', encoding);
  } else if (edits.length > 0) {
    (result === 'diff' ? printDiff : write)(input, edits, output);
  }
}

function printDiff(input: Input, edits: readonly Edit[], output: Output): void {
  const { path, file, encoding, mark } = input;
  // Neither `git apply` nor `patch` changes a file through a symbolic link.
  const name = diffName(realPathOf(input), process.cwd());
  output.print([unifiedDiff(name, mark, file.chunks, edits)], 'stdout', encoding);
  if (isOutside(name))
    output.complain(`${path} is outside this folder. For a diff that applies, run irlens in a folder above the file`, ExitCode.Fine);
}

/** The file is the user's only copy, so the result is verified first. That reads again only the chunks that changed. */
function write({ path, file, encoding, mark }: Input, edits: readonly Edit[], output: Output): void {
  const original = Buffer.from(mark + file.text, encoding),
    text = applyEdits(file.chunks, edits);
  file.edit([{ text }]);
  try {
    if (!isValid(file)) throw new Error('internal error: the fixed text has errors');
    const otherLinks = replaceFile(path, original, Buffer.from(mark + text, encoding));
    if (otherLinks > 0)
      output.complain(`${path} had a hard link, and is now a file of its own: its other names keep the old text`, ExitCode.Fine);
  } catch (error) {
    output.complain(`${path} is left as it is: ${reasonOf(error)}`, ExitCode.Failed);
  }
}
