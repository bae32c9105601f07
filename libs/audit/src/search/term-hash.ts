import { createHmac, createSecretKey } from 'node:crypto';
import type { Sql } from '@bx/runtime';

/** Turns a term into the bigint that the index holds. Without the key, no guess can be checked. */
export function termHasher({ sealer }: Sql): (term: string) => string {
  const key = createSecretKey(sealer.key('business ids 1'));
  // A list's chunks name the same customers and materials again and again.
  const known = new Map<string, string>();
  return (term) => {
    const hash =
      known.get(term) ??
      createHmac('sha256', key).update(term).digest().readBigInt64BE().toString();
    known.set(term, hash);
    return hash;
  };
}
