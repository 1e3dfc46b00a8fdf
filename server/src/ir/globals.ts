import type { Attributes } from './attributes';
import { NO_ITEMS } from './lists';
import type { Attachment } from './metadata';
import type { Type } from './types';
import type { Constant } from './values';

export const enum GlobalKind {
  Variable,
  Function,
  Alias,
  IFunc,
}

// prettier-ignore
export const LINKAGES = [
  'private', 'internal', 'available_externally', 'linkonce', 'linkonce_odr', 'weak', 'weak_odr', 'common', 'appending',
  'extern_weak', 'external',
] as const;

export const VISIBILITIES = ['default', 'hidden', 'protected'] as const;
export const DLL_STORAGE_CLASSES = ['dllimport', 'dllexport'] as const;
export const THREAD_LOCAL_MODELS = ['localdynamic', 'initialexec', 'localexec'] as const;
export const COMDAT_KINDS = ['any', 'exactmatch', 'largest', 'nodeduplicate', 'samesize'] as const;
export const SANITIZER_MARKERS = ['no_sanitize_address', 'no_sanitize_hwaddress', 'sanitize_address_dyninit', 'sanitize_memtag'] as const;

// prettier-ignore
export const CALLING_CONVENTIONS = [
  'ccc', 'fastcc', 'coldcc', 'tailcc', 'ghccc', 'anyregcc', 'swiftcc', 'swifttailcc', 'graalcc', 'hhvmcc', 'hhvm_ccc',
  'webkit_jscc', 'cxx_fast_tlscc', 'cfguard_checkcc', 'preserve_mostcc', 'preserve_allcc', 'preserve_nonecc',
  'intel_ocl_bicc', 'x86_stdcallcc', 'x86_fastcallcc', 'x86_thiscallcc', 'x86_vectorcallcc', 'x86_regcallcc',
  'x86_intrcc', 'x86_64_sysvcc', 'win64cc', 'arm_apcscc', 'arm_aapcscc', 'arm_aapcs_vfpcc', 'aarch64_vector_pcs',
  'aarch64_sve_vector_pcs', 'aarch64_sme_preservemost_from_x0', 'aarch64_sme_preservemost_from_x1',
  'aarch64_sme_preservemost_from_x2', 'msp430_intrcc', 'avr_intrcc', 'avr_signalcc', 'ptx_kernel', 'ptx_device',
  'spir_kernel', 'spir_func', 'amdgpu_vs', 'amdgpu_ls', 'amdgpu_hs', 'amdgpu_es', 'amdgpu_gs', 'amdgpu_ps', 'amdgpu_cs',
  'amdgpu_cs_chain', 'amdgpu_cs_chain_preserve', 'amdgpu_kernel', 'amdgpu_gfx', 'amdgpu_gfx_whole_wave', 'm68k_rtdcc',
  'riscv_vector_cc', 'riscv_vls_cc', 'cheriot_compartmentcallcc', 'cheriot_compartmentcalleecc', 'cheriot_librarycallcc',
] as const;

export type Linkage = (typeof LINKAGES)[number];

/** All that the module says of a global, short of a function's body. */
export class GlobalDefinition {
  kind = GlobalKind.Variable;
  linkage: Linkage = 'external';
  visibility: (typeof VISIBILITIES)[number] = 'default';
  dllStorage: (typeof DLL_STORAGE_CLASSES)[number] | undefined = undefined;
  dsoLocal = false;
  threadLocal = false;
  unnamedAddress: 'unnamed_addr' | 'local_unnamed_addr' | undefined = undefined;
  addressSpace = 0;
  /** Log2 of the stated alignment, or -1. */
  alignLog = -1;
  section: string | undefined = undefined;
  hasComdat = false;
  /** Whether it has a body or an initializer here. */
  isDefined = false;
  attributes: Attributes = undefined;
  attachments: Attachment | undefined = undefined;

  isConstant = false;
  externallyInitialized = false;
  /** Also an alias's target, or an ifunc's resolver. */
  initializer: Constant | undefined = undefined;

  convention = 'ccc';
  resultAttributes: Attributes = undefined;
  parameterAttributes: readonly Attributes[] = NO_ITEMS;
  personality: Constant | undefined = undefined;
  hasCollector = false;

  /** The variable's or function's type, as written. */
  constructor(public valueType: Type) {}
}
