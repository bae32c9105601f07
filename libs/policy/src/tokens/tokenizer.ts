import { createHmac, hash } from 'node:crypto';
import type { Json } from '@bx/contract';
import type { Keyring } from '@bx/runtime';

/** `tok1`, for the format, then four characters that name the key, then the hash. */
export const TOKEN_SHAPE = 'tok1[0-9a-f]{4}_[0-9a-f]{16}';
const TOKEN = new RegExp(`^${TOKEN_SHAPE}$`);

/** Replaces a value with a keyed hash that is stable within one tenant and useless outside it. */
export class Tokenizer {
  private readonly key: Buffer;
  private prefix: string | undefined;

  constructor(keyring: Keyring, tenant: string) {
    this.key = keyring.derive(tenant, 'mask token 1');
  }

  tokenFor(value: string): string {
    this.prefix ??= `tok1${hash('sha256', this.key).slice(0, 4)}_`;
    return this.prefix + createHmac('sha256', this.key).update(value).digest('hex').slice(0, 16);
  }
}

export function isToken(value: unknown): value is `tok1${string}` {
  return typeof value === 'string' && TOKEN.test(value);
}

/** Every token in the value, also those within a text. */
export function tokensIn(value: Json): string[] {
  return [...new Set(JSON.stringify(value).match(new RegExp(TOKEN_SHAPE, 'g')))];
}
