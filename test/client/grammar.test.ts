import assert from 'node:assert/strict';
import fs from 'node:fs';
import { OnigScanner, OnigString, loadWASM } from 'vscode-oniguruma';
import { INITIAL, Registry } from 'vscode-textmate';
import { contributes } from '../../package.json';
import { generatedFiles } from '../../scripts/generated';
import { readSettings } from '../../server/src/document/settings';

describe('TextMate grammar', () => {
  let grammar;
  before(async () => {
    await loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
    const onigLib = Promise.resolve({
      createOnigScanner: patterns => new OnigScanner(patterns),
      createOnigString: text => new OnigString(text),
    });
    grammar = await new Registry({
      onigLib,
      loadGrammar: async () => JSON.parse(fs.readFileSync('syntaxes/llvm.tmLanguage.json', 'utf8')),
    }).loadGrammar('source.llvm');
  });

  function tokens(text) {
    let state = INITIAL;
    return text.split('\n').flatMap(line => {
      const result = grammar.tokenizeLine(line, state);
      state = result.ruleStack;
      return result.tokens.map(({ startIndex, endIndex, scopes }) => [
        line.slice(startIndex, endIndex),
        scopes.at(-1).replace(/\.llvm$/, ''),
      ]);
    });
  }

  const assertScopes = (text, expected) =>
    assert.deepEqual(Object.fromEntries(tokens(text).filter(([token]) => token in expected)), expected);

  it('colours an instruction', () =>
    assertScopes('  %a.b = icmp samesign ult i32 %add, -1, !dbg !7 ; add', {
      '%a.b': 'variable.other.local',
      icmp: 'keyword.control.instruction',
      samesign: 'storage.modifier.flag',
      ult: 'keyword.other.predicate',
      i32: 'support.type.primitive',
      '%add': 'variable.other.local',
      '-1': 'constant.numeric',
      '!7': 'variable.other.property.metadata',
      '; add': 'comment.line.semicolon',
    }));

  it('colours labels, functions, types and debug info', () =>
    assertScopes('for.end: ; x\n  br label %next\ncall void @"a;b"(%"class.a b" poison)\n#dbg_value(!DIFile(line: DW_X))', {
      'for.end:': 'entity.name.label',
      '%next': 'entity.name.label',
      '@"a;b"': 'entity.name.function',
      '%"class.a b"': 'entity.name.type',
      poison: 'constant.language',
      '#dbg_value': 'keyword.other.debug-record',
      '!DIFile': 'support.class.metadata',
      'line:': 'variable.other.property',
    }));

  it('colours the directives of a test, and no other comment', () =>
    assertScopes('; RUN: opt < %s\n  ; X64-NEXT: [[A:%.*]] = add {{.*}}\n; TODO: [[B]]\nret', {
      'RUN:': 'keyword.other.directive',
      '%s': 'variable.language.substitution',
      'X64-NEXT:': 'keyword.other.directive',
      '[[A:%.*]]': 'variable.other.check',
      '{{.*}}': 'string.regexp',
      '; TODO: [[B]]': 'comment.line.semicolon',
      ret: 'keyword.control.instruction',
    }));

  it('ends an unclosed string with its line', () =>
    assertScopes('@s = global [1 x i8] c"open\nret void', { ret: 'keyword.control.instruction' }));

  it('knows every word of the fixtures', () => {
    const text = ['everything', 'llvm-14'].map(name => fs.readFileSync(`test/fixtures/${name}.ll`, 'utf8')).join('\n');
    assert.deepEqual(
      tokens(text).filter(([token, scope]) => scope === 'source' && /\w/.test(token)),
      [],
    );
  });
});

describe('extension manifest', () => {
  it('takes a name with dots as one word', () => {
    const { wordPattern } = JSON.parse(fs.readFileSync('client/language-configuration.json', 'utf8'));
    assert.deepEqual('%a.b = add i32 @"x y", !dbg'.match(new RegExp(wordPattern, 'g')), ['%a.b', 'add', 'i32', '@"x y"', '!dbg']);
  });

  it('describes the settings that the server reads', () => {
    const sectionWith = (key, value) =>
      key
        .split('.')
        .slice(1)
        .reduceRight((inner, part) => ({ [part]: inner }), value);
    for (const [key, setting] of Object.entries(contributes.configuration.properties)) {
      for (const value of setting.enum ?? [setting.default, setting.type === 'object' ? { dse: 'off' } : 19])
        assert.equal(
          JSON.stringify(readSettings(sectionWith(key, value))) === JSON.stringify(readSettings({})),
          value === setting.default,
          key,
        );
    }
  });

  it('has its generated files current (npm run generate)', () => {
    for (const [path, text] of Object.entries(generatedFiles())) assert.ok(fs.readFileSync(path, 'utf8') === text, path);
  });
});
