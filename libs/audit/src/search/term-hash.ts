import { createHmac, createSecretKey } from 'node:crypto';
import type { Sql } from '@bx/runtime';

/** Turns a term into the bigint that the index holds. Without the key, no guess can be checked. */
export function termHasher({ sealer }: Sql): (term: string) => string {
  const key = createSecretKey(sealer.key('business ids 1'));
  return (term) => createHmac('sha256', key).update(term).digest().readBigInt64BE().toString();
}
