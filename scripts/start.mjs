// Shows the tour's findings, then opens it in VS Code with the extension loaded from this folder.
import { spawnSync } from 'node:child_process';

const TOUR = 'examples/tour.ll';

spawnSync(process.execPath, ['dist/irlens.js', 'check', TOUR], { stdio: 'inherit' });

// Through a shell, because on Windows `code` is a batch file.
const code = args =>
  spawnSync(`code ${args}`, { shell: true, stdio: 'ignore', env: { ...process.env, IRLENS_ROOT: process.cwd() } }).status === 0;
const root = process.platform === 'win32' ? '%IRLENS_ROOT%' : '$IRLENS_ROOT';

if (code(`--new-window --extensionDevelopmentPath="${root}" ${TOUR}`)) {
  console.log(`\nOpened ${TOUR} in VS Code. To keep the extension: code --install-extension irlens.vsix`);
} else {
  console.log(`\nThe command "code" is not on PATH. In VS Code, run "Extensions: Install from VSIX…", pick irlens.vsix, and open ${TOUR}.`);
}
