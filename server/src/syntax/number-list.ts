import { NO_NUMBERS } from './chunk';

/** A list that is kept holds its whole buffer in memory, so buffers are small. */
const BUFFER_LENGTH = 4096;

/** Builds one list of numbers after another. They share buffers, since a buffer is dear to allocate and to free. */
export class NumberList {
  private items = NO_NUMBERS;
  private start = 0;
  private end = 0;

  push(item: number): void {
    if (this.end === this.items.length) this.move();
    this.items[this.end++] = item;
  }

  pushPair(first: number, second: number): void {
    if (this.end + 2 > this.items.length) this.move();
    this.items[this.end++] = first;
    this.items[this.end++] = second;
  }

  take(): Int32Array {
    if (this.start === this.end) return NO_NUMBERS;
    const taken = this.items.subarray(this.start, this.end);
    this.start = this.end;
    return taken;
  }

  private move(): void {
    const list = this.items.subarray(this.start, this.end);
    this.items = new Int32Array(Math.max(BUFFER_LENGTH, 2 * list.length));
    this.items.set(list);
    this.start = 0;
    this.end = list.length;
  }
}
