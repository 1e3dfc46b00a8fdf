/** The shape of each top-level entity, as far as completion needs it. */
import { Place } from '../../ir/attributes';
import { ENUMERATIONS, namesOf } from '../../ir/dwarf';
import { CALLING_CONVENTIONS, COMDAT_KINDS, DLL_STORAGE_CLASSES, LINKAGES, SANITIZER_MARKERS, VISIBILITIES } from '../../ir/globals';
import { FieldKind, NODE_FIELDS, fieldSyntax } from '../../ir/metadata';
import { entryIn } from '../../syntax/keywords';
import { Token } from '../../syntax/scanner';
import { type Walk, isArgument, isResult } from './walk';

const UNNAMED_ADDRESS = ['unnamed_addr', 'local_unnamed_addr'];
const NODE_KINDS = [...Object.keys(NODE_FIELDS), 'DIExpression'].map(kind => `!${kind}`);

export function walkEntity(walk: Walk): void {
  const { p } = walk,
    { token } = p;
  if (token === Token.Word || token === Token.End) return walkKeywordEntity(walk);
  p.next();
  walk.expect(Token.Equals);
  if (token === Token.Global) {
    walkGlobal(walk);
  } else if (token === Token.Local) {
    walk.word(['type']);
    if (walk.optional(['opaque']) === undefined) walk.type();
  } else if (token === Token.Comdat) {
    walk.word(['comdat']);
    walk.word(COMDAT_KINDS);
  } else if (token === Token.MetadataId) {
    walk.optional(['distinct']);
    walkNode(walk, walk.word(NODE_KINDS).slice(1));
  }
}

function walkKeywordEntity(walk: Walk): void {
  const word = walk.word(['define', 'declare', 'attributes', 'target', 'source_filename', 'module']);
  if (word === 'define' || word === 'declare') {
    walkFunctionHeader(walk);
  } else if (word === 'attributes') {
    for (const token of [Token.AttributeGroup, Token.Equals, Token.OpenBrace]) walk.expect(token);
    walk.attributes(Place.Function);
  } else if (word !== 'source_filename') {
    walk.word(word === 'target' ? ['triple', 'datalayout'] : ['asm']);
  }
}

/** Gives the linkage, if there is one. */
function walkLinkage(walk: Walk): string | undefined {
  const linkage = walk.optional(LINKAGES);
  for (const words of [['dso_local', 'dso_preemptable'], VISIBILITIES, DLL_STORAGE_CLASSES]) walk.optional(words);
  return linkage;
}

/** Says whether a property was there. */
function walkProperty(walk: Walk, others: readonly string[]): boolean {
  const { p } = walk,
    word = walk.optional(['section', 'comdat', 'align', ...others]);
  if (word === 'comdat' && p.accept(Token.OpenParen)) {
    walk.need({ what: 'comdat' });
    walk.skipToCloser();
  } else if (word === 'section' || word === 'align' || word === 'code_model' || word === 'gc') {
    walk.expect(word === 'align' ? Token.Integer : Token.String);
  }
  return word !== undefined;
}

function walkGlobal(walk: Walk): void {
  const linkage = walkLinkage(walk);
  walk.qualifier('thread_local');
  walk.optional(UNNAMED_ADDRESS);
  walk.qualifier('addrspace');
  walk.optional(['externally_initialized']);
  const kind = walk.word(['global', 'constant', 'alias', 'ifunc']),
    type = walk.type();
  if (kind === 'alias' || kind === 'ifunc') walk.nextValue(walk.p.module.types.ptr);
  else if (linkage !== 'external' && linkage !== 'extern_weak') walk.value(type);
  while (walk.p.accept(Token.Comma) && walkProperty(walk, ['code_model', ...SANITIZER_MARKERS]));
}

function walkFunctionHeader(walk: Walk): void {
  const { p } = walk;
  while (p.accept(Token.MetadataName)) walk.expect(Token.MetadataId);
  walkLinkage(walk);
  walk.optional(CALLING_CONVENTIONS);
  walk.attributes(Place.Result);
  walk.type(isResult);
  // The name is new, so no word or existing name fits.
  walk.offerWords([]);
  walk.expect(Token.Global);
  walk.expect(Token.OpenParen);
  walk.list(Token.CloseParen, () => {
    if (p.accept(Token.Ellipsis)) return;
    walk.type(isArgument);
    walk.attributes(Place.Parameter);
    p.accept(Token.Local);
  });
  walk.optional(UNNAMED_ADDRESS);
  walk.qualifier('addrspace');
  walk.attributes(Place.Function);
  walk.offer({ what: 'group' });
  while (walkProperty(walk, ['gc']));
  if (walk.optional(['personality']) !== undefined) walk.typedValue(p.module.types.ptr);
}

function walkNode(walk: Walk, kind: string): void {
  const { p } = walk;
  let fields = (entryIn(NODE_FIELDS, kind)?.match(/\w+/g) ?? []).map(field => `${field}:`);
  walk.expect(Token.OpenParen);
  if (kind === 'DIExpression') return walk.list(Token.CloseParen, () => walk.optional(namesOf(ENUMERATIONS.operation)) ?? walk.skipItem());
  walk.list(Token.CloseParen, () => {
    const field = walk.word(fields, 'field'),
      syntax = fieldSyntax(kind, field.slice(0, -1));
    fields = fields.filter(other => other !== field);
    const words =
      syntax.enumeration === undefined ? (syntax.kind === FieldKind.Boolean ? ['true', 'false'] : []) : namesOf(syntax.enumeration);
    while (walk.optional(words) !== undefined && p.accept(Token.Bar));
    walk.skipItem();
  });
}
