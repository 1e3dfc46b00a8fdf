import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fixAll, reports } from '../support/ir';

/** For each trap, the code that must get no finding and that fix-all must leave. */
const KEPT = {
  'dse-shorten-self-read': /i64 16, i1 false\)/,
  'dse-calloc-defined': /call void @llvm.memset/,
  'dse-noop-changes-type': /store float 0.0/,
  'lib-memcpy-calls-itself': /call void @llvm.memmove/,
  'ic-phi-previous-trip': /%p = phi/,
  'dse-setjmp-capture': /%v = load/,
  'ic-swifterror-phi': /%r = phi ptr \[ %x/,
  'ipsccp-musttail-bitcast': /%c = bitcast/,
  'ipsccp-interposition': /ret i32 %r/,
  'sccp-direct-call-no-dbg': /call void %p/,
};

const trap = name => fs.readFileSync(`test/fixtures/traps/${name}.ll`, 'utf8');

describe('traps', () => {
  for (const [name, kept] of Object.entries(KEPT)) it(`${name} keeps ${kept.source}`, () => assert.match(fixAll(trap(name)), kept));

  it('sccp-select-undef keeps its mask', () => {
    assert.ok(reports(trap('sccp-select-undef'), 'sccp').every(({ code }) => code !== 'sccp/redundant-mask'));
  });
});
