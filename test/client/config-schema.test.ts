import assert from 'node:assert/strict';
import Ajv from 'ajv';
import { configSchema } from '../../scripts/config-schema';
import { parseConfig } from '../../server/src/document/config-file';

describe('the schema of irlens.json', () => {
  it('accepts just what irlens accepts', () => {
    const isValid = new Ajv({ strict: false }).compile(configSchema());
    for (const [config, expected] of [
      [{}, true],
      [{ $schema: 'x', rules: { dse: 'off', 'dse/overwritten': 'error', lint: 'hint' } }, true],
      [{ rules: { 'dse/nothing': 'off' } }, false],
      [{ rules: { dse: 'loud' } }, false],
      [{ rule: {} }, false],
    ]) {
      const text = JSON.stringify(config);
      assert.deepEqual([isValid(config), parseConfig(text).problems.length === 0], [expected, expected], text);
    }
  });
});
