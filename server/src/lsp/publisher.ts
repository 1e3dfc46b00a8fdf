/** Sends diagnostics, and says how far the work has come. */
import { type Diagnostic, MessageType, ShowMessageNotification } from 'vscode-languageserver';
import type { FileListener, OpenFile, Publication } from '../document/open-file';
import { FEW_REPORTS, MANY_REPORTS } from '../document/published';
import type { Report } from '../document/reports';
import { versionName } from '../ir/versions';
import type { SourceModule } from '../syntax/source-module';
import { STATUS, type StatusParams } from './custom-messages';
import { toDiagnostic } from './diagnostics';
import { Progress } from './progress';
import type { Server } from './server';

export class Publisher implements FileListener {
  readonly fault: Server['fault'];
  /** By file, for a client that has no status of its own to show. */
  private readonly progress = new Map<string, Progress>();
  private readonly diagnostics = new WeakMap<Report, Diagnostic>();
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
    connection
      .sendDiagnostics({ uri, version, diagnostics: publication.reports.map(report => this.diagnosticOf(report, uri)) })
      .catch(this.fault);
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

  private diagnosticOf(report: Report, uri: string): Diagnostic {
    if (!this.diagnostics.has(report)) this.diagnostics.set(report, toDiagnostic(report, uri));
    return this.diagnostics.get(report)!;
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
