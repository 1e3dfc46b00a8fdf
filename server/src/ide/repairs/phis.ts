/** Brings a phi's entries in line with the edges into its block. */
import { table } from '../../analysis/tables';
import { Op } from '../../ir/opcodes';
import type { Block } from '../../ir/values';
import { type Edit, EditList } from '../../rewrite/edit-list';
import { Statement } from '../../rewrite/statement';
import { Role } from '../../syntax/local-scope';
import { quote } from '../../syntax/parser';
import { phiMismatch } from '../../verify/phis';
import { viewOf } from '../function-view';
import type { Repair, Trouble } from './repair';

const entriesFor = (blocks: readonly Block[]): string =>
  blocks.length === 1 ? `entry for ${quote(`%${blocks[0].name}`)}` : `entries for ${blocks.length} edges`;

export function phiRepairs({ document, chunk, problem, owner }: Trouble): Repair[] {
  if (problem.code !== 'verify/phi') return [];
  const view = viewOf(document, owner!),
    phi = view.body.values.find(({ op, start }) => op === Op.Phi && start === problem.start)!;
  const { surplus, missing } = phiMismatch(phi, table(view.body.blocks.length, 0));
  const mentions = view.mentions.filter(({ user }) => user === phi),
    repairs: Repair[] = [];
  const offer = (title: string, change: (list: EditList, statement: Statement) => void): void =>
    void repairs.push({
      title: `${title} in ${quote(`%${phi.name}`)}`,
      edits(): Edit[] {
        const list = new EditList(document.source, chunk);
        change(list, new Statement(list, phi));
        return list.finish();
      },
    });

  if (surplus.length === 1 && missing.length === 1) {
    const name = `%${missing[0].name}`,
      stale = mentions.filter(({ role }) => role === Role.Block)[surplus[0]];
    offer(`Change ${quote(`%${phi.blocks[surplus[0]].name}`)} to ${quote(name)}`, list => list.set(stale, name));
  }
  if (missing.length > 0) {
    offer(`Add the ${entriesFor(missing)}`, (list, statement) => {
      // A second edge from one block must bring the same value as the first.
      const known = new Map(mentions.filter(({ role }) => role === Role.Operand).map((value, i) => [phi.blocks[i], list.textOf(value)]));
      const placeholder = view.body.module.hasTypedPointers ? 'undef' : 'poison',
        end = statement.attachments[0]?.previousEnd ?? phi.end;
      const entries = missing.map(block => `[ ${known.get(block) ?? placeholder}, %${block.name} ]`);
      list.set({ start: end, end }, (phi.blocks.length === 0 ? ' ' : ', ') + entries.join(', '));
    });
  }
  if (surplus.length > 0 && surplus.length < phi.blocks.length) {
    offer(`Remove the ${entriesFor(surplus.map(index => phi.blocks[index]))}`, (_, statement) => {
      const dropped = new Set(surplus),
        kept = [...phi.blocks.keys()].filter(index => !dropped.has(index));
      statement.removeEntries(mentions, new Map(kept.map((original, index) => [original, index])));
    });
  }
  return repairs;
}
