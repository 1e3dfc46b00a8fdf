// Retakes the pictures in docs/images from a real VS Code. It needs what `npm run test:editor` needs.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { VsCode } from '../test/editor/vscode';

const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.activityBar.location': 'hidden',
  'workbench.editor.decorations.badges': false,
  'breadcrumbs.enabled': false,
  'editor.fontSize': 13,
  'editor.scrollbar.horizontal': 'hidden',
  'editor.glyphMargin': false,
  'editor.hover.above': false,
  'editor.occurrencesHighlight': 'off',
};

const PROGRAM = `#include <stdlib.h>

int read_all(int *, int);

static int bytes(int count) {
  return count * sizeof(int);
}

int first_sample(void) {
  int size = 0;
  size = bytes(16);
  int *buffer = malloc(size);
  if (size > 32)
    read_all(buffer, size);
  free(buffer);
  return *buffer;
}
`;

const CLANG_OPTIONS = ['-S', '-emit-llvm', '-fno-discard-value-names', '-xc', '-', '-o', '-'];

const code = new VsCode();

async function take(name: string): Promise<void> {
  await code.page.locator('.part.editor').screenshot({ path: `docs/images/${name}.png` });
}

/** What the pointer rests on is highlighted, so it goes to the title bar. */
const movePointerAway = (): Promise<void> => code.page.mouse.move(100, 15);

async function takeTour(): Promise<void> {
  await code.open('tour.ll');
  await code.sees(/%answer = phi .*= 42/);
  await code.goToText('tour.ll', 'store i32 0, ptr @counter', 25);
  await code.summon('Control+.', '.action-widget', 'Remove dead store');
  await take('tour');
  await code.page.keyboard.press('Escape');
}

async function takeGraph(): Promise<void> {
  await code.page.setViewportSize({ width: 1140, height: 520 });
  await code.goToText('tour.ll', '%product = mul');
  await code.command('Show Control-Flow Graph');
  await movePointerAway();
  await code.webview.locator('.finding').first().waitFor();
  await take('graph');
}

/** The C on the left, and what clang makes of it on the right. */
async function takeClangOutput(): Promise<void> {
  await code.page.setViewportSize({ width: 1140, height: 784 });
  await code.open('sample.c');
  await code.command('View: New Editor Group to the Right');
  await code.open('sample.ll');
  const { x, y } = await code.page.locator('.editor-group-container.active').boundingBox();
  await code.page.mouse.move(x, y + 300);
  await code.page.mouse.down();
  await code.page.mouse.move(330, y + 300, { steps: 3 });
  await code.page.mouse.up();
  await movePointerAway();
  await code.sees(/%call = call .*= 64/, 'info');
  const lines = code.read('sample.ll').split('\n'),
    lastLoad = lines.findIndex((line: string) => line.startsWith('  ret i32')) - 1;
  // The arrow keys scroll by whole lines and leave the view alone, where Go to Line would centre it.
  const press = async (key: string, times: number): Promise<void> => {
    for (let i = 0; i < times; i++) await code.page.keyboard.press(key);
  };
  await press('ArrowDown', lastLoad);
  await press('ArrowRight', lines[lastLoad].lastIndexOf('%'));
  await press(
    'Control+ArrowDown',
    lines.findIndex((line: string) => line.startsWith('define')),
  );
  await code.hover('freed');
  await take('clang');
}

async function main(): Promise<void> {
  const files = {
    'tour.ll': fs.readFileSync('examples/tour.ll'),
    'sample.c': PROGRAM,
    'sample.ll': execFileSync('clang-22', CLANG_OPTIONS, { input: PROGRAM }),
  };
  try {
    await code.start(files, { settings: SETTINGS, viewport: { width: 940, height: 810 } });
    await code.command('View: Toggle Primary Side Bar Visibility');
    await takeTour();
    await takeGraph();
    await code.closeAll();
    await takeClangOutput();
  } finally {
    await code.stop();
  }
}

void main();
