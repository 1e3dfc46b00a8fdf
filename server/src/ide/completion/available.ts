/** The locals that may be used at a place in a function that is still being written. */
import { Dominators } from '../../analysis/flow/dominators';
import { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { Block, Instruction, NO_VALUES } from '../../ir/values';
import { blockAt, successorsOf } from '../locals';

/** The same graph with a terminator in every block, as `Dominators` needs and half-typed code may not have. */
function skeletonOf(body: FunctionBody): FunctionBody {
  const skeleton = new FunctionBody(body.module, body.global, body.definition);
  for (const { name, id } of body.blocks) skeleton.blocks.push(Object.assign(new Block(name), { id }));
  for (const block of body.blocks) {
    const jump = new Instruction(Op.IndirectBr, body.module.types.void, NO_VALUES);
    jump.blocks = successorsOf(block).map(({ id }) => skeleton.blocks[id]);
    skeleton.blocks[block.id].insert(jump);
  }
  skeleton.linkBlocks();
  return skeleton;
}

/** The arguments and the instructions that dominate the offset, the nearest first. */
export function valuesAvailableAt(body: FunctionBody, offset: number): Instruction[] {
  const here = blockAt(body, offset);
  if (here === undefined) return body.arguments.toReversed();
  const skeleton = skeletonOf(body),
    dominators = new Dominators(skeleton),
    place = skeleton.blocks[here.id];
  const isAvailable = ({ op, block, blocks, end }: Instruction): boolean => {
    if (block === undefined) return true;
    // A block that nothing leads to yet is usually about to follow those above it.
    if (block === here || !dominators.isReachable(place)) return end < offset;
    const home = skeleton.blocks[block.id],
      normal = op === Op.Invoke ? skeleton.blocks[blocks[0].id] : undefined;
    return normal === undefined ? dominators.dominates(home, place) : dominators.edgeDominates(home, normal, place);
  };
  return body.values.filter(isAvailable).toReversed();
}
