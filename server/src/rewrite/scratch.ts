import { FunctionAnalyses } from '../analysis/function-analyses';
import type { FunctionBody } from '../ir/module';
import type { Block } from '../ir/values';
import type { BlockAddress, Chunk, FunctionSource } from '../syntax/chunk';
import type { SourceMap } from '../syntax/parse-body';
import type { SourceModule } from '../syntax/source-module';
import { isConsecutive } from './numbering';
import { Rewriter } from './rewriter';

type AddressedBlock = BlockAddress & { readonly chunk: Chunk; readonly target: Block };

/** Sets `addressTaken` on the blocks that a `blockaddress` anywhere in the module names, and gives those addresses. */
export function markAddressedBlocks(module: SourceModule, source: FunctionSource, body: FunctionBody): AddressedBlock[] {
  return module.withTargets(body, module.blockAddressesOf(source)).flatMap(({ address, target }) => {
    if (target === undefined) return [];
    target.addressTaken = true;
    return [{ ...address, target }];
  });
}

/**
 * A private copy of a valid function, read from the current text, for rewrites to change. Its values have the same ids
 * as in any other reading of that text. Every body of the module must have been read, or a `blockaddress` may be missed.
 */
export class Scratch {
  readonly map: SourceMap;
  readonly body: FunctionBody;
  readonly rewriter: Rewriter;
  readonly wasConsecutive: boolean;
  /** For edits that are only shown: every value keeps its number, and a new one gets a number past the others. */
  keepsNumbers = false;
  readonly blockAddresses: AddressedBlock[];

  /** `reading` is one that its owner gives up, which spares reading the text again. */
  constructor(
    readonly module: SourceModule,
    readonly source: FunctionSource,
    reading?: { readonly map: SourceMap; readonly analyses: FunctionAnalyses },
  ) {
    this.map = reading?.map ?? { mentions: [], debugRecords: [] };
    this.rewriter = new Rewriter(reading?.analyses ?? new FunctionAnalyses(module.parseBody(source, this.map).body));
    this.body = this.rewriter.analyses.body;
    this.wasConsecutive = isConsecutive(this.body);
    this.blockAddresses = markAddressedBlocks(module, source, this.body);
  }
}
