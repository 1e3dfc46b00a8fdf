import type { Edit } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import type { Document, LineRange } from './document';
import { FEW_REPORTS, countsOf, publishedReports, reportsNear } from './published';
import { type Report, errorCount } from './reports';
import { type Scheduler, type Slice, runSlice } from './scheduler';
import type { Settings } from './settings';
import { type Counts, totalOf } from './shown-findings';
import { TextFile } from './text-file';

/** Milliseconds between partial results while work goes on. */
const PROGRESS_INTERVAL = 300;
/** Milliseconds without an edit that count as a pause in typing. */
const PAUSE = 250;
/** Milliseconds that work out of view waits after an answer, since one large function holds up the requests that follow it. */
const BREATHER = 40;
/** With less than this queued, the full result is near enough not to send a partial one first. */
const LONG_BACKLOG = 300;
/** The passes on a longer chunk would hold up the answer to a keystroke. */
const MOST_CHARACTERS_ANALYSED_AT_ONCE = 20_000;
const MOST_REPORTS_AT_ONCE = 2000;
/** In a longer file of several modules, only those in view are read. */
const MOST_LINES_READ_WHOLE = 30_000;
/** In such a file, how many modules stay in memory once they are out of view. */
const MOST_KEPT_MODULES = 40;

/** What the editor is told of a file. */
export interface Publication {
  readonly reports: readonly Report[];
  readonly counts: Counts;
  /** Whether some are left out for good, unless the view comes near them. */
  readonly isPartial: boolean;
  /** Whether queued work is being done, as opposed to none being left or the rest waiting for the user. */
  readonly isWorking: boolean;
}

export interface FileListener {
  /** The most reports that the editor takes. */
  readonly limit: number;
  publish(open: OpenFile, publication: Publication): void;
  /** The passes have run on text that they had not seen, without any edit to tell the editor so. */
  analysed(): void;
  fault(error: unknown): void;
}

const sumOf = (documents: readonly Document[], count: (document: Document) => number): number =>
  documents.reduce((sum, document) => sum + count(document), 0);

/** A file in an editor. It does its queued work in slices, what is in view first, and says when to publish. */
export class OpenFile {
  readonly file: TextFile;
  views: readonly LineRange[] = [{ first: 0, last: 100 }];
  /** Changes whenever work in progress has to be dropped. */
  epoch = 0;
  private edited: [Document, readonly Chunk[]][] = [];
  /** Long chunks whose passes wait for a pause in typing. */
  private readonly postponed = new Set<Chunk>();
  /** Whether the user has done something that has had no answer yet. */
  private isAwaited = true;
  /** Whether nothing has happened for a while since the last answer. */
  private isQuiet = false;
  private expectsFix = false;
  private revision = 0;
  private pause: NodeJS.Timeout | undefined = undefined;
  private breather: NodeJS.Timeout | undefined = undefined;
  private last = { time: performance.now(), errors: 0, findings: 0, isWhole: true };
  private readonly slice: Slice = isOver => {
    try {
      this.step(isOver);
    } catch (error) {
      this.listener.fault(error);
    }
  };

  constructor(
    readonly uri: string,
    public version: number,
    text: string,
    settings: Settings,
    private readonly scheduler: Scheduler,
    private readonly listener: FileListener,
  ) {
    this.file = new TextFile(text, { settings: this.adapted(settings), onFault: listener.fault });
    this.schedule();
  }

  /** The modules that are worked on and published. */
  get documents(): Document[] {
    const { file } = this;
    return this.isReadWhole ? [...file.documents()] : [...new Set(this.views.flatMap(view => [...file.documents(view)]))];
  }

  /** Whether the user has typed since the last save, so that new findings wait. */
  get isWaitingForSave(): boolean {
    return this.file.loaded.some(({ savePolicy }) => savePolicy.isWaiting);
  }

  /** Call with the edits of a fix that the editor is given, so that applying them does not count as typing. */
  expect(edits: readonly Edit[]): void {
    this.expectsFix = true;
    for (const { savePolicy, source } of this.file.loaded)
      savePolicy.expect(edits.filter(({ chunk }) => source.chunks[chunk.index] === chunk));
  }

  change(version: number, changes: readonly TextChange[]): void {
    this.version = version;
    this.epoch++;
    const edited = this.file.edit(changes),
      isFix = this.expectsFix && edited.every(([{ savePolicy }, chunks]) => chunks.every(chunk => savePolicy.isFinished(chunk)));
    this.edited.push(...edited);
    this.endPause();
    if (!isFix) {
      for (const [, chunks] of edited)
        for (const chunk of chunks) if (chunk.text.length > MOST_CHARACTERS_ANALYSED_AT_ONCE) this.postponed.add(chunk);
      this.pause = setTimeout(() => {
        this.endPause();
        if (this.isAwaited || !this.last.isWhole || this.documents.some(({ backlog }) => backlog > 0)) this.resume();
      }, PAUSE);
    }
    this.schedule();
  }

  save(): void {
    this.file.save();
    this.endPause();
    this.schedule();
    this.listener.analysed();
  }

  configure(settings: Settings): void {
    const adapted = { ...this.adapted(settings), testedPasses: this.file.settings.testedPasses };
    if (JSON.stringify(adapted) === JSON.stringify(this.file.settings)) return;
    this.epoch++;
    this.file.configure(adapted);
    this.schedule();
    this.listener.analysed();
  }

  /** With `isForHints`, the findings in view come at once, and are not left to hold up the request that follows. */
  look(views: readonly LineRange[], isForHints = true): void {
    if (views.length === 0 || JSON.stringify(views) === JSON.stringify(this.views)) return;
    this.views = views;
    if (!this.isReadWhole) this.unloadOutOfView();
    else if (this.last.isWhole && this.documents.every(({ backlog }) => backlog === 0) && totalOf(countsOf(this)) <= this.listener.limit)
      return;
    this.schedule();
    if (!isForHints) return;
    this.scheduler.remove(this.slice);
    runSlice(this.slice);
  }

