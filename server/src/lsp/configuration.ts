/** Gives each open file its settings: the editor's, and under them those of the nearest `irlens.json`. */
import { fileURLToPath } from 'node:url';
import {
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  MessageType,
  ShowMessageNotification,
} from 'vscode-languageserver';
import { problemWithRule } from '../document/levels';
import { DEFAULT_SETTINGS, type Settings, readSettings, ruleEntriesIn } from '../document/settings';
import { CONFIG_NAME, configFor } from './config-files';
import type { Server } from './server';

const isEmpty = (section: unknown): boolean => Object.keys(section ?? {}).length === 0;

export class Configuration {
  private ofEditor = DEFAULT_SETTINGS;
  /** `initializationOptions`, which hold while the client has no other settings to give. */
  private initial: unknown = undefined;
  /** By source, what the user was last told is wrong with it. */
  private readonly complaints = new Map<string, string>();

  constructor(private readonly server: Server) {
    const { connection } = server;
    connection.onDidChangeConfiguration(({ settings }) => (settings?.irlens === undefined ? this.fetch() : this.set(settings.irlens)));
    connection.onDidChangeWatchedFiles(() => this.reconfigure());
  }

  initialise(options: unknown): void {
    this.initial = options;
    this.ofEditor = readSettings(options);
  }

  /** Call once the client is ready for requests. */
  start(): void {
    const { connection, client, fault } = this.server;
    if (client.workspace?.didChangeConfiguration?.dynamicRegistration)
      connection.client.register(DidChangeConfigurationNotification.type, { section: 'irlens' }).catch(fault);
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration)
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: `**/${CONFIG_NAME}` }] }).catch(fault);
    if (client.workspace?.configuration) this.fetch();
    else this.set(this.initial);
  }

  /** It reads the disk, so a save picks up a changed `irlens.json` also in an editor that watches no files. */
  settingsFor(uri: string): Settings {
    const config = uri.startsWith('file:///') ? configFor(fileURLToPath(uri)) : undefined;
    if (config === undefined) return this.ofEditor;
    const messages = config.problems.map(
      ({ range: { start }, message }) => `${config.path}:${start.line + 1}:${start.character + 1}: ${message}`,
    );
    this.complain(config.path, messages);
    return { ...this.ofEditor, rules: [...this.ofEditor.rules, config.rules] };
  }

  private fetch(): void {
    const { connection, client, fault } = this.server;
    if (client.workspace?.configuration) connection.workspace.getConfiguration('irlens').then(section => this.set(section), fault);
  }

  private set(given: unknown): void {
    const section = isEmpty(given) ? this.initial : given;
    this.ofEditor = readSettings(section);
    const problems = ruleEntriesIn(section).flatMap(([code, level]) => problemWithRule(code, level) ?? []);
    this.complain(
      'irlens.rules',
      problems.map(problem => `In the setting irlens.rules: ${problem}`),
    );
    this.reconfigure();
  }

  private reconfigure(): void {
    for (const open of this.server.files.values()) open.configure(this.settingsFor(open.uri));
  }

  private complain(source: string, messages: readonly string[]): void {
    const { connection, fault } = this.server,
      message = messages.slice(0, 3).join('\n');
    if (message !== '' && this.complaints.get(source) !== message) {
      // VS Code makes a link, even to a command, of `[text](target)` in a notification.
      const harmless = message.replaceAll('](', '] (');
      connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message: harmless }).catch(fault);
    }
    this.complaints.set(source, message);
  }
}
