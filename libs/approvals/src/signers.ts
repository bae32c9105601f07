import type { Journal } from '@bx/journal';
import type { Platform } from '@bx/platform';
import { type Caller, effectiveRoles } from '@bx/policy';
import { type approvals, keys, type Sql } from '@bx/store';
import { blindSpot, callsOf, Review } from './review.js';
import { holdersOf } from './verdicts.js';

/** Judges those who signed a request by the rights that they have now. */
export class Signers {
  /** A request never changes, so what one set of masks and rows hides of it is worked out once. */
  private readonly seesAll = new Map<string, Promise<boolean>>();

  constructor(
    private readonly platform: Platform,
    private readonly journal: Journal,
  ) {}

  /** For each signer, the roles held both then and now, through a key that may see all that changes. */
  async of(sql: Sql, request: approvals.ApprovalRow): Promise<{ roles: string[] }[]> {
    if (request.status === 'rejected') return [];
    const signers = holdersOf(request.status, request.decisions);
    const live = await keys.listLiveOf(
      sql,
      signers.map(({ subject }) => subject),
    );
    const held: Caller[] = [];
    for (const { id: keyId, subject, roles, attributes } of live) {
      const caller = { tenant: sql.tenant, subject, keyId, roles, attributes };
      if (await this.maySee(sql, caller, request)) held.push(caller);
    }
    return signers.map(({ subject, roles }) => {
      const current = held.filter((caller) => caller.subject === subject).flatMap(effectiveRoles);
      return { roles: roles.filter((role) => current.includes(role)) };
    });
  }

  private async maySee(sql: Sql, caller: Caller, request: approvals.ApprovalRow): Promise<boolean> {
    const review = new Review(this.platform, this.journal, caller, 'onlooker');
    if (!review.limits) return true;
    const view = `${request.id} ${review.limits}`;
    const judge = async (): Promise<boolean> =>
      !blindSpot(await review.changesOf((await callsOf(sql, request)).writes));
    const verdict = this.seesAll.get(view) ?? judge();
    this.seesAll.set(view, verdict);
    return verdict;
  }
}
