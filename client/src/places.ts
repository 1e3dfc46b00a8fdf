/** Going to a line, from a code lens or from a link in a hover. */
import { type Disposable, type Hover, MarkdownString, Selection, TextEditorRevealType, Uri, commands, window } from 'vscode';

const GO_TO_LINE = 'irlens.goToLine';

async function goToLine(uri: string, line: number, character?: number): Promise<void> {
  const editor = await window.showTextDocument(Uri.parse(uri));
  editor.selection = new Selection(line, character ?? 0, line, character ?? 0);
  if (character !== undefined) return editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
  // A whole line is the heading of what follows it. The line before it goes to the top, so that its code lenses are in view too.
  const above = Math.max(0, line - 1);
  editor.revealRange(new Selection(above, 0, above, 0), TextEditorRevealType.AtTop);
}

export const registerGoToLine = (): Disposable => commands.registerCommand(GO_TO_LINE, goToLine);

/** A hover drops a link to an untitled file or to one of Git's, so such a link to the hover's own document becomes a command. */
export function withWorkingLinks(hover: Hover, uri: Uri): Hover {
  if (uri.scheme === 'file') return hover;
  const asCommand = (link: string, target: string, line: string, column: string): string => {
    if (!target.startsWith(`${uri.scheme}:`) || Uri.parse(target).toString() !== uri.toString()) return link;
    const args = encodeURIComponent(JSON.stringify([uri.toString(), Number(line) - 1, Number(column) - 1]));
    return `](command:${GO_TO_LINE}?${args.replace(/[()]/g, bracket => `%${bracket.charCodeAt(0).toString(16)}`)})`;
  };
  for (const part of hover.contents) {
    if (!(part instanceof MarkdownString)) continue;
    part.value = part.value.replace(/\]\(([^()\s#]+)#L(\d+),(\d+)\)/g, asCommand);
    part.isTrusted = { enabledCommands: [GO_TO_LINE] };
  }
  return hover;
}
