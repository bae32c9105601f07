import { randomUUID } from 'node:crypto';
import type { Json } from '@bx/contract';
import type { VaultEntry } from '@bx/policy';
import type { Database, Keyring } from '@bx/runtime';

type Stored = [token: string, family: string, value: Json];

/**
 * The values behind a tenant's tokens. Each session keeps its own copy of those it was given, so a
 * value lasts exactly as long as some session that has its token.
 */
export class Vault {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
  ) {}

  async save(tenant: string, sessionId: string, entries: VaultEntry[]): Promise<void> {
    if (entries.length === 0) return;
    const id = randomUUID();
    const stored = entries.map(({ token, family, value }): Stored => [token, family, value]);
    await this.db.tenant(tenant).query(
      `WITH batch AS (
         INSERT INTO vault_batches (tenant, id, session_id, sealed_entries) VALUES ($1, $2, $3, $4)
       )
       INSERT INTO vault_tokens (tenant, batch_id, hash, family)
       SELECT $1, $2, * FROM unnest($5::bigint[], $6::text[])`,
      [
        ...[tenant, id, sessionId, this.keyring.sealJson(tenant, `vault ${id}`, stored)],
        entries.map(({ token }) => hashOf(token)),
        entries.map(({ family }) => family),
      ],
    );
  }

  /** One entry for each family in which each token has been given out. */
  async find(tenant: string, tokens: string[]): Promise<VaultEntry[]> {
    if (tokens.length === 0) return [];
    const sql = this.db.tenant(tenant);
    const batches = await sql.query<{ id: string }>(
      `SELECT DISTINCT id FROM (
         SELECT DISTINCT ON (hash, family) batch_id AS id FROM vault_tokens
         WHERE tenant = $1 AND hash = ANY ($2::bigint[]) ORDER BY hash, family, batch_id
       ) holders`,
      [tenant, tokens.map(hashOf)],
    );

    const wanted = new Set(tokens);
    const found = new Map<string, VaultEntry>();
    for (const { id } of batches) {
      const [row] = await sql.query<{ sealedEntries: Buffer }>(
        'SELECT sealed_entries FROM vault_batches WHERE tenant = $1 AND id = $2',
        [tenant, id],
      );
      const stored = row
        ? this.keyring.openJson<Stored[]>(tenant, `vault ${id}`, row.sealedEntries)
        : [];
      for (const [token, family, value] of stored) {
        if (wanted.has(token)) found.set(`${token} ${family}`, { token, family, value });
      }
    }
    return [...found.values()];
  }
}

/** A token's last sixteen digits, as a bigint. */
function hashOf(token: string): string {
  return BigInt.asIntN(64, BigInt(`0x${token.slice(-16)}`)).toString();
}
