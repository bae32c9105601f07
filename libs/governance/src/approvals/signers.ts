import type { RecordedDecision } from '@bx/contract';
import { type Caller, effectiveRoles } from '@bx/policy';
import type { LiveConfig, Sql } from '@bx/runtime';
import { callerOf } from '../access/identity.js';
import type * as approvals from '../tables/approvals.js';
import * as keys from '../tables/keys.js';
import { blindSpot, callsOf } from './review.js';
import type { Reviews } from './reviews.js';
import { mayBeSamePerson } from './same-person.js';
import { holdersOf } from './verdicts.js';

/** A request never changes, so what one set of masks and rows hides of it is worked out once. */
export type SeesAll = Map<string, Promise<boolean>>;

/** Judges those who signed a request by the rights that they have now. */
export class Signers {
  constructor(
    private readonly config: LiveConfig,
    private readonly reviews: Reviews,
  ) {}

  /** For each signer, the roles held both then and now, through a key that may see all that changes. */
  async of(
    sql: Sql,
    request: approvals.ApprovalRow,
    seesAll: SeesAll,
  ): Promise<{ roles: string[] }[]> {
    if (request.status === 'rejected') return [];
    const decisions = holdersOf(request.status, request.decisions);
    const allKeys = await keys.listOf(
      sql,
      decisions.map(({ subject }) => subject),
    );
    const signers: RecordedDecision[] = [];
    for (const decision of decisions) {
      const current: string[] = [];
      for (const key of keysBehind(decision, allKeys)) {
        const caller = callerOf(this.config.current, sql.tenant, key);
        // Two names may have turned out to be one person's since they signed.
        const isRepeat = [request, ...signers].some((other) => mayBeSamePerson(caller, other));
        if (isRepeat || !(await this.maySee(sql, caller, request, seesAll))) continue;
        current.push(...effectiveRoles(caller));
      }
      const roles = decision.roles.filter((role) => current.includes(role));
      if (roles.length > 0) signers.push({ ...decision, roles });
    }
    return signers;
  }

  private async maySee(
    sql: Sql,
    caller: Caller,
    request: approvals.ApprovalRow,
    seesAll: SeesAll,
  ): Promise<boolean> {
    const review = this.reviews.of(caller, 'onlooker');
    if (!review.limits) return true;
    const view = `${request.id} ${review.limits}`;
    const judge = async (): Promise<boolean> =>
      !blindSpot(await review.changesOf((await callsOf(sql, request)).writes));
    const verdict = seesAll.get(view) ?? judge();
    seesAll.set(view, verdict);
    return verdict;
  }
}

/** The key that signed, if it still works. If that was replaced in the config, the signer's others. */
function keysBehind({ subject, keyId }: RecordedDecision, all: keys.KeyRow[]): keys.KeyRow[] {
  const own = all.filter((key) => [key.subject, ...key.aliases].includes(subject));
  const used = own.find(({ id }) => id === keyId);
  return (used ? [used] : own).filter(({ revokedAt, hasExpired }) => !revokedAt && !hasExpired);
}
