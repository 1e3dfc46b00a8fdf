/** Sends diagnostics, and says how far the work has come. */
import { MessageType, PublishDiagnosticsNotification, ShowMessageNotification } from 'vscode-languageserver';
import type { FileListener, OpenFile, Publication } from '../document/open-file';
import { FEW_REPORTS, MANY_REPORTS } from '../document/published';
import type { Report } from '../document/reports';
import { versionName } from '../ir/versions';
import type { SourceModule } from '../syntax/source-module';
import { STATUS, type StatusParams } from './custom-messages';
import { toDiagnostic } from './diagnostics';
import { Progress } from './progress';
import type { Server } from './server';
import { writeEncoded } from './transport';

export class Publisher implements FileListener {
  readonly fault: Server['fault'];
  /** By file, for a client that has no status of its own to show. */
  private readonly progress = new Map<string, Progress>();
  private readonly listItems = new WeakMap<Report, Buffer>();
  private readonly toldOfLimit = new WeakSet<OpenFile>();

  constructor(private readonly server: Server) {
    this.fault = server.fault;
  }

  get limit(): number {
    return this.server.isExtension ? FEW_REPORTS : MANY_REPORTS;
  }

  publish(open: OpenFile, publication: Publication): void {
    const { connection, isExtension } = this.server,
      { uri, version } = open;
    if (isExtension) connection.sendNotification(STATUS, statusOf(open, publication)).catch(this.fault);
    this.sendDiagnostics(uri, version, publication.reports);
    if (isExtension) return;
    this.showProgress(uri, publication.isWorking);
    if (!publication.isPartial || this.toldOfLimit.has(open)) return;
    this.toldOfLimit.add(open);
    const message =
      'irlens shows only the findings near the cursor in a file this large. Hover or ask for a fix to see those of another place.';
    connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message }).catch(this.fault);
  }

  analysed(): void {
    const { connection, client } = this.server;
    if (client.workspace?.inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(this.fault);
  }

  withdraw(uri: string): void {
    this.showProgress(uri, false);
    this.server.connection.sendDiagnostics({ uri, diagnostics: [] }).catch(this.fault);
  }

  /** Each keystroke sends much the same list again, so a report is encoded only once. */
  private sendDiagnostics(uri: string, version: number, reports: readonly Report[]): void {
    const empty = JSON.stringify({
        jsonrpc: '2.0',
        method: PublishDiagnosticsNotification.method,
        params: { uri, version, diagnostics: [] },
      }),
      listStart = empty.lastIndexOf(']');
    const items = reports.map(report => this.listItemOf(report, uri));
    if (items.length > 0) items[0] = items[0].subarray(1);
    writeEncoded([Buffer.from(empty.slice(0, listStart)), ...items, Buffer.from(empty.slice(listStart))]).catch(this.fault);
  }

  /** A comma, and the JSON of the report's diagnostic. */
  private listItemOf(report: Report, uri: string): Buffer {
    let item = this.listItems.get(report);
    if (item === undefined) this.listItems.set(report, (item = Buffer.from(`,${JSON.stringify(toDiagnostic(report, uri))}`)));
    return item;
  }

  private showProgress(uri: string, isWorking: boolean): void {
    const { progress } = this;
    if (isWorking === progress.has(uri)) return;
    if (isWorking) return void progress.set(uri, new Progress(this.server.connection.window, 'analysing', false));
    progress.get(uri)!.end();
    progress.delete(uri);
  }
}

function versionInWords({ version: { major, basis } }: SourceModule): string {
  return `LLVM ${versionName(major)}${basis === 'spellings' ? ' or later' : ''}`;
}

function statusOf(open: OpenFile, { counts, reports, isWorking }: Publication): StatusParams {
  const { uri, documents, file } = open;
  return {
    uri,
    errors: counts.error,
    warnings: counts.warning,
    information: counts.information,
    hints: counts.hint,
    shown: reports.filter(({ severity }) => severity !== 'hint').length,
    // With errors, what is left may wait until the user has mended them.
    isBusy: isWorking || (counts.error === 0 && documents.some(({ backlog }) => backlog > 0)),
    passes: file.settings.trigger === 'off' ? 'off' : open.isWaitingForSave ? 'waiting' : 'on',
    version: documents.length === 0 ? undefined : versionInWords(documents[0].source),
  };
}
