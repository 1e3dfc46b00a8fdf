import { type Disposable, TabInputText, window, workspace } from 'vscode';

/** VS Code keeps a longer text from every extension. */
const MOST_SHARED = 50 * 1024 * 1024;

/** Says, once for each file, why nothing happens in it. Such a file is no document to an extension, but it still has a tab. */
export function explainOversizedFiles(): Disposable {
  const explained = new Set<string>();
  const examineActiveTab = async (): Promise<void> => {
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    if (!(input instanceof TabInputText) || !input.uri.path.endsWith('.ll')) return;
    const key = input.uri.toString(),
      size = await workspace.fs.stat(input.uri).then(
        stat => stat.size,
        () => 0,
      );
    if (size <= MOST_SHARED || explained.has(key) || workspace.textDocuments.some(({ uri }) => uri.toString() === key)) return;
    explained.add(key);
    void window.showWarningMessage(
      'VS Code does not let extensions read files over 50 MB, like this one. Run "irlens check" on it in a terminal.',
    );
  };
  void examineActiveTab();
  return window.tabGroups.onDidChangeTabs(examineActiveTab);
}
