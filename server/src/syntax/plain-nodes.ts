/**
 * Numbered metadata is half of a `-g` file, and nearly all of it is plain: one node a line, spelled as LLVM prints it, with
 * nothing to report or to note. A regular expression made from the table of fields finds such lines. It may refuse
 * any line, which the parser then reads.
 */
import type { Enumeration } from '../ir/dwarf';
import { FieldKind, type FieldSyntax, NODE_FIELDS, fieldSyntax } from '../ir/metadata';
import type { Parser } from './parser';
import { Char } from './scanner';

/** Compiling the expression takes longer than parsing a shorter chunk. */
const SHORTEST_CHUNK = 3000;

/** The nodes that files have many of. The parser checks each of their fields by itself, except in a `DISubprogram`. */
// prettier-ignore
const PLENTIFUL_NODES = [
  'DILocation', 'DILocalVariable', 'DILexicalBlock', 'DIDerivedType', 'DISubprogram', 'DISubroutineType', 'DICompositeType',
  'DITemplateTypeParameter', 'DITemplateValueParameter', 'DIEnumerator', 'DIImportedEntity', 'DIGlobalVariable',
  'DIGlobalVariableExpression', 'DISubrange', 'DILexicalBlockFile', 'DINamespace',
] as const satisfies (keyof typeof NODE_FIELDS)[];

/** So many digits fit in 32 bits. */
const REFERENCE = String.raw`!\d{1,9}`;
const INTEGER = String.raw`-?\d{1,18}`;
const CONSTANT = `i(?:32|64|8|16|1) ${INTEGER}`;
/** It has no `!`, so each `!` before a digit in a plain line starts the number of a node. */
const STRING_CHARACTER = String.raw`[^"!\r\n]`;
const STRING = `"${STRING_CHARACTER}*"`;

/** The parser notes this module flag, and a string at the end of a tuple may be an ident. */
const TUPLE_STRING = String.raw`!(?!"SemanticInterposition")${STRING}(?!\})`;
const TUPLE = String.raw`!\{(?:(?:${REFERENCE}|null|${CONSTANT}|${TUPLE_STRING})(?:, (?!\})|(?=\}))){0,1000}\}`;

/** A number with fewer digits than the limit is below it. */
function unsignedPattern(limit: number): string {
  const digits = Math.min(String(limit).length - 1, 18);
  return digits === 0 ? '0' : String.raw`\d{1,${digits}}`;
}

const namePattern = ({ prefix, names }: Enumeration): string => `${prefix}(?:${names.trim().split(/\s+/).join('|')})`;

function valuePattern({ kind, limit, enumeration }: FieldSyntax, name: string): string {
  switch (kind) {
    case FieldKind.Node:
      if (name === 'expr') return String.raw`!DIExpression\(\)`;
      return name === 'value' || name === 'extraData' ? `${REFERENCE}|${CONSTANT}` : `${REFERENCE}|null`;
    case FieldKind.RequiredNode:
      return REFERENCE;
    case FieldKind.Text:
      return STRING;
    case FieldKind.RequiredText:
      return `"${STRING_CHARACTER}+"`;
    case FieldKind.Boolean:
      return 'true|false';
    case FieldKind.Unsigned:
    case FieldKind.UnsignedOrNode:
      return unsignedPattern(limit);
    case FieldKind.Named:
      return namePattern(enumeration!);
    case FieldKind.Flags:
      return String.raw`0|(?:${namePattern(enumeration!)}(?: \| (?![,)])|(?=[,)]))){1,32}`;
    case FieldKind.SignedOrNode:
    case FieldKind.Unchecked:
      return INTEGER;
  }
}

/** The fields must come in the order of the table, so none can come twice. */
function nodePattern(kind: keyof typeof NODE_FIELDS): string {
  const fields = NODE_FIELDS[kind].split(' ').map(entry => {
    const name = entry.replace('!', ''),
      isRequired = entry !== name || name === 'spFlags';
    return String.raw`(?:${name}: (?:${valuePattern(fieldSyntax(kind, name), name)})(?:, |(?=\))))${isRequired ? '' : '?'}`;
  });
  // Where there is an `spFlags`, it alone says whether a subprogram is a definition, which must be `distinct`.
  const rule = kind === 'DISubprogram' ? String.raw`(?:(?<=distinct !${kind})|(?![^\r\n]*DISPFlagDefinition))` : '';
  return String.raw`${kind}${rule}\(${fields.join('')}(?<! )\)`;
}

const linePattern = (node: string): RegExp => new RegExp(String.raw`${REFERENCE} = (?:distinct )?(?:${node})(?=\r?\n)`, 'y');

const TUPLE_LINE = linePattern(TUPLE);
/** Made for the first file that has debug info. */
let specialisedLine: RegExp | undefined;

const specialisedLinePattern = (): RegExp =>
  linePattern(String.raw`!(?:${PLENTIFUL_NODES.map(nodePattern).join('|')})|(?<=distinct )!DIAssignID\(\)`);

/** Reads the plain definitions of nodes at the cursor, and says whether there were any. */
export function skipPlainNodes(p: Parser): boolean {
  const { text, codes } = p;
  // A match may look at the whole line, so it is tried only once on each.
  if (text.length < SHORTEST_CHUNK || !p.isFirstOnLine) return false;
  let last = -1;
  for (let start = p.start; codes[start] === Char.Exclaim; start = last + (codes[last] === Char.Return ? 2 : 1)) {
    const end = skipPlainNode(p, start);
    if (end < 0) break;
    last = end;
  }
  if (last >= 0) p.seek(last);
  return last >= 0;
}

/** Records the node that a plain line defines, and those that it names. Gives the end of the definition, or -1 for another line. */
function skipPlainNode(p: Parser, start: number): number {
  const { text, codes, metadataDefinitions, metadataReferences } = p;
  let mark = text.indexOf('!', start + 1);
  const line = codes[mark + 1] === Char.OpenBrace ? TUPLE_LINE : (specialisedLine ??= specialisedLinePattern());
  line.lastIndex = start;
  if (!line.test(text)) return -1;
  const end = line.lastIndex;
  p.scanDigits(start + 1);
  metadataDefinitions.pushPair(p.number, start);
  metadataDefinitions.push(end);
  while ((mark = text.indexOf('!', mark + 1)) >= 0 && mark < end) {
    if (p.scanDigits(mark + 1) > mark + 1) metadataReferences.pushPair(p.number, mark);
  }
  return end;
}
