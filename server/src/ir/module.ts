import { DataLayout } from './data-layout';
import type { GlobalDefinition } from './globals';
import { appended, emptyList } from './lists';
import type { MetadataNode } from './metadata';
import { TypeTable } from './types';
import { type Block, type Global, type Instruction, NO_BLOCKS } from './values';

/** Spellings that only some versions of LLVM read. A fix uses one only where the file already does. */
export const enum Feature {
  TypedPointers = 1 << 0,
  OpaquePointers = 1 << 1,
  SplatConstants = 1 << 2,
  /** A `uselistorder` lists every use of a value, so any rewrite may invalidate it. */
  UseListOrders = 1 << 3,
  /** `@""` takes the next free number, which no one chunk can know. */
  NamelessGlobals = 1 << 4,
  /** The module flag under which a definition that is not `dso_local` may be replaced at load time. */
  SemanticInterposition = 1 << 5,
  DebugLocations = 1 << 6,
  /** A ThinLTO summary names globals in strings, and each must exist. */
  Summary = 1 << 7,
  /** LLVM 23's `f0x…`, `+inf` and their like. */
  FloatLiterals = 1 << 8,
  /** `!nvvmir.version` marks a file for NVIDIA's compiler. */
  Nvvm = 1 << 9,
  /** A decimal that its type cannot hold exactly, in the form in which LLVM 23 prints one. */
  RoundedDecimals = 1 << 10,
}

export class Module {
  readonly types = new TypeTable();
  layout = new DataLayout('');
  features = 0;
  /** The version of LLVM that the user has set, which overrides all that the text shows. */
  chosenVersion: number | undefined = undefined;
  /** The version of the compiler that `!llvm.ident` names, or 0. */
  identVersion = 0;
  /** Whether the text is only a part of a module. What it does not declare is then unknown, and any global may have other users. */
  isFragment = false;

  constructor(
    /** Builds a numbered node on demand. */
    readonly metadata: (id: number) => MetadataNode | undefined,
    /** The global that the file declares or defines under this name. */
    readonly globalNamed: (symbol: string) => Global | undefined,
  ) {}

  /** Whether the file is for an LLVM in which `i8*` and `i32*` are different types. */
  get hasTypedPointers(): boolean {
    return (this.features & (Feature.TypedPointers | Feature.OpaquePointers)) === Feature.TypedPointers;
  }
}

export class FunctionBody {
  arguments: Instruction[] = emptyList();
  /** Indexed by id; the entry block first. */
  blocks: Block[] = emptyList();
  /** Arguments and instructions, indexed by id. Ids follow the text until the function is rewritten. */
  readonly values: Instruction[] = emptyList();

  constructor(
    readonly module: Module,
    readonly global: Global,
    public definition: GlobalDefinition,
  ) {}

  /** Gives a new argument or instruction its id. */
  register(value: Instruction): void {
    value.id = this.values.length;
    this.values.push(value);
  }

  /** Derives every block's predecessors from the terminators. */
  linkBlocks(): void {
    const { blocks } = this;
    for (let id = 0; id < blocks.length; id++) blocks[id].predecessors = NO_BLOCKS;
    for (let id = 0; id < blocks.length; id++) {
      const block = blocks[id],
        successors = block.erased ? NO_BLOCKS : block.last!.blocks;
      for (let i = 0; i < successors.length; i++) successors[i].predecessors = appended(successors[i].predecessors, block);
    }
  }
}
