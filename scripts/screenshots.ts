// Retakes the pictures in docs/images from a real VS Code. It needs what `npm run test:editor` needs.
import fs from 'node:fs';
import { VsCode } from '../test/editor/vscode';

const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.activityBar.location': 'hidden',
  'breadcrumbs.enabled': false,
  'editor.fontSize': 13,
  'editor.hover.above': false,
  'editor.occurrencesHighlight': 'off',
};

async function main(): Promise<void> {
  const code = new VsCode();
  const take = (name: string): Promise<unknown> => code.page.locator('.part.editor').screenshot({ path: `docs/images/${name}.png` });
  try {
    await code.start({ 'tour.ll': fs.readFileSync('examples/tour.ll') }, { settings: SETTINGS, viewport: { width: 940, height: 810 } });
    await code.command('View: Toggle Primary Side Bar Visibility');
    await code.open('tour.ll');
    await code.sees(/%answer = phi .*= 42/);
    await code.goToText('tour.ll', 'store i32 0, ptr @counter', 25);
    await code.summon('Control+.', '.action-widget', 'Remove dead store');
    await take('tour');

    await code.page.keyboard.press('Escape');
    await code.page.setViewportSize({ width: 1140, height: 520 });
    await code.goToText('tour.ll', '%product = mul');
    await code.command('Show Control-Flow Graph');
    await code.webview.locator('.finding').first().waitFor();
    await take('graph');
  } finally {
    await code.stop();
  }
}

void main();
