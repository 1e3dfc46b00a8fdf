import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { FunctionAnalyses } from '../../server/src/analysis/function-analyses';
import { Document } from '../../server/src/document/document';
import { allReports } from '../../server/src/document/reports';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { errors, reports } from '../support/ir';
import { integerModule, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';

const SPELLINGS = [
  value => `#dbg_value(${value}, !1, !DIExpression(), !2)`,
  value => `call void @llvm.dbg.value(metadata ${value}, metadata !1, metadata !DIExpression()), !dbg !2`,
];
const DEBUG_NODES = `
declare void @llvm.dbg.value(metadata, metadata, metadata)
!0 = distinct !DISubprogram(name: "f")
!1 = !DILocalVariable(name: "v", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
`;

/** Each statement gets a location. A record follows, on the same line, the results and stored values whose type is plain to see. */
const withDebugInfo = (text, spell) =>
  text.replace(/^ {2}.*/gm, line => {
    const result = /^ {2}(%\w+) = (?:add|sub|mul|and|or|xor|shl|load|freeze|call)(?: n[su]w)? (i\d+|ptr)/.exec(line),
      slot = /^ {2}(%\w+) = (?:alloca|getelementptr)/.exec(line);
    const value = result ? `${result[2]} ${result[1]}` : slot ? `ptr ${slot[1]}` : /store (\w+ %\w+)/.exec(line)?.[1];
    return `${line}, !dbg !2 ${value === undefined ? '' : spell(value)}`;
  }) + DEBUG_NODES;

describe('the findings of a function', () => {
  afterEach(() => mock.restoreAll());

  it('are the same with and without debug info, in either spelling', () => {
    const findings = text => reports(text).map(({ range, code, message }) => `${range.start.line} ${code} ${message}`);
    for (const seed of seeds(8)) {
      const text = [integerModule, memoryProgram][seed % 2](new Random(seed)),
        expected = findings(text);
      assert.deepEqual(errors(text), []);
      for (const spell of SPELLINGS) assert.deepEqual(findings(withDebugInfo(text, spell)), expected, `seed ${seed}`);
    }
  });

  it('outlast a fault in another function, which is logged', () => {
    const text = ['before', 'faulty', 'after']
      .map(name => `define void @${name}(ptr %p) {\n  store i8 1, ptr %p\n  store i8 2, ptr %p\n  ret void\n}\n`)
      .join('');
    const { get } = Object.getOwnPropertyDescriptor(FunctionAnalyses.prototype, 'memory'),
      faults = new Set();
    mock.getter(FunctionAnalyses.prototype, 'memory', function () {
      if (this.body.definition === document.source.chunks[1].declarations.functions[0].definition) throw new Error('a fault');
      return get.call(this);
    });
    const document = new Document(text, { settings: DEFAULT_SETTINGS, onFault: error => faults.add(error.message) });
    document.work();
    assert.deepEqual([[...faults], allReports(document).map(({ range }) => range.start.line)], [['a fault'], [1, 11]]);
  });
});
