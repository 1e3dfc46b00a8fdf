import { Disposable, ProgressLocation, Uri, commands, window, workspace } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Preview } from '../../server/src/ide/views/preview';
import { PASS_DIFF, type PassDiffParams, PREVIEW, type PreviewParams } from '../../server/src/lsp/custom-messages';

/** Also the extension of the previews' own language, which has the grammar and no server: a lone function would be full of errors. */
const SCHEME = 'irlens-preview';

const CHOICES = [
  { label: 'All passes', description: 'those that the settings turn on', pass: undefined },
  { label: 'dse', description: 'dead stores', pass: 'dse' },
  { label: 'instcombine', description: 'folds', pass: 'instcombine' },
  { label: 'sccp', description: 'propagated constants', pass: 'sccp' },
  { label: 'mem2reg', description: 'variables in registers', pass: 'mem2reg' },
  { label: 'simplifycfg', description: 'fewer blocks', pass: 'simplifycfg' },
];

/** Read-only diffs of a function or file against its fix-all result, and of what a pass changed in a dump. */
export class Previews {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly disposable = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent: uri => this.texts.get(uri.toString()) }),
    workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  constructor(private readonly client: LanguageClient) {}

  async show(scope: 'function' | 'file'): Promise<void> {
    const editor = window.activeTextEditor,
      choice = editor && (await window.showQuickPick(CHOICES, { placeHolder: 'Preview the fixes of' }));
    if (editor === undefined || choice === undefined) return;
    const { textDocument, position } = this.client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    const params: PreviewParams = { textDocument, position: scope === 'file' ? undefined : position, pass: choice.pass };
    const preview = await window.withProgress({ location: ProgressLocation.Window, title: 'irlens: optimising' }, () =>
      this.client.sendRequest<Preview | null>(PREVIEW, params),
    );
    if (preview === null) return void window.showInformationMessage('Put the cursor in a function to preview it.');
    if (preview.before === preview.after) {
      return void window.showInformationMessage(`There is nothing to fix in this ${scope}. A function with errors is left as it is.`);
    }
    const name = preview.name ?? editor.document.uri.path.split('/').at(-1);
    await commands.executeCommand(
      'vscode.diff',
      this.hold(preview.before),
      this.hold(preview.after),
      `${name} ↔ ${choice.pass ?? 'optimised'}`,
    );
  }

  /** `line` is that of the pass's banner. */
  async showPass(uri: string, line: number): Promise<void> {
    const params: PassDiffParams = { textDocument: { uri }, position: { line, character: 0 } };
    const diff = await this.client.sendRequest<{ title: string; before: string; after: string } | null>(PASS_DIFF, params);
    if (diff !== null) await commands.executeCommand('vscode.diff', this.hold(diff.before), this.hold(diff.after), diff.title);
  }

  dispose(): void {
    this.disposable.dispose();
  }

  private hold(text: string): Uri {
    const uri = Uri.from({ scheme: SCHEME, path: `/${++this.count}.${SCHEME}` });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}
