// A payload is sealed together with its salt, without which no guess can be checked against its hash.

import { BxError } from '@bx/contract';
import type { Sql } from '@bx/runtime';

export const SALT_BYTES = 16;
export const UNOPENED = 'The payload was changed, or its key is not in BX_OTHER_SECRET_KEYS.';

export interface Payload {
  salt: Buffer;
  /** JSON in UTF-8. */
  body: Buffer;
}

export interface StoredPayload {
  sealedBody: Buffer | null;
  payloadHash: Buffer;
}

export function sealPayload({ sealer }: Sql, payloadHash: Buffer, { salt, body }: Payload): Buffer {
  return sealer.sealBytes(placeOf(payloadHash), Buffer.concat([salt, body]));
}

/** Nothing if it is gone, damaged, or sealed with a key that is not listed. */
export function openPayload(
  { sealer }: Sql,
  { sealedBody, payloadHash }: StoredPayload,
): Payload | undefined {
  if (!sealedBody) return undefined;
  try {
    const plain = sealer.openBytes(placeOf(payloadHash), sealedBody);
    return { salt: plain.subarray(0, SALT_BYTES), body: plain.subarray(SALT_BYTES) };
  } catch (error) {
    if (error instanceof BxError) return undefined;
    throw error;
  }
}

/** Its place in the chain is not known until Postgres has linked it, but its hash is. */
function placeOf(payloadHash: Buffer): string {
  return `payload ${payloadHash.toString('hex')}`;
}
