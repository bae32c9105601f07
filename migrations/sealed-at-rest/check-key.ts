import { BxError } from '@bx/contract';
import type { Keyring } from '@bx/runtime';
import type { QueryRunner } from 'typeorm';

/** Forks and subagents take their parent's key, which may be retired. */
const KEY_OF_NEWEST_SESSION = `SELECT keyring_id AS id FROM sessions
  WHERE keyring_id IS NOT NULL AND forked_from IS NULL AND parent_session_id IS NULL
  ORDER BY seq DESC LIMIT 1`;

const NEWEST_SEALED_VALUES = `
  (SELECT tenant, substring(sealed_outcome FOR 5) AS header FROM calls
   WHERE sealed_outcome IS NOT NULL ORDER BY seq DESC LIMIT 1)
  UNION ALL
  (SELECT tenant, substring(sealed_bytes FOR 5) FROM snapshot_chunks
   WHERE snapshot_id = (
     SELECT p.id FROM snapshots p JOIN cells c ON c.id = p.cell_id ORDER BY c.created_at DESC LIMIT 1
   ) LIMIT 1)
  UNION ALL
  (SELECT tenant, substring(sealed_content FOR 5) FROM scripts
   WHERE sealed_content IS NOT NULL ORDER BY seq DESC LIMIT 1)`;

/** Data that is sealed with a mistaken key is as good as lost, so the key must have been in use. */
export async function checkKey(runner: QueryRunner, keyring: Keyring): Promise<void> {
  const sessions = (await runner.query(KEY_OF_NEWEST_SESSION)) as { id: string }[];
  const values = (await runner.query(NEWEST_SEALED_VALUES)) as { tenant: string; header: Buffer }[];
  // After a rotation only the values may show the new key, and in a quiet database only a session.
  const wasInUse = (key: Keyring): boolean =>
    sessions.some(({ id }) => id === key.id) ||
    values.some(({ tenant, header }) => header.equals(key.headerFor(tenant)));
  if (sessions.length + values.length === 0 || keyring.all.some(wasInUse)) return;

  const message =
    'BX_SECRET_KEY is not the key that this database was used with. Give `bx migrate` the BX_SECRET_KEY and BX_OTHER_SECRET_KEYS that the roles have.';
  throw new BxError('wrong_key', message);
}
