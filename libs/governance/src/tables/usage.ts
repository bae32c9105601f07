import { lockUntilCommit, type Sql } from '@bx/runtime';

export { type Load, openWork, load } from './statements/open-work.js';
export { sessionsInUse } from './statements/sessions-in-use.js';

const TODAY = `(now() AT TIME ZONE 'UTC')::date`;

/** Until the transaction ends, no other orchestrator admits work for this tenant. */
export async function lock(sql: Sql): Promise<void> {
  await lockUntilCommit(sql, `bx quota ${sql.tenant}`);
}

export async function tokensToday(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ tokens: number }>(
    `SELECT tokens FROM token_usage WHERE tenant = $1 AND day = ${TODAY}`,
    [sql.tenant],
  );
  return row?.tokens ?? 0;
}

export async function addTokens(sql: Sql, tokens: number): Promise<void> {
  await sql.query(
    `INSERT INTO token_usage VALUES ($1, ${TODAY}, $2)
     ON CONFLICT (tenant, day) DO UPDATE SET tokens = token_usage.tokens + excluded.tokens`,
    [sql.tenant, tokens],
  );
}
