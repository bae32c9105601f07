import type { AuditLog } from '@bx/audit';
import { Batches, type Database, loggable, type Logger } from '@bx/runtime';
import * as refusedUses from '../tables/refused-uses.js';
import { LapsedAccess } from './identity.js';

type Origin = refusedUses.Counted['latest'];

interface Use {
  refusal: LapsedAccess;
  origin: Origin;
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
      const due = await refusedUses.takeDue(sql);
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
    const counted = { keyId: key.id, subject: key.subject, reason, uses, latest: origin };
    if (await refusedUses.add(this.db.tenant(tenant), counted)) await this.recordDue(tenant);
  }
}
