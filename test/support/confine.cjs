// Loaded into every server that a test starts: it must open no connection and run no program.
const childProcess = require('node:child_process');
const { Socket } = require('node:net');

function forbid(owner, name) {
  owner[name] = () => {
    console.trace(`the server called ${name}`);
    process.exit(1);
  };
}

forbid(Socket.prototype, 'connect');
forbid(childProcess.ChildProcess.prototype, 'spawn');
for (const name of ['spawnSync', 'execSync', 'execFileSync']) forbid(childProcess, name);
