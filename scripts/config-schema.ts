import { knownCodes } from '../server/src/document/levels';
import { RULE_LEVELS } from '../server/src/document/settings';

/** The members of an object that gives rules their levels, in JSON Schema. */
const ruleProperties = (): object => Object.fromEntries([...knownCodes()].toSorted().map(code => [code, { $ref: '#/definitions/level' }]));

/** The JSON Schema of irlens.json. */
export const configSchema = (): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'irlens.json',
  type: 'object',
  allowComments: true,
  allowTrailingCommas: true,
  properties: {
    $schema: { type: 'string' },
    rules: {
      description: 'The level of a rule, such as dse/overwritten, or of a whole group, such as instcombine.',
      type: 'object',
      properties: ruleProperties(),
      additionalProperties: false,
    },
  },
  additionalProperties: false,
  definitions: { level: { enum: RULE_LEVELS } },
});
