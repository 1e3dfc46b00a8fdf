/** Completion and signature help. */
import {
  type ClientCapabilities,
  type CompletionItem,
  CompletionItemKind,
  type MarkupContent,
  MarkupKind,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { type CompletionKind, completionsAt } from '../ide/completion/completions';
import { signatureAt } from '../ide/completion/signatures';
import { type Meaning, explained } from '../ide/reading/meanings';
import type { Server } from './server';

export const COMPLETION: ServerCapabilities = {
  completionProvider: { triggerCharacters: ['%', '@', '#', '!', '$'] },
  signatureHelpProvider: { triggerCharacters: ['(', ','] },
};

// prettier-ignore
const ITEM_KINDS: Record<CompletionKind, CompletionItemKind> = {
  opcode: CompletionItemKind.Operator, keyword: CompletionItemKind.Keyword, attribute: CompletionItemKind.Property,
  field: CompletionItemKind.Field, type: CompletionItemKind.Struct, value: CompletionItemKind.Variable, constant: CompletionItemKind.Constant,
  block: CompletionItemKind.Reference, function: CompletionItemKind.Function, variable: CompletionItemKind.Value,
  group: CompletionItemKind.Property, comdat: CompletionItemKind.Module,
};

/** A client that lists no kinds knows those of the first version of the protocol. */
function kindFor({ textDocument }: ClientCapabilities, kind: CompletionKind): CompletionItemKind {
  const wanted = ITEM_KINDS[kind],
    isKnown = textDocument?.completion?.completionItemKind?.valueSet?.includes(wanted) ?? wanted <= CompletionItemKind.Reference;
  if (isKnown) return wanted;
  return kind === 'type' ? CompletionItemKind.Class : kind === 'constant' ? CompletionItemKind.Value : CompletionItemKind.Keyword;
}

function documentationOf(meaning: Meaning | undefined, formats: readonly MarkupKind[] = []): MarkupContent | string | undefined {
  return meaning && (formats.includes(MarkupKind.Markdown) ? { kind: MarkupKind.Markdown, value: explained(meaning) } : meaning.text);
}

export function serveCompletion(server: Server): void {
  server.connection.onCompletion(
    server.inDocument(({ document }, { position }) => {
      const completions = completionsAt(document, position);
      // What is offered depends on what has been typed, so the editor has to ask again after each key.
      return (
        completions && {
          isIncomplete: true,
          items: completions.items.map(({ label, kind, text, detail, meaning }, rank): CompletionItem => ({
            label,
            kind: kindFor(server.client, kind),
            detail,
            documentation: documentationOf(meaning, server.client.textDocument?.completion?.completionItem?.documentationFormat),
            filterText: label,
            sortText: String(rank).padStart(4, '0'),
            textEdit: { range: completions.range, newText: text ?? label },
          })),
        }
      );
    }),
  );

  server.connection.onSignatureHelp(
    server.inDocument(({ document }, { position }) => {
      const signature = signatureAt(document, position);
      if (signature === undefined) return undefined;
      const { label, parameters, active, meaning } = signature;
      const support = server.client.textDocument?.signatureHelp?.signatureInformation;
      const takesOffsets = support?.parameterInformation?.labelOffsetSupport ?? false;
      return {
        signatures: [
          {
            label,
            documentation: documentationOf(meaning, support?.documentationFormat),
            parameters: parameters.map(offsets => ({ label: takesOffsets ? offsets : label.slice(...offsets) })),
          },
        ],
        activeSignature: 0,
        activeParameter: active,
      };
    }),
  );
}
