/** A laid-out graph as SVG elements. The user's text goes in only as text nodes. */
import type { Graph, GraphBlock, GraphEdge } from '../../server/src/ide/views/graph-data';
import { type Box, type Layout, PADDING, ROW_HEIGHT, type Route, headingOf } from '../src/graph/protocol';

export const MARGIN = 16;
/** From the top of a row. */
const BASELINE = 12.5;
const ARROW_HALF_WIDTH = 0.4;

type Attributes = Record<string, string | number>;

function element(name: string, attributes: Attributes, ...children: (Element | string)[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, String(value));
  made.append(...children);
  return made;
}

const classes = (flags: Record<string, boolean>): string =>
  Object.keys(flags)
    .filter(name => flags[name])
    .join(' ');

function drawBlock(block: GraphBlock, { x, y, width, height }: Box, isCurrent: boolean): SVGElement {
  const text = (top: number, content: string, attributes: Attributes = {}): SVGElement =>
    element('text', { x: PADDING, y: top + BASELINE, 'data-room': width - 2 * PADDING, ...attributes }, content);
  const rows = block.rows.map(({ text: content, line, finding }, i) => {
    const top = (i + 1) * ROW_HEIGHT + 1.5 * PADDING;
    const mark =
      finding === undefined ? [] : [element('title', {}, finding), element('rect', { x: 1, y: top, width: width - 2, height: ROW_HEIGHT })];
    return element('g', { class: classes({ row: true, finding: finding !== undefined }), 'data-line': line }, ...mark, text(top, content));
  });
  const place = { transform: `translate(${x} ${y})`, 'data-line': block.line, tabindex: 0, role: 'link' };
  return element(
    'g',
    { class: classes({ block: true, dead: block.isDead, current: isCurrent }), ...place },
    element('rect', { class: 'frame', width, height, rx: 4 }),
    element('path', { class: 'rule', d: `M0 ${ROW_HEIGHT + PADDING}h${width}` }),
    text(PADDING / 2, headingOf(block), { class: 'heading' }),
    ...rows,
  );
}

function drawEdge({ label, isInfeasible }: GraphEdge, { points, tip, label: place }: Route): SVGElement {
  const [x, y] = points.at(-1)!,
    dx = (tip[0] - x) * ARROW_HALF_WIDTH,
    dy = (tip[1] - y) * ARROW_HALF_WIDTH;
  return element(
    'g',
    { class: classes({ edge: true, infeasible: isInfeasible }) },
    element('path', { d: `M${points[0]}C${points.slice(1).join(' ')}` }),
    element('polygon', { points: [tip, [x - dy, y + dx], [x + dy, y - dx]].join(' ') }),
    ...(place === undefined ? [] : [element('text', { x: place[0], y: place[1] + 4 }, label)]),
  );
}

export function draw(scene: Element, { blocks, edges, current }: Graph, { boxes, routes }: Layout): void {
  scene.replaceChildren(
    ...edges.map((edge, i) => drawEdge(edge, routes[i])),
    ...blocks.map((block, i) => drawBlock(block, boxes[i], i === current)),
  );
  // Boxes are sized by counting characters, and some fonts and scripts are wider.
  const tooWide = [...scene.querySelectorAll<SVGTextElement>('[data-room]')].filter(
    text => text.getComputedTextLength() > Number(text.dataset.room),
  );
  for (const text of tooWide) {
    text.setAttribute('textLength', text.dataset.room!);
    text.setAttribute('lengthAdjust', 'spacingAndGlyphs');
  }
}

const PAINT = ['fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-dasharray', 'opacity'];
const TYPE = ['font-family', 'font-size', 'font-weight', 'text-anchor'];

/** A file that stands alone, in the colours of the present theme. */
export function exported(scene: Element, layout: Layout): string {
  const copy = scene.cloneNode(true) as Element,
    copies = copy.querySelectorAll('*');
  copy.removeAttribute('transform');
  scene.querySelectorAll('*').forEach((original, i) => {
    const style = getComputedStyle(original),
      properties = original.tagName === 'text' ? [...PAINT, ...TYPE] : PAINT;
    for (const property of properties) copies[i].setAttribute(property, style.getPropertyValue(property));
  });
  const width = layout.width + 2 * MARGIN,
    height = layout.height + 2 * MARGIN;
  const background = element('rect', { x: -MARGIN, y: -MARGIN, width, height, fill: getComputedStyle(document.body).backgroundColor });
  const svg = element('svg', { width, height, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}` }, background, copy);
  return new XMLSerializer().serializeToString(svg);
}
