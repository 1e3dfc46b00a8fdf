declare module 'gecko-profiler-demangle/index_bg.js' {
  export { demangle_any } from 'gecko-profiler-demangle';
  // oxlint-disable-next-line no-underscore-dangle
  export function __wbg_set_wasm(exports: unknown): void;
}

/** Node has this, but TypeScript describes it only among a browser's globals. */
declare namespace WebAssembly {
  const Module: new (bytes: Uint8Array) => object;
  const Instance: new (module: object, imports: object) => { readonly exports: Record<string, unknown> };
}
