/** Runs Graphviz on a thread of its own, so that a slow layout holds up nothing else. */
import { parentPort } from 'node:worker_threads';
import { type Viz, instance } from '@viz-js/viz';
import type { Layout, Point, Shape } from './protocol';

const POINTS_PER_INCH = 72;

/** The part of Graphviz's JSON output that is used. Points are "x,y", with y growing upward. */
interface Placed {
  readonly bb: string;
  readonly objects: readonly { readonly name: string; readonly pos: string }[];
  /** `pos` is "e," and the arrow's tip, then the curve's points. */
  readonly edges?: readonly { readonly id: string; readonly pos: string; readonly lp?: string }[];
}

function layOut(viz: Viz, { sizes, edges }: Shape): Layout {
  const placed = JSON.parse(
    viz.renderString(
      {
        graphAttributes: { nodesep: 0.35, ranksep: 0.35, nslimit: 5, mclimit: 0.5 },
        nodeAttributes: { shape: 'box', fixedsize: true, label: '' },
        edgeAttributes: { fontname: 'Courier', fontsize: 12, arrowsize: 0.8 },
        nodes: sizes.map(({ width, height }, i) => ({
          name: String(i),
          attributes: { width: width / POINTS_PER_INCH, height: height / POINTS_PER_INCH },
        })),
        edges: edges.map(({ from, to, labelLength }, id) => ({
          tail: String(from),
          head: String(to),
          attributes: { id, label: labelLength === 0 ? '' : 'x'.repeat(labelLength + 1) },
        })),
      },
      { format: 'json0' },
    ),
  ) as Placed;
  const [, , width, height] = placed.bb.split(',').map(Number);
  const pointAt = (text: string): Point => {
    const [x, y] = text.replace('e,', '').split(',').map(Number);
    return [x, height - y];
  };
  const boxes = placed.objects
    .toSorted((a, b) => Number(a.name) - Number(b.name))
    .map(({ pos }, i) => {
      const [x, y] = pointAt(pos),
        size = sizes[i];
      return { x: x - size.width / 2, y: y - size.height / 2, ...size };
    });
  const routes = (placed.edges ?? [])
    .toSorted((a, b) => Number(a.id) - Number(b.id))
    .map(({ pos, lp }) => {
      const [tip, ...points] = pos.split(' ').map(pointAt);
      return { tip, points, label: lp === undefined ? undefined : pointAt(lp) };
    });
  return { width, height, boxes, routes };
}

void instance().then(viz => parentPort!.on('message', (shape: Shape) => parentPort!.postMessage(layOut(viz, shape))));
