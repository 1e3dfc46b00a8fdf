/** The words that may come at the cursor, the commonest first. */
import { MEMORY_LOCATIONS } from '../../ir/attributes';
import { ENUMERATIONS, namesOf } from '../../ir/dwarf';
import { DEBUG_RECORDS, NEWER_FIELDS, NODE_FIELDS } from '../../ir/metadata';
import { ORDERINGS, Op, isTerminator } from '../../ir/opcodes';
import { KEYWORDS, KEYWORD_CLASSES, entryIn } from '../../syntax/keywords';
import { orderingProblem } from '../../verify/memory';
import { opNamed } from '../reading/meanings';
import type { Prefix } from './prefix';

/** In falling order of how often the output of a dozen front ends has them. */
const COMMON_WORDS = `
  i32 ptr i64 i8 align call load store getelementptr inbounds to label br void float double i1 i16 noundef alloca add icmp ret phi define
  declare bitcast sext zext trunc nsw nuw constant global private internal unnamed_addr null false true zeroinitializer poison undef eq ne
  slt ult sgt ugt sub mul and or xor shl lshr ashr select switch fadd fmul fsub fdiv fcmp extractvalue insertvalue extractelement
  insertelement shufflevector unreachable invoke unwind landingpad tail nonnull nounwind dereferenceable noalias readonly captures memory
  none read readwrite dso_local external linkonce_odr local_unnamed_addr attributes target type distinct sdiv udiv srem urem sitofp fptosi
  ptrtoint inttoptr fpext fptrunc freeze signext zeroext sret volatile fastcc comdat personality oeq olt ogt une fast seq_cst monotonic
  !dbg !tbaa #dbg_value #dbg_declare !DILocation`;

const RANKS = new Map(COMMON_WORDS.match(/\S+/g)!.map((word, rank) => [word, rank]));

export const rankOf = (word: string): number => RANKS.get(word) ?? RANKS.size;

const ATTACHMENTS = ['dbg', 'tbaa', 'range', 'nonnull', 'noundef', 'prof', 'alias.scope', 'noalias', 'invariant.load', 'llvm.loop'];
const FIELDS = [...Object.values(NODE_FIELDS), ...Object.values(NEWER_FIELDS)].flatMap(fields => fields.match(/\w+/g) ?? []);
/** Types and constants are chosen by the type that is wanted, and `c` only starts a string. */
const OFFERED_ELSEWHERE = new Set<string>([...KEYWORD_CLASSES.type.filter(word => word !== 'opaque'), 'c']);

const CANDIDATES = [
  ...[...KEYWORDS.keys()].filter(word => !OFFERED_ELSEWHERE.has(word)),
  ...[...Object.keys(MEMORY_LOCATIONS), 'ret'].map(name => `${name}:`),
  ...Object.keys(DEBUG_RECORDS).map(name => `#${name}`),
  ...[...Object.keys(NODE_FIELDS), 'DIExpression'].map(name => `!${name}`),
].toSorted((a, b) => rankOf(a) - rankOf(b));

/** Each candidate is read with the whole statement, so in a very long one only the commoner are tried. */
const MOST_CHARACTERS_READ = 400_000;

const givesValue = (op: Op): boolean =>
  isTerminator(op) ? op === Op.Invoke || op === Op.CallBr || op === Op.CatchSwitch : op !== Op.Store && op !== Op.Fence;

function isBarredOrdering(word: string, { opcode = '' }: Prefix): boolean {
  const op = opNamed(opcode),
    ordering = entryIn(ORDERINGS, word);
  return op !== undefined && ordering !== undefined && orderingProblem(op, ordering) !== undefined;
}

/** The fields and the named numbers of debug info, which are too many to try anywhere else. */
function debugInfoWords(prefix: Prefix): string[] {
  if (!prefix.text.includes('!DI')) return [];
  const enumerations = Object.values(ENUMERATIONS).map(namesOf);
  return [...new Set(FIELDS)].map(field => `${field}:`).concat(enumerations.filter(([first]) => prefix.accepts(first)).flat());
}

export function wordsAfter(prefix: Prefix, isWanted: (word: string) => boolean): string[] {
  const startsInstruction = prefix.owner !== undefined && prefix.opcode === undefined;
  // The parser takes any name for a label, and any kind for an attachment.
  const takesAnyLabel = startsInstruction && prefix.accepts('any:'),
    attachments = prefix.accepts('!any !0') && /\S/.test(prefix.text) ? ATTACHMENTS.map(kind => `!${kind}`) : [];
  const takesAnyMetadataName = prefix.accepts('!any');
  const isSensible = (word: string): boolean =>
    // A `cmpxchg` has two orderings, which may be the same.
    (!prefix.lastWords.includes(word) || prefix.opcode === 'cmpxchg') &&
    !isBarredOrdering(word, prefix) &&
    !(takesAnyLabel && word.endsWith(':')) &&
    !(takesAnyMetadataName && word.startsWith('!')) &&
    !(startsInstruction && prefix.text.includes('=') && !givesValue(opNamed(word) ?? Op.Call));
  const accepted = [...new Set([...CANDIDATES, ...debugInfoWords(prefix)])]
    .filter(word => isWanted(word) && isSensible(word))
    .slice(0, MOST_CHARACTERS_READ / (prefix.text.length + 1))
    .filter(word => prefix.accepts(word));
  return [...accepted.filter(word => !accepted.includes(`${word}:`)), ...attachments.filter(isWanted)];
}
