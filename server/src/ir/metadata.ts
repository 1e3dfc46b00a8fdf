import { ENUMERATIONS, type Enumeration } from './dwarf';
import type { Value } from './values';

/** A node, the number of one, a string, a constant, or `null`. */
export type MetadataOperand = MetadataNode | number | string | Value | null;

/** A number is a `bigint`, and a name such as `DW_TAG_member` or `true` is a string. Flags are joined by `|`. */
export type FieldValue = MetadataOperand | bigint;

const NO_FIELDS: ReadonlyMap<string, FieldValue> = new Map();

export class MetadataNode {
  isDistinct = false;
  /** Whether an operand is an expression that LLVM would fold to a number, once the verifier has asked. */
  hasUnfoldedNumber: boolean | undefined = undefined;

  /** A tuple has `operands` and an empty `kind`. A specialised node has `fields`; those of a `DIExpression` are keyed by position. */
  constructor(
    readonly operands: readonly MetadataOperand[],
    readonly kind = '',
    readonly fields = NO_FIELDS,
  ) {}
}

/** One attachment of an instruction, and the rest of its list. `!dbg` is left out, since it never changes a result. */
export interface Attachment {
  readonly kind: string;
  readonly node: MetadataNode | number;
  readonly next: Attachment | undefined;
}

/** The specialised nodes and their fields. `!` marks a required field. The commoner nodes have them in the order that LLVM prints. */
export const NODE_FIELDS = {
  DIAssignID: '',
  DIBasicType: 'tag name size align dataSize encoding num_extra_inhabitants flags',
  DICommonBlock: 'scope! declaration name file line',
  DICompileUnit:
    'file! language sourceLanguageName sourceLanguageVersion producer isOptimized flags runtimeVersion splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk',
  DICompositeType:
    'tag! name scope file line baseType size align offset num_extra_inhabitants flags elements runtimeLang vtableHolder templateParams identifier discriminator dataLocation associated allocated rank annotations specification enumKind bitStride',
  DIDerivedType:
    'tag! name scope file line baseType! size align offset flags extraData dwarfAddressSpace annotations ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer ptrAuthAuthenticatesNullValues',
  DIEnumerator: 'name! value! isUnsigned',
  DIFile: 'filename! directory! checksumkind checksum source',
  DIFixedPointType: 'tag name size align encoding flags kind factor numerator denominator',
  DIGenericSubrange: 'count lowerBound upperBound stride',
  DIGlobalVariable: 'name linkageName scope file line type isLocal isDefinition declaration templateParams align annotations',
  DIGlobalVariableExpression: 'var! expr!',
  DIImportedEntity: 'tag! name scope! entity file line elements',
  DILabel: 'scope! name! file! line! column isArtificial coroSuspendIdx',
  DILayerLoc: 'line column file kind',
  DILexicalBlock: 'scope! file line column',
  DILexicalBlockFile: 'scope! file discriminator!',
  DILocalVariable: 'name arg scope! file line type flags align annotations',
  DILocation: 'line column scope! inlinedAt isImplicitCode atomGroup atomRank',
  DIMacro: 'type! line name! value',
  DIMacroFile: 'type line file! nodes',
  DIModule: 'scope! name! configMacros includePath apinotes file line isDecl',
  DINamespace: 'name scope! exportSymbols',
  DIObjCProperty: 'name file line setter getter attributes type',
  DIProperty: 'name file line type backing_storage',
  DIStringType: 'tag name stringLength stringLengthExpression stringLocationExpression size align encoding',
  DISubprogram:
    'name linkageName scope file line type isLocal isDefinition scopeLine containingType virtuality virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams declaration retainedNodes thrownTypes annotations targetFuncName keyInstructions',
  DISubrange: 'count lowerBound upperBound stride',
  DISubrangeType: 'name file line scope baseType size align flags lowerBound upperBound stride bias',
  DISubroutineType: 'flags cc types!',
  DITemplateTypeParameter: 'name type! defaulted',
  DITemplateValueParameter: 'tag name type defaulted value!',
  GenericDINode: 'tag! header operands',
} as const;

/** The fields that LLVM 23 and its successor have added to those nodes. */
export const NEWER_FIELDS: Readonly<Record<string, string>> = {
  DIBasicType: 'file line scope',
  DICompileUnit: 'dialect',
  DIFixedPointType: 'file line scope',
  DILocation: 'irlayers',
  DIStringType: 'charType',
};

