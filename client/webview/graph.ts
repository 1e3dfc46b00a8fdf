/** The graph's webview: it draws what the panel sends, and zooms, pans and reports clicks. */
import { select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { Box, FromWebview, Layout, ToWebview } from '../src/graph/protocol';
import { MARGIN, draw, exported } from './drawing';

declare function acquireVsCodeApi(): { postMessage(message: FromWebview): void };

/** A graph that would fit only below this scale is first shown at it, around the cursor's block. */
const READABLE_SCALE = 0.7;
const ZOOM_STEP = 1.3;

const vscode = acquireVsCodeApi(),
  byId = (id: string): HTMLElement => document.getElementById(id)!;
const canvas = byId('canvas'),
  scene = byId('scene'),
  view = select<Element, unknown>(canvas);
const zoomer = zoom()
  .scaleExtent([0.02, 4])
  .clickDistance(4)
  .on('zoom', ({ transform }: D3ZoomEvent<Element, unknown>) => scene.setAttribute('transform', String(transform)));
let shown: { title: string; block: string; layout: Layout } | undefined;

const fittingScale = ({ width, height }: Layout): number =>
  Math.min(1, canvas.clientWidth / (width + 2 * MARGIN), canvas.clientHeight / (height + 2 * MARGIN));

function fit(layout: Layout, scale = fittingScale(layout)): void {
  const top = Math.max(MARGIN * scale, (canvas.clientHeight - layout.height * scale) / 2);
  zoomer.transform(view, zoomIdentity.translate((canvas.clientWidth - layout.width * scale) / 2, top).scale(scale));
}

function bringIntoView({ x, y, width, height }: Box): void {
  const transform = zoomTransform(canvas),
    [left, top] = transform.apply([x, y]),
    [right, bottom] = transform.apply([x + width, y + height]);
  if (left < 0 || top < 0 || right > canvas.clientWidth || bottom > canvas.clientHeight)
    zoomer.translateTo(view, x + width / 2, y + height / 2);
}

function show(message: ToWebview): void {
  document.body.classList.toggle('empty', message.kind === 'notice');
  if (message.kind === 'notice') {
    byId('title').textContent = message.text;
    return scene.replaceChildren();
  }
  const { graph, layout } = message,
    { title, blocks, blockCount, current } = graph;
  byId('title').textContent =
    (blocks.length < blockCount ? `${blocks.length} of ${blockCount} blocks, around the cursor, in ` : '') + title;
  draw(scene, graph, layout);
  // The user's own zoom and pan stay until the cursor's block is another, or elsewhere.
  const block = JSON.stringify([title, blocks[current].name, layout.boxes[current]]);
  if (title !== shown?.title) fit(layout, Math.max(READABLE_SCALE, fittingScale(layout)));
  if (block !== shown?.block) bringIntoView(layout.boxes[current]);
  shown = { title, block, layout };
}

function jumpFrom({ target }: Event): void {
  const line = (target as Element).closest<SVGElement>('[data-line]')?.dataset.line;
  if (line !== undefined) vscode.postMessage({ kind: 'jump', line: Number(line) });
}

view.call(zoomer);
canvas.addEventListener('click', jumpFrom);
canvas.addEventListener('keydown', event => event.key === 'Enter' && jumpFrom(event));
byId('zoom-in').addEventListener('click', () => zoomer.scaleBy(view, ZOOM_STEP));
byId('zoom-out').addEventListener('click', () => zoomer.scaleBy(view, 1 / ZOOM_STEP));
byId('fit').addEventListener('click', () => shown && fit(shown.layout));
byId('export').addEventListener('click', () => shown && vscode.postMessage({ kind: 'export', svg: exported(scene, shown.layout) }));
window.addEventListener('message', ({ data }: MessageEvent<ToWebview>) => show(data));
vscode.postMessage({ kind: 'ready' });
