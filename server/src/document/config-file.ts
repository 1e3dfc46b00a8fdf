/** Reads the text of an `irlens.json`. */
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Range } from 'vscode-languageserver-textdocument';
import { code } from '../analysis/wording';
import { Chunk } from '../syntax/chunk';
import { problemWithCode, problemWithLevel } from './levels';
import type { RuleLevel, RuleLevels } from './settings';

export interface Config {
  /** The entries that are right. */
  readonly rules: RuleLevels;
  readonly problems: readonly { readonly range: Range; readonly message: string }[];
}

/** The library names an error as `CloseBraceExpected`. */
const inWords = ({ error }: ParseError): string =>
  printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();

export function parseConfig(text: string): Config {
  const lines = new Chunk(text, false),
    errors: ParseError[] = [],
    root = parseTree(text, errors, { allowTrailingComma: true });
  const rules: Record<string, RuleLevel> = {},
    problems: Config['problems'][number][] = [];
  const complain = ({ offset, length }: Pick<Node, 'offset' | 'length'>, message: string): unknown =>
    problems.push({ range: lines.rangeOf({ start: offset, end: offset + length }), message });
  const membersOf = (node: Node, expected: string): Node[][] => {
    if (node.type === 'object') return node.children!.map(member => member.children!);
    complain(node, `Expected an object such as ${code(expected)}`);
    return [];
  };
  if (errors.length > 0) {
    complain(errors[0], `This is not valid JSON: ${inWords(errors[0])}`);
    return { rules, problems };
  }
  for (const [key, value] of membersOf(root!, '{ "rules": {} }')) {
    if (key.value === '$schema') continue;
    if (key.value !== 'rules') {
      complain(key, `There is no setting ${code(key.value)}; levels go under \`rules\``);
      continue;
    }
    for (const [rule, level] of membersOf(value, '{ "dse/no-op": "off" }')) {
      const wrongCode = problemWithCode(rule.value),
        wrongLevel = problemWithLevel(level.value ?? text.slice(level.offset, level.offset + level.length));
      if (wrongCode !== undefined) complain(rule, wrongCode);
      else if (wrongLevel !== undefined) complain(level, wrongLevel);
      else rules[rule.value] = level.value;
    }
  }
  return { rules, problems };
}
