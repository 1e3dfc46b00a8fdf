import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { useServer } from './cursor';

const inFunction = line =>
  `%S = type { i8, i32, [3 x i16] }\n@g = global %S zeroinitializer\ndefine void @f(i64 %i, ptr %p, float %r) {\n  ${line}\n  ret void\n}`;

describe('reading hovers', () => {
  const server = useServer();
  const hover = async (text, uri) => (await server.ask('textDocument/hover', text, {}, uri))?.contents.value ?? '';

  function shows(cases, wrap = text => text) {
    for (const [text, expected] of Object.entries(cases))
      it(`at ${text.replaceAll('\n', '⏎')}`, async () => assert.match(await hover(wrap(text)), expected));
  }

  describe('in a summary', () => shows({ '^0 = flags: 8\n^1 = gv: (guid: 1, refs: (^‸0))': /^```llvm\n\^0 = flags: 8\n```$/ }));

  describe('in a function', () =>
    shows(
      {
        '%x = sd‸iv i64 %i, %i': /toward zero.*LangRef.html#sdiv-instruction/,
        '%x = ze‸xt': /Widens.*#zext-to-instruction/,
        '%x = add n‸sw i64 %i,': /No signed wrap.*#add-instruction/,
        '%x = fadd nn‸an float %r, %r': /NaN.*#fast-math-flags/,
        '%x = icmp u‸le i64 %i, 1': /at most the second, as unsigned/,
        '%x = icmp n‸e i64 %i, 1': /different from the second\./,
        '%x = fcmp u‸le float %r, %r': /at most the second, or either is a NaN/,
        '%x = atomicrmw a‸dd ptr %p, i8 1 seq_cst': /Stores `old \+ operand`/,
        '%x = atomicrmw add ptr %p, i8 1 seq_‸cst': /one order/,
        '%x = cmpxchg we‸ak ptr %p': /may fail/,
        'ta‸il call void @f()': /become a jump/,
        '%x = call i8 @llvm.ct‸pop.i8(i8 1)': /How many bits.*#llvm-ctpop-intrinsic/,
        '%x = getelem‸entptr %S, ptr %p, i64 1, i32 2, i64 1': /Offset: 26 bytes from `%p`/,
        '%‸x = getelementptr %S, ptr %p, i64 %i, i32 1': /Offset: 16 × `%i` \+ 4 bytes/,
        'store ptr getelem‸entptr (%S, ptr @g, i64 0, i32 1), ptr %p': /Offset: 4 bytes/,
        '%x = alloca %‸S': /Size 16 bytes, alignment 4[^]*\| 0 \| `i8` \| 0 \| 1 \+ 3 padding \|\n\| 1 \| `i32` \| 4 \| 4 \|/,
        '%x = alloca [5 ‸x %S]': /Size 80 bytes/,
        '%x = alloca <‸{ i8, i32 }>': /Size 5 bytes, alignment 1/,
        '%x = alloca i2‸4': /Size 4 bytes \(a store writes 3\)/,
        'store float 0x3FB9‸9999A0000000, ptr %p': /In decimal: 0\.1 \(more exactly, 0\.10000000149011612\)/,
        'store double 0xFFF0‸000000000000, ptr %p': /In decimal: -infinity/,
        'store half 0xH3‸C00, ptr %p': /In decimal: 1$/,
        'store x86_fp80 0xKC00‸0A000000000000000, ptr %p': /In decimal: -2\.5$/,
        'store fp128 0xL0‸0000000000000003FFB000000000000, ptr %p': /In decimal: 6\.25e-2$/,
        '; a‸dd': /^$/,
        'constru‸ctor': /^$/,
      },
      inFunction,
    ));

  describe('at the top level', () =>
    shows({
      'declare void @f(ptr non‸null)': /poison if it is null.*#parameter-attributes/,
      'declare void @f(float nofpclass(s‸ub))': /floating-point classes/,
      'declare we‸ak void @f()': /Another definition/,
      'declare void @f() #‸0\nattributes #0 = { cold memory(argmem: read) "a"="b c" }':
        /- `cold`: Rarely.*\n- `memory\(argmem: read\)`: [^]*`"a"="b c"`/,
      'declare void @_ZNSt6vectorIiSaIiEE5cl‸earEv()': /`std::vector<int, std::allocator<int> >::clear\(\)`/,
      'declare void @_RNvCs1234_7my‸crate3foo()': /`mycrate::foo`/,
      'declare void @"?f‸oo@@YAHH@Z"()': /`.*foo\(int\)`/,
      'target datalayout = "p:32:32"\n@g = global p‸tr null': /Size 4 bytes/,
      '%‸T = type { %T }': /^$/,
    }));

  it('joins what the passes know of a block with its predecessors and dominator', async () => {
    const text = await hover(
      'define void @f() {\ne:\n  br i1 true, label %a, label %b\na:\n  ret void\nb:\n  br label %c\n‸c:\n  br label %c\n}',
    );
    assert.match(text, /never executed[^]*---[^]*Predecessors: `%b`, `%c`[^]*Immediate dominator: `%b`/);
  });

  it("keeps the file's text inside code", async () => {
    assert.match(await hover('%"`|[a](b)" = type {}\n%‸T = type { %"`|[a](b)" }'), /\| `` %"`\\\|\[a\]\(b\)" `` \|/);
  });

  describe('debug info', () => {
    let folder;
    before(() => {
      folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens é '));
      fs.writeFileSync(path.join(folder, 'here.c'), '');
    });
    after(() => fs.rmSync(folder, { recursive: true }));

    const module = (marked, file = 'here.c', directory = folder) =>
      `
      define void @f(ptr %p) !dbg !1 {
          #dbg_declare(ptr %p, !4, !DIExpression(), !3)
        ret void, !dbg !3
      }
      !0 = !DIFile(filename: "${file}", directory: "${directory.replaceAll('\\', '\\\\')}")
      !1 = distinct !DISubprogram(name: "outer", file: !0, line: 2)
      !2 = distinct !DILexicalBlock(scope: !1, line: 3)
      !3 = !DILocation(line: 7, column: 5, scope: !2, inlinedAt: !5)
      !4 = !DILocalVariable(name: "total", scope: !2, file: !0, line: 4)
      !5 = !DILocation(line: 9, scope: !1)
      `.replace(marked.replace('‸', ''), marked);
    const inFolder = name => pathToFileURL(path.join(folder, name)).href;

    it('shows the source position, with a link only where the file exists', async () => {
      assert.ok(
        (await hover(module('!d‸bg !3'))).includes(
          `[\`here.c:7:5\`](${inFolder('here.c')}#L7,5) in \`outer\`\n\nInlined at [\`here.c:9\`]`,
        ),
      );
      assert.match(await hover(module('!dbg !‸3', 'gone.c')), /\n`gone.c:7:5` in `outer`/);
    });

    it('names the variable, at its node and at its value', async () => {
      assert.match(await hover(module('!‸4,')), /Variable `total`, at \[`here.c:4`\]/);
      assert.match(await hover(module('ptr %‸p')), /In the source: `total`/);
    });

    it('jumps to the source, also when it has moved together with the IR', async () => {
      const start = { line: 6, character: 4 },
        expected = [{ uri: inFolder('here.c'), range: { start, end: start } }];
      assert.deepEqual(await server.ask('textDocument/definition', module('!d‸bg !3')), expected);
      assert.deepEqual(
        await server.ask('textDocument/definition', module('!d‸bg !3', 'here.c', path.join(folder, 'old')), {}, inFolder('a.ll')),
        expected,
      );
      assert.equal(await server.ask('textDocument/definition', module('!d‸bg !3', 'gone.c')), null);
    });

    it('ends on scopes that form a cycle', async () => {
      assert.equal(await hover('!‸0 = distinct !DILocation(line: 1, scope: !0, inlinedAt: !0)'), '');
    });
  });
});
