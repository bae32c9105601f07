import type { Sql } from '@bx/runtime';

const MAX_FAILURES = 20;
const WINDOW = `interval '5 minutes'`;

/** Nothing unless the network is over its limit. */
export async function secondsToWait(sql: Sql, network: string): Promise<number | undefined> {
  const [over] = await sql.query<{ seconds: number }>(
    `SELECT ceil(extract(epoch FROM at + ${WINDOW} - now()))::integer AS seconds
     FROM failed_attempts WHERE network = $1 AND at > now() - ${WINDOW}
     ORDER BY at DESC OFFSET ${MAX_FAILURES - 1} LIMIT 1`,
    [network],
  );
  return over?.seconds;
}

export async function add(sql: Sql, network: string, fingerprint: Buffer): Promise<void> {
  await sql.query(
    `WITH forgotten AS (
       DELETE FROM failed_attempts WHERE (network, fingerprint) IN (
         SELECT network, fingerprint FROM failed_attempts
         WHERE at < now() - ${WINDOW} AND fingerprint <> $2 FOR UPDATE SKIP LOCKED
       )
     )
     INSERT INTO failed_attempts (network, fingerprint) VALUES ($1, $2)
     ON CONFLICT (network, fingerprint) DO UPDATE SET at = now()`,
    [network, fingerprint],
  );
}
