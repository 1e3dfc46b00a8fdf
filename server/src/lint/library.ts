/**
 * What library functions and memory intrinsics do on every call. `ir/library.ts` says the most that they may do, which
 * is what a pass needs; a lint needs the least.
 */
import { callHas } from '../analysis/memory/effects';
import { hasAttribute } from '../ir/attributes';
import { GlobalKind } from '../ir/globals';
import type { FunctionBody } from '../ir/module';
import { TypeKind } from '../ir/types';
import { type Instruction, calleeOf, isGlobal } from '../ir/values';

export interface Parameter {
  readonly index: number;
  readonly use: 'reads' | 'writes' | 'string' | 'print-format' | 'scan-format' | 'frees' | 'reallocates' | 'size';
  /** The argument that gives the number of bytes. Without one, at least a byte is accessed. */
  readonly lengthIndex: number | undefined;
}

export interface KnownFunction {
  readonly parameters: readonly Parameter[];
  /** The indices of the `size` parameters. */
  readonly sizeParameters: readonly number[];
  /** Its result is a new object, whose size is the product of those. */
  readonly allocates: boolean;
  /** It frees its first argument. */
  readonly frees: boolean;
  /** The new object's bytes have no value yet. */
  readonly leavesUnwritten: boolean;
  /** Its first two arguments must not overlap. */
  readonly needsDisjoint: boolean;
  /** It copies its second argument, a string, into its first. */
  readonly copiesString: boolean;
  readonly printsOutput: boolean;
  readonly neverReturns: boolean;
}

// prettier-ignore
const USES = {
  r: 'reads', w: 'writes', s: 'string', p: 'print-format', c: 'scan-format', f: 'frees', g: 'reallocates', n: 'size',
} as const;

type Trait = Exclude<keyof KnownFunction, 'parameters' | 'sizeParameters' | 'frees'>;

// prettier-ignore
/** Names; a letter of `USES` or a dash for each parameter, with the index of its length; and traits. */
const ROWS: readonly (readonly [names: string, parameters: string, ...traits: Trait[]])[] = [
  ['memcpy mempcpy __memcpy_chk llvm.memcpy llvm.memcpy.inline', 'w2 r2', 'needsDisjoint'],
  ['memmove __memmove_chk llvm.memmove', 'w2 r2'],
  ['memset __memset_chk llvm.memset llvm.memset.inline strncpy stpncpy', 'w2'],
  ['bzero', 'w1'],
  ['memcmp bcmp', 'r2 r2'],
  ['strcpy stpcpy strcat __strcpy_chk __strcat_chk', 'w s', 'copiesString'],
  ['strlen strdup strrchr', 's'],
  ['strcmp strcoll strstr', 's s'],
  ['strchr atoi atol atoll atof strtol strtoul strtod', 'r'],
  ['puts fputs', 's', 'printsOutput'],
  ['putchar fputc putc fwrite', '', 'printsOutput'],
  ['printf', 'p', 'printsOutput'],
  ['fprintf dprintf __printf_chk', '- p', 'printsOutput'],
  ['__fprintf_chk', '- - p', 'printsOutput'],
  ['sprintf asprintf', 'w p'],
  ['snprintf', '- - p'],
  ['__sprintf_chk', 'w - - p'],
  ['__snprintf_chk', '- - - - p'],
  ['scanf __isoc99_scanf __isoc23_scanf', 'c'],
  ['sscanf __isoc99_sscanf __isoc23_sscanf', 's c'],
  ['fscanf __isoc99_fscanf __isoc23_fscanf', '- c'],
  ['malloc _Znwm _Znam _Znwj _Znaj _ZnwmSt11align_val_t _ZnamSt11align_val_t __rust_alloc', 'n', 'allocates', 'leavesUnwritten'],
  ['aligned_alloc', '- n', 'allocates', 'leavesUnwritten'],
  ['calloc', 'n n', 'allocates'],
  ['realloc', 'g n', 'allocates'],
  ['free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t __rust_dealloc', 'f'],
  ['abort exit _exit _Exit quick_exit longjmp _longjmp siglongjmp __assert_fail __cxa_throw __cxa_rethrow', '', 'neverReturns'],
  ['pthread_exit llvm.trap llvm.ubsantrap llvm.eh.sjlj.longjmp', '', 'neverReturns'],
];

function parametersOf(letters: string): Parameter[] {
  return letters.split(' ').flatMap(([letter, length], index) => {
    const use = USES[letter as keyof typeof USES];
    return use === undefined ? [] : [{ index, use, lengthIndex: length === undefined ? undefined : Number(length) }];
  });
}

const KNOWN = new Map(
  ROWS.flatMap(([names, letters, ...traits]) => {
    const parameters = parametersOf(letters);
    const known: KnownFunction = {
      parameters,
      sizeParameters: parameters.filter(({ use }) => use === 'size').map(({ index }) => index),
      allocates: traits.includes('allocates'),
      frees: parameters[0]?.use === 'frees',
      leavesUnwritten: traits.includes('leavesUnwritten'),
      needsDisjoint: traits.includes('needsDisjoint'),
      copiesString: traits.includes('copiesString'),
      printsOutput: traits.includes('printsOutput'),
      neverReturns: traits.includes('neverReturns'),
    };
    return names.split(' ').map(name => [name, known] as const);
  }),
);

/** An intrinsic's symbol ends in its types, so these are filed without. */
const KNOWN_INTRINSICS = new Map(
  [...KNOWN].flatMap(([name, known]) => (name.startsWith('llvm.') ? [[name.slice(5), known] as const] : [])),
);

/** A function that the file defines is the author's own, and so is one in code that is built without the library. */
export function knownFunctionOf(call: Instruction, body: FunctionBody): KnownFunction | undefined {
  const callee = calleeOf(call);
  if (!isGlobal(callee)) return undefined;
  if (callee.intrinsic !== undefined) return KNOWN_INTRINSICS.get(callee.intrinsic.name);
  const { definition } = callee,
    known = definition?.isDefined ? undefined : KNOWN.get(callee.symbol);
  if (known === undefined || known.neverReturns) return known;
  if (definition?.kind !== GlobalKind.Function || !hasShapeOf(call, known)) return undefined;
  // The global `operator new` and `operator delete` are `nobuiltin` because they can be replaced, but they keep their meaning.
  const isRenounced =
    (callHas(call, 'nobuiltin') && !callee.symbol.startsWith('_Z')) || hasAttribute(body.definition.attributes, '"no-builtins"');
  return isRenounced ? undefined : known;
}

const passes = ({ operands }: Instruction, index: number, kind: TypeKind): boolean =>
  index < operands.length - 1 && operands[index].type.kind === kind;

/** Whether the call passes a pointer wherever the function takes one, and an integer for each size. */
function hasShapeOf(call: Instruction, { parameters }: KnownFunction): boolean {
  for (let i = 0; i < parameters.length; i++) {
    const { index, use, lengthIndex } = parameters[i];
    if (!passes(call, index, use === 'size' ? TypeKind.Integer : TypeKind.Pointer)) return false;
    if (lengthIndex !== undefined && !passes(call, lengthIndex, TypeKind.Integer)) return false;
  }
  return true;
}
