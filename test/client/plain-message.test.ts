import assert from 'node:assert/strict';
import { plainMessage } from '../../client/src/plain-message';

describe('a message in the Problems list', () => {
  it('has no marks around names and numbers, and quotes around other code', () => {
    assert.equal(plainMessage('`%b` is always `-1`: this `and` of `@"a b"`'), '%b is always -1: this ‘and’ of ‘@"a b"’');
  });
});
