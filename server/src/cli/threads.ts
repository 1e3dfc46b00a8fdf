/** Shares a command's files between the main thread and workers, and passes on their output in the order of the files. */
import { join } from 'node:path';
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from 'node:worker_threads';
import { HEAP_PER_BYTE } from './engine';
import { type Entry, largestSize, totalSize } from './entries';
import type { Message } from './output';
import { type Task, perform } from './task';
import { showProgress } from './terminal';

/**
 * Each thread compiles irlens for itself, which keeps a second core busy for a while. A thread pays if it gets so many bytes:
 * the first figure where that core is free, and the second where it is not.
 */
const LEAST_SHARE = 1_500_000;
const LEAST_SHARE_ON_BUSY_CORES = 10_000_000;
const MOST_THREADS = 8;

export interface Work {
  readonly task: Task;
  readonly entries: readonly Entry[];
  /** Holds the index of the first entry that no thread has taken. All threads share its memory. */
  readonly untaken: Int32Array;
}

interface FileOutput {
  readonly index: number;
  readonly messages: readonly Message[];
}

/** No more threads than there are cores and memory for, or than the largest file leaves work for. */
export function threadCount(entries: readonly Entry[]): number {
  const total = totalSize(entries),
    largest = largestSize(entries);
  const threadsFor = (share: number): number => Math.min(total / share, 1 + (total - largest) / LEAST_SHARE, Math.ceil(total / largest));
  if (total === 0 || threadsFor(LEAST_SHARE) < 2) return 1;
  const { availableParallelism, freemem }: typeof import('node:os') = require('node:os');
  const cores = availableParallelism(),
    memory = Math.min(freemem(), process.constrainedMemory() || Infinity);
  const useful = Math.max(Math.min(cores / 2, threadsFor(LEAST_SHARE)), Math.min(cores, threadsFor(LEAST_SHARE_ON_BUSY_CORES)));
  return Math.max(1, Math.floor(Math.min(useful, MOST_THREADS, memory / (largest * HEAP_PER_BYTE))));
}

function* taken({ entries, untaken }: Work): Generator<number> {
  for (let index = Atomics.add(untaken, 0, 1); index < entries.length; index = Atomics.add(untaken, 0, 1)) yield index;
}

function collected({ task, entries }: Work, index: number): FileOutput {
  const messages: Message[] = [];
  perform(task, entries[index], message => messages.push(message));
  return { index, messages };
}

/** The whole life of a worker thread. */
export function serve({ work, port }: { work: Work; port: MessagePort }): void {
  for (const index of taken(work)) port.postMessage(collected(work, index));
}

/** `deliver` gets each file's messages together, with the file's index. */
export async function performAll(
  task: Task,
  entries: readonly Entry[],
  threads: number,
  deliver: (message: Message, index: number) => void,
): Promise<void> {
  const work: Work = { task, entries, untaken: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) };
  const waiting = new Map<number, readonly Message[]>();
  let next = 0;
  const accept = ({ index, messages }: FileOutput): void => {
    waiting.set(index, messages);
    for (; waiting.has(next); waiting.delete(next++)) for (const message of waiting.get(next)!) deliver(message, next);
    if (entries.length > 1 && next < entries.length) showProgress(`${next + 1}/${entries.length} ${entries[next].path}`);
  };
  const workers = Array.from({ length: threads - 1 }, () => startWorker(work));

  if (entries.length > 1) showProgress(`1/${entries.length} ${entries[0].path}`);
  for (const index of taken(work)) {
    for (const { port } of workers) for (let mail; (mail = receiveMessageOnPort(port));) accept(mail.message);
    if (index === next) {
      // The file whose turn it is prints as it goes.
      perform(task, entries[index], message => deliver(message, index));
      accept({ index, messages: [] });
    } else {
      accept(collected(work, index));
    }
  }
  await new Promise<void>((resolve, reject) => {
    const resolveIfDone = (): void => void (next === entries.length && resolve());
    for (const { worker, port } of workers) {
      worker.on('error', reject);
      port.on('message', accept).on('message', resolveIfDone);
    }
    resolveIfDone();
  }).finally(() => {
    for (const { worker, port } of workers) {
      port.close();
      worker.unref();
    }
  });
}

/** It gets a port of its own, because only such a port can be read while the main thread is busy. */
function startWorker(work: Work): { worker: Worker; port: MessagePort } {
  const { port1, port2 } = new MessageChannel();
  return { worker: new Worker(join(__dirname, 'irlens.js'), { workerData: { work, port: port2 }, transferList: [port2] }), port: port1 };
}
