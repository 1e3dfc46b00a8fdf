import type { Global } from '../../ir/values';
import type { Usage } from './usage';

/**
 * Groups a module's globals so that no flow passes from one group to another. The turns of a group's functions come in
 * the same order with or without the rest, so a group can be solved by itself. Groups are joined, and never split.
 */
export class Components {
  private readonly groups = new Map<Global, Global[]>();

  /** Joins a function to all that it exchanges flows with. */
  add(global: Global, { reads, calls }: Usage): void {
    for (let i = 0; i < reads.length; i++) this.join(global, reads[i]);
    for (let i = 0; i < calls.length; i++) this.join(global, calls[i]);
  }

  /** The members of the groups that these are in. */
  around(globals: readonly Global[]): Global[] {
    return [...new Set(globals.map(global => this.groupOf(global)))].flat();
  }

  private groupOf(global: Global): Global[] {
    let group = this.groups.get(global);
    if (group === undefined) this.groups.set(global, (group = [global]));
    return group;
  }

  private join(a: Global, b: Global): void {
    const first = this.groupOf(a),
      second = this.groupOf(b);
    if (first === second) return;
    const larger = first.length < second.length ? second : first,
      smaller = larger === first ? second : first;
    for (let i = 0; i < smaller.length; i++) {
      larger.push(smaller[i]);
      this.groups.set(smaller[i], larger);
    }
  }
}
