/** Completion and signature help. */
import { type CompletionItem, CompletionItemKind, type MarkupContent, MarkupKind, type ServerCapabilities } from 'vscode-languageserver';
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

const documentationOf = (meaning: Meaning | undefined): MarkupContent | undefined =>
  meaning && { kind: MarkupKind.Markdown, value: explained(meaning) };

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
            kind: ITEM_KINDS[kind],
            detail,
            documentation: documentationOf(meaning),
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
      return {
        signatures: [{ label, documentation: documentationOf(meaning), parameters: parameters.map(offsets => ({ label: offsets })) }],
        activeSignature: 0,
        activeParameter: active,
      };
    }),
  );
}
