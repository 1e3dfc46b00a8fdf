import { Disposable, StatusBarAlignment, window, workspace } from 'vscode';
import type { StatusParams } from '../../server/src/lsp/custom-messages';
import { statusText } from './status-text';

/** The counts for the whole of the active file, which in a large one are more than the Problems list holds. */
export class StatusItem {
  private readonly item = window.createStatusBarItem('irlens.status', StatusBarAlignment.Left);
  private readonly statuses = new Map<string, StatusParams>();
  private readonly disposable = Disposable.from(
    this.item,
    window.onDidChangeActiveTextEditor(() => this.render()),
    workspace.onDidCloseTextDocument(({ uri }) => {
      this.statuses.delete(uri.toString());
      this.render();
    }),
  );

  constructor(private readonly language: string) {
    this.item.name = 'irlens';
    this.item.command = 'workbench.actions.view.problems';
  }

  update(status: StatusParams): void {
    this.statuses.set(status.uri, status);
    this.render();
  }

  dispose(): void {
    this.disposable.dispose();
  }

  private render(): void {
    const document = window.activeTextEditor?.document;
    const status = document?.languageId === this.language ? this.statuses.get(document.uri.toString()) : undefined;
    if (status === undefined) return this.item.hide();
    Object.assign(this.item, statusText(status)).show();
  }
}
