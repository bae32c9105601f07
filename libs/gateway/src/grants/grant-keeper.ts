import type { AuditLog } from '@bx/audit';
import { type PersonalGrants, userGrants } from '@bx/connectors';
import { UpstreamError } from '@bx/plugin';
import { attemptEach, type Database, type LiveConfig, type Logger, repeat } from '@bx/runtime';
import type { LiveConnectors } from '../live-connectors.js';

const POLL_MS = 500;
const POLLS_PER_SWEEP = 10;
const LEASE_MS = 20_000;
/** For how long an ended grant's tokens are kept, if its provider cannot be told. */
const TELL_FOR_MS = 3_600_000;

/** Does the parts of a grant's life that take the client's secret, which only proxies have. */
export class GrantKeeper {
  private polls = 0;
  private stop?: () => Promise<void>;

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly connectors: LiveConnectors,
    private readonly log: Logger,
  ) {}

  start(): void {
    this.stop = repeat("Attending to people's grants", POLL_MS, this.log, () => {
      const isSweep = ++this.polls % POLLS_PER_SWEEP === 0;
      const tenants = [...this.config.current.tenants.keys()];
      return attemptEach(
        tenants.filter((tenant) => isSweep || this.connectors.grantsOf(tenant).length > 0),
        (tenant) => ({ tenant }),
        (tenant) => this.connectors.during(() => this.attend(tenant, isSweep)),
      );
    });
  }

  async close(): Promise<void> {
    await this.stop?.();
  }

  private async attend(tenant: string, isSweep: boolean): Promise<void> {
    const sql = this.db.tenant(tenant);
    if (isSweep) await userGrants.endOfLapsed(sql);
    // Together, since a code lasts a minute and another's provider may be slow.
    const work = (await userGrants.claimDue(sql, LEASE_MS)).map((grant) => {
      const grants = this.connectors
        .grantsOf(tenant)
        .find(({ connector, client }) => connector === grant.connector && client === grant.client);
      return grant.consent
        ? this.redeem(tenant, grant, grant.consent, grants)
        : this.remove(tenant, grant, grants);
    });
    await Promise.allSettled(work);
    await Promise.all(work);
  }

  private async redeem(
    tenant: string,
    grant: userGrants.GrantRow,
    consent: userGrants.Consent,
    grants?: PersonalGrants,
  ): Promise<void> {
    const { id, subject, connector } = grant;
    let problem = grants ? undefined : `The ${connector} connector is unavailable, or has changed.`;
    await grants?.redeem(grant, consent).catch((error: unknown) => {
      if (!(error instanceof UpstreamError)) throw error;
      problem = error.message;
    });
    await this.db.transaction(tenant, async (sql) => {
      if (!(await userGrants.settleConsent(sql, id, problem)) || problem) return;
      const entry = { kind: 'grant.given', detail: { id, connector } } as const;
      await this.audit.appendWithin(sql, { tenant, subject }, entry);
    });
  }

  private async remove(
    tenant: string,
    grant: userGrants.GrantRow,
    grants?: PersonalGrants,
  ): Promise<void> {
    const { id, subject, connector, problem: reason, grantedAt, endedAt } = grant;
    const providerTold = await grants?.tellProviderOfEnd(grant).catch((error: unknown) => {
      if (Date.now() - Number(endedAt) < TELL_FOR_MS) throw error;
    });
    await this.db.transaction(tenant, async (sql) => {
      await userGrants.remove(sql, id);
      if (!grantedAt) return;
      const detail = { id, connector, reason, providerTold: !!providerTold };
      await this.audit.appendWithin(sql, { tenant, subject }, { kind: 'grant.deleted', detail });
    });
  }
}