  close(): void {
    this.epoch++;
    this.scheduler.remove(this.slice);
    clearTimeout(this.breather);
    this.endPause();
  }

  private get isReadWhole(): boolean {
    return this.file.kind === 'module' || this.file.lineCount <= MOST_LINES_READ_WHOLE;
  }

  private get isTyping(): boolean {
    return this.pause !== undefined;
  }

  private unloadOutOfView(): void {
    const { file } = this,
      loaded = file.sections.filter(section => section.loaded !== undefined);
    if (loaded.length <= MOST_KEPT_MODULES) return;
    const inView = new Set(this.views.flatMap(view => file.sectionsIn(view)).flatMap(section => [section, section.wholeModule]));
    for (const section of loaded) if (!inView.has(section)) section.loaded = undefined;
  }

  private endPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.postponed.clear();
  }

  /** An untitled document is never saved, so its passes run as the user types. */
  private adapted(settings: Settings): Settings {
    return settings.trigger === 'onSave' && this.uri.startsWith('untitled:') ? { ...settings, trigger: 'onType' } : settings;
  }

  private schedule(): void {
    if (!this.isAwaited) this.last.time = performance.now();
    this.isAwaited = true;
    this.resume();
  }

  private resume(isQuiet = false): void {
    this.isQuiet = isQuiet;
    clearTimeout(this.breather);
    this.scheduler.add(this.slice);
  }

  /** While the user types, the passes wait for a pause where they would take long: in a large file, for one without errors. */
  private isPutOff(document: Document): boolean {
    if (!document.isSkimmed) return false;
    if (this.postponed.size > 0) return true;
    return document.isLarge && document.needsSolving && (this.isTyping || (document.savePolicy.isWaiting && errorCount(document) > 0));
  }

  private step(isOver: () => boolean): void {
    const { documents } = this,
      solving = documents.filter(document => document.isLarge && document.needsSolving);
    const isJustSolved = (): boolean => solving.some(({ needsSolving }) => !needsSolving),
      hasWork = (document: Document): boolean => document.backlog > 0 && !this.isPutOff(document);
    const editedErrors = this.checkEdited();
    if (this.isAwaited) this.workOnViews(documents);
    const answersNow = this.isAwaited && sumOf(documents, ({ backlog }) => backlog) > LONG_BACKLOG;
    const next = answersNow ? undefined : documents.find(hasWork);
    next?.work(() => isOver() || isJustSolved() || this.isPutOff(next));
    // The work may have dropped the findings in view, for a new solution or a new dialect.
    this.workOnViews(documents);
    const isIdle = !documents.some(hasWork);
    const isDue = answersNow || isIdle || isJustSolved() || performance.now() - this.last.time > PROGRESS_INTERVAL;
    if (isDue && !this.wouldFlicker(documents, editedErrors)) this.publish(documents, !isIdle);
    if (isIdle) return;
    // An editor follows each keystroke with a burst of requests.
    if (isJustSolved() || (answersNow && this.isTyping)) this.breather = setTimeout(() => this.resume(), BREATHER);
    else this.resume();
  }

  /** Findings that are missing only because the passes wait for a pause are better left on screen until then. */
  private wouldFlicker(documents: readonly Document[], hasEditedErrors: boolean): boolean {
    return (
      this.isTyping &&
      !hasEditedErrors &&
      documents.some(({ backlog }) => backlog > 0) &&
      sumOf(documents, errorCount) === this.last.errors &&
      sumOf(documents, ({ findingCount }) => findingCount) < this.last.findings
    );
  }

  private publish(documents: readonly Document[], isWorking: boolean): void {
    const { listener } = this,
      counts = countsOf(this);
    // Sending many reports takes long. So those near the view go first, and the rest follow when all is quiet.
    const most = this.isTyping || isWorking ? FEW_REPORTS : this.isQuiet ? Infinity : MOST_REPORTS_AT_ONCE;
    const isWhole = totalOf(counts) <= most || (listener.limit <= FEW_REPORTS && !isWorking),
      reports = isWhole ? publishedReports(this, listener.limit) : reportsNear(this);
    const findings = sumOf(documents, ({ findingCount }) => findingCount),
      revision = sumOf(documents, document => document.revision);
    this.isAwaited = this.isQuiet = false;
    if (!isWhole && !isWorking && !this.isTyping) this.breather = setTimeout(() => this.resume(true), PAUSE);
    this.last = { time: performance.now(), errors: sumOf(documents, errorCount), findings, isWhole };
    listener.publish(this, { reports, counts, isWorking, isPartial: !this.isReadWhole || totalOf(counts) > listener.limit });
    if (this.revision !== revision) listener.analysed();
    this.revision = revision;
  }

  /** Returns whether the edited text has problems. */
  private checkEdited(): boolean {
    let hasProblems = false;
    for (const [document, chunks] of this.edited.splice(0)) {
      for (const chunk of chunks.slice(0, LONG_BACKLOG)) if (chunk.index >= 0 && document.problemsOf(chunk).length > 0) hasProblems = true;
    }
    return hasProblems;
  }

  private workOnViews(documents: readonly Document[]): void {
    for (const document of documents.filter(({ isLarge }) => isLarge)) {
      for (const view of this.views) {
        const chunks = document.chunksIn(view).slice(0, LONG_BACKLOG);
        document.analyseFirst(chunks.filter(chunk => !this.postponed.has(chunk)));
      }
    }
  }
}
