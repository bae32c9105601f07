import { randomUUID } from 'node:crypto';
import { type Failure, hasEnded, statusOfOutcome } from '@bx/api';
import { BxError } from '@bx/errors';
import { ModelClient } from '@bx/model';
import { loggable, type Platform } from '@bx/platform';
import type { Caller } from '@bx/policy';
import type { AgentDirectory, CellService } from '@bx/sessions';
import { isOutage, runLog, runs } from '@bx/store';
import { pursueGoal } from './agent-loop.js';
import type { Turn } from './conversation.js';
import { systemPrompt } from './prompt.js';
import { Paused } from './run-actions.js';
import { handedOver, RunState } from './run-state.js';
import { cancelled, superviseRun } from './run-supervision.js';

/** Takes runs that nobody is driving, and drives each to its end. */
export class RunDriver {
  private readonly models: Map<string, ModelClient>;
  private readonly driving = new Map<AbortController, Promise<void>>();
  private closed = false;

  constructor(
    private readonly platform: Platform,
    private readonly agents: AgentDirectory,
    private readonly cells: CellService,
  ) {
    const configured = [...platform.config.models];
    this.models = new Map(configured.map(([name, config]) => [name, new ModelClient(config)]));
  }

  modelFor(caller: Caller, agent: string): ModelClient {
    const name = this.agents.get(caller, agent).model ?? 'default';
    const model = this.models.get(name);
    if (model) return model;
    throw new BxError(
      'model_not_configured',
      `The agent "${agent}" has no model. Set models.${name} in the config, or BX_MODEL_URL and BX_MODEL.`,
    );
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

  async sweep(): Promise<void> {
    for (const tenant of this.platform.config.tenants.keys()) {
      const undriven = await runs.listUndriven(this.platform.db.tenant(tenant));
      for (const { id } of undriven) this.start(tenant, id);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const stop of this.driving.keys()) stop.abort(handedOver());
    await Promise.all(this.driving.values());
  }

  private async drive(tenant: string, lease: runs.Lease, stop: AbortController): Promise<void> {
    const sql = this.platform.db.tenant(tenant);
    const run = await runs.acquire(sql, lease);
    if (!run) return;
    if (run.cancelRequested) stop.abort(cancelled());
    superviseRun(sql, this.platform.wakeups, lease, stop);

    const state = new RunState(this.platform, lease, tenant, run);
    try {
      state.turns.push(...(await runLog.conversation<Turn>(sql, run.sessionId)));
      state.progress.answer = await this.pursue(state, stop);
      await this.recordEnd(state);
    } catch (error) {
      if (error instanceof Paused) return this.pause(state, lease, error);
      if (error instanceof BxError && error.code === 'handed_over') return runs.release(sql, lease);
      if (isOutage(error)) throw error;
      // However it failed, the run must not leave a cell behind that could still write.
      const open = (await this.cells.listOfRun(state.caller, run.id)).filter(
        ({ status }) => !hasEnded(status),
      );
      for (const { id } of open) await this.cells.cancel(state.caller, id);
      state.progress.answer = undefined;
      state.progress.error = this.toFailure(error, run.id);
      // A failure releases no data, so it is stored even if the audit log is what failed.
      await this.recordEnd(state).catch((cause: unknown) => this.toFailure(cause, run.id));
    }
    run.status = statusOfOutcome(state.progress.error);
    run.endedAt = new Date();
    await state.save(undefined, [{ type: 'run.finished', run: runs.present(run) }]);
  }

  private async pause(state: RunState, lease: runs.Lease, { status }: Paused): Promise<void> {
    const { tenant } = state.caller;
    state.run.status = status;
    state.progress.waitingSince = Date.now();
    await state.save(undefined, []);
    await runs.release(this.platform.db.tenant(tenant), lease);
    // The answer may have come while the lease was still held.
    this.start(tenant, lease.runId);
  }

  private async pursue(state: RunState, stop: AbortController): Promise<string> {
    const { caller, run, progress } = state;
    progress.waitedMs += Date.now() - (progress.waitingSince ?? Date.now());
    progress.waitingSince = undefined;
    if (!progress.started) {
      await state.audit({ kind: 'run.started', payload: { goal: run.goal } });
      progress.started = true;
      await state.save({ kind: 'goal', text: run.goal }, [{ type: 'run.started', goal: run.goal }]);
    }

    const agent = this.agents.get(caller, run.agent);
    const model = this.modelFor(caller, run.agent);
    const rights = this.agents.rightsOf(caller, run.agent);
    const system = systemPrompt({
      agent,
      actions: model.config.actions,
      operations: await this.agents.usableOperations(caller, run.agent),
      maskedFields: Object.keys(rights.masks.fields),
      today: run.createdAt,
    });

    const { limits } = agent;
    const outOfTime = new BxError('time_limit', `The run used its ${limits.runTimeMs / 1000} s.`);
    const timeLeft = run.createdAt.getTime() + limits.runTimeMs + progress.waitedMs - Date.now();
    const deadline = setTimeout(() => stop.abort(outOfTime), Math.max(0, timeLeft));
    const context = { state, model, system, limits, cells: this.cells, log: this.platform.log };
    return pursueGoal({ ...context, signal: stop.signal }).finally(() => clearTimeout(deadline));
  }

  private recordEnd(state: RunState): Promise<void> {
    const { answer, error, steps, usage } = state.progress;
    return state.audit({
      kind: 'run.finished',
      outcome: statusOfOutcome(error),
      detail: { steps, ...usage, code: error?.code },
      payload: { plan: state.progress.plan, answer, error },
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
