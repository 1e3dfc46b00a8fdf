import { type RuleDeclaration, canonical, each, rule } from './declare';
import { convertsExactly, isNotFlushed } from './float-arithmetic';

/** The two spellings of a logical operation on `a` and `b`. In the second, `b` may be poison where `a` decides. */
const logic = (a: string, b: string, result: (operator: string) => string): string[] => [
  `and ${a}, ${b} => ${result('&')}`,
  `or ${a}, ${b} => ${result('|')}`,
  `select ${a}, ${b}, false => ${result('&')}`,
  `select ${a}, true, ${b} => ${result('|')}`,
];

export const FLOAT_COMPARISONS: readonly RuleDeclaration[] = [
  rule('fcmp-constant', 'the predicate holds for all operands, or for none', 'fcmp false x, y => false', 'fcmp true x, y => true'),
  rule(
    'fcmp-same-operands',
    'two comparisons of the same operands are one',
    logic('(fcmp fast? p x, y)', '(fcmp fast? q x, y)', operator => `fcmp fast? {p ${operator} q} x, y`),
    'xor (fcmp p x, y), (fcmp q x, y) => fcmp {p ^ q} x, y',
  ),
  rule(
    'fcmp-not',
    'the opposite predicate needs no negation',
    'xor n@(fcmp fast? p x, y), true => fcmp fast? {floatInverse(p)} x, y if oneUse(n)',
  ),
  canonical(
    'fcmp-nan-test',
    'it only tests one operand for NaN',
    'fcmp fast? oeq x, x => fcmp fast? ord x, 0.0',
    each('oge ole ord', p => `fcmp fast? ${p} x, x => fcmp fast? ord x, 0.0`),
    each('une ugt ult uno', p => `fcmp fast? ${p} x, x => fcmp fast? uno x, 0.0`),
    each('ord uno', p => `fcmp fast? ${p} x, y => fcmp fast? ${p} x, 0.0 if !isConstant(y) && never(y, nan)`),
  ),
  rule(
    'fcmp-nan-tests',
    'one comparison tests both for NaN',
    'and (fcmp ord x, C1), (fcmp ord y, C2) => fcmp ord x, y',
    'or (fcmp uno x, C1), (fcmp uno y, C2) => fcmp uno x, y',
    'and (fcmp ord x, C), n@(fcmp p x, y) => n if p <= fcmp.ord',
    'or (fcmp uno x, C), n@(fcmp p x, y) => n if p >= fcmp.uno',
    'and (fcmp uno x, C), (fcmp p x, y) => false if p <= fcmp.ord',
    'or (fcmp ord x, C), (fcmp p x, y) => true if p >= fcmp.uno',
    'and (fcmp ord x, C), n@(fcmp p (fabs x), y) => n if p <= fcmp.ord',
    'or (fcmp uno x, C), n@(fcmp p (fabs x), y) => n if p >= fcmp.uno',
    'and (fcmp ord x, C1), (fcmp p x, C2) => fcmp {p & fcmp.ord} x, C2',
    'or (fcmp uno x, C1), (fcmp p x, C2) => fcmp {p | fcmp.uno} x, C2',
    'and (fcmp ord x, C1), (fcmp p n@(fabs x), C2) => fcmp {p & fcmp.ord} n, C2',
    'or (fcmp uno x, C1), (fcmp p n@(fabs x), C2) => fcmp {p | fcmp.uno} n, C2',
  ),
  rule(
    'fcmp-band',
    'a band around zero is a bound on the magnitude',
    each(
      'and/olt/ogt and/ole/oge and/ult/ugt and/ule/uge or/ogt/olt or/oge/ole or/ugt/ult or/uge/ule',
      (op, upper, lower) =>
        `${op} n@(fcmp ${upper} x, C), m@(fcmp ${lower} x, {-C}) => fcmp ${upper} (fabs x), C if oneUse(n) && oneUse(m)`,
    ),
  ),
  rule(
    'fcmp-negated',
    'negating both sides only turns the comparison round',
    'fcmp fast? p (fneg x), (fneg y) => fcmp fast? {swapped(p)} x, y',
    'fcmp fast? p (fneg x), C => fcmp fast? {swapped(p)} x, {-C}',
    'fcmp fast? p (fneg x), x => fcmp fast? {swapped(p)} x, 0.0',
  ),
  rule(
    'fcmp-extended',
    'extending changes no comparison',
    'fcmp fast? p (fpext x), (fpext y) => fcmp fast? p x, y',
    `fcmp fast? p (fpext x), C => fcmp fast? p x, {C} if representable(x, C) && ${isNotFlushed('C')}`,
  ),
  rule(
    'fcmp-magnitude',
    'the sign plays no part in this comparison',
    each('0.0 -0.0', zero =>
      [
        each(
          'oeq/oeq one/one ueq/ueq une/une ord/ord uno/uno ogt/one ugt/une ole/oeq ule/ueq oge/ord ult/uno',
          (p, q) => `fcmp fast? ${p} (fabs x), ${zero} => fcmp fast? ${q} x, 0.0`,
        ),
        each('oeq/oeq une/une ogt/ogt ule/ule oge/oge ult/ult', (p, q) => `fcmp ${p} (sqrt x), ${zero} => fcmp ${q} x, 0.0`),
      ].flat(),
    ),
  ),
  rule(
    'fcmp-integer',
    'a converted integer can be compared as it is',
    each('oeq/eq ueq/eq one/ne une/ne olt/lt ult/lt ole/le ule/le ogt/gt ugt/gt oge/ge uge/ge', (p, q) =>
      each('sitofp/s uitofp/u', (cast, sign) => {
        const predicate = q === 'eq' || q === 'ne' ? q : sign + q;
        const whole = `BigInt(Math.${q === 'lt' || q === 'ge' ? 'ceil' : 'floor'}(C))`;
        const isUsable = q === 'eq' || q === 'ne' ? 'Number.isInteger(C)' : `Number.isFinite(C) && ${isNotFlushed('C')}`;
        const fits = `${isUsable} && BigInt.as${sign === 's' ? 'Int' : 'Uint'}N(Number(width(x)), ${whole}) == ${whole}`;
        return [
          `fcmp ${p} (${cast} x), C => icmp ${predicate} x, 0 if C == 0.0`,
          `fcmp ${p} n@(${cast} x), C => icmp ${predicate} x, {${whole}} if ${convertsExactly()} && ${fits}`,
        ];
      }),
    ),
  ),
  rule(
    'fcmp-bounded',
    'the minimum or maximum is already on one side of the constant',
    each('minnum/</fcmp.olt maxnum/>/fcmp.ogt', (op, beyond, outcome) => [
      `fcmp p (${op} x, C1), C2 => true if (C1 ${beyond} C2 ? (p & ${outcome}) > 0 : C1 == C2 && (p & ${outcome}) > 0 && (p & fcmp.oeq) > 0) && ${isNotFlushed('C1')} && ${isNotFlushed('C2')}`,
      `fcmp p (${op} x, C1), C2 => false if (C1 ${beyond} C2 ? (p & ${outcome}) == 0 : C1 == C2 && (p & (${outcome} | fcmp.oeq)) == 0) && ${isNotFlushed('C1')} && ${isNotFlushed('C2')}`,
    ]),
  ),
  rule(
    'fcmp-rounded',
    'rounding down never gives more, and rounding up never less',
    each('floor/ogt/ule/ole/ugt ceil/olt/uge/oge/ult', (op, never, always, ordered, unordered) => [
      `fcmp ${never} (${op} x), x => false`,
      `fcmp ${always} (${op} x), x => true`,
      `fcmp ${ordered} (${op} x), x => fcmp ord x, 0.0`,
      `fcmp ${unordered} (${op} x), x => fcmp uno x, 0.0`,
    ]),
  ),
  rule(
    'fcmp-through',
    'the operation cannot change this comparison',
    'fcmp p (fadd x, 0.0), y => fcmp p x, y',
    each('oeq ueq one une', p => [
      `fcmp ${p} (select c, x, (fneg x)), C => fcmp ${p} x, C if C == 0.0`,
      `fcmp ${p} (select c, (fneg x), x), C => fcmp ${p} x, C if C == 0.0`,
    ]),
    each('ogt olt one ueq uge ule', p => `fcmp ${p} n@(fsub x, y), C => fcmp ${p} x, y if C == 0.0 && oneUse(n) && exactSubnormals()`),
    'fcmp p n@(fsub nnan x, y), C => fcmp p x, y if C == 0.0 && oneUse(n) && exactSubnormals()',
  ),
  rule(
    'select-float-zero',
    'scaling a zero changes nothing',
    'select (fcmp oeq x, 0.0), (fmul x, C), x => x if C > 0.0 && C < Infinity && exactSubnormals()',
    each('une one', p => `select (fcmp ${p} x, 0.0), x, (fmul x, C) => x if C > 0.0 && C < Infinity && exactSubnormals()`),
  ),
  rule(
    'select-float-equal',
    'the arms are equal where it matters, and that number has only one form',
    [
      'select (fcmp oeq x, C), C, x => x',
      'select (fcmp oeq x, C), x, C => C',
      'select (fcmp une x, C), x, C => x',
      'select (fcmp une x, C), C, x => C',
    ].map(text => `${text} if C != 0.0 && ${isNotFlushed('C')}`),
    'select nsz (fcmp oeq x, y), x, y => y if exactSubnormals()',
    'select nsz (fcmp une x, y), x, y => x if exactSubnormals()',
  ),
  rule(
    'select-fabs',
    'this picks the magnitude',
    each('olt ole ult ule', p => [
      `select nnan nsz (fcmp ${p} x, C), (fneg x), x => fabs x if C == 0.0 && exactSubnormals()`,
      `select nnan nsz (fcmp ${p} x, C), x, (fneg x) => fneg (fabs x) if C == 0.0 && exactSubnormals()`,
    ]),
    each('ogt oge ugt uge', p => [
      `select nnan nsz (fcmp ${p} x, C), x, (fneg x) => fabs x if C == 0.0 && exactSubnormals()`,
      `select nnan nsz (fcmp ${p} x, C), (fneg x), x => fneg (fabs x) if C == 0.0 && exactSubnormals()`,
    ]),
    each('ole ule', p => `select (fcmp nnan ${p} x, C), (fsub 0.0, x), x => fabs x if C == 0.0 && exactSubnormals()`),
    each('ogt ugt', p => `select (fcmp nnan ${p} x, C), x, (fsub 0.0, x) => fabs x if C == 0.0 && exactSubnormals()`),
    each('ole ule', p => `select nnan (fcmp ${p} x, C), (fsub 0.0, x), x => fabs x if C == 0.0 && exactSubnormals()`),
    each('ogt ugt', p => `select nnan (fcmp ${p} x, C), x, (fsub 0.0, x) => fabs x if C == 0.0 && exactSubnormals()`),
  ),
];
