import assert from 'node:assert/strict';
import fs from 'node:fs';
import { allReports } from '../../server/src/document/reports';
import { Block } from '../../server/src/ir/values';
import { printType, printValue } from '../../server/src/syntax/printer';
import { SourceModule } from '../../server/src/syntax/source-module';
import { StatementTrie } from '../../server/src/syntax/statement-trie';
import { changeOf, errors, ir, open } from '../support/ir';
import { Random, seeds } from '../support/random';

const SAMPLES = ['test/fixtures/everything.ll', 'test/fixtures/llvm-14.ll', 'test/fixtures/entangled.ll', 'examples/tour.ll'].map(path =>
  fs.readFileSync(path, 'utf8'),
);

const shown = value =>
  value instanceof Block ? `block ${value.name}` : 'name' in value ? `${value.op} ${value.name}` : `${value.op} ${value.bits}`;
const listed = (list, show) => (list === undefined ? [] : [show(list), ...listed(list.next, show)]);
const attributes = list => listed(list, ({ name, numbers, text }) => [name, numbers, text]);

function instructionOutline(instruction) {
  const { op, name, start, end, flags, predicate, alignLog, useCount, detail, call, operands, blocks, attachments } = instruction;
  return {
    scalars: [op, name, start, end, flags, predicate, alignLog, useCount, detail],
    types: [instruction.type, instruction.writtenType, instruction.subjectType, ...operands.map(({ writtenType }) => writtenType)].map(
      type => type && printType(type),
    ),
    parts: [...operands, ...blocks].map(shown),
    call: call && [call.convention, call.isLocated, call.constraints, [call.attributes, ...call.argumentAttributes].map(attributes)],
    attachments: listed(attachments, ({ kind, node }) => [kind, typeof node === 'number' && node]),
  };
}

/** All that reading each body gives. Each is read twice, so that the second time every statement has a template if it can. */
function reading(text, recordsMap) {
  const source = new SourceModule(text, 'utf8'),
    functions = source.chunks.flatMap(chunk => chunk.declarations.functions);
  return [...functions, ...functions].map(definition => {
    const map = { mentions: [], debugRecords: [] },
      { body, unit } = source.parseBody(definition, recordsMap ? map : undefined);
    return {
      ...unit,
      metadataReferences: [...unit.metadataReferences],
      references: unit.references.map(({ symbol, ...rest }) => [symbol.kind, symbol.word?.text, rest]),
      blockAddresses: unit.blockAddresses.map(({ start }) => start),
      structConstants: unit.structConstants.map(({ start }) => start),
      expressions: unit.expressions.map(({ start }) => start),
      values: body.values.map(instructionOutline),
      mentions: map.mentions.map(({ start, end, role, target, user }) => [start, end, role, shown(target), user?.id]),
      debugRecords: map.debugRecords.map(({ start, end }) => [start, end]),
    };
  });
}

function withMatch(replacement, work) {
  const { match } = StatementTrie.prototype;
  StatementTrie.prototype.match = function (offset) {
    return replacement(match.call(this, offset));
  };
  try {
    return work();
  } finally {
    StatementTrie.prototype.match = match;
  }
}

const withoutTemplates = work => withMatch(() => -1, work);

// prettier-ignore
const SLIPS = [
  '%entry', '%0', '%"a b"', '%later', '@missing', '@llvm.dbg.value', '-7', '4294967296', '1.0', '0x1', '!0', '!4294967296', 'null', '}', ':', '=',
  '\n', '\r\n', ' ; note\n', '\n, align 4', '\n nounwind', '*', '"', '/*', 'é',
];

/** Repeats some lines, each time with a name or a number replaced, or with something after it. */
function withVariants(text, random) {
  const variant = line => {
    const { 0: part, index } = random.pick([...line.matchAll(/[%@!][-\w$.]+|\b\d+\b|$/g)]),
      other = random.chance(0.5) ? random.pick(SLIPS) : random.pick(text.match(/[%@!][-\w$.]+/g));
    return line.slice(0, index) + (random.chance(0.2) ? part : '') + other + line.slice(index + part.length);
  };
  return text.replace(/^ {2}.*/gm, line => (random.chance(0.1) ? `${line}\n${variant(line)}` : line));
}

