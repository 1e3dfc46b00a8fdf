import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Graph } from '../../../server/src/ide/views/graph-data';
import { COLUMN_WIDTH, type Layout, PADDING, ROW_HEIGHT, type Shape, headingOf } from './protocol';

/** Milliseconds. */
const MOST_LAYOUT_TIME = 30_000;

function shapeOf({ blocks, edges }: Graph): Shape {
  const sizes = blocks.map(block => ({
    width: Math.max(headingOf(block).length, ...block.rows.map(({ text }) => text.length)) * COLUMN_WIDTH + 2 * PADDING,
    height: (block.rows.length + 1) * ROW_HEIGHT + 2 * PADDING,
  }));
  return { sizes, edges: edges.map(({ from, to, label }) => ({ from, to, labelLength: label.length })) };
}

/** Lays out one graph at a time. Moving the cursor seldom changes the shape, so the last layout is kept. */
export class Layouter {
  private worker: Worker | undefined = undefined;
  private last: { key: string; layout: Layout } | undefined = undefined;

  constructor(private readonly workerPath: string) {}

  async layOut(graph: Graph): Promise<Layout> {
    const shape = shapeOf(graph),
      key = JSON.stringify(shape);
    if (this.last?.key === key) return this.last.layout;
    const worker = (this.worker ??= new Worker(this.workerPath));
    try {
      worker.postMessage(shape);
      const [layout] = await once(worker, 'message', { signal: AbortSignal.timeout(MOST_LAYOUT_TIME) });
      this.last = { key, layout };
      return layout;
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  dispose(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
