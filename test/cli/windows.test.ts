// What differs on Windows, tested with its path rules on any machine.
import assert from 'node:assert/strict';
import { win32 } from 'node:path';
import { diffName, isOutside, sarifUri } from '../../server/src/cli/paths';
import { link } from '../../server/src/ide/markdown';
import { locate } from '../../server/src/lsp/host';
import { Editor } from '../support/lsp';
import { TOUR } from './support';

describe('with the paths of Windows', () => {
  const FOLDER = 'C:\\Users\\Zoë\\my project';

  it('a diff names a file from the current folder, with forward slashes', () => {
    for (const file of ['src\\a b.ll', '.\\src/a b.ll', 'c:\\users\\zoë\\my project\\src\\a b.ll', '..\\my project\\src\\a b.ll'])
      assert.equal(diffName(file, FOLDER, win32), 'src/a b.ll');
    const files = ['..\\a.ll', 'D:\\a.ll', '\\\\server\\share\\a.ll', '..a.ll', 'a.ll'];
    assert.deepEqual(
      files.map(file => isOutside(diffName(file, FOLDER, win32))),
      [true, true, true, false, false],
    );
  });

  it('SARIF has a relative URI inside the folder, and a file URI outside it', () => {
    assert.equal(sarifUri(`${FOLDER}\\src\\é #1.ll`, FOLDER, win32), 'src/%C3%A9%20%231.ll');
    assert.equal(sarifUri('D:\\other place\\a.ll', FOLDER, win32), 'file:///D:/other%20place/a.ll');
  });

  it('!dbg finds its source where it was compiled, or beside the IR, and never looks at a network share', () => {
    const asked = [];
    const find = (name, directory, existing) =>
      locate({ name, directory }, 'file:///c%3A/my%20ir/a.ll', win32, file => asked.push(file) && file === existing);
    assert.equal(find('src\\a.c', 'D:\\build', 'D:\\build\\src\\a.c'), 'file:///D:/build/src/a.c');
    assert.equal(find('src/a.c', '/home/build', 'c:\\my ir\\src\\a.c'), 'file:///c:/my%20ir/src/a.c');
    assert.equal(find('a.c', '\\\\server\\share', '\\\\server\\share\\a.c'), undefined);
    assert.ok(!asked.some(file => file.startsWith('\\\\')));
  });

  it('a link keeps a folder with spaces and brackets whole', () => {
    assert.equal(
      link('here', 'file:///c%3A/Program Files (x86)/a.ll', { line: 2, character: 0 }),
      '[here](file:///c%3A/Program%20Files%20%28x86%29/a.ll#L3,1)',
    );
  });

  it('a file with a drive letter and CRLF gets the findings, hovers and links of any other', async () => {
    const editor = await Editor.start({
      experimental: { irlensStatus: true },
      textDocument: { hover: { contentFormat: ['markdown'] }, publishDiagnostics: { relatedInformation: true } },
    });
    const seenIn = async (text, uri) => {
      await editor.open(text, uri);
      const seen = JSON.stringify([await editor.settledDiagnostics(), await editor.at('textDocument/hover', 'store i32 %start', 1)]);
      assert.ok(seen.includes(`](${uri}#L`));
      return seen.replaceAll(uri, 'URI');
    };
    try {
      assert.equal(await seenIn(TOUR.replaceAll('\n', '\r\n'), 'file:///c%3A/my%20ir/a.ll'), await seenIn(TOUR, 'file:///a.ll'));
      assert.deepEqual(editor.log, []);
    } finally {
      editor.stop();
    }
  });
});
