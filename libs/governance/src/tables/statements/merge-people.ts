import type { Sql } from '@bx/runtime';
import type * as keys from '../keys.js';

type Entry = Pick<keys.KeyRow, 'id' | 'subject'>;

/** Makes one entry of two that turn out to be one person's. All that `absorbed` owns goes to `kept`. */
export async function mergePeople(sql: Sql, kept: Entry, absorbed: Entry): Promise<void> {
  const ids = [sql.tenant, kept.id, absorbed.id];
  await sql.query('UPDATE sign_ins SET key_id = $2 WHERE tenant = $1 AND key_id = $3', ids);
  await sql.query('UPDATE schedules SET key_id = $2 WHERE tenant = $1 AND key_id = $3', ids);
  await sql.query('UPDATE aliases SET person_id = $2 WHERE tenant = $1 AND person_id = $3', ids);
  for (const table of ['runs', 'cells']) {
    await sql.query(
      `UPDATE ${table} SET key_id = $2 WHERE tenant = $1 AND key_id = $3 AND ended_at IS NULL`,
      ids,
    );
  }

  const subjects = [sql.tenant, kept.subject, absorbed.subject];
  for (const table of ['sessions', 'runs', 'scripts', 'schedules']) {
    await sql.query(
      `UPDATE ${table} SET subject = $2 WHERE tenant = $1 AND subject = $3`,
      subjects,
    );
  }
  for (const table of ['sessions', 'schedules']) {
    await sql.query(
      `UPDATE ${table} SET on_behalf_of = $2 WHERE tenant = $1 AND on_behalf_of = $3`,
      subjects,
    );
  }
  // A request that is retried across the merge must still find its first answer.
  await sql.query(
    `UPDATE idempotency_keys SET subject = $2 WHERE tenant = $1 AND subject = $3
       AND key NOT IN (SELECT key FROM idempotency_keys WHERE tenant = $1 AND subject = $2)`,
    subjects,
  );

  await sql.query(
    `UPDATE api_keys k SET (roles, sealed_attributes, sealed_claims, claims_issued_at) =
       (newer.roles, newer.sealed_attributes, newer.sealed_claims, newer.claims_issued_at)
     FROM api_keys newer
     WHERE k.tenant = $1 AND k.id = $2 AND newer.id = $3 AND newer.claims_issued_at > k.claims_issued_at`,
    ids,
  );
  await sql.query(
    `WITH gone AS (DELETE FROM api_keys WHERE tenant = $1 AND id = $3 RETURNING revoked_at)
     UPDATE api_keys SET revoked_at = least(api_keys.revoked_at, gone.revoked_at) FROM gone
     WHERE tenant = $1 AND id = $2`,
    ids,
  );
  await addAlias(sql, kept, absorbed.subject);
}

/** An alias grants nothing. It keeps a key or a signature under that name from counting as someone else. */
export async function addAlias(sql: Sql, { id, subject }: Entry, alias: string): Promise<void> {
  await sql.query(
    `WITH names AS (
       SELECT unnest($3::text[]) AS name UNION SELECT name FROM aliases WHERE person_id = $2
     )
     INSERT INTO aliases (tenant, name, alias, person_id)
     SELECT $1, one.name, other.name, $2 FROM names one JOIN names other ON one.name <> other.name
     ON CONFLICT DO NOTHING`,
    [sql.tenant, id, [subject, alias]],
  );
}
