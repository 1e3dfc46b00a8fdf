/** Where LLVM prints a space between two tokens of one line. */
import { ATTRIBUTES } from '../ir/attributes';
import { type TokenSpan, nestingChange } from '../rewrite/edit-list';
import { Token } from '../syntax/scanner';

export interface Bracket {
  /** Of the token that opens it. */
  readonly index: number;
  /** Whether it has a space on the inside, as `{ i32 }` has. */
  readonly isPadded: boolean;
  readonly hasTightCommas: boolean;
}

// prettier-ignore
const TAKES_ARGUMENTS = new Set([
  ...Object.keys(ATTRIBUTES), 'addrspace', 'comdat', 'syncscope', 'blockaddress', 'target', 'thread_local', 'inrange', 'riscv_vls_cc',
]);

export function bracketAt(tokens: readonly TokenSpan[], index: number, mayBePhiEntry: boolean): Bracket {
  const { token } = tokens[index],
    previous = tokens[index - 1];
  const isMetadata = previous.token === Token.Exclaim || previous.token === Token.Label;
  const isEntryOrBundle = (mayBePhiEntry && tokens[index + 2].keyword !== 'x') || tokens[index + 1].token === Token.String;
  return {
    index,
    isPadded: token === Token.OpenBrace ? !isMetadata : token === Token.OpenBracket && isEntryOrBundle,
    hasTightCommas: previous.keyword === 'allocsize' || previous.keyword === 'vscale_range',
  };
}

const isAttributeKey = ({ token, keyword }: TokenSpan): boolean =>
  token === Token.String || keyword === 'align' || keyword === 'alignstack';

/** Whether a space comes before the token at `index`. `bracket` is the innermost that is open there. */
export function isSpaced(tokens: readonly TokenSpan[], index: number, bracket: Bracket | undefined, followsCallee: boolean): boolean {
  const { token } = tokens[index],
    previous = tokens[index - 1];
  const opens = nestingChange(previous.token) > 0,
    closes = nestingChange(token) < 0;
  if (bracket !== undefined && (opens || closes)) return bracket.isPadded && opens !== closes;
  if (token === Token.Comma || token === Token.Star) return false;
  if (previous.token === Token.Comma) return !bracket?.hasTightCommas;
  if (token === Token.Equals) return !isAttributeKey(previous);
  if (previous.token === Token.Equals) return !isAttributeKey(tokens[index - 2]);
  // `! 0` and `!0` mean the same, but are not the same tokens.
  if (previous.token === Token.Exclaim) return token === Token.Integer;
  if (previous.keyword === 'c') return token !== Token.String;
  if (token !== Token.OpenParen) return true;
  const isCalled = [Token.Global, Token.String, Token.MetadataName, Token.DebugRecord].includes(previous.token);
  return !isCalled && !followsCallee && !TAKES_ARGUMENTS.has(previous.keyword);
}
