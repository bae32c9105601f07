import { setTimeout as sleep } from 'node:timers/promises';
import { type AuditLog, deleteErasedPayloads } from '@bx/audit';
import type { Erasure } from '@bx/contract';
import { notFound, requireAdmin } from '@bx/governance';
import { runs, sessions } from '@bx/journal';
import type { Caller } from '@bx/policy';
import { attemptEach, type Database, type LiveConfig } from '@bx/runtime';
import { type CellDispatcher, eraseScriptsOf } from '@bx/sessions';
import * as erasures from '../tables/erasures.js';
import { scrubSession } from './scrub-session.js';

/** How long a request waits for the sessions' work to stop. */
const PATIENCE_MS = 15_000;
const POLL_MS = 200;
const MAX_EXPIRY_INTERVAL_MS = 600_000;

/** Erases sessions, on request or by age: ends them, records the erasure, and only then deletes. */
export class ErasureService {
  private readonly nextExpiryAt = new Map<string, number>();

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly dispatcher: CellDispatcher,
  ) {}

  async eraseRun(caller: Caller, runId: string, wait: boolean): Promise<Erasure> {
    requireAdmin(caller);
    const sql = this.db.tenant(caller.tenant);
    const run = await runs.find(sql, runId);
    if (!run) throw notFound('run');
    const scope = { ...caller, agent: run.agent, sessionId: run.sessionId, runId };
    await this.audit.append(scope, { kind: 'run.erase_requested' });

    const deadline = performance.now() + (wait ? PATIENCE_MS : 0);
    let sessionIds = await erasures.orderForRun(sql, runId, caller.subject);
    for (;;) {
      for (const id of sessionIds) await this.advance(caller.tenant, id);
      // A session may have been forked just before it ended.
      sessionIds = await erasures.orderForRun(sql, runId, caller.subject);
      await eraseScriptsOf(this.db, this.audit, caller, await erasures.listRunsReached(sql, runId));
      const unfinished = await erasures.listUnfinished(sql);
      if (!sessionIds.some((id) => unfinished.includes(id))) {
        return { runId, status: 'erased', sessionIds };
      }
      if (performance.now() >= deadline) return { runId, status: 'pending', sessionIds };
      await sleep(POLL_MS);
    }
  }

  /** Finishes every erasure that had to wait. */
  async sweep(tenant: string): Promise<void> {
    const sql = this.db.tenant(tenant);
    await erasures.reopenOvertaken(sql);
    await attemptEach(
      await erasures.listUnfinished(sql),
      (sessionId) => ({ sessionId }),
      (sessionId) => this.advance(tenant, sessionId),
    );
  }

  /** Orders the erasure of expired sessions. It reads every old one, so after finding none it rests. */
  async applyRetention(tenant: string): Promise<void> {
    const retentionMs = this.config.tenant(tenant)?.retention;
    if (!retentionMs || performance.now() < (this.nextExpiryAt.get(tenant) ?? 0)) return;
    if ((await erasures.orderExpired(this.db.tenant(tenant), retentionMs)) > 0) return;
    const restMs = Math.min(retentionMs / 10, MAX_EXPIRY_INTERVAL_MS);
    this.nextExpiryAt.set(tenant, performance.now() + restMs);
  }

  private async advance(tenant: string, sessionId: string): Promise<void> {
    const sql = this.db.tenant(tenant);
    const erasure = await erasures.acquire(sql, sessionId);
    if (!erasure) return;
    try {
      if (!erasure.endReason) await this.endSession(tenant, erasure);
      if (!(await erasures.isBusy(sql, sessionId))) await this.erase(tenant, erasure);
    } finally {
      await erasures.release(sql, sessionId);
    }
  }

  private async endSession(tenant: string, erasure: erasures.ErasureRow): Promise<void> {
    const { subject, agent, sessionId, reason } = erasure;
    await this.audit.append(
      { tenant, subject, agent, sessionId },
      { kind: 'session.ended', detail: { reason } },
    );
    await sessions.end(this.db.tenant(tenant), sessionId, reason);
    await this.dispatcher.attendTo(tenant, sessionId);
  }

  private async erase(tenant: string, erasure: erasures.ErasureRow): Promise<void> {
    const { sessionId, reason } = erasure;
    const from = await erasures.firstRecord(this.db.tenant(tenant), erasure);
    await this.audit.append(
      { ...erasure, tenant },
      { kind: 'session.erased', detail: { reason, from } },
    );
    await this.db.transaction(tenant, async (sql) => {
      await deleteErasedPayloads(sql, sessionId);
      await scrubSession(sql, erasure);
      await erasures.finish(sql, erasure);
    });
  }
}
