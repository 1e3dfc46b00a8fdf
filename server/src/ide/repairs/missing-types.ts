/** The definition of a struct that is missing. Only the fields that the code uses can be known, so the rest is a guess. */
import { integerIn } from '../../ir/constants';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import type { Instruction, Value } from '../../ir/values';
import { printType } from '../../syntax/printer';
import type { SourceModule } from '../../syntax/source-module';
import type { ModuleSymbol } from '../../syntax/symbols';
import type { CheckedFunction } from '../../verify/chunk';
import { computationsIn, pointeeFor } from './missing-globals';

const MOST_FIELDS = 10_000;

interface Field {
  readonly spelling: string;
  /** How many indices go into it; -1 where nothing is known of it. The field must suit the deepest use. */
  readonly depth: number;
}

export class TypeDefinitions {
  private readonly fields = new Map<Type, (Field | undefined)[]>();

  constructor(
    private readonly source: SourceModule,
    functions: readonly CheckedFunction[],
  ) {
    const computations = computationsIn(functions);
    const accessed = new Map<Value, Type>();
    for (const user of computations.filter(({ op }) => op !== Op.GetElementPtr)) {
      user.operands.forEach((operand, index) => {
        const type = user.call === undefined ? pointeeFor(user, index) : undefined;
        if (type !== undefined && type.kind !== TypeKind.Struct) accessed.set(operand, type);
      });
    }
    for (const address of computations.filter(({ op }) => op === Op.GetElementPtr)) {
      const { writtenType, type } = address;
      this.noteField(address, writtenType !== type && writtenType.kind === TypeKind.Pointer ? writtenType.element : accessed.get(address));
    }
  }

  definitionOf(symbol: ModuleSymbol): string {
    const struct = symbol.struct!;
    const fields = this.fields.get(struct);
    if (fields === undefined && this.isOnlyPointedTo(symbol)) return `${struct.name} = type opaque`;
    const spellings = Array.from(fields ?? [undefined], field => field?.spelling ?? 'i8');
    return `${struct.name} = type { ${spellings.join(', ')} } ; guessed from its uses: the real size and offsets may differ`;
  }

  private isOnlyPointedTo({ struct, users }: ModuleSymbol): boolean {
    const isFollowedByStar = (rest: string): boolean => /^(?:[-\w$.]|\s*(?:addrspace\(\d+\)\s*)?\*)/.test(rest);
    return this.source.module.hasTypedPointers && [...users].every(({ text }) => text.split(struct!.name).slice(1).every(isFollowedByStar));
  }

  /** Follows the indices as far as the first missing struct. Any that go on from its field are taken to be into arrays. */
  private noteField({ subjectType, operands }: Instruction, accessed: Type | undefined): void {
    const indices = operands.slice(2).map(operand => Number(integerIn(operand)?.bits ?? 0));
    let type: Type | undefined = subjectType;
    while (type !== undefined && !type.isUnknown && indices.length > 0) {
      const index = indices.shift()!;
      type = type.kind === TypeKind.Struct ? type.members[index] : type.element;
    }
    const index = indices.shift();
    if (type === undefined || index === undefined || index >= MOST_FIELDS) return;
    const fields = this.fields.get(type) ?? [];
    const depth = accessed === undefined && indices.length === 0 ? -1 : indices.length;
    const element = accessed === undefined ? 'i8' : printType(accessed);
    const spelling = indices.reduceRight((inner, last) => `[${last < MOST_FIELDS ? last + 1 : 1} x ${inner}]`, element);
    if (depth > (fields[index]?.depth ?? -2)) fields[index] = { spelling, depth };
    this.fields.set(type, fields);
  }
}
