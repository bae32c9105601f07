import { parseJson } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { Keyring } from './keyring.js';
import { newLastingSecret, openLastingSecret } from './lasting-secret.js';
import { Sealer } from './sealer.js';

const keyring = new Keyring('secret');
const stored = newLastingSecret(keyring);
const sealerOf = (tenant: string, ring = keyring) =>
  new Sealer(ring, openLastingSecret(ring, stored), tenant);
const acme = sealerOf('acme');

it('gives back every digit and character, and shrinks a long value', () => {
  const text = '["\\u0000\\ud800名",12345678901234567890123]';
  expect(JSON.stringify(acme.open('here', acme.seal('here', parseJson(text))))).toBe(text);

  const long = 'row '.repeat(10_000);
  const sealed = acme.seal('here', long);
  expect([sealed.length < 1000, acme.open('here', sealed)]).toEqual([true, long]);
});

it.each(['', 'a', '名'.repeat(100)])('reveals what it disguised (%s)', (text) => {
  expect(acme.reveal(acme.disguise(text))).toBe(text);
});

it('disguises and hashes alike after a rotation, and otherwise for another tenant', () => {
  const formsOf = (sealer: Sealer) => [sealer.disguise('PO-1'), sealer.hash('PO-1')];
  expect(formsOf(sealerOf('acme', new Keyring('next', ['secret'])))).toEqual(formsOf(acme));
  for (const form of formsOf(sealerOf('globex'))) expect(formsOf(acme)).not.toContain(form);
  expect(() => sealerOf('globex').reveal(acme.disguise('PO-1'))).toThrow('was changed');
});
