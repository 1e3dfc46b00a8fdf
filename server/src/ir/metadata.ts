import type { Value } from './values';

/** A node, the number of one, a string, a constant, or `null`. */
export type MetadataOperand = MetadataNode | number | string | Value | null;

/** A tuple. Specialised nodes are checked but not built, so they have no operands. */
export class MetadataNode {
  constructor(readonly operands: readonly MetadataOperand[]) {}
}

/** One attachment of an instruction, and the rest of its list. `!dbg` is left out, since it never changes a result. */
export interface Attachment {
  readonly kind: string;
  readonly node: MetadataNode | number;
  readonly next: Attachment | undefined;
}

/** The specialised nodes and their fields. `!` marks a required field. */
export const NODE_FIELDS = {
  DIAssignID: '',
  DIBasicType: 'tag name size align dataSize encoding num_extra_inhabitants flags',
  DICommonBlock: 'scope! declaration name file line',
  DICompileUnit: 'file! language sourceLanguageName sourceLanguageVersion producer isOptimized flags runtimeVersion splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk',
  DICompositeType: 'tag! name file line scope baseType size align offset flags elements runtimeLang enumKind vtableHolder templateParams identifier discriminator dataLocation associated allocated rank annotations num_extra_inhabitants specification bitStride',
  DIDerivedType: 'tag! name file line scope baseType! size align offset flags extraData dwarfAddressSpace annotations ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer ptrAuthAuthenticatesNullValues',
  DIEnumerator: 'name! value! isUnsigned',
  DIFile: 'filename! directory! checksumkind checksum source',
  DIFixedPointType: 'tag name size align encoding flags kind factor numerator denominator',
  DIGenericSubrange: 'count lowerBound upperBound stride',
  DIGlobalVariable: 'name scope linkageName file line type isLocal isDefinition templateParams declaration align annotations',
  DIGlobalVariableExpression: 'var! expr!',
  DIImportedEntity: 'tag! scope! entity file line name elements',
  DILabel: 'scope! name! file! line! column isArtificial coroSuspendIdx',
  DILexicalBlock: 'scope! file line column',
  DILexicalBlockFile: 'scope! file discriminator!',
  DILocalVariable: 'scope! name arg file line type flags align annotations',
  DILocation: 'line column scope! inlinedAt isImplicitCode atomGroup atomRank',
  DIMacro: 'type! line name! value',
  DIMacroFile: 'type line file! nodes',
  DIModule: 'scope! name! configMacros includePath apinotes file line isDecl',
  DINamespace: 'scope! name exportSymbols',
  DIObjCProperty: 'name file line setter getter attributes type',
  DIStringType: 'tag name stringLength stringLengthExpression stringLocationExpression size align encoding',
  DISubprogram: 'scope name linkageName file line type isLocal isDefinition scopeLine containingType virtuality virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams declaration retainedNodes thrownTypes annotations targetFuncName keyInstructions',
  DISubrange: 'count lowerBound upperBound stride',
  DISubrangeType: 'name file line scope baseType size align flags lowerBound upperBound stride bias',
  DISubroutineType: 'flags cc types!',
  DITemplateTypeParameter: 'name type! defaulted',
  DITemplateValueParameter: 'tag name type defaulted value!',
  GenericDINode: 'tag! header operands',
} as const;

/** The debug records, with how many operands each takes. */
export const DEBUG_RECORDS = { dbg_value: 4, dbg_declare: 4, dbg_declare_value: 4, dbg_assign: 7, dbg_label: 2 } as const;
