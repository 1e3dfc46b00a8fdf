import type { TextDocumentItem } from 'vscode-languageserver';
import { Document, type LineRange } from '../document/document';
import { errorCount, exceedsLimit } from '../document/reports';
import type { Settings } from '../document/settings';
import type { Chunk } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import { type Scheduler, type Slice, runSlice } from './scheduler';

/** Milliseconds between partial results while work goes on. */
const PROGRESS_INTERVAL = 300;
/** Milliseconds without an edit that count as a pause in typing. */
const PAUSE = 250;
/** Milliseconds that work out of view waits after an answer, since one large function holds up the requests that follow it. */
const BREATHER = 40;
/** With less than this queued, the full result is near enough not to send a partial one first. */
const LONG_BACKLOG = 300;

export interface DocumentListener {
  publish(open: OpenDocument): void;
  /** The passes have run on text that they had not seen, without any edit to tell the editor so. */
  analysed(): void;
  fault(error: unknown): void;
}

/** A document in an editor. It does its queued work in slices, what is in view first, and says when to publish. */
export class OpenDocument {
  readonly uri: string;
  readonly document: Document;
  version: number;
  views: readonly LineRange[] = [{ first: 0, last: 100 }];
  /** Changes whenever work in progress has to be dropped. */
  epoch = 0;
  /** Whether queued work is being done, as opposed to none being left or the rest waiting for the user. */
  isWorking = true;
  private edited: Chunk[] = [];
  /** Whether the user has done something that has had no answer yet. */
  private isAwaited = true;
  private isUnsaved = false;
  private revision = 0;
  private pause: NodeJS.Timeout | undefined = undefined;
  private breather: NodeJS.Timeout | undefined = undefined;
  private lastPublished = performance.now();
  private readonly slice: Slice = isOver => this.document.guarded(() => this.step(isOver));

  constructor(
    { uri, version, text }: TextDocumentItem,
    settings: Settings,
    private readonly scheduler: Scheduler,
    private readonly listener: DocumentListener,
  ) {
    this.uri = uri;
    this.version = version;
    this.document = new Document(text, { settings: this.adapted(settings), onFault: listener.fault });
    this.schedule();
  }

  change(version: number, changes: readonly TextChange[]): void {
    this.version = version;
    this.epoch++;
    this.edited = this.edited.concat(this.document.edit(changes));
    this.isUnsaved = true;
    this.endPause();
    this.pause = setTimeout(() => {
      this.endPause();
      if (this.document.backlog > 0 && !this.putsOffSolving) this.resume();
    }, PAUSE);
    this.schedule();
  }

  save(): void {
    this.document.save();
    this.isUnsaved = false;
    this.endPause();
    this.schedule();
    this.listener.analysed();
  }

  configure(settings: Settings): void {
    this.epoch++;
    this.document.configure(this.adapted(settings));
    this.schedule();
    this.listener.analysed();
  }

  look(views: readonly LineRange[]): void {
    if (views.length === 0 || JSON.stringify(views) === JSON.stringify(this.views)) return;
    this.views = views;
    if (this.document.backlog === 0 && !exceedsLimit(this.document)) return;
    this.schedule();
    // The findings in view come with the hints for it, and are not left to hold up the next request.
    this.scheduler.remove(this.slice);
    runSlice(this.slice);
  }

  close(): void {
    this.epoch++;
    this.scheduler.remove(this.slice);
    clearTimeout(this.breather);
    this.endPause();
  }

  private endPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
  }

  /** An untitled document is never saved, so its passes run as the user types. */
  private adapted(settings: Settings): Settings {
    return settings.trigger === 'onSave' && this.uri.startsWith('untitled:') ? { ...settings, trigger: 'onType' } : settings;
  }

  private schedule(): void {
    if (!this.isAwaited) this.lastPublished = performance.now();
    this.isAwaited = true;
    this.resume();
  }

  private resume(): void {
    clearTimeout(this.breather);
    this.scheduler.add(this.slice);
  }

  /** While the user types in a large file, what functions know of each other waits for a pause without errors. */
  private get putsOffSolving(): boolean {
    const { document } = this;
    return (
      document.isLarge &&
      document.needsSolving &&
      (this.pause !== undefined || (this.isUnsaved && document.settings.trigger === 'onSave' && errorCount(document) > 0))
    );
  }

  private step(isOver: () => boolean): void {
    const { document } = this,
      wasSolving = document.needsSolving;
    if (this.isAwaited) this.workOnViews();
    const answersNow = this.isAwaited && (document.backlog > LONG_BACKLOG || (this.putsOffSolving && document.isChecked));
    const isJustSolved = (): boolean => wasSolving && !document.needsSolving && document.isLarge;
    if (!answersNow) document.work(() => isOver() || isJustSolved() || (document.isChecked && this.putsOffSolving));
    // The work may have dropped the findings in view, for a new solution or a new dialect.
    this.workOnViews();
    const isIdle = document.backlog === 0 || (document.isChecked && this.putsOffSolving);
    this.isWorking = !isIdle;
    if (answersNow || isIdle || isJustSolved() || performance.now() - this.lastPublished > PROGRESS_INTERVAL) {
      this.isAwaited = false;
      this.lastPublished = performance.now();
      this.listener.publish(this);
      if (this.revision !== document.revision) this.listener.analysed();
      this.revision = document.revision;
    }
    if (isIdle) return;
    // An editor follows each keystroke with a burst of requests.
    if (isJustSolved() || (answersNow && this.pause !== undefined)) this.breather = setTimeout(() => this.resume(), BREATHER);
    else this.resume();
  }

  private workOnViews(): void {
    const { document } = this;
    for (const chunk of this.edited.splice(0).slice(0, LONG_BACKLOG)) if (chunk.index >= 0) document.check(chunk);
    if (document.isLarge) for (const view of this.views) document.analyseFirst(document.chunksIn(view).slice(0, LONG_BACKLOG));
  }
}
