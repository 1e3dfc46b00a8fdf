/** The control-flow graph of the function at a cursor. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import type { Block, Instruction } from '../../ir/values';
import { Solution } from '../../analysis/propagation/solver';
import type { Chunk } from '../../syntax/chunk';
import { printValue } from '../../syntax/printer';
import type { Document } from '../../document/document';
import { type FunctionView, viewOf } from '../function-view';
import type { Host } from '../host';
import { cursorAt } from '../lexemes';
import { blockAt, functionAt, successorsOf } from '../locals';
import { reportFinding } from '../../document/reports';
import type { Graph, GraphBlock, GraphEdge, GraphRow } from './graph-data';

/** These bound the time that the layout takes. */
const MOST_BLOCKS = 80;
const MOST_EDGES = 240;
const MOST_ROWS = 12;
const MOST_COLUMNS = 64;
const MOST_LABEL_COLUMNS = 16;

const clipped = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function neighboursIn({ blocks }: FunctionBody): Set<Block>[] {
  const neighbours = blocks.map(block => new Set(successorsOf(block)));
  for (const block of blocks) for (const successor of successorsOf(block)) neighbours[successor.id].add(block);
  return neighbours;
}

/** Every block if they fit; otherwise those that are fewest edges from the centre. In the order of the text. */
function blocksAround(body: FunctionBody, centre: Block, neighbours: readonly Set<Block>[]): Block[] {
  const edgeCount = neighbours.reduce((sum, { size }) => sum + size, 0) / 2;
  if (body.blocks.length <= MOST_BLOCKS && edgeCount <= MOST_EDGES) return body.blocks;
  const shown = new Set([centre]);
  let edges = 0;
  for (const block of shown) {
    for (const next of neighbours[block.id]) {
      if (shown.has(next) || shown.size === MOST_BLOCKS || edges >= MOST_EDGES) continue;
      for (const other of shown) if (neighbours[next.id].has(other)) edges++;
      shown.add(next);
    }
  }
  return [...shown].toSorted((a, b) => a.id - b.id);
}

function edgeLabel({ op, operands, blocks }: Instruction, index: number): string {
  if (op === Op.Br) return blocks.length === 1 ? '' : String(index === 0);
  if (op === Op.Switch) return index === 0 ? 'default' : printValue(operands[index]);
  return op === Op.Invoke && index === 1 ? 'unwind' : '';
}

/** A long block keeps its findings, its first instructions and its terminator. */
function rowsOf(chunk: Chunk, block: Block, findings: ReadonlyMap<number, () => string>): GraphRow[] {
  const instructions: Instruction[] = [];
  for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) instructions.push(instruction);
  const rank = (instruction: Instruction): number => (instruction === block.last ? 0 : findings.has(instruction.start) ? 1 : 2);
  const kept = new Set(instructions.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ROWS));
  return instructions
    .filter(one => kept.has(one) || one.previous === undefined || kept.has(one.previous))
    .map(instruction => {
      const { start, end } = instruction,
        { line } = chunk.positionAt(start);
      if (!kept.has(instruction)) return { text: '…', line };
      const text = chunk.text
        .slice(start, Math.min(end, start + 4 * MOST_COLUMNS))
        .replace(/\s+/g, ' ')
        .replace(/, ![-\w.]+ !.*/, '');
      return { text: clipped(text, MOST_COLUMNS), line, finding: findings.get(start)?.() };
    });
}

function solutionOf(document: Document, view: FunctionView): Solution | undefined {
  if (view.analyses === undefined || document.settings.trigger === 'off' || !document.passes.has('sccp')) return undefined;
  if (!document.isLarge) document.solve();
  // A large module is solved again in the background. Until then, only what the function shows by itself is certain.
  return document.moduleAnalysis.isStale ? Solution.of(view.analyses, undefined) : view.solution;
}

/** A function with errors has its graph as far as it can be read, with nothing greyed. */
export function graphAt(host: Host, document: Document, position: Position): Graph | undefined {
  const cursor = cursorAt(document.source, position),
    { chunk } = cursor,
    checked = functionAt(document, cursor);
  if (checked === undefined || checked.body.blocks.length === 0) return undefined;
  const view = viewOf(document, checked),
    { body } = view,
    solution = solutionOf(document, view);
  const found = document.analyse(chunk).find(result => result.function === checked)?.findings ?? [];
  const findings = new Map(found.map(finding => [finding.instruction.start, () => reportFinding(document, chunk, finding).message]));

  const centre = blockAt(body, cursor.offset) ?? body.blocks[0],
    neighbours = neighboursIn(body),
    shown = blocksAround(body, centre, neighbours);
  const indices = new Map(shown.map((block, index) => [block, index]));
  const blocks = shown.map((block): GraphBlock => ({
    name: clipped(`%${block.name}`, MOST_COLUMNS),
    line: chunk.positionAt(block.start).line,
    rows: rowsOf(chunk, block, findings),
    isDead: solution?.isExecutable(block) === false,
    hidden: [...neighbours[block.id]].filter(other => !indices.has(other)).length,
  }));
  const edges = shown.flatMap((block, from) =>
    [...new Set(successorsOf(block))]
      .filter(target => indices.has(target))
      .map((target): GraphEdge => {
        const terminator = block.last!,
          labels = terminator.blocks.flatMap((other, i) => (other === target && edgeLabel(terminator, i)) || []);
        const isInfeasible = solution?.isFeasible(block, target) === false;
        return { from, to: indices.get(target)!, label: clipped(labels.join(', '), MOST_LABEL_COLUMNS), isInfeasible };
      }),
  );
  const title = host.demangled(body.global) ?? `@${body.global.name}`;
  return { title, blocks, edges, current: indices.get(centre)!, blockCount: body.blocks.length };
}
