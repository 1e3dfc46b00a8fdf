/** The declaration of a global that is missing, as its uses describe it. */
import type { Attributes } from '../../ir/attributes';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Global, type Instruction, type Value, calleeOf, isConstant, isGlobal } from '../../ir/values';
import { EditList } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import { parseType } from '../../syntax/parse-types';
import { printType } from '../../syntax/printer';
import { Token } from '../../syntax/scanner';
import type { SourceModule } from '../../syntax/source-module';
import { startOfLine } from '../../syntax/strings';
import type { Reference } from '../../syntax/symbols';
import type { CheckedFunction } from '../../verify/chunk';

/** The first mention of a name that nothing defines. */
export interface Missing extends Reference {
  readonly chunk: Chunk;
}

/** Every instruction of the functions, and the constant expressions among their operands. */
export function computationsIn(functions: readonly CheckedFunction[]): Instruction[] {
  const computations = new Set(functions.flatMap(({ body }) => body.values));
  for (const { operands } of computations) {
    for (const operand of operands) if (isConstant(operand) && operand.expression) computations.add(operand.expression);
  }
  return [...computations];
}

/** What an instruction takes its operand to point to, if that is the address that it works on. */
export function pointeeFor(user: Instruction, index: number): Type | undefined {
  if (user.op === Op.Load) return user.writtenType;
  if (user.op === Op.Store) return index === 1 ? user.operands[0].writtenType : undefined;
  if (user.op === Op.GetElementPtr) return index === 0 ? user.subjectType : undefined;
  if (user.op === Op.AtomicRMW || user.op === Op.CmpXchg) return index === 0 ? user.operands[1].writtenType : undefined;
  return user.call !== undefined && index === user.operands.length - 1 ? user.subjectType : undefined;
}

// prettier-ignore
/** The attributes that decide how a value is passed, on which a call and its function must agree. */
const PASSING = new Set(['zeroext', 'signext', 'inreg', 'byval', 'byref', 'sret', 'inalloca', 'nest', 'swiftself', 'swiftasync', 'swifterror']);

function passingAttributes(list: Attributes): string[] {
  const words: string[] = [];
  for (let attribute = list; attribute !== undefined; attribute = attribute.next) {
    if (PASSING.has(attribute.name)) words.unshift(attribute.name + (attribute.type ? `(${printType(attribute.type)})` : ''));
  }
  return words;
}

const MOST_TYPE_TOKENS = 400;

/** With typed pointers, every mention but a callee's says what the global holds: `[4 x i8]* @s`. */
export function writtenPointee(source: SourceModule, { chunk, start }: Pick<Missing, 'chunk' | 'start'>): Type | undefined {
  const tokens = new EditList(source, chunk).tokensIn({ start: startOfLine(chunk.text, start), end: start }).slice(-MOST_TYPE_TOKENS);
  const star = tokens.findLastIndex(({ token }) => token === Token.Star);
  if (star < 0 || tokens.slice(star).some(({ token }) => token === Token.Comma)) return undefined;
  for (const first of tokens.slice(0, star)) {
    const type = source.read(chunk, chunk.text.slice(first.start, tokens[star].end), p => {
      const read = parseType(p);
      return p.at(Token.End) ? read : undefined;
    });
    if (type?.kind === TypeKind.Pointer) return type.element;
  }
  return undefined;
}

export class GlobalDeclarations {
  private readonly calls = new Map<Value, Instruction>();
  private readonly pointees = new Map<Value, Type>();
  private readonly threadLocals = new Set<Value>();
  private readonly personalities: ReadonlySet<Value | undefined>;

  constructor(
    private readonly source: SourceModule,
    functions: readonly CheckedFunction[],
  ) {
    this.personalities = new Set(functions.map(({ body }) => body.definition.personality));
    for (const user of computationsIn(functions).toReversed()) {
      const callee = user.call && calleeOf(user);
      if (callee !== undefined) this.calls.set(callee, user);
      if (callee !== undefined && isGlobal(callee) && callee.symbol.startsWith('llvm.threadlocal.address'))
        this.threadLocals.add(user.operands[0]);
      user.operands.forEach((operand, index) => {
        const pointee = isGlobal(operand) ? pointeeFor(user, index) : undefined;
        // An address into it says more than an access to its start does.
        if (pointee !== undefined && (user.op === Op.GetElementPtr || !this.pointees.has(operand))) this.pointees.set(operand, pointee);
      });
    }
  }

  isCalled(global: Global): boolean {
    return this.calls.has(global);
  }

  /** What the uses say that the global is: a function's type, or a variable's. */
  valueTypeOf(missing: Missing): Type | undefined {
    const global = missing.symbol.global!;
    const { types, hasTypedPointers } = this.source.module;
    if (this.calls.has(global)) return this.calls.get(global)!.subjectType;
    const written = hasTypedPointers ? writtenPointee(this.source, missing) : undefined;
    return written ?? (this.personalities.has(global) ? types.function(types.integer(32), [], true) : this.pointees.get(global));
  }

  /** A variable is external, since its contents cannot be known. One whose type is unknown too is bytes of no stated number. */
  declarationOf(missing: Missing): string {
    const global = missing.symbol.global!;
    const type = this.valueTypeOf(missing);
    const addressSpace = Math.max(0, missing.addressSpace);
    if (type?.kind === TypeKind.Function) return this.functionDeclaration(global, type, addressSpace);
    return [
      `@${global.name} = external`,
      ...(this.threadLocals.has(global) ? ['thread_local'] : []),
      ...(addressSpace === 0 ? [] : [`addrspace(${addressSpace})`]),
      /^\.str(?:\.\d+)*$/.test(global.symbol) ? 'constant' : 'global',
      type === undefined ? '[0 x i8]' : printType(type),
    ].join(' ');
  }

  private functionDeclaration(global: Global, { element, members, variant }: Type, addressSpace: number): string {
    const site = this.calls.get(global)?.call;
    const parameters = members.map((type, i) => [printType(type), ...passingAttributes(site?.argumentAttributes[i])].join(' '));
    return [
      'declare',
      ...(site === undefined || site.convention === 'ccc' ? [] : [site.convention]),
      ...passingAttributes(site?.resultAttributes),
      printType(element),
      `@${global.name}(${[...parameters, ...(variant ? ['...'] : [])].join(', ')})`,
      ...(addressSpace === this.source.module.layout.programAddressSpace ? [] : [`addrspace(${addressSpace})`]),
    ].join(' ');
  }
}
