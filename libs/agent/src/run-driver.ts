import { randomUUID } from 'node:crypto';
import type { Platform } from '@bx/audit';
import { BxError, type Failure, hasEnded, statusOfOutcome } from '@bx/contract';
import { runLeases, runLog, runs } from '@bx/journal';
import type { Caller } from '@bx/policy';
import { failSpan, inSpan, isOutage, loggable } from '@bx/runtime';
import type { AgentDirectory, CellService, SessionService } from '@bx/sessions';
import type { ModelClient } from './model/model-client.js';
import { Paused } from './run-actions.js';
import { RunFinder } from './run-finder.js';
import { handedOver, RunState } from './run-state.js';
import { cancelled, RunSupervisor } from './run-supervision.js';
import { RunWork } from './run-work.js';
import { fromStored, type StoredTurn } from './stored-turns.js';

/** Takes runs that nobody is driving, and drives each to its end. */
export class RunDriver {
  private readonly work: RunWork;
  private readonly finder: RunFinder;
  private readonly supervisor: RunSupervisor;
  private readonly driving = new Map<AbortController, Promise<void>>();
  private closed = false;

  constructor(
    private readonly platform: Platform,
    agents: AgentDirectory,
    private readonly cells: CellService,
    private readonly sessions: SessionService,
  ) {
    this.work = new RunWork(platform, agents, cells);
    this.supervisor = new RunSupervisor(platform);
    this.finder = new RunFinder(platform, (tenant, runId) => this.start(tenant, runId));
  }

  modelsFor(caller: Caller, agent: string): ModelClient[] {
    return this.work.modelsFor(caller, agent);
  }

  start(tenant: string, runId: string): void {
    if (this.closed) return;
    const stop = new AbortController();
    const done = this.drive(tenant, { runId, leaseId: randomUUID() }, stop)
      .catch((error: unknown) => {
        this.platform.log.warn({ ...loggable(error), runId }, 'A run was left for the next sweep');
      })
      .finally(() => {
        stop.abort();
        this.driving.delete(stop);
      });
    this.driving.set(stop, done);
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
    lease: runLeases.Lease,
    stop: AbortController,
  ): Promise<void> {
    const sql = this.platform.db.tenant(tenant);
    const run = await runLeases.acquire(sql, lease);
    if (!run) return;
    if (run.cancelRequested) stop.abort(cancelled());
    this.supervisor.supervise(tenant, lease, stop);

    const state = new RunState(this.platform, lease, tenant, run);
    const attributes = { 'bx.tenant': tenant, 'bx.agent': run.agent, 'bx.run.id': run.id };
    await inSpan('run', { parent: run.traceparent, attributes }, () =>
      this.pursue(state, lease, stop),
    );
  }

  private async pursue(
    state: RunState,
    lease: runLeases.Lease,
    stop: AbortController,
  ): Promise<void> {
    const { caller, run } = state;
    const sql = this.platform.db.tenant(caller.tenant);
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

  private async pause(state: RunState, lease: runLeases.Lease, { status }: Paused): Promise<void> {
    const { tenant } = state.caller;
    state.run.status = status;
    state.progress.waitingSince = Date.now();
    await state.save(undefined, []);
    await runLeases.release(this.platform.db.tenant(tenant), lease);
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
      payload: { plan, answer, figures, error },
    });
  }

  private toFailure(error: unknown, runId: string): Failure {
    const { log } = this.platform;
    if (!(error instanceof BxError)) {
      log.error({ ...loggable(error), runId }, 'A run failed unexpectedly');
      return { code: 'internal', message: 'The run failed unexpectedly. The log has the cause.' };
    }
    // The message may quote the cell's output, which does not belong in a log.
    log.info({ code: error.code, runId }, 'A run did not succeed');
    return { code: error.code, message: error.message };
  }
}
