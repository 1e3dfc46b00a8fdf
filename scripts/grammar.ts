// The TextMate grammar, with its words taken from the parser's tables.
import { KEYWORD_CLASSES } from '../server/src/syntax/keywords';

const NAME = String.raw`(?:[-a-zA-Z$._][-\w$.]*|\d+|"[^"]*")`;
const word = (pattern: string): string => String.raw`(?<![-\w$.])(?:${pattern})(?![-\w$.])`;
const rule = (name: string, match: string): object => ({ name: `${name}.llvm`, match });
const captured = (match: string, ...names: string[]): object => ({
  match,
  captures: Object.fromEntries(names.map((name, i) => [i + 1, { name: `${name}.llvm` }])),
});

/** A comment that `lit` or FileCheck reads. It is still a comment, so its text stays apart from the code. */
const directive = (names: string, contentName: string, patterns: object[]): object => ({
  name: 'comment.line.semicolon.llvm',
  contentName: `${contentName}.llvm`,
  patterns,
  begin: String.raw`;+\s*((?:${names}):)`,
  beginCaptures: { 1: { name: 'keyword.other.directive.llvm' } },
  end: '$',
});

/** A test may choose its own prefixes. A bare one cannot be told from `TODO:`, so all but `CHECK` need a suffix. */
const CHECK_DIRECTIVE = String.raw`(?:CHECK[-\w]*|[A-Z][-\w]*-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))(?:\{LITERAL\})?`;

const SCOPES: Record<keyof typeof KEYWORD_CLASSES, string> = {
  entity: 'keyword.other.entity',
  opcode: 'keyword.control.instruction',
  type: 'support.type.primitive',
  constant: 'constant.language',
  flag: 'storage.modifier.flag',
  predicate: 'keyword.other.predicate',
  attribute: 'storage.modifier.attribute',
  modifier: 'storage.modifier',
  connective: 'keyword.other',
};

export function grammar(): object {
  const escape = rule('constant.character.escape', String.raw`\\(?:\h\h|\\)`);
  return {
    name: 'LLVM IR',
    scopeName: 'source.llvm',
    patterns: [
      directive('RUN|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|REDEFINE', 'string.unquoted.command', [
        rule('variable.language.substitution', String.raw`%\{[^}]*\}|%\w+`),
      ]),
      directive(CHECK_DIRECTIVE, 'meta.check-pattern', [
        rule('variable.other.check', String.raw`\[\[.*?\]\](?!\])`),
        rule('string.regexp', String.raw`\{\{.*?\}\}(?!\})`),
      ]),
      rule('comment.line.semicolon', ';.*'),
      { name: 'comment.block.llvm', begin: String.raw`/\*`, end: String.raw`\*/` },
      captured(String.raw`^\s*((?:[-\w$.]+|"[^"]*"):)(?=\s*(?:;|$))`, 'entity.name.label'),
      captured(String.raw`(?<![-\w$.])(label)\s+(%${NAME})`, SCOPES.type, 'entity.name.label'),
      rule('variable.other.property', String.raw`(?<![-\w$.])[a-zA-Z_]\w*:`),
      // A string may span lines, but one that is being typed must not recolour the rest of the file.
      { name: 'string.quoted.double.llvm', begin: String.raw`(?:(?<![-\w$.])c|!)?"`, end: '"|$', patterns: [escape] },
      rule('entity.name.type', String.raw`%${NAME}(?=\s*=\s*type\b)|%(?:struct|class|union)\.[-\w$.]+|%"(?:struct|class|union)\.[^"]*"`),
      rule('variable.other.local', `%${NAME}`),
      rule('entity.name.function', String.raw`@${NAME}(?=\s*\()`),
      rule('variable.other.constant.global', `@${NAME}`),
      rule('variable.other.constant.comdat', String.raw`\$${NAME}`),
      rule('keyword.other.debug-record', String.raw`#dbg_\w+`),
      rule('entity.name.function.decorator', String.raw`#\d+`),
      rule('support.class.metadata', String.raw`!(?:DI|Generic)\w+`),
      rule('variable.other.property.metadata', String.raw`![-\w$.\\]+|\^\d+`),
      rule('constant.numeric', word(String.raw`[-+]?0x\h+\.\h*[pP][-+]?\d+|[-+](?:inf|qnan|s?nan\(0x\h+\))`)),
      rule('constant.numeric', word(String.raw`[-+]?\d+(?:\.\d*(?:[eE][-+]?\d+)?)?|[usf]?0x[KLMHR]?\h+`)),
      rule(SCOPES.type, word(String.raw`[ib]\d+`)),
      rule(
        'support.constant.debug-info',
        word(String.raw`DW_\w+|DI(?:SP)?Flag\w+|CSK_\w+|(?:No|Full)Debug|(?:LineTables|DebugDirectives)Only`),
      ),
      ...Object.entries(KEYWORD_CLASSES).map(([kind, words]) =>
        rule(SCOPES[kind as keyof typeof SCOPES], word([...new Set(words)].join('|'))),
      ),
      rule('keyword.operator', String.raw`[=*|]|\.\.\.`),
    ],
  };
}
