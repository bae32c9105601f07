import { randomUUID } from 'node:crypto';
import type { Json } from '@bx/contract';
import type { VaultEntry } from '@bx/policy';
import type { Database, Keyring } from '@bx/runtime';
import * as batches from './tables/vault-batches.js';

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
    const sealedEntries = this.keyring.sealJson(tenant, `vault ${id}`, stored);
    await batches.insert(this.db.tenant(tenant), { id, sessionId, sealedEntries }, entries);
  }

  /** One entry for each family in which each token has been given out. */
  async find(tenant: string, tokens: string[]): Promise<VaultEntry[]> {
    if (tokens.length === 0) return [];
    const sql = this.db.tenant(tenant);
    const wanted = new Set(tokens);
    const found = new Map<string, VaultEntry>();
    for (const { id } of await batches.listHolding(sql, tokens)) {
      const sealed = await batches.sealedEntries(sql, id);
      const stored = sealed ? this.keyring.openJson<Stored[]>(tenant, `vault ${id}`, sealed) : [];
      for (const [token, family, value] of stored) {
        if (wanted.has(token)) found.set(`${token} ${family}`, { token, family, value });
      }
    }
    return [...found.values()];
  }
}
