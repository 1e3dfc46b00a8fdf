import assert from 'node:assert/strict';
import { useServer } from './cursor';

const inFunction = line => `
%pair = type { i32, i32 }
@count = global i32 0
declare i32 @printf(ptr, ...)
declare void @take(i64, float)
define i32 @f(i32 %n, ptr %p, float %real, i1 %c) {
entry:
  %wide = zext i32 %n to i64
  br i1 %c, label %left, label %right
left:
  %aside = add i32 %n, 1
  br label %join
right:
  %near = add i32 %n, 2
  ${line}
  %later = add i32 %n, 3
  br label %join
join:
  ret i32 0
}
attributes #3 = { cold }
`;

describe('completion', () => {
  const server = useServer();
  const offered = async text => (await server.ask('textDocument/completion', text))?.items.map(item => item.textEdit.newText) ?? [];

  it('puts a global that starts with what is typed before hundreds that only hold it', async () => {
    const declarations = `${Array.from({ length: 300 }, (_, i) => `declare void @a${i}z()\n`).join('')}declare void @zoo()\n`;
    for (const line of ['call void @z‸', 'store ptr @z‸']) assert.equal((await offered(declarations + inFunction(line)))[0], '@zoo');
  });

  it('puts the commonest word first', async () => {
    const firsts = {
      'ca‸': 'call',
      '%x = l‸': 'load',
      '%x = p‸': 'phi',
      '%x = alloca p‸': 'ptr',
      's‸': 'store',
      'r‸': 'ret',
      'b‸': 'br',
      'store <2 x float> <float 1.0, ‸': 'float',
    };
    for (const [line, first] of Object.entries(firsts)) assert.equal((await offered(inFunction(line)))[0], first, line);
  });

  it('never puts another name before one that may have been typed in full', async () => {
    const first = async line => (await offered(`define void @f() {\n  br label %while.cond\nwhile.cond:\n  ${line}\nexit2:\n}`))[0];
    for (const name of ['%end', '%cond', '%exit', '%while']) assert.equal(await first(`br label ${name}‸`), name);
    assert.equal(await first('br label %wh‸'), '%while.cond');
  });

  /** `expected` is the whole list in order; or has `+` before what must be in it, and `-` before what must not. */
  function offers(cases, wrap = text => text) {
    for (const [line, expected] of Object.entries(cases)) {
      it(`at ${line.replaceAll('\n', '⏎')}`, async () => {
        const items = await offered(wrap(line));
        if (!/^[+-]/.test(expected[0] ?? '')) return assert.deepEqual(items, expected);
        assert.deepEqual(
          expected.filter(entry => items.includes(entry.slice(1)) !== entry.startsWith('+')),
          [],
          items.join(' '),
        );
      });
    }
  }

  describe('in a function', () =>
    offers(
      {
        '‸': ['+store', '+add', '+#dbg_value', '+tail', '-i32', '-%n'],
        '%x = ‸': ['+add', '+invoke', '-store', '-br'],
        '%x = getel‸': ['getelementptr'],
        '%‸': [],
        '%x = add ‸': ['+nsw', '+nuw', '+i32', '-exact', '-float', '-ptr'],
        '%x = add nsw ‸': ['+nuw', '-nsw'],
        '%x = fadd ‸': ['+fast', '+double', '-i32'],
        '%x = icmp ‸': ['+samesign', '+slt', '-oeq', '-i32'],
        '%x = fcmp o‸': ['+oeq', '-slt'],
        '%x = add i32 %‸': ['%near', '%n'],
        '%x = add i32 %n, ‸': ['%near', '%n', 'poison', 'undef'],
        '%x = mul %‸': ['i32 %near', 'i64 %wide', 'i1 %c', 'i32 %n'],
        '%x = select i1 %c, float 0.0, ‸': ['float'],
        '%x = load i32, ptr ‸': ['+%p', '+@count', '+null', '-%n'],
        '%x = alloca %‸': ['%pair'],
        '%x = alloca [4 x ‸': ['+i8', '+%pair', '-void'],
        '%x = sitofp i32 %n ‸': ['to'],
        '%x = sitofp i32 %n to ‸': ['+double', '-i64'],
        'store atomic i32 1, ptr %p ‸': ['seq_cst', 'monotonic', 'unordered', 'release', 'syncscope'],
        'store i32 1, ptr %p, ‸': ['+align', '+!tbaa'],
        '%x = atomicrmw um‸': ['+umax', '-add'],
        'br label %‸': ['%left', '%right', '%join'],
        'br ‸': ['label', 'i1'],
        'ret ‸': ['i32'],
        'switch i32 %n, label %join [\n    i32 1, label %l‸': ['%left'],
        'invoke void @take(i64 1, float 1.0)\n    ‸': ['+to', '-add'],
        'call void @take(i64 1, float 1.0)\n  ‸': ['+add', '-nounwind'],
        'call void @‸': ['@take'],
        'call i32 @pr‸': ['(ptr, ...) @printf'],
        'call i32 (ptr, ...) @pr‸': ['@printf'],
        'call @pr‸': ['i32 (ptr, ...) @printf'],
        'call void @take(i64 1, ‸': ['float'],
        'call void @take(%‸': ['i64 %wide'],
        'call void @take(i64 ‸': ['+%wide', '+noundef', '-nounwind'],
        'call void @take(i64 1, float 1.0) #‸': ['#3'],
        '%x = call i32 @llvm.ctp‸': ['+@llvm.ctpop', '-@llvm.abs'],
        'store ptr getelementptr inbounds (%pair, ptr @‸': ['+@count'],
        'store i64 ptrtoint (ptr null to ‸': ['+i64', '-null'],
        '%x = alloca <‸': ['vscale'],
        '#dbg_value(%ne‸': ['i32 %near'],
        '%x = what i32 %ne‸': ['%near'],
        '; add i32 %‸': [],
        'call void asm "%‸", ""()': [],
        '%x = add i32 1‸': [],
      },
      inFunction,
    ));

  describe('across blocks', () =>
    offers({
      'define void @f(i8 %a) {\ne:\n  br label %b\nb:\n  %p = phi i8 [ %a, %‸\n  br label %b\nc:\n  ret void\n}': ['%e', '%b'],
      'define void @f() {\n  br label %b\nb:\n  %p = phi i8 [ %‸\n  %next = add i8 1, 1\n  br label %b\n}': ['%next'],
      'define void @f() {\n  br label %b\na:\n  store i8 %‸\nb:\n  %below = add i8 1, 1\n  br label %a\n}': ['%below'],
      'define void @f() {\n  %r = invoke i8 @g() to label %a unwind label %b\na:\n  ret void\nb:\n  store i8 %‸\n}': [],
      'define void @f(i8 %a) {\n  %b = add i8 %‸': ['%a'],
      'define void @f(i8* %p) {\n  store i8 0, %‸\n}': ['i8* %p'],
    }));

  describe('at the top level', () =>
    offers({
      'de‸': ['+define', '+declare', '-add'],
      'define ‸': ['+internal', '+fastcc', '+void', '+noundef', '-nounwind'],
      'define void @‸\n@g = global i8 0': [],
      'declare !dbg !0 void @f(me‸': ['metadata'],
      'declare void @f(ptr ‸': ['+nonnull', '+captures', '-nounwind'],
      'declare void @f() memory(argmem: ‸': ['+readwrite', '-nounwind'],
      'attributes #0 = { cold "a"="b" nou‸': ['+nounwind', '-noundef'],
      'attributes #0 = { denormal_fpenv(‸': ['+preservesign', '-nounwind'],
      '@g = private ‸': ['+constant', '+unnamed_addr', '-internal'],
      '@g = global [2 x ptr] [ptr @‸': ['@g'],
      '$c = comdat any\n@g = global i8 0, comdat(‸': ['$c'],
      '!0 = distinct !DILoca‸': ['+!DILocation', '+!DILocalVariable'],
      '!0 = !DILocation(line: 1, ‸': ['+scope:', '-line:'],
      '!0 = !DIExpression(DW_OP_deref, DW_OP_plus_u‸': ['DW_OP_plus_uconst'],
      '!0 = !DIBasicType(encoding: DW_ATE_bo‸': ['+DW_ATE_boolean'],
    }));

  it('replaces the sigil and the closing quote too, and describes a word', async () => {
    const {
      items: [name],
    } = await server.ask('textDocument/completion', 'define void @f(i8 %"a b") {\n  store i8 %"a‸"\n}');
    assert.deepEqual([server.textIn(name.textEdit.range), name.textEdit.newText], ['%"a"', '%"a b"']);
    const {
      items: [word],
    } = await server.ask('textDocument/completion', inFunction('%x = free‸'));
    assert.match(word.documentation.value, /poison.*LangRef.html#freeze-instruction/);
  });
});

describe('a client that declares no capabilities', () => {
  const server = useServer({
    textDocument: {
      completion: { completionItem: undefined, completionItemKind: undefined },
      signatureHelp: { signatureInformation: undefined },
    },
  });

  it('gets plain text, the first kinds of item, and parameters as strings', async () => {
    const { items } = await server.ask('textDocument/completion', inFunction('%x = free‸'));
    assert.match(items[0].documentation, /^Its operand.*agree\.$/);
    assert.ok(items.every(({ kind }) => kind <= 18));
    const { signatures } = await server.ask('textDocument/signatureHelp', inFunction('call void @take(‸'));
    assert.deepEqual(signatures[0].parameters, [{ label: 'i64' }, { label: 'float' }]);
  });
});

describe('signature help', () => {
  const server = useServer();

  /** The signature, with the active parameter between `«` and `»`. */
  async function signature(line) {
    const help = await server.ask('textDocument/signatureHelp', inFunction(line));
    if (help === null) return null;
    const [{ label, parameters }] = help.signatures,
      [start, end] = parameters[help.activeParameter]?.label ?? [];
    return start === undefined ? label : `${label.slice(0, start)}«${label.slice(start, end)}»${label.slice(end)}`;
  }

  const CASES = {
    'call void @take(‸': 'void @take(«i64», float)',
    'call void @take(i64 1, fl‸)': 'void @take(i64, «float»)',
    'call void @take(i64 1, float 1.0, ‸': 'void @take(i64, float)',
    'call i32 @f(i32 1, ptr getelementptr (i8, ptr @count, ‸': 'i32 @f(i32 %n, «ptr %p», float %real, i1 %c)',
    'call i32 (ptr, ...) @printf(ptr %p, i32 1, ‸': 'i32 @printf(ptr, «...»)',
    'call void (i8, i16) %p(i8 1, ‸': 'void %p(i8, «i16»)',
    'call i8 @llvm.abs.i8(i8 1,\n ‸': '‹int› @llvm.abs.i8(‹int›, «i1»)',
    'call void @take(i64 1, float 1.0) ‸': null,
    'call void @unknown(‸': null,
  };
  for (const [line, expected] of Object.entries(CASES))
    it(`at ${line.replace('\n', '⏎')}`, async () => assert.equal(await signature(line), expected));
});
