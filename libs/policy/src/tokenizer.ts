import { createHash, createHmac } from 'node:crypto';
import type { Keyring } from '@bx/keyring';

/** `tok1`, for the format, then four characters that name the key, then the hash. */
const TOKEN = /^tok1[0-9a-f]{4}_[0-9a-f]{16}$/;

/** Replaces a value with a keyed hash that is stable within one tenant and useless outside it. */
export class Tokenizer {
  private readonly key: Buffer;
  private readonly prefix: string;

  constructor(keyring: Keyring, tenant: string) {
    this.key = keyring.derive(tenant, 'mask token 1');
    this.prefix = `tok1${createHash('sha256').update(this.key).digest('hex').slice(0, 4)}_`;
  }

  tokenFor(value: string): string {
    return this.prefix + createHmac('sha256', this.key).update(value).digest('hex').slice(0, 16);
  }
}

export function isToken(text: string): boolean {
  return TOKEN.test(text);
}
