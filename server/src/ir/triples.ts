/** What a target triple says of a file that states no data layout. LLVM's tools then use the target's own. */

const BIG_ENDIAN = /^(?:(?:powerpc|ppc|mips|sparc)(?:32|64|v9)?|s390x|systemz|m68k|lanai|[^-]*(?:eb|_be)[^-]*)(?:-|$)/;

/** The first that matches counts. Alignments are the least that the architecture has on any system. */
// prettier-ignore
const POINTERS_AND_ALIGNMENTS: readonly (readonly [RegExp, string])[] = [
  [/^avr/, 'p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8'],
  [/^msp430/, 'p:16:16-i32:16-i64:16-f32:16-f64:16'],
  [/^m68k/, 'p:32:16-i32:16-i64:16-f32:16-f64:16'],
  [/^amdgcn/, 'p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32'],
  [/^(?:i[3-9]86|(?:arm|thumb|mips|powerpc|ppc|sparc|nvptx|spir)(?!v?64|v9-|v9$|isa64|v-|v$)|hexagon|xtensa|lanai|r600|dxil|[^-]*32)|-(?:gnu|musl)x32/, 'p:32:32-f64:32'],
];

/** In the form of a data layout. Anything else, and no triple at all, is taken for a 64-bit little-endian host. */
export const layoutOfTriple = (triple: string): string =>
  `${BIG_ENDIAN.test(triple) ? 'E' : 'e'}-${POINTERS_AND_ALIGNMENTS.find(([pattern]) => pattern.test(triple))?.[1] ?? 'p:64:64'}`;

/** The most that a target gives. */
export const WIDEST_ALIGNMENTS = 'i64:64-i128:128-f64:64';
