/** A large fix-all or format reaches the editor as one long edit, in which the cursor would lose its place. */
import {
  type Disposable,
  Selection,
  type TextDocumentChangeEvent,
  type TextEdit,
  TextEditorRevealType,
  type Uri,
  window,
  workspace,
} from 'vscode';
import { movedLine } from './moved-line';

/** VS Code joins this many edits into one. */
const JOINED_EDITS = 1000;
const LEAST_LINES_OF_LONG_EDIT = 100;

const isLong = ({ range }: Pick<TextEdit, 'range'>): boolean => range.end.line - range.start.line >= LEAST_LINES_OF_LONG_EDIT;
const linesOf = (text: string): string[] => text.split(/\r?\n/);
const indentOf = (line: string): number => line.length - line.trimStart().length;

export class CursorKeeper {
  private waiting: Disposable | undefined = undefined;

  /** Call this with edits that the editor may be about to apply. */
  expect(uri: Uri, edits: readonly TextEdit[]): void {
    const editor = window.activeTextEditor;
    if (editor?.document.uri.toString() !== uri.toString() || (edits.length < JOINED_EDITS && !edits.some(isLong))) return;
    const text = editor.document.getText();
    this.dispose();
    // The editor tells of the new text before it tells of the new selection.
    this.waiting = workspace.onDidChangeTextDocument(({ document, contentChanges }: TextDocumentChangeEvent) => {
      if (document !== editor.document || contentChanges.length === 0) return;
      this.dispose();
      const cursor = editor.selection.active;
      if (!contentChanges.some(change => isLong(change) && change.range.contains(cursor))) return;
      const before = linesOf(text),
        after = linesOf(document.getText());
      const line = movedLine(before, after, cursor.line);
      const character = Math.max(0, cursor.character + indentOf(after[line]) - indentOf(before[cursor.line]));
      editor.selection = new Selection(line, character, line, character);
      editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
    });
  }

  dispose(): void {
    this.waiting?.dispose();
    this.waiting = undefined;
  }
}
