// One random secret for each installation. It is stored sealed, so a rotation only seals it again.

import { randomBytes } from 'node:crypto';
import { BxError } from '@bx/contract';
import { Keyring } from './keyring.js';

const [NO_TENANT, PLACE] = ['', 'lasting secret'];

export function newLastingSecret(keyring: Keyring): Buffer {
  return keyring.seal(NO_TENANT, PLACE, randomBytes(32));
}

export function openLastingSecret(keyring: Keyring, sealed: Buffer): Keyring {
  try {
    return new Keyring(keyring.open(NO_TENANT, PLACE, sealed).toString('hex'));
  } catch (cause) {
    const message =
      'This database was sealed with another BX_SECRET_KEY. Set that key, or list it in BX_OTHER_SECRET_KEYS until `bx reseal` has run.';
    throw new BxError('wrong_key', message, { cause });
  }
}
