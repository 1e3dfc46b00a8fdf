/** How the output names a file. `paths` is the platform's own `node:path`, except in tests. */
import path from 'node:path';
import { pathToFileURL } from 'node:url';

/** The file's path from the folder, with forward slashes on every platform. */
export const diffName = (file: string, folder: string, paths = path): string =>
  paths.relative(folder, paths.resolve(folder, file)).replaceAll(paths.sep, '/');

/** Whether a `diffName` leads out of the folder, or on Windows to another drive or a network share. */
export const isOutside = (name: string): boolean => /^(?:\.\.|[A-Za-z]:|)\//.test(name);

/** Code-scanning services match a relative URI against the repository, so only a file outside the folder gets an absolute one. */
export function sarifUri(file: string, folder: string, paths = path): string {
  const name = diffName(file, folder, paths);
  if (!isOutside(name)) return name.split('/').map(encodeURIComponent).join('/');
  return pathToFileURL(paths.resolve(folder, file), { windows: paths.sep === '\\' }).href;
}
