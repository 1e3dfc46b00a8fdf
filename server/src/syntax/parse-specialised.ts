/** Specialised metadata nodes, such as `!DILocation(line: 1, scope: !2)`. They are half of a `-g` file, so checking one allocates nothing. */
import { ENUMERATIONS, type Enumeration, namesOf } from '../ir/dwarf';
import {
  FORMER_FIELDS,
  FieldKind,
  type FieldSyntax,
  type FieldValue,
  MetadataNode,
  NEWER_FIELDS,
  NODE_FIELDS,
  fieldSyntax,
} from '../ir/metadata';
import { entryIn } from './keywords';
import { UNBUILT, parseMetadata, parseTuple } from './parse-metadata';
import { acceptBigInteger } from './parse-values';
import { type Parser, quote } from './parser';
import { Token } from './scanner';
import { noteNewWord, skipNewField, skipNewWord } from './unknown-words';

interface Field extends FieldSyntax {
  readonly name: string;
  /** One number can say which of a node's fields have been seen. */
  readonly bit: number;
}

interface NodeShape {
  readonly fields: ReadonlyMap<string, Field>;
  readonly required: number;
  /** The fields that only the oldest versions have, and those that only the latest have. */
  readonly former: number;
  readonly newer: number;
  /** Whether `wholeNodeProblem` has a rule for it. */
  readonly hasRule: boolean;
}

const NODES_WITH_RULES = ['DICompileUnit', 'DISubprogram', 'DIAssignID', 'DIFile'];

const shapes = new Map<string, NodeShape>();

function shapeOf(p: Parser): NodeShape {
  let shape = shapes.get(p.word.text);
  if (shape === undefined) {
    const kind = p.word.text,
      [usual, former, newer] = [
        entryIn(NODE_FIELDS, kind) ?? p.expected('a kind of metadata node'),
        FORMER_FIELDS[kind],
        NEWER_FIELDS[kind],
      ].map(list => list?.match(/\S+/g) ?? []);
    const names = [...usual, ...former, ...newer],
      bitsOf = (some: readonly string[]): number => some.reduce((bits, name) => bits | (1 << names.indexOf(name)), 0);
    const fields = names.map(name => name.replace('!', '')).map((name, i): Field => ({ ...fieldSyntax(kind, name), name, bit: 1 << i }));
    shapes.set(
      kind,
      (shape = {
        fields: new Map(fields.map(field => [field.name, field])),
        required: bitsOf(usual.filter(name => name.endsWith('!'))),
        former: bitsOf(former),
        newer: bitsOf(newer),
        hasRule: NODES_WITH_RULES.includes(kind),
      }),
    );
  }
  return shape;
}

export function parseSpecialisedNode(p: Parser, isDistinct: boolean): MetadataNode {
  const {
    start,
    end,
    word: { text: kind },
  } = p;
  if (kind === 'DIExpression') return parseExpression(p);
  p.draft = undefined;
  if (kind === 'DILayerLocList') return parseNodeList(p);
  if (p.expectsNewWords && entryIn(NODE_FIELDS, kind) === undefined) {
    skipNewWord(p);
    return new MetadataNode([], kind);
  }
  const { fields, required, former, newer, hasRule } = shapeOf(p),
    values = p.buildsMetadata ? new Map<string, FieldValue>() : undefined;
  let seen = 0,
    isDefinition = true,
    hasSubprogramFlags = false;
  p.descend();
  p.next();
  p.expect(Token.OpenParen);
  if (!p.accept(Token.CloseParen)) {
    do {
      const isLabel = p.token === Token.Label && p.number < 0,
        field = isLabel ? fields.get(p.word.canonical.text) : undefined;
      if (field === undefined) {
        if (!isLabel || !p.expectsNewWords) p.expected(`a field of ${quote(`!${kind}`)}`);
        skipNewField(p);
        continue;
      }
      if (field.bit & (former | newer)) {
        if (field.bit & newer) p.needsVersion(23, p.start, p.end);
        else
          p.reportIfCurrent('verify/metadata-field', `${quote(`!${kind}`)} no longer has the field ${quote(field.name)}`, p.start, p.end);
      }
      if (seen & field.bit) p.report('verify/metadata-field', `the field ${quote(field.name)} is given twice`, p.start, p.end);
      seen |= field.bit;
      p.next();
      if (hasRule && field.name === 'spFlags') {
        hasSubprogramFlags = true;
        const flags = parseFlags(p, field, !isDistinct || p.buildsMetadata);
        isDefinition = flags.includes('DISPFlagDefinition');
        values?.set(field.name, flags);
        continue;
      }
      if (hasRule && field.name === 'isDefinition' && !hasSubprogramFlags) isDefinition = p.keyword === 'true';
      const value = parseFieldValue(p, field);
      values?.set(field.name, value);
    } while (p.continuesList(Token.CloseParen));
  }
  p.ascend();
  if ((required & ~seen) !== 0) {
    const missing = [...fields.values()].find(({ bit }) => bit & required & ~seen)!;
    p.report('verify/metadata-field', `${quote(`!${kind}`)} needs the field ${quote(missing.name)}`, start, end);
  } else if (hasRule && (kind !== 'DISubprogram' || (isDefinition && !isDistinct))) {
    const message = wholeNodeProblem(kind, isDistinct, name => (seen & fields.get(name)!.bit) !== 0);
    // LLVM 3.7 demanded no `distinct`.
    if (message?.endsWith('`distinct`')) p.reportIfCurrent('verify/metadata-field', message, start, end);
    else if (message !== undefined) p.report('verify/metadata-field', message, start, end);
  }
  return values === undefined ? UNBUILT : new MetadataNode([], kind, values);
}

