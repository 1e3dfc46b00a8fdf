import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as demangler from 'gecko-profiler-demangle/index_bg.js';
import type { Host, SourceFile } from '../ide/host';
import type { Global } from '../ir/values';

/** Itanium C++ and Rust's legacy scheme, Rust's v0, and Microsoft's C++. LLVM marks with \01 a name that is to get no prefix. */
// oxlint-disable-next-line no-control-regex
const MANGLED = /^\x01?((?:_?_[ZR]|\?).{1,4000})$/;

let isLoaded = false;
const demangledNames = new WeakMap<object, string | undefined>();

/** The package expects a bundler to link its WebAssembly. Doing that here puts off the cost until a name needs it. */
function loadDemangler(): void {
  const module = new WebAssembly.Module(readFileSync(path.join(__dirname, 'demangler.wasm')));
  const { exports } = new WebAssembly.Instance(module, { './index_bg.js': demangler });
  demangler['__wbg_set_wasm'](exports);
  (exports['__wbindgen_start'] as () => void)();
  isLoaded = true;
}

function demangle(mangled: string): string | undefined {
  if (!isLoaded) loadDemangler();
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
  // On Windows, even looking at `\\host\share` would connect to a machine that the IR names.
  if (/^[\\/]{2}/.test(candidate)) return false;
  try {
    return statSync(candidate).isFile();
  } catch {
    return false;
  }
}

/** Where it was compiled, or else beside the IR, in case both have moved. */
function locate({ name, directory }: SourceFile, uri: string): string | undefined {
  const folder = uri.startsWith('file:///') ? path.dirname(fileURLToPath(uri)) : undefined;
  const candidates = [path.resolve(folder ?? '', directory, name), ...(folder === undefined ? [] : [path.resolve(folder, name)])];
  const found = candidates.find(isFile);
  return found && pathToFileURL(found).href;
}

export const host: Host = { demangled, locate };
