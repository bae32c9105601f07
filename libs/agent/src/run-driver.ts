import { randomUUID } from 'node:crypto';
import type { AuditLog } from '@bx/audit';
import { BxError, type Failure, hasEnded, statusOfOutcome } from '@bx/contract';
import { runLeases, runLog, runs } from '@bx/journal';
import {
  type Database,
  failSpan,
  inSpan,
  isOutage,
  loggable,
  type Logger,
  type Wakeups,
} from '@bx/runtime';
import type { CellService, SessionService } from '@bx/sessions';
import { Paused } from './run-actions.js';
import { RunFinder } from './run-finder.js';
import { handedOver, RunState } from './run-state.js';
import { cancelled, RunSupervisor } from './run-supervision.js';
import type { RunWork } from './run-work.js';
import { fromStored, type StoredTurn } from './stored-turns.js';

/** Takes runs that nobody is driving, and drives each to its end. */
export class RunDriver {
  private readonly finder: RunFinder;
  private readonly supervisor: RunSupervisor;
  private readonly driving = new Map<AbortController, Promise<void>>();
  private closed = false;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly wakeups: Wakeups,
    private readonly log: Logger,
    private readonly work: RunWork,
    private readonly cells: CellService,
    private readonly sessions: SessionService,
  ) {
    this.supervisor = new RunSupervisor(db, wakeups);
    this.finder = new RunFinder(db, wakeups, log, (tenant, runId) => this.start(tenant, runId));
  }

  start(tenant: string, runId: string): void {
    if (this.closed) return;
    const stop = new AbortController();
    const done = this.drive(tenant, { runId, leaseId: randomUUID() }, stop)
      .catch((error: unknown) => {
        this.log.warn({ ...loggable(error), runId }, 'A run was left for the next sweep');
      })
      .finally(() => {
        stop.abort();
        this.driving.delete(stop);
      });
    this.driving.set(stop, done);
  }

  listen(tenant: string): void {
    this.finder.listen(tenant);
  }

  sweep(tenant: string): Promise<void> {
    return this.finder.sweep(tenant);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const stop of this.driving.keys()) stop.abort(handedOver());
    await Promise.all([...this.driving.values(), this.finder.close()]);
  }

  private async drive(
    tenant: string,
    lease: runLeases.Holder,
    stop: AbortController,
  ): Promise<void> {
    const sql = this.db.tenant(tenant);
    const run = await runLeases.acquire(sql, lease);
    if (!run) return;
    if (run.cancelRequested) stop.abort(cancelled());
    this.supervisor.supervise(tenant, lease, stop);

    const state = new RunState(sql, this.audit, this.wakeups, lease, run);
    const attributes = { 'bx.tenant': tenant, 'bx.agent': run.agent, 'bx.run.id': run.id };
    await inSpan('run', { parent: run.traceparent, attributes }, () =>
      this.pursue(state, lease, stop),
    );
  }

  private async pursue(
    state: RunState,
    lease: runLeases.Holder,
    stop: AbortController,
  ): Promise<void> {
    const { caller, run } = state;
    const sql = this.db.tenant(caller.tenant);
    try {
      const stored = await runLog.conversation<StoredTurn>(sql, run.sessionId);
      state.turns.push(...(await fromStored(stored, (id) => this.cells.getIfAny(caller, id))));
      Object.assign(state.progress, await this.work.perform(state, stop));
      await this.recordEnd(state);
    } catch (error) {
      if (error instanceof Paused) return this.pause(state, lease, error);
      if (error instanceof BxError && error.code === 'handed_over')
        return runLeases.release(sql, lease);
      if (isOutage(error)) throw error;
      await this.fail(state, error);
    }
    await this.finish(state);
  }

  private async pause(state: RunState, lease: runLeases.Holder, { status }: Paused): Promise<void> {
    const { tenant } = state.caller;
    state.run.status = status;
    state.progress.waitingSince = Date.now();
    await state.save(undefined, []);
    await runLeases.release(this.db.tenant(tenant), lease);
    // The answer may have come while the lease was still held.
    this.start(tenant, lease.runId);
  }

  private async fail(state: RunState, cause: unknown): Promise<void> {
    const { caller, run, progress } = state;
    // However it failed, the run must not leave a cell behind that could still write.
    const open = (await this.cells.listOfRun(caller, run.id)).filter(
      ({ status }) => !hasEnded(status),
    );
    for (const { id } of open) await this.cells.cancel(caller, id);
    const error = this.toFailure(cause, run.id);
    Object.assign(progress, { answer: undefined, output: undefined, figures: undefined, error });
    // A failure releases no data, so it is stored even if the audit log is what failed.
    await this.recordEnd(state).catch((another: unknown) => this.toFailure(another, run.id));
  }

  private async finish(state: RunState): Promise<void> {
    const { caller, run } = state;
    run.status = statusOfOutcome(state.progress.error);
    run.endedAt = new Date();
    failSpan(state.progress.error?.code);
    await state.save(undefined, [{ type: 'run.finished', run: runs.present(run) }]);

    // Its subagents are no longer wanted, and the next in its own tree may begin.
    this.finder.lookSoon(caller.tenant);
    if (run.parent) await this.sessions.endTask(caller, run, run.parent.sessionId);
  }

  private recordEnd(state: RunState): Promise<void> {
    const { plan, answer, figures, error, steps, usage } = state.progress;
    const untraced = figures?.filter(({ source }) => source === 'untraced').length;
    return state.audit({
      kind: 'run.finished',
      outcome: statusOfOutcome(error),
      detail: { steps, ...usage, code: error?.code, untraced },
      payload: { plan, answer, figures, error, metadata: state.run.metadata ?? undefined },
    });
  }

  private toFailure(error: unknown, runId: string): Failure {
    if (!(error instanceof BxError)) {
      this.log.error({ ...loggable(error), runId }, 'A run failed unexpectedly');
      return { code: 'internal', message: 'The run failed unexpectedly. The log has the cause.' };
    }
    // The message may quote the cell's output, which does not belong in a log.
    this.log.info({ code: error.code, runId }, 'A run did not succeed');
    return { code: error.code, message: error.message };
  }
}
