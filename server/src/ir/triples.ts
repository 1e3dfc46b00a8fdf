/** What a target triple says of a file that states no data layout. LLVM's tools then use the target's own. */

/** Alignments are the least that the architecture has on any system. */
const NARROW = 'p:32:32-f64:32';
const WIDE = 'p:64:64';
const MIXED_POINTERS = 'p270:32:32-p271:32:32-p272:64:64';
const ARM_VERSION = String.raw`(?:v[\d.]+[a-z]*(?:\.main|\.base)?)?`;

/** By the first part of the triple. The first that matches counts. */
// prettier-ignore
const ARCHITECTURES = ([
  ['x86_64h?|amd64|aarch64|arm64(?:e|ec)?', `e-${WIDE}-${MIXED_POINTERS}`],
  ['i[3-9]86', `e-${NARROW}-${MIXED_POINTERS}`],
  ['(?:powerpc|ppc)64le|riscv64|loongarch64|mips(?:isa)?64(?:r6)?el|wasm64|spirv?64(?:v[\\d.]+)?|bpfel|ve', `e-${WIDE}`],
  ['nvptx64', `e-${WIDE}-p6:32:32`],
  ['amdgcn|amdgpu[\\w.]*', `e-${WIDE}-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32`],
  ['aarch64_be|(?:powerpc|ppc)64|riscv64be|mips(?:isa)?64(?:r6)?|sparc(?:v9|64)|s390x|systemz|bpfeb', `E-${WIDE}`],
  [`(?:arm|thumb)(?:eb${ARM_VERSION}|${ARM_VERSION}eb)|powerpc(?:spe)?|ppc(?:32)?|riscv32be|mips(?:isa32r6|r6|n32(?:r6)?)?|sparc|lanai`, `E-${NARROW}`],
  [`(?:arm|thumb)${ARM_VERSION}|(?:aarch64|arm64)_32|powerpcle|ppc(?:32)?le|riscv32|loongarch32|mips(?:isa32r6|r6|n32(?:r6)?)?el`, `e-${NARROW}`],
  ['sparcel|wasm32|nvptx|spir|spirv32(?:v[\\d.]+)?|hexagon|xtensa|r600|dxil(?:v[\\d.]+)?|csky|arc|xcore', `e-${NARROW}`],
  ['avr', 'e-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8'],
  ['msp430', 'e-p:16:16-i32:16-i64:16-f32:16-f64:16'],
  ['m68k', 'E-p:32:16-i32:16-i64:16-f32:16-f64:16'],
] as const).map(([names, layout]) => ({ pattern: new RegExp(`^(?:${names})(?:-|$)`), layout }));

/** Systems and ABIs that give a 64-bit architecture 32-bit pointers. */
const NARROW_ENVIRONMENT = /-(?:(?:gnu|musl)(?:x32|abin32)|\w*ilp32|lv2|nacl)/;

/** What LLVM takes for a file that names no target at all. */
export const DEFAULT_LAYOUT = `e-${WIDE}`;

/** In the form of a data layout. Undefined for a triple that is not known for sure. */
export function layoutOfTriple(triple: string): string | undefined {
  if (triple === '') return DEFAULT_LAYOUT;
  const layout = ARCHITECTURES.find(({ pattern }) => pattern.test(triple))?.layout;
  return layout !== undefined && NARROW_ENVIRONMENT.test(triple) ? layout.replace(WIDE, NARROW) : layout;
}

/** The most that a target gives. */
export const WIDEST_ALIGNMENTS = 'i64:64-i128:128-f64:64';
