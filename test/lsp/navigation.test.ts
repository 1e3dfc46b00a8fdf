import assert from 'node:assert/strict';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { errors, ir } from '../support/ir';
import { useServer } from './cursor';

const WITH_DEFINITION = { context: { includeDeclaration: true } };

describe('navigation', () => {
  const server = useServer();

  /** The places that the request gives are exactly those between `«` and `»`. */
  async function finds(method, fixture, params = {}) {
    const found = await server.ask(`textDocument/${method}`, fixture.replace(/[«»]/g, ''), params);
    const edits = (found ?? []).map(({ range }) => ({ range, newText: `«${server.textIn(range)}»` }));
    assert.equal(TextDocument.applyEdits(TextDocument.create('', '', 0, server.editor.text), edits), ir(fixture).replace('‸', ''));
  }

  describe('references and highlights', () => {
    const CASES = {
      'a value, in its own function only': `
        define i32 @f(i32 «%x», i32 %x.1) {
          %y = add i32 «%‸x», «%"x"» ; %x
          call void asm "%x", ""()
          ret i32 «%"\\78"»
        }
        define i32 @g(i32 %x) {
          ret i32 %x
        }`,
      'a block, with its address elsewhere': `
        @table = global ptr blockaddress(@f, «%next»)
        define ptr @f() {
          br label «%next»
        «ne‸xt»:
          ret ptr blockaddress(@g, %next)
        }
        define ptr @g() {
          br label %next
        next:
          ret ptr blockaddress(@f, «%next»)
        }`,
      'a value that shares its number with a type': `
        %0 = type { i32 }
        define %0 @f(%0 «%0») {
          %a = alloca %0
          store %0 «%‸0», ptr %a
          ret %0 «%00»
        }`,
      'a type that shares its name with values': `
        «%T» = type { i32 }
        @g = external global «%T», align 4
        declare void @d(«%T» %T, ptr byval(«%T»), «%T»)
        define void @f(ptr %T) {
          %a = load «%‸T», ptr %T
          ret void
        }`,
      'a type on a line of its own': `
        «%‸T» = type {}
        @g = global { «%T»*, «%T», i8 } { «%T»* null,
          «%T» zeroinitializer, i8 ptrtoint (ptr getelementptr (
          «%T», ptr null, i32 1) to i8) }`,
      'a global': `
        «@g» = global ptr «@g»
        @gg = global ptr «@"g"»
        define ptr @f() {
          ret ptr «@g‸»
        }
        !0 = !{ptr «@g», !"@g"}`,
      'a comdat': `
        «$‸c» = comdat any
        @c = global i8 0, comdat(«$c»)`,
      'an attribute group': `
        declare void @f() «#1»
        define void @g() #10 {
          call void @f() «‸#1»
          ret void
        }
        attributes «#1» = { cold }
        attributes #10 = { cold }`,
      'a metadata node': `
        define void @f() {
          ret void, !a «!‸1», !b !10
        }
        «!1» = distinct !{«!1», «! 1»}
        !10 = !{i32 1}`,
      'a value in statements that do not parse': `
        define void @f(i32 %a) {
          «%x» = add i32 %a,
          %y = mull i32 «%x‸», «%x»
          store i32 «%x»`,
      'a global past a string and a comment that span lines': `
        «@g» = global [9 x i8] c"a
        ptr @g
        "
        define ptr @f() { /*
          @g */
          ret ptr «@‸g»
        }`,
      'a label that a field shares its name with': `
        define void @f() {
          br label «%line», !a !DILocation(line: 1, scope: !0)
        «li‸ne»:
          ret void
        }`,
      'named metadata, but no attachment of that name': `
        @g = global i8 0, !a !0
        «!‸a» = !{!0}
        !ab = !{}
        !0 = !{}
        «!a» = !{}`,
      'a summary entry': `
        «^1» = module: (path: "^1", hash: (0, 0, 0, 0, 0))
        ^10 = gv: (guid: 1, summaries: (alias: (module: «^‸1», aliasee: ^10)))
        !1 = !{}`,
      'a name full of punctuation': '«@$a.b-‸c» = global [2 x ptr] [ptr «@$a.b-c», ptr @$a.b-c.d]\n@$a.b-c.d = global ptr @$aXb-c',
      'nothing in a comment': '@g = global i8 0 ; @‸g',
    };
    for (const [name, fixture] of Object.entries(CASES)) {
      it(`finds ${name}`, async () => {
        await finds('references', fixture, WITH_DEFINITION);
        await finds('documentHighlight', fixture);
      });
    }

    it('leaves the definition out on request', () =>
      finds('references', '@‸g = global ptr «@g»', { context: { includeDeclaration: false } }));

    it('counts columns alike with CRLF, tabs and astral characters', () =>
      finds('references', '@"😀" = global ptr «@g»\r\n«@‸g» =\tglobal [2 x ptr] [ptr @"😀", ptr «@g»]\r\n', WITH_DEFINITION));
  });

  describe('definition', () => {
    const CASES = {
      'an argument': 'define i32 @f(i32 «%x») {\n  ret i32 %‸x\n}',
      'a later block': 'define void @f() {\n  br label %‸b\n«b»:\n  ret void\n}',
      'an unnamed argument': 'define i32 @f(«i32») {\n  ret i32 %‸0\n}',
      'an unnamed instruction': 'define i32 @f() {\n  «add i32 1, 2»\n  ret i32 %‸1\n}',
      'a function': 'define void @f() {\n  call void @‸g()\n  ret void\n}\ndeclare void «@g»()',
      'a type': '@g = external global %‸T\n«%T» = type opaque',
      'a comdat': '«$c» = comdat any\n@g = global i8 0, comdat($‸c)',
      'an attribute group': 'declare void @f() #‸0\nattributes «#0» = { cold }',
      'a metadata node': '!a = !{!‸0}\n«!0» = !{}',
      'a summary entry': '«^0» = module: (path: "", hash: (0, 0, 0, 0, 0))\n^1 = gv: (guid: 1, summaries: (alias: (module: ^‸0)))',
      'every line of named metadata': '«!‸a» = !{}\n!b = !{}\n«!a» = !{}',
      'both copies of a global outside a dump': '«@g» = global ptr @‸g\n; not *** IR Dump After all\n«@g» = global i8 0',
      'a value whose instruction is unfinished': 'define i32 @f() {\n  «%x» = add i32\n  ret i32 %‸x\n}',
      'nothing for an undefined name': 'define i32 @f() {\n  ret i32 %‸x\n}',
    };
    for (const [name, fixture] of Object.entries(CASES)) it(`finds ${name}`, () => finds('definition', fixture));
  });

  describe('rename', () => {
    async function renames(fixture, newName, expected) {
      const edit = await server.ask('textDocument/rename', fixture, { newName }),
        before = errors(server.editor.text).length;
      await server.editor.apply(edit);
      assert.equal(server.editor.text, ir(expected));
      assert.equal(errors(server.editor.text).length, before);
    }
    const refuses = (fixture, newName, reason) => assert.rejects(server.ask('textDocument/rename', fixture, { newName }), reason);
    const identity = name => `define i32 @f(i32 ${name}, i32 %y) {\n  ret i32 ${name.replace('‸', '')}\n}`;

    it('gives a summary entry another number, and leaves named metadata alone', async () => {
      const entry = '^‸1 = gv: (guid: 1, refs: (^1))';
      await renames(entry, '^5', '^5 = gv: (guid: 1, refs: (^5))');
      await refuses(entry, 'name', /takes a number/);
      await refuses('!‸llvm.ident = !{}', 'other', /cannot be renamed/);
    });

    it('offers the name without its sigil', async () => {
      const { range, placeholder } = await server.ask('textDocument/prepareRename', identity('%‸x'));
      assert.deepEqual([server.textIn(range), placeholder], ['%x', 'x']);
      assert.equal(await server.ask('textDocument/prepareRename', 'def‸ine void @f()'), null);
    });

    it('takes a name with or without its sigil, and quotes it only when it must', async () => {
      const spellings = {
        z: '%z',
        '%a.b': '%a.b',
        '"z"': '%z',
        'a b': '%"a b"',
        '1st': '%"1st"',
        '"7"': '%"7"',
        'é"\\': '%"\\C3\\A9\\22\\5C"',
      };
      for (const [typed, spelling] of Object.entries(spellings)) await renames(identity('%‸x'), typed, identity(spelling));
    });

    it('refuses a clash, a number and an empty name', async () => {
      await refuses(identity('%‸x'), '"y"', /%y is taken/);
      await refuses(identity('%‸x'), '5', /Numbers follow/);
      await refuses(identity('%‸x'), '%', /empty/);
      await refuses('@‸a = global i8 0\ndeclare void @b()', 'b', /@b is taken/);
      await refuses('!‸0 = !{}\n!1 = !{}', '1', /!1 is taken/);
      await refuses('!‸0 = !{}', 'name', /takes a number/);
    });

    it('refuses to make or unmake an intrinsic', async () => {
      await refuses('declare void @llvm.‸trap()', 'stop', /intrinsic/);
      await refuses('declare void @‸stop()', 'llvm.trap', /intrinsic/);
    });

    it('names a numbered value, and closes up the later numbers everywhere', () =>
      renames(
        `
      @g = global ptr blockaddress(@f, %4)
      define i32 @f(i32 %0) {
        %‸2 = add i32 %0, 1
        add i32 %2, 1
        br label %4

      4:                                                ; preds = %4, %1
        %5 = phi i32 [ %3, %1 ], [ %5, %4 ]
        br label %4
      }`,
        'sum',
        `
      @g = global ptr blockaddress(@f, %3)
      define i32 @f(i32 %0) {
        %sum = add i32 %0, 1
        add i32 %sum, 1
        br label %3

      3:                                                ; preds = %3, %1
        %4 = phi i32 [ %2, %1 ], [ %4, %3 ]
        br label %3
      }`,
      ));

    it('keeps an unnamed value right after a gap', () =>
      renames(
        'define i32 @f() {\n  %‸5 = add i32 1, 2\n  add i32 %5, 3\n  ret i32 %6\n}',
        'x',
        'define i32 @f() {\n  %x = add i32 1, 2\n  add i32 %x, 3\n  ret i32 %1\n}',
      ));

    it('writes the definition of an unnamed argument, instruction or block', async () => {
      await renames('define i32 @f(i32 noundef) {\n  ret i32 %‸0\n}', 'x', 'define i32 @f(i32 noundef %x) {\n  ret i32 %x\n}');
      await renames('define i32 @f() {\n  add i32 1, 2\n  ret i32 %‸1\n}', 'x', 'define i32 @f() {\n  %x = add i32 1, 2\n  ret i32 %x\n}');
      await renames(
        'define i8 @f() {\r\n  br label %b\r\nb: ; preds = %0\r\n  %p = phi i8 [ 1, %‸0 ]\r\n  ret i8 %p\r\n}',
        'entry',
        'define i8 @f() {\r\nentry:\r\n  br label %b\r\nb: ; preds = %entry\r\n  %p = phi i8 [ 1, %entry ]\r\n  ret i8 %p\r\n}',
      );
    });

    it('renames in half-typed code, but does not renumber there', async () => {
      await renames('define void @f(i32 %‸x) {\n  %y = ad i32 %x\n}', 'z', 'define void @f(i32 %z) {\n  %y = ad i32 %z\n}');
      await renames(
        '@‸g = global i8 0\ndefine void @f() {\n  stor i8 1, ptr @g\n}',
        'h',
        '@h = global i8 0\ndefine void @f() {\n  stor i8 1, ptr @h\n}',
      );
      await refuses('define void @f(i32 %‸0) {\n  ad i32 %0\n}', 'z', /fix the errors/);
    });

    it('renames a label, a type, a group, a node and a numbered global', async () => {
      await renames(
        'define void @f() {\n  br label %a\n‸a:\n  ret void\n}',
        'b c',
        'define void @f() {\n  br label %"b c"\n"b c":\n  ret void\n}',
      );
      await renames('%‸T = type { i8 }\n@g = external global %T', 'U', '%U = type { i8 }\n@g = external global %U');
      await renames('declare void @f() #‸0\nattributes #0 = { cold }', '#4', 'declare void @f() #4\nattributes #4 = { cold }');
      await renames('!a = !{!‸0}\n!0 = !{}', '4', '!a = !{!4}\n!4 = !{}');
      await renames('@‸0 = global ptr @1\n@1 = global ptr @0', 'g', '@g = global ptr @0\n@0 = global ptr @g');
    });

    it('keeps a global in its comdat', async () => {
      await renames('$g = comdat any\n@‸g = global i8 0, comdat', 'h', '$h = comdat any\n@h = global i8 0, comdat');
      await renames('$‸g = comdat any\n@g = global i8 0, comdat', 'h', '$h = comdat any\n@g = global i8 0, comdat($h)');
    });
  });
});
