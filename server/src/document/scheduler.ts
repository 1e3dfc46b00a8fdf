/** Milliseconds of work before waiting messages get their turn. */
const SLICE = 1;
/** The protocol library takes one turn of the event loop to decode a message, and another to hand it over. */
const TURNS_PER_MESSAGE = 2;

/** Does some work, and stops soon after `isOver` says so. */
export type Slice = (isOver: () => boolean) => void;

export function runSlice(slice: Slice): void {
  const deadline = performance.now() + SLICE;
  slice(() => performance.now() > deadline);
}

/** Shares the one thread: messages first, then slices of work in turn. */
export class Scheduler {
  private readonly waiting = new Set<Slice>();
  private turnsToSkip = 0;
  private isScheduled = false;

  /** A slice that is waiting already keeps its place. */
  add(slice: Slice): void {
    this.waiting.add(slice);
    this.schedule();
  }

  remove(slice: Slice): void {
    this.waiting.delete(slice);
  }

  /** Call when input has come or a message has been handled, since another message may be on its way to a handler. */
  giveWay(): void {
    this.turnsToSkip = TURNS_PER_MESSAGE;
  }

  private schedule(): void {
    if (this.isScheduled || this.waiting.size === 0) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      const [slice] = this.waiting;
      if (this.turnsToSkip > 0) this.turnsToSkip--;
      else if (this.waiting.delete(slice)) runSlice(slice);
      this.schedule();
    });
  }
}
