/** What makes one specialised node invalid, given the kinds of the nodes that it names. */
import type { FieldValue, MetadataNode } from '../ir/metadata';
import { quote } from '../syntax/parser';
import { type Checker, type Verdict, firstOf, unless } from './checker';

const TYPE = /^DI\w+Type$/,
  FILE = /^DIFile$/,
  LOCAL_SCOPE = /^DI(?:Subprogram|LexicalBlock(?:File)?)$/,
  TUPLE = /^$/;
const BOUND = /^DI(?:LocalVariable|GlobalVariable|Expression)$/;

type Expectation = readonly [kinds: RegExp, what: string];

const A_TYPE: Expectation = [TYPE, 'a type'],
  A_FILE: Expectation = [FILE, 'a `!DIFile`'],
  A_LIST: Expectation = [TUPLE, 'a list'];
const IN_FUNCTION: Expectation = [LOCAL_SCOPE, 'a subprogram or a block'],
  A_BOUND: Expectation = [BOUND, 'a number, a variable or an expression'];
const BOUNDS = { count: A_BOUND, lowerBound: A_BOUND, upperBound: A_BOUND, stride: A_BOUND };

/** By node and field, what a node that the field names must be. */
const FIELD_KINDS: Readonly<Record<string, Readonly<Record<string, Expectation>>>> = {
  DICompileUnit: { file: A_FILE, enums: A_LIST, retainedTypes: A_LIST, globals: A_LIST, imports: A_LIST },
  DICompositeType: { file: A_FILE, baseType: A_TYPE, vtableHolder: A_TYPE, elements: A_LIST, templateParams: A_LIST },
  DIDerivedType: { file: A_FILE, baseType: A_TYPE },
  DIGenericSubrange: BOUNDS,
  DIGlobalVariable: { file: A_FILE, type: A_TYPE },
  DILexicalBlock: { scope: IN_FUNCTION },
  DILocalVariable: { file: A_FILE, type: A_TYPE, scope: IN_FUNCTION },
  DILocation: { scope: IN_FUNCTION, inlinedAt: [/^DILocation$/, 'a `!DILocation`'] },
  DISubprogram: { file: A_FILE, type: [/^DISubroutineType$/, 'a `!DISubroutineType`'], templateParams: A_LIST, retainedNodes: A_LIST },
  DISubrange: BOUNDS,
  DISubroutineType: { types: A_LIST },
};

const NO_ADDRESS_SPACE = 0xffffffffn;

const EXCLUSIVE_FLAGS = [
  ['DIFlagLValueReference', 'DIFlagRValueReference'],
  ['DIFlagTypePassByValue', 'DIFlagTypePassByReference'],
];

export function debugNodeProblem(node: MetadataNode, checker: Checker): Verdict {
  const verdict =
    firstOf(Object.entries(FIELD_KINDS[node.kind] ?? {}), ([field, [kinds, what]]) => {
      const named = checker.node(node.fields.get(field));
      return unless(named === undefined || kinds.test(named.kind), `${quote(field)} must be ${what}`);
    }) ?? ownProblem(node, checker);
  return verdict && `in a ${quote(`!${node.kind}`)} that this leads to, ${verdict}`;
}

function ownProblem({ kind, fields }: MetadataNode, checker: Checker): Verdict {
  const has = (field: string): boolean => (fields.get(field) ?? null) !== null,
    tag = fields.get('tag');
  /** A tag that is given by its number is not looked into. */
  const onlyWith = (field: string, ...tags: string[]): Verdict =>
    unless(!has(field) || typeof tag !== 'string' || tags.includes(tag), `${quote(field)} needs the tag ${tags.map(quote).join(' or ')}`);
  const listIn = (field: string): MetadataNode['operands'] => checker.node(fields.get(field))?.operands ?? [];
  switch (kind) {
    case 'DIExpression':
      return expressionProblem([...fields.values()]);
    case 'DISubrange':
      return unless(!has('count') || !has('upperBound'), '`count` and `upperBound` cannot go together');
    case 'DIGenericSubrange':
      return unless(
        has('lowerBound') && has('stride') && !(has('count') && has('upperBound')),
        'there must be `lowerBound`, `stride`, and not both `count` and `upperBound`',
      );
    case 'DIDerivedType':
      if (fields.get('dwarfAddressSpace') === NO_ADDRESS_SPACE) return undefined;
      return onlyWith('dwarfAddressSpace', 'DW_TAG_pointer_type', 'DW_TAG_reference_type', 'DW_TAG_rvalue_reference_type');
    case 'DIGlobalVariable':
      return unless(has('type') || fields.get('isDefinition') === 'false', 'a definition needs a `type`');
    case 'DICompositeType': {
      const flags = String(fields.get('flags')).split('|'),
        clash = EXCLUSIVE_FLAGS.find(pair => pair.every(flag => flags.includes(flag)));
      const isParameter = (operand: FieldValue): boolean => checker.node(operand)?.kind.startsWith('DITemplate') ?? false;
      return (
        firstOf(['dataLocation', 'associated', 'allocated', 'rank'], field => onlyWith(field, 'DW_TAG_array_type')) ??
        onlyWith('discriminator', 'DW_TAG_variant_part') ??
        (clash && `${clash.map(quote).join(' and ')} cannot go together`) ??
        unless(!listIn('elements').includes(null), '`elements` cannot hold `null`') ??
        unless(listIn('templateParams').every(isParameter), '`templateParams` holds only template parameters')
      );
    }
    default:
      return undefined;
  }
}

const TAKES_NUMBER = /^DW_OP_(?:const[us]|plus_uconst|x?deref_size|LLVM_(?:arg|tag_offset))$/;

function expressionProblem(elements: readonly FieldValue[]): Verdict {
  const start = elements[0] === 'DW_OP_LLVM_arg' ? 2 : 0;
  // LLVM looks no further than a register.
  if (elements.some(element => typeof element === 'string' && /^DW_OP_b?reg\d/.test(element)) || typeof elements[0] === 'bigint') {
    return unless(elements[0] !== 0n, 'there is no operation 0');
  }
  // Nor does it look past an entry value that is in its place.
  if (elements[start] === 'DW_OP_LLVM_entry_value' && elements[start + 1] === 1n) return undefined;
  return firstOf(elements, (element, i) => {
    if (TAKES_NUMBER.test(String(elements[i - 1]))) return undefined;
    switch (element) {
      case 'DW_OP_entry_value':
        return 'an entry value is written `DW_OP_LLVM_entry_value`';
      case 'DW_OP_LLVM_entry_value':
        return '`DW_OP_LLVM_entry_value, 1` belongs at the start';
      case 'DW_OP_LLVM_fragment':
        return unless(i === elements.length - 3, '`DW_OP_LLVM_fragment` and its two numbers belong at the end');
      default:
        return undefined;
    }
  });
}
