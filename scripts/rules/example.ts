/** Makes a whole module of a rule's example, which leaves out what can be inferred. */

const TYPE = String.raw`void|ptr(?: addrspace\(\d+\))?|i\d+|half|float|double|<[^>]+>|\{[^}]+\}|\[\d+ x \w+\]`;
const LOCAL = /%[a-z][\w.]*/g;
const AT_TOP_LEVEL = /^(?:[@!]|declare |target |%\S+ = type )/;

/** The type that is written before the name, or else the one that its instruction states first. */
function typeOf(name: string, body: readonly string[]): string {
  const use = `${name}(?![\\w.])`,
    text = body.join('\n');
  return (new RegExp(`(${TYPE})(?: [a-z]+| align \\d+)* ${use}`).exec(text) ?? new RegExp(` (${TYPE}) .*${use}`).exec(text))![1];
}

/** Each name that the body uses and does not define is a parameter. */
function headerFor(body: readonly string[]): string {
  const defined = body.map(line => (line.endsWith(':') ? `%${line.slice(0, -1)}` : line.split(' = ')[0]));
  const parameters = [...new Set(body.join('\n').match(LOCAL))].filter(name => !defined.includes(name));
  const result = new RegExp(`^ret (${TYPE})`, 'm').exec(body.join('\n'))![1];
  return `define ${result} @f(${parameters.map(name => `${typeOf(name, body)} ${name}`).join(', ')}) {`;
}

function declarationsFor(body: readonly string[], top: readonly string[]): string[] {
  const calls = body.join('\n').matchAll(new RegExp(`call (?:[a-z]+ )*?(${TYPE}) (@[\\w.]+)\\((.*)\\)`, 'g'));
  const declarations = [...calls]
    .filter(([, , callee]) => !top.some(line => line.includes(`${callee}(`)))
    .map(([, result, callee, inputs]) => {
      const types = [...inputs.matchAll(new RegExp(`(?:^|, )(${TYPE}|metadata) (?:<[^>]*>)?`, 'g'))].map(([, type]) => type);
      return `declare ${result} ${callee}(${types.join(', ')})`;
    });
  return [...new Set(declarations)];
}

/** An example may give its own `define` line, where attributes matter. */
export function moduleOf(example: readonly string[]): string {
  const top = example.filter(line => AT_TOP_LEVEL.test(line)),
    header = example.find(line => line.startsWith('define ')),
    body = example.filter(line => line !== header && !top.includes(line));
  const prelude = [...top, ...declarationsFor(body, top)];
  const lines = [header ?? headerFor(body), ...body.map(line => (line.endsWith(':') ? line : `  ${line}`)), '}'];
  return [...prelude, ...(prelude.length > 0 ? [''] : []), ...lines, ''].join('\n');
}
