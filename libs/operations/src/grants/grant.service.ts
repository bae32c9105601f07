import type { AuditLog } from '@bx/audit';
import { userGrants } from '@bx/connectors';
import { type Grant, type GrantQuery, type List, toList } from '@bx/contract';
import { notFound, requireAdmin } from '@bx/governance';
import { type Caller, isAdmin } from '@bx/policy';
import type { Database } from '@bx/runtime';
import type { InputService } from '@bx/sessions';

/** The grants that people have given to systems. Their tokens stay with the proxies. */
export class GrantService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly inputs: InputService,
  ) {}

  async list(
    caller: Caller,
    { subject = caller.subject, ...page }: GrantQuery,
  ): Promise<List<Grant>> {
    if (subject !== caller.subject) requireAdmin(caller);
    const rows = await userGrants.listActive(this.db.tenant(caller.tenant), subject, page);
    return toList(rows, page.limit, ({ id, connector, offer, grantedAt }) => ({
      ...{ id, connector, subject },
      scope: offer.parameters.scope,
      grantedAt: (grantedAt as Date).toISOString(),
    }));
  }

  async resumeWaiting(tenant: string): Promise<void> {
    for (const { subject, connector } of await userGrants.listAwaited(this.db.tenant(tenant))) {
      await this.inputs.resolve(tenant, { subject, kind: 'grant', name: connector });
    }
  }

  /** No call uses it from now on. A proxy then tells the provider, and deletes the tokens. */
  revoke(caller: Caller, id: string): Promise<void> {
    return this.db.transaction(caller.tenant, async (sql) => {
      const grant = await userGrants.find(sql, id);
      const isAllowed = grant?.subject === caller.subject || isAdmin(caller);
      if (!grant?.grantedAt || !isAllowed) throw notFound('grant');
      if (!(await userGrants.end(sql, id, 'revoked'))) return;
      const detail = { id, connector: grant.connector, subject: grant.subject };
      await this.audit.appendWithin(sql, caller, { kind: 'grant.revoked', detail });
    });
  }
}
