/** Every word of the language, gathered from the tables of `ir/`. The scanner and the TextMate grammar read it. */
import {
  ATTRIBUTES,
  type AttributeSyntax,
  CAPTURE_COMPONENTS,
  DENORMAL_MODES,
  FLOAT_CLASSES,
  MEMORY_ACCESSES,
  MEMORY_LOCATIONS,
} from '../ir/attributes';
import {
  CALLING_CONVENTIONS,
  COMDAT_KINDS,
  DLL_STORAGE_CLASSES,
  LINKAGES,
  SANITIZER_MARKERS,
  THREAD_LOCAL_MODELS,
  VISIBILITIES,
} from '../ir/globals';
import { ATOMIC_OPERATIONS, FLAGS, FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES, ORDERINGS, type Op, TAIL_KINDS } from '../ir/opcodes';
import { PRIMITIVE_NAMES } from '../ir/types';
import { OLDEST_VERSION, versionOfKeyword } from '../ir/versions';

const keysOf = <Table extends object>(table: Table): (keyof Table)[] => Object.keys(table) as (keyof Table)[];

// prettier-ignore
/** A word that is in several classes belongs first of all to the earliest. */
export const KEYWORD_CLASSES = {
  entity: [
    'define', 'declare', 'attributes', 'target', 'triple', 'datalayout', 'source_filename', 'module', 'type', 'global',
    'constant', 'alias', 'ifunc', 'comdat', 'uselistorder', 'uselistorder_bb',
  ],
  opcode: keysOf(OPCODES),
  type: [...PRIMITIVE_NAMES, 'opaque'],
  constant: [
    'true', 'false', 'null', 'none', 'undef', 'poison', 'zeroinitializer', 'splat', 'blockaddress', 'dso_local_equivalent',
    'no_cfi', 'ptrauth',
  ],
  flag: [...keysOf(FLAGS), ...keysOf(TAIL_KINDS), ...keysOf(ORDERINGS)],
  predicate: [...keysOf(INTEGER_PREDICATES), ...keysOf(FLOAT_PREDICATES), ...ATOMIC_OPERATIONS],
  attribute: [
    ...keysOf(ATTRIBUTES), ...keysOf(MEMORY_ACCESSES), ...keysOf(MEMORY_LOCATIONS), ...keysOf(CAPTURE_COMPONENTS),
    ...keysOf(FLOAT_CLASSES), ...keysOf(DENORMAL_MODES), 'target_mem', 'sync', 'async',
  ],
  modifier: [
    ...LINKAGES, ...VISIBILITIES, ...DLL_STORAGE_CLASSES, ...THREAD_LOCAL_MODELS, ...COMDAT_KINDS, ...SANITIZER_MARKERS,
    ...CALLING_CONVENTIONS, 'cc', 'dso_local', 'dso_preemptable', 'thread_local', 'unnamed_addr', 'local_unnamed_addr',
    'externally_initialized', 'addrspace', 'section', 'partition', 'code_model', 'gc', 'prefix', 'prologue',
    'personality', 'distinct', 'syncscope', 'inrange', 'sideeffect', 'inteldialect', 'prefalign',
  ],
  connective: ['to', 'unwind', 'caller', 'within', 'from', 'cleanup', 'catch', 'filter', 'asm', 'vscale', 'x', 'c'],
} as const;

export type Keyword = (typeof KEYWORD_CLASSES)[keyof typeof KEYWORD_CLASSES][number];

export interface KeywordMeaning {
  /** Its place among the keywords. */
  readonly id: number;
  /** The same string object as the literal in the parser, so that comparing the two is one machine instruction. */
  readonly text: Keyword | '';
  readonly op: Op | undefined;
  readonly flag: number;
  readonly attribute: AttributeSyntax | undefined;
  /** The version of LLVM that brought it in. */
  readonly version: number;
}

export const NOT_A_KEYWORD: KeywordMeaning = { id: -1, text: '', op: undefined, flag: 0, attribute: undefined, version: OLDEST_VERSION };

/** A table's entry for a word, ignoring what every object inherits. */
export const entryIn = <Entry>(table: Readonly<Record<string, Entry>>, word: string): Entry | undefined =>
  Object.hasOwn(table, word) ? table[word] : undefined;

export const KEYWORDS = new Map<string, KeywordMeaning>(
  Object.values(KEYWORD_CLASSES)
    .flat()
    .map((text, id) => [
      text,
      {
        id,
        text,
        op: entryIn<readonly [Op, number?]>(OPCODES, text)?.[0],
        flag: entryIn<number>(FLAGS, text) ?? 0,
        attribute: entryIn(ATTRIBUTES, text),
        version: versionOfKeyword(text),
      },
    ]),
);
