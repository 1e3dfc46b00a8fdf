/** What the panel, its layout worker and its webview tell each other. Lengths are in pixels, with y growing downward. */
import type { Graph } from '../../../server/src/ide/views/graph-data';

export const COLUMN_WIDTH = 7.3;
export const ROW_HEIGHT = 17;
export const PADDING = 8;

export type Point = readonly [x: number, y: number];

/** A graph's sizes and edges. It holds no text, so Graphviz never reads any of the user's. */
export interface Shape {
  readonly sizes: readonly { readonly width: number; readonly height: number }[];
  readonly edges: readonly { readonly from: number; readonly to: number; readonly labelLength: number }[];
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Route {
  /** A start, then three points for each cubic Bézier segment. The arrowhead goes from the last to `tip`. */
  readonly points: readonly Point[];
  readonly tip: Point;
  readonly label: Point | undefined;
}

/** Its boxes and routes are in the order of the graph's blocks and edges. */
export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly Box[];
  readonly routes: readonly Route[];
}

export type ToWebview =
  { readonly kind: 'graph'; readonly graph: Graph; readonly layout: Layout } | { readonly kind: 'notice'; readonly text: string };

export type FromWebview =
  { readonly kind: 'ready' } | { readonly kind: 'jump'; readonly line: number } | { readonly kind: 'export'; readonly svg: string };

export const headingOf = ({ name, isDead, hidden }: Graph['blocks'][number]): string =>
  name + (isDead ? '  (never runs)' : '') + (hidden > 0 ? `  (+${hidden} not shown)` : '');