/** The fields that LLVM has dropped since 3.7, which is the version of DXIL. */
export const FORMER_FIELDS: Readonly<Record<string, string>> = {
  DICompileUnit: 'subprograms gnuPubnames',
  DIGlobalVariable: 'variable expr',
  DILocalVariable: 'tag',
  DIModule: 'isysroot sysroot',
  DINamespace: 'file line',
  DISubprogram: 'function variables',
};

export const enum FieldKind {
  /** Metadata or `null`. */
  Node,
  RequiredNode,
  Text,
  RequiredText,
  Boolean,
  /** A number from 0 to the field's limit. */
  Unsigned,
  /** A name of the field's enumeration, or a number. */
  Named,
  Flags,
  SignedOrNode,
  UnsignedOrNode,
  /** Any single word, number, string or node. */
  Unchecked,
}

export interface FieldSyntax {
  readonly kind: FieldKind;
  readonly limit: number;
  readonly enumeration: Enumeration | undefined;
}

const fields = (names: string, kind: FieldKind, limit = 0, enumeration?: Enumeration): [string, FieldSyntax][] =>
  names.split(/\s+/).map(name => [name, { kind, limit, enumeration }]);
const named = (names: string, enumeration: Enumeration, kind = FieldKind.Named): [string, FieldSyntax][] =>
  fields(names, kind, enumeration.limit, enumeration);

/** By `Node.field`, or else by `field`. */
const FIELD_SYNTAX = new Map([
  ...fields(
    `name producer filename directory linkageName identifier checksum source setter getter header splitDebugFilename sysroot sdk
    configMacros includePath apinotes targetFuncName isysroot DICompileUnit.flags DIMacro.value DILayerLoc.kind`,
    FieldKind.Text,
  ),
  ...fields('DIGlobalVariable.name', FieldKind.RequiredText),
  ...fields(
    `isOptimized isLocal isDefinition isUnsigned splitDebugInlining debugInfoForProfiling rangesBaseAddress isImplicitCode
    exportSymbols isDecl defaulted isArtificial keyInstructions ptrAuthIsAddressDiscriminated ptrAuthIsaPointer
    ptrAuthAuthenticatesNullValues gnuPubnames`,
    FieldKind.Boolean,
  ),
  ...fields(
    `line scopeLine align runtimeVersion virtualIndex attributes num_extra_inhabitants dwarfAddressSpace sourceLanguageVersion
    DILexicalBlockFile.discriminator`,
    FieldKind.Unsigned,
    2 ** 32 - 1,
  ),
  ...fields('column arg ptrAuthExtraDiscriminator', FieldKind.Unsigned, 2 ** 16 - 1),
  ...fields('dwoId atomGroup atomRank coroSuspendIdx ptrAuthKey dataSize', FieldKind.Unsigned, 2 ** 64),
  ...fields('size offset', FieldKind.UnsignedOrNode, 2 ** 64),
  ...fields('count lowerBound upperBound stride bias rank', FieldKind.SignedOrNode),
  ...fields(
    `DILocation.scope DILexicalBlock.scope DILexicalBlockFile.scope DILocalVariable.scope DILabel.scope
    DICompileUnit.file`,
    FieldKind.RequiredNode,
  ),
  ...fields('DIEnumerator.value thisAdjustment kind factor numerator denominator enumKind operands', FieldKind.Unchecked),
  ...named('tag', ENUMERATIONS.tag),
  ...named('encoding', ENUMERATIONS.encoding),
  ...named('language runtimeLang', ENUMERATIONS.language),
  ...named('sourceLanguageName', ENUMERATIONS.languageName),
  ...named('cc', ENUMERATIONS.convention),
  ...named('dialect', ENUMERATIONS.dialect),
  ...named('virtuality', ENUMERATIONS.virtuality),
  ...named('DIMacro.type DIMacroFile.type', ENUMERATIONS.macro),
  ...named('emissionKind', ENUMERATIONS.emission),
  ...named('nameTableKind', ENUMERATIONS.nameTable),
  ...named('checksumkind', ENUMERATIONS.checksum),
  ...named('flags', ENUMERATIONS.flags, FieldKind.Flags),
  ...named('spFlags', ENUMERATIONS.subprogramFlags, FieldKind.Flags),
]);

export const fieldSyntax = (node: string, field: string): FieldSyntax =>
  FIELD_SYNTAX.get(`${node}.${field}`) ?? FIELD_SYNTAX.get(field) ?? { kind: FieldKind.Node, limit: 0, enumeration: undefined };

/** The debug records, with how many operands each takes. */
export const DEBUG_RECORDS = { dbg_value: 4, dbg_declare: 4, dbg_declare_value: 4, dbg_assign: 7, dbg_label: 2 } as const;
