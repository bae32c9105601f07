import type { AuditLog } from '@bx/audit';
import { Batches, type Database, loggable, type Logger } from '@bx/runtime';
import { LapsedAccess } from './identity.js';

const BETWEEN_RECORDS = `interval '1 minute'`;

interface Origin {
  address: string;
  route: string;
}

interface Use {
  refusal: LapsedAccess;
  origin: Origin;
}

interface Counted {
  keyId: string;
  subject: string;
  reason: string;
  uses: number;
  latest: Origin;
}

/**
 * Records uses of revoked and expired keys: the first at once, and then one record a minute that
 * says how many there were. The count waits in Postgres, so it covers all orchestrators and a crash.
 */
export class RefusedUses {
  private readonly batches = new Batches<Use, void>(async (_key, uses) => {
    await this.count(uses.at(-1) as Use, uses.length);
    return [];
  });

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly log: Logger,
  ) {}

  /** Does nothing for other errors. It never rejects, since the caller is refused either way. */
  async note(error: unknown, origin: Origin): Promise<void> {
    if (!(error instanceof LapsedAccess)) return;
    await this.batches.add(error.key.id, { refusal: error, origin }).catch((cause: unknown) => {
      this.log.error(loggable(cause), 'The use of a revoked or expired key was not recorded');
    });
  }

  /** Moves the counts whose minute is over into the chain, and forgets keys that have gone quiet. */
  recordDue(tenant: string): Promise<void> {
    return this.db.transaction(tenant, async (sql) => {
      const due = await sql.query<Counted>(
        `WITH due AS (
           SELECT key_id, subject, reason, uses, latest FROM refused_uses
           WHERE tenant = $1 AND due_at <= now() ORDER BY key_id FOR UPDATE
         ), quiet AS (
           DELETE FROM refused_uses
           WHERE tenant = $1 AND key_id IN (SELECT key_id FROM due WHERE uses = 0)
         ), reset AS (
           UPDATE refused_uses SET uses = 0, due_at = now() + ${BETWEEN_RECORDS}
           WHERE tenant = $1 AND key_id IN (SELECT key_id FROM due WHERE uses > 0)
         )
         SELECT * FROM due WHERE uses > 0`,
        [tenant],
      );
      for (const { keyId: id, subject, reason, uses, latest } of due) {
        await this.audit.appendWithin(
          sql,
          { tenant, subject },
          { kind: 'key.refused', outcome: 'denied', detail: { id, reason, uses }, payload: latest },
        );
      }
    });
  }

  private async count({ refusal, origin }: Use, uses: number): Promise<void> {
    const { tenant, key, reason } = refusal;
    const [row] = await this.db.tenant(tenant).query<{ isDue: boolean }>(
      `INSERT INTO refused_uses AS r (tenant, key_id, subject, reason, uses, latest)
       VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT (tenant, key_id) DO UPDATE SET uses = r.uses + $5, reason = $4, latest = $6
       RETURNING due_at <= now() AS is_due`,
      [tenant, key.id, key.subject, reason, uses, JSON.stringify(origin)],
    );
    if (row?.isDue) await this.recordDue(tenant);
  }
}
