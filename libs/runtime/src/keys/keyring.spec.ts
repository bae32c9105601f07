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

it('opens what any listed secret sealed, so that processes can rotate one at a time', () => {
  const [before, after] = [new Keyring('secret', ['next']), new Keyring('next', ['secret'])];
  const resealed = after.seal('acme', 'call 1', after.open('acme', 'call 1', sealed));
  expect(before.open('acme', 'call 1', resealed).toString()).toBe('salary');
  expect(() => keyring.open('acme', 'call 1', resealed)).toThrow('another BX_SECRET_KEY');
});

it('keeps to a pinned secret until it is retired', () => {
  const keyOf = (ring: Keyring) => ring.pinnedTo(keyring.id).derive('acme', 'tokens');
  expect(keyOf(new Keyring('next', ['secret']))).toEqual(keyOf(keyring));
  expect(keyOf(new Keyring('next'))).toEqual(new Keyring('next').derive('acme', 'tokens'));
});

it('notices a change to any byte', () => {
  for (const [index, byte] of sealed.entries()) {
    const changed = Buffer.from(sealed).fill(byte ^ 1, index, index + 1);
    expect(() => keyring.open('acme', 'call 1', changed)).toThrow(/^Stored data/);
  }
});
