import assert from 'node:assert/strict';
import { SourceModule } from '../../server/src/syntax/source-module';
import { Random, seeds } from '../support/random';

const NODES = [
  '!DILocation(line: 7, column: 3, scope: !1, inlinedAt: !2)',
  '!DILocalVariable(name: "x", arg: 1, scope: !1, file: !2, line: 3, type: !4, flags: DIFlagArtificial | DIFlagObjectPointer)',
  '!DIDerivedType(tag: DW_TAG_member, name: "a", scope: !1, baseType: null, size: 64, extraData: i32 0)',
  '!DISubprogram(name: "operator!1", scope: !1, spFlags: 0)',
  '!DISubprogram(name: "f", scope: !1, isDefinition: true, spFlags: DISPFlagOptimized)',
  'distinct !DISubprogram(name: "f", scope: !1, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)',
  'distinct !DIGlobalVariable(name: "g", scope: !1, isLocal: true)',
  '!DIGlobalVariableExpression(var: !1, expr: !DIExpression())',
  '!DISubrange(count: 12)',
  '!DIEnumerator(name: "A", value: -1)',
  'distinct !DIAssignID()',
  '!{!"int", !5, i64 0, null}',
  '!{i32 1, !"SemanticInterposition", i32 1}',
  '!{!"clang version 19.1.0"}',
  '!{}',
];

// prettier-ignore
const SLIPS = [
  '', '', ', ', ',', ' | ', '99999', '4294967296', '9223372036854775808', '-1', 'null', '""', '"', '!7', 'x', 'scope: !1, ', 'line: 1, ', 'distinct ',
  'DISPFlagDefinition', 'DW_TAG_memb', ')', '}', '\n', '\r', ';',
];

function declared(text) {
  const { chunks } = new SourceModule(text, 'utf8');
  return chunks.map(({ declarations }) => ({
    problems: [...declarations.problems, ...declarations.newerProblems],
    numbers: [[...declarations.metadataDefinitions], [...declarations.metadataReferences]],
    notes: [declarations.features, declarations.identVersion, declarations.isRead],
  }));
}

describe('plain metadata nodes', () => {
  it('are read in a long chunk as the parser reads them in a short one', () => {
    for (const seed of seeds(1500)) {
      const random = new Random(seed),
        lineBreak = random.pick(['\n', '\r\n']);
      const lines = [1, 2, 3].map(id => {
        const parts = random.pick(NODES).match(/"[^"]*"|\w+: |, |\w+ ?|./g);
        if (random.chance(0.4)) parts.splice(random.below(parts.length), random.below(4), random.pick(SLIPS));
        return `!${id} = ${parts.join('')}${lineBreak}`;
      });
      const text = `${lines.join('')}!9 = !{}\n`;
      assert.deepEqual(declared(`${text};${' '.repeat(4000)}`), declared(`${text};`), text);
    }
  });
});
