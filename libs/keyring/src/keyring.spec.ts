import { expect, it } from '@jest/globals';
import { Keyring } from './keyring.js';

const keyring = new Keyring('secret');
const sealed = keyring.seal('acme', 'call 1', Buffer.from('salary'));

it('opens what it sealed, which shows nothing of its content', () => {
  expect(keyring.open('acme', 'call 1', sealed).toString()).toBe('salary');
  expect(sealed.includes('salary')).toBe(false);
});

it('refuses another tenant, another secret and another place', () => {
  expect(() => keyring.open('globex', 'call 1', sealed)).toThrow('another BX_SECRET_KEY');
  expect(() => new Keyring('other').open('acme', 'call 1', sealed)).toThrow(
    'another BX_SECRET_KEY',
  );
  expect(() => keyring.open('acme', 'call 2', sealed)).toThrow('changed or moved');
});

it('notices a change to any byte', () => {
  for (const [index, byte] of sealed.entries()) {
    const changed = Buffer.from(sealed).fill(byte ^ 1, index, index + 1);
    expect(() => keyring.open('acme', 'call 1', changed)).toThrow(/^Stored data/);
  }
});