function wholeNodeProblem(kind: string, isDistinct: boolean, has: (field: string) => boolean): string | undefined {
  if (kind === 'DIFile') return has('checksumkind') === has('checksum') ? undefined : '`checksumkind` and `checksum` go together';
  if (!isDistinct) return `${kind === 'DISubprogram' ? 'the `!DISubprogram` of a definition' : quote(`!${kind}`)} must be \`distinct\``;
  const needsLanguage = kind === 'DICompileUnit' && has('language') === has('sourceLanguageName');
  return needsLanguage ? '`!DICompileUnit` needs either `language` or `sourceLanguageName`' : undefined;
}

/** Unless metadata is being built, the result means nothing. */
function parseFieldValue(p: Parser, field: Field): FieldValue {
  switch (field.kind) {
    case FieldKind.Unsigned:
      return parseUnsigned(p, field);
    case FieldKind.Text:
    case FieldKind.RequiredText:
      if (field.kind === FieldKind.RequiredText && p.end - p.start === 2) p.expected('a string that is not empty');
      return !p.buildsMetadata && p.accept(Token.String) ? null : p.expectString('a string');
    case FieldKind.RequiredNode:
      return p.keyword === 'null' ? p.expected('a node') : parseMetadata(p, false);
    case FieldKind.Boolean:
      return p.acceptOneOf(BOOLEANS) ?? p.expected('`true` or `false`');
    case FieldKind.Named:
      return isNumber(p) ? parseUnsigned(p, field) : parseName(p, field.enumeration!);
    case FieldKind.Flags:
      return parseFlags(p, field, p.buildsMetadata);
    case FieldKind.UnsignedOrNode:
      if (isNumber(p)) return parseUnsigned(p, field);
      break;
    case FieldKind.SignedOrNode:
      if (isNumber(p)) return parseSigned(p, field);
      break;
    case FieldKind.Unchecked: {
      if (p.at(Token.OpenBrace)) return parseTuple(p);
      const value = !p.buildsMetadata && p.accept(Token.Integer) ? null : acceptBigInteger(p);
      if (value !== undefined) return value;
      const { text } = p.word;
      return p.accept(Token.Word) ? text : p.expected(`a value for ${quote(field.name)}`);
    }
  }
  return p.acceptWord('null') ? null : parseMetadata(p, false);
}

const BOOLEANS = ['true', 'false'] as const;

const isNumber = (p: Parser): boolean => p.token === Token.Integer || (p.token === Token.Word && p.word.text.startsWith('0x', 1));

function parseUnsigned(p: Parser, { name, limit }: Pick<Field, 'name' | 'limit'>): bigint | null {
  const { start, number } = p;
  if (!p.buildsMetadata && p.token === Token.Integer && number >= 0 && number <= limit && number < 2 ** 63) {
    p.next();
    return null;
  }
  const value = acceptBigInteger(p) ?? p.expected('a number'),
    most = limit < 2 ** 64 ? BigInt(limit) : 2n ** 64n - 1n;
  if (value < 0n || value > most) p.report('verify/metadata-field', `${quote(name)} is from 0 to ${most}`, start);
  return value;
}

function parseSigned(p: Parser, { name }: Field): bigint {
  const { start } = p,
    value = acceptBigInteger(p) ?? p.expected('a number');
  if (BigInt.asIntN(64, value) !== value) p.report('verify/metadata-field', `${quote(name)} must fit in 64 signed bits`, start);
  return value;
}

const knownNames = new Map<Enumeration, ReadonlySet<string>>();

function parseName(p: Parser, enumeration: Enumeration): string {
  const { text } = p.word;
  if (p.token !== Token.Word) p.expected(enumeration.what);
  let names = knownNames.get(enumeration);
  if (names === undefined) knownNames.set(enumeration, (names = new Set(namesOf(enumeration))));
  if (!names.has(text) && p.expectsNewWords) noteNewWord(p);
  // Some names have been dropped or changed over the years.
  else if (!names.has(text)) p.reportIfCurrent('verify/metadata-field', `${quote(text)} is not ${enumeration.what}`, p.start, p.end);
  p.next();
  return text;
}

function parseFlags(p: Parser, field: Field, isWanted: boolean): string {
  let flags = '';
  do {
    const flag = isNumber(p) ? parseUnsigned(p, field) : parseName(p, field.enumeration!);
    if (isWanted) flags += flags === '' ? flag : `|${flag}`;
  } while (p.accept(Token.Bar));
  return flags;
}

function parseNodeList(p: Parser): MetadataNode {
  const kind = p.word.text;
  p.needsVersion(24, p.start, p.end);
  p.descend();
  p.next();
  p.expect(Token.OpenParen);
  if (!p.accept(Token.CloseParen))
    do parseMetadata(p, false);
    while (p.continuesList(Token.CloseParen));
  p.ascend();
  return new MetadataNode([], kind);
}

const EXPRESSION_ELEMENT = { name: 'DIExpression', limit: 2 ** 64 };

function parseExpression(p: Parser): MetadataNode {
  const values = p.buildsMetadata ? new Map<string, FieldValue>() : undefined;
  p.next();
  p.expect(Token.OpenParen);
  if (!p.accept(Token.CloseParen)) {
    do {
      const isEncoding = p.token === Token.Word && p.word.text.startsWith(ENUMERATIONS.encoding.prefix);
      const value = isNumber(p)
        ? parseUnsigned(p, EXPRESSION_ELEMENT)
        : parseName(p, isEncoding ? ENUMERATIONS.encoding : ENUMERATIONS.operation);
      values?.set(String(values.size), value);
    } while (p.continuesList(Token.CloseParen));
  }
  return values === undefined ? UNBUILT : new MetadataNode([], 'DIExpression', values);
}
