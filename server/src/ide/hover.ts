import type { Position } from 'vscode-languageserver-textdocument';
import { analysisHoverAt } from './analysis-hover';
import type { Document } from './document';
import type { Hover } from './markdown';

export const hoverAt = (document: Document, uri: string, position: Position): Hover | undefined => analysisHoverAt(document, uri, position);
