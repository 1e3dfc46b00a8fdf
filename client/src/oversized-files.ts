/** VS Code keeps a file of over 50 MB from every extension. It still has a tab, so the command line checks it on disk. */
import { execFile } from 'node:child_process';
import {
  type CancellationToken,
  Disposable,
  ProgressLocation,
  RelativePattern,
  TabInputText,
  Uri,
  commands,
  languages,
  window,
  workspace,
} from 'vscode';
import type { Diagnostic, LanguageClient } from 'vscode-languageclient/node';
import { asShown } from './problems';

const MOST_SHARED = 50 * 1024 * 1024;
/** The Problems list takes no more from one file. */
const MOST_LISTED = 1000;
/** Just under the longest string that V8 can make. */
const MOST_OUTPUT = 500 * 2 ** 20;
/** Milliseconds to let a compiler finish writing the file. */
const SETTLE = 1000;

/** The settings that the command line has options for. It reads irlens.json itself. */
function optionsFromSettings(): string[] {
  const settings = workspace.getConfiguration('irlens');
  const ofPasses = ['dse', 'instcombine', 'sccp']
    .map(pass => [pass, settings.get(`${pass}.severity`)])
    .filter(([pass, level]) => level !== settings.inspect(`${pass}.severity`)?.defaultValue);
  const rules = [...ofPasses, ...Object.entries(settings.get('rules') ?? {})].map(([code, level]) => `--rule=${code}=${level}`),
    version = settings.get('llvmVersion');
  return version ? [...rules, `--llvm-version=${version}`] : rules;
}

export class OversizedFiles {
  private readonly problems = languages.createDiagnosticCollection('irlens-oversized');
  /** By URI, the open files that are checked here. Disposing of one stops watching and checking it. */
  private readonly watched = new Map<string, Disposable>();
  private readonly listener = window.tabGroups.onDidChangeTabs(() => this.followTabs());

  constructor(
    private readonly client: LanguageClient,
    private readonly commandPath: string,
  ) {
    void this.followTabs();
  }

  dispose(): void {
    Disposable.from(this.listener, ...this.watched.values(), this.problems).dispose();
  }

  private async followTabs(): Promise<void> {
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    if (input instanceof TabInputText && (await isOversized(input.uri)) && !this.watched.has(input.uri.toString()))
      this.watched.set(input.uri.toString(), this.watch(input.uri));
    const inputs = window.tabGroups.all.flatMap(group => group.tabs.map(tab => tab.input));
    const open = new Set(inputs.map(other => other instanceof TabInputText && other.uri.toString()));
    for (const [key, watch] of this.watched) {
      if (open.has(key)) continue;
      watch.dispose();
      this.watched.delete(key);
    }
  }

  /** Checks the file now, and again whenever it changes on disk. */
  private watch(uri: Uri): Disposable {
    let running = new AbortController(),
      timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      clearTimeout(timer);
      running.abort();
      this.problems.delete(uri);
    };
    const restart = (changed: Uri): void => {
      if (changed.toString() !== uri.toString()) return;
      stop();
      timer = setTimeout(() => void this.check(uri, (running = new AbortController()), false), SETTLE);
    };
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.joinPath(uri, '..'), '*.ll'));
    void this.check(uri, running, true);
    return Disposable.from(watcher, watcher.onDidChange(restart), watcher.onDidCreate(restart), { dispose: stop });
  }

  private async check(uri: Uri, running: AbortController, isFirst: boolean): Promise<void> {
    // A file that has become smaller is the server's again.
    if (!(await isOversized(uri))) return;
    const name = uri.path.split('/').at(-1);
    const run = (_: unknown, token: CancellationToken): Promise<Diagnostic[]> => {
      token.onCancellationRequested(() => running.abort());
      return this.runCommand(uri, running.signal);
    };
    try {
      const found = await window.withProgress({ location: ProgressLocation.Window, title: 'irlens: checking', cancellable: true }, run);
      const gravest = found.toSorted((a, b) => a.severity! - b.severity!).slice(0, MOST_LISTED);
      const diagnostics = await this.client.protocol2CodeConverter.asDiagnostics(gravest);
      if (running.signal.aborted) return;
      this.problems.set(uri, asShown(diagnostics));
      if (isFirst) void tellResult(name!, found.length);
    } catch (error) {
      if (!running.signal.aborted) void window.showWarningMessage(`irlens could not check this file: ${(error as Error).message}`);
    }
  }

  private runCommand({ fsPath }: Uri, signal: AbortSignal): Promise<Diagnostic[]> {
    const args = [this.commandPath, 'check', '--format=json', '--min-severity=information', ...optionsFromSettings(), '--', fsPath];
    const options = { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, maxBuffer: MOST_OUTPUT, signal };
    return new Promise((resolve, reject) =>
      execFile(process.execPath, args, options, (error, stdout, stderr) => {
        // The exit code is not 0 for a file with errors either, so the output tells whether the file was checked.
        if (stdout.endsWith('}\n]\n')) resolve(JSON.parse(stdout)[0].diagnostics);
        else reject(new Error(stderr.split('\n', 1)[0] || error?.message));
      }),
    );
  }
}

async function isOversized(uri: Uri): Promise<boolean> {
  if (uri.scheme !== 'file' || !uri.path.endsWith('.ll')) return false;
  const size = await workspace.fs.stat(uri).then(
    stat => stat.size,
    () => 0,
  );
  return size > MOST_SHARED && !workspace.textDocuments.some(document => document.uri.toString() === uri.toString());
}

async function tellResult(name: string, count: number): Promise<void> {
  const listed = count > MOST_LISTED ? `, and lists the gravest ${MOST_LISTED.toLocaleString('en')}` : '';
  // A notification would turn brackets in the name into a link.
  const message =
    `VS Code keeps files over 50 MB from extensions, so ${name.replace(/[[\]]/g, '_')} has no hovers or fixes. ` +
    `irlens checked it on disk and found ${count.toLocaleString('en')} problem${count === 1 ? '' : 's'}${listed}.`;
  if (await window.showInformationMessage(message, 'Show Problems')) await commands.executeCommand('workbench.actions.view.problems');
}
