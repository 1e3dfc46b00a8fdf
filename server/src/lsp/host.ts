import { statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Host, SourceFile } from '../ide/host';
import type { Global } from '../ir/values';

/** Itanium C++ and Rust's legacy scheme, Rust's v0, and Microsoft's C++. LLVM marks with \01 a name that is to get no prefix. */
// oxlint-disable-next-line no-control-regex
const MANGLED = /^\x01?((?:_?_[ZR]|\?).{1,4000})$/;

const demangledNames = new WeakMap<object, string | undefined>();

function demangle(mangled: string): string | undefined {
  // Loading it compiles its WebAssembly, so that waits until a name needs it.
  const demangler: typeof import('gecko-profiler-demangle') = require('gecko-profiler-demangle');
  try {
    const readable = demangler.demangle_any(mangled);
    // What it cannot read, it gives back, less a leading underscore.
    return [mangled, mangled.slice(1), ''].includes(readable.trim()) ? undefined : readable;
  } catch {
    // The library traps on some malformed names.
    return undefined;
  }
}

function demangled(global: Pick<Global, 'symbol'>): string | undefined {
  const mangled = MANGLED.exec(global.symbol)?.[1];
  if (mangled !== undefined && !demangledNames.has(global)) demangledNames.set(global, demangle(mangled));
  return demangledNames.get(global);
}

function isFile(candidate: string): boolean {
  try {
    return statSync(candidate).isFile();
  } catch {
    return false;
  }
}

/**
 * The URI of the source where it was compiled, or else beside the IR, in case both have moved.
 * `paths` and `exists` are those of this machine, except in tests.
 */
export function locate({ name, directory }: SourceFile, uri: string, paths = path, exists = isFile): string | undefined {
  const platform = { windows: paths.sep === '\\' };
  const folder = uri.startsWith('file:///') ? paths.dirname(fileURLToPath(uri, platform)) : undefined;
  const candidates = [paths.resolve(folder ?? '', directory, name), ...(folder === undefined ? [] : [paths.resolve(folder, name)])];
  // On Windows, even looking at `\\host\share` would connect to a machine that the IR names.
  const found = candidates.find(candidate => !/^[\\/]{2}/.test(candidate) && exists(candidate));
  return found && pathToFileURL(found, platform).href;
}

export const host: Host = { demangled, locate };
