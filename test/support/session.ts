// A user at work over LSP: single quick-fixes in random order, between random edits.
import { errors, positionAt } from './ir';

export const RESOLVING_CLIENT = { textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } } };
const TYPO = '  ?\n';

/** An edit is a pattern, and what to put for one of its matches. These keep what a program does. */
export const NEUTRAL_EDITS = [
  [/^ {2}store (?!volatile).*\n/gm, line => line + line],
  [/^ {2}(?:br|ret) /gm, start => `  ; café 😀\n\n${start}`],
  [/^define /gm, start => `\n${start}`],
];

async function replaceOne(editor, random, [pattern, replace]) {
  const { text } = editor,
    matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return;
  const { index, 0: old } = random.pick(matches),
    start = positionAt(text, index);
  await editor.change([{ range: { start, end: positionAt(text, index + old.length) }, text: replace(old, random) }]);
}

async function fixesFrom(editor, offset) {
  const range = { start: positionAt(editor.text, offset), end: positionAt(editor.text, editor.text.length) };
  const actions = await editor.request('textDocument/codeAction', { range, context: { diagnostics: [], only: ['quickfix'] } });
  return actions.filter(({ diagnostics }) => /^(?:dse|instcombine|sccp)\//.test(diagnostics?.[0].code));
}

/** Applies the quick-fix of some finding, and gives its title. Only a selection's first fixes are offered, so it starts anywhere. */
async function fixOne(editor, random) {
  let fixes = await fixesFrom(editor, random.below(editor.text.length));
  if (fixes.length === 0) fixes = await fixesFrom(editor, 0);
  if (fixes.length === 0) return undefined;
  const { title, edit } = await editor.connection.sendRequest('codeAction/resolve', random.pick(fixes));
  await editor.apply(edit);
  return title;
}

/** Yields the text before and after each fix. Some are applied while another function is half typed; the texts leave the typo out. */
export async function* fixesBetweenEdits(editor, random, edits, steps) {
  for (let step = 0; step < steps; step++) {
    const unedited = editor.text;
    while (random.chance(0.5)) await replaceOne(editor, random, random.pick(edits));
    if (editor.text !== unedited && errors(editor.text).length > 0) await editor.change([{ text: unedited }]);
    if (random.chance(0.7)) await editor.save();
    const before = editor.text;
    if (random.chance(0.2)) await replaceOne(editor, random, [/^ {2}(?:call|store|ret) /gm, start => TYPO + start]);
    const title = await fixOne(editor, random);
    if (editor.text.includes(TYPO)) await editor.replace(TYPO, '');
    if (title !== undefined) yield { title, before, after: editor.text };
  }
}