describe('templates', () => {
  it('give what the parser gives', () => {
    for (const seed of seeds(60)) {
      const random = new Random(seed),
        sample = SAMPLES[seed % SAMPLES.length],
        text = seed < 2 * SAMPLES.length ? sample : withVariants(sample, random);
      const recordsMap = seed % 8 < 4;
      assert.deepEqual(
        reading(text, recordsMap),
        withoutTemplates(() => reading(text, recordsMap)),
        `seed ${seed}`,
      );
    }
  });

  /** For each of the statements, whether a template served it. */
  function served(...statements) {
    const text = `%pair = type { i32, i32 }\n@g = global i8 0\n@h = global i8 0\n@far = addrspace(1) global i8 0\ndefine void @f(ptr %p, ptr %q, i32 %x) {\n${statements.join('\n')}\nret void\n}\n`,
      matches = [];
    withMatch(
      number => (matches.push(number >= 0), number),
      () => errors(text),
    );
    return matches.slice(0, statements.length);
  }

  it('serve a statement that differs in its names and numbers', () => {
    assert.deepEqual(served('%a = add i32 %x, 1, !dbg !1', '%b = add i32 %a, -20, !dbg !22'), [false, true]);
    assert.deepEqual(served('store ptr @g, ptr %p', 'store ptr @h, ptr %q'), [false, true]);
  });

  it('do not serve one that differs in anything else', () => {
    assert.deepEqual(served('store i32 1, ptr %p, align 4', 'store i32 1, ptr %p, align 8'), [false, false]);
    assert.deepEqual(served('store i32 1, ptr %p', 'store i32 1, ptr %p\n, align 4'), [false, false]);
    assert.deepEqual(served('store ptr @g, ptr %p', 'store ptr @far, ptr %p'), [false, false]);
  });

  it('do not take a named statement for an unnamed one, or the other way round', () => {
    for (const statements of ['%a= add i32 1, 2\n= add i32 1, 2', 'add i32 1, 2\n%2add i32 1, 2'])
      assert.equal(errors(`define void @f() {\n${statements}\nret void\n}`)[0].code, 'syntax/expected');
  });

  it('are not made from a statement with a problem', () =>
    assert.deepEqual(served('store i32 1, ptr %p, align 3', 'store i32 1, ptr %p, align 3'), [false, false]));

  it('give each mention of a compound constant its own value', () => {
    const source = new SourceModule(
      'define void @f(ptr %p) {\nstore [1 x i8] [i8 1], ptr %p\nstore [1 x i8] [i8 1], ptr %p\nret void\n}',
      'utf8',
    );
    const [, first, second] = source.parseBody(source.chunks[0].declarations.functions[0]).body.values;
    assert.notEqual(first.operands[0], second.operands[0]);
    assert.equal(printValue(second.operands[0]), '[i8 1]');
  });

  it('keep the types that a constant names', () => {
    const store = 'store <2 x i8> <%byte undef, %byte undef>, ptr %p',
      source = new SourceModule(`%byte = type i8\ndefine void @f(ptr %p) {\n${store}\nret void\n}`, 'utf8'),
      [definition] = source.chunks.at(-1).declarations.functions;
    for (let time = 0; time < 2; time++) assert.equal(source.parseBody(definition).unit.references.length, 1);
  });

  it('are dropped when a type changes', () => {
    const text = ir(`
      %pair = type { i32, i32 }
      define i32 @f(%pair %p) {
        %x = extractvalue %pair %p, 1
        ret i32 %x
      }
    `);
    const document = open(text);
    document.edit([changeOf(text, 'i32, i32', 'i32, i8')]);
    document.work();
    assert.deepEqual(
      allReports(document).map(({ code }) => code),
      ['verify/type-mismatch'],
    );
  });
});
