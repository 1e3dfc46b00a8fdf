/** The C and C++ library functions that irlens knows. None unwinds or synchronises, and all return unless a `_chk` check fails. */
import { Access } from './attributes';

/**
 * A result and parameters. `v` is void, `i` an `int`, `z` a `size_t`, `l` any integer, `f` a float, `d` a double and
 * `p` a pointer. A pointer parameter is `r`, `w` or `x` as the function reads, writes or does both through it. A digit
 * after it is the parameter that bounds the bytes, and `!` says that just so many are written.
 */
// prettier-ignore
const SIGNATURES = {
  memset: 'p w2! i z', memcpy: 'p w2! r2 z', memmove: 'p w2! r2 z', mempcpy: 'p w2! r2 z', memccpy: 'p w3 r3 i z', bzero: 'v w1! z',
  memcmp: 'i r2 r2 z', bcmp: 'i r2 r2 z', memchr: 'p r2 i z', memrchr: 'p r2 i z',
  strcpy: 'p w r', stpcpy: 'p w r', strncpy: 'p w2! r2 z', stpncpy: 'p w2! r2 z', strcat: 'p x r', strncat: 'p x r2 z',
  strlen: 'z r', strnlen: 'z r1 z', strcmp: 'i r r', strncmp: 'i r2 r2 z', strchr: 'p r i', strrchr: 'p r i',
  strstr: 'p r r', strpbrk: 'p r r', strspn: 'z r r', strcspn: 'z r r',
  memset_pattern4: 'v w2! r z', memset_pattern8: 'v w2! r z', memset_pattern16: 'v w2! r z',
  __memset_chk: 'p w2! i z z', __memcpy_chk: 'p w2! r2 z z', __memmove_chk: 'p w2! r2 z z', __mempcpy_chk: 'p w2! r2 z z',
  __strcpy_chk: 'p w r z', __stpcpy_chk: 'p w r z', __strncpy_chk: 'p w2! r2 z z', __stpncpy_chk: 'p w2! r2 z z',
  __strcat_chk: 'p x r z', __strncat_chk: 'p x r2 z z',
  abs: 'i i', labs: 'l l', llabs: 'l l', ffs: 'i i', ffsl: 'i l', ffsll: 'i l', isdigit: 'i i', isascii: 'i i', toascii: 'i i',
  fabs: 'd d', fabsf: 'f f', floor: 'd d', floorf: 'f f', ceil: 'd d', ceilf: 'f f', trunc: 'd d', truncf: 'f f',
  round: 'd d', roundf: 'f f', copysign: 'd d d', copysignf: 'f f f', fmin: 'd d d', fminf: 'f f f', fmax: 'd d d', fmaxf: 'f f f',
  rint: 'd d', rintf: 'f f', nearbyint: 'd d', nearbyintf: 'f f', roundeven: 'd d', roundevenf: 'f f',
  sqrt: 'd d', sqrtf: 'f f',
  malloc: 'p z', calloc: 'p z z', aligned_alloc: 'p z z', free: 'v w', _ZdlPv: 'v w', _ZdaPv: 'v w', _ZdlPvm: 'v w z', _ZdaPvm: 'v w z',
} as const;

export type LibraryName = keyof typeof SIGNATURES;

/** What a call does through one pointer argument. */
export interface PointerParameter {
  readonly access: Access;
  /** The argument that bounds the number of bytes, if one does. */
  readonly sizeArgument: number | undefined;
  /** Whether every one of those bytes is written. */
  readonly isExact: boolean;
}

export interface LibraryFunction {
  readonly name: LibraryName;
  /** The type letters of the result and of each parameter. */
  readonly types: string;
  readonly pointers: readonly (PointerParameter | undefined)[];
  readonly heapRole: 'allocates' | 'frees' | undefined;
  /** Such a function is known only where its attributes promise that it does not. */
  readonly setsErrno: boolean;
}

const ACCESSES: Record<string, Access | undefined> = { r: Access.Read, w: Access.Write, x: Access.ReadWrite };

function describe(name: LibraryName): LibraryFunction {
  const parts = SIGNATURES[name].split(' ');
  return {
    name,
    types: parts.map(([letter]) => (letter in ACCESSES ? 'p' : letter)).join(''),
    pointers: parts.slice(1).map(([letter, size, mark]) => {
      const access = ACCESSES[letter];
      return access === undefined
        ? undefined
        : { access, sizeArgument: size === undefined ? undefined : Number(size), isExact: mark === '!' };
    }),
    heapRole: name.endsWith('alloc') ? 'allocates' : name === 'free' || name.startsWith('_Zd') ? 'frees' : undefined,
    setsErrno: name.startsWith('sqrt'),
  };
}

export const LIBRARY: ReadonlyMap<string, LibraryFunction> = new Map(
  (Object.keys(SIGNATURES) as LibraryName[]).map(name => [name, describe(name)]),
);
