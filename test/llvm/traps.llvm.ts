import assert from 'node:assert/strict';
import fs from 'node:fs';
import { everySingleFix, fixAll } from '../support/ir';
import { assertAssembles, behaviourOf } from './tools';

describe('traps', () => {
  for (const name of fs.readdirSync('test/fixtures/traps')) {
    it(`${name} assembles and behaves the same after every fix`, () => {
      const text = fs.readFileSync(`test/fixtures/traps/${name}`, 'utf8').replace(/^\ufeff/, ''),
        exit = /@main exits with (\d+)/.exec(text)?.[1];
      for (const changed of everySingleFix(text)) assertAssembles(changed);
      assertAssembles(fixAll(text));
      // A flag that is wrongly kept shows only once an optimiser relies on it.
      if (exit !== undefined) assert.equal(behaviourOf(fixAll(text), 22, name.startsWith('ic-') ? '-O2' : '-O0'), `${exit}\n`);
    });
  }
});
