import type { Global } from '../ir/values';

/** A source file as debug info names it. */
export interface SourceFile {
  readonly name: string;
  readonly directory: string;
}

/** What the features need from outside the document. */
export interface Host {
  /** The name in the source language, if the global's is a mangled one. */
  demangled(global: Pick<Global, 'symbol'>): string | undefined;
  /** The URI of a source file that the document at `uri` names, if that file exists. */
  locate(file: SourceFile, uri: string): string | undefined;
}
