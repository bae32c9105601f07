import type { AuditEntry, AuditLog } from '@bx/audit';
import { BxError, type RunEvent, type WarningCode } from '@bx/contract';
import { runLeases, type runs } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Sql, Wakeups } from '@bx/runtime';
import type { Turn } from './conversation.js';
import { LoopTurns } from './loop-turns.js';
import { toStored } from './stored-turns.js';

/** Every run in the process shares its event loop. */
const loopTurns = new LoopTurns();

/** The run goes on, but not in this process: it lost its lease, or is shutting down. */
export function handedOver(): BxError {
  return new BxError('handed_over', 'Another orchestrator will continue this run.');
}

/** Wakes when a run has ended or waits for a person; its own id wakes on every event. */
export function stopTopic(runId: string): string {
  return `stop-${runId}`;
}

/** A run as its driver holds it. All of it is in Postgres, so another driver can take over. */
export class RunState {
  readonly caller: Caller;
  readonly progress: runs.Progress;
  readonly turns: Turn[] = [];
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    readonly sql: Sql,
    private readonly auditLog: AuditLog,
    private readonly wakeups: Wakeups,
    private readonly lease: runLeases.Holder,
    readonly run: runLeases.HeldRun,
  ) {
    this.caller = {
      tenant: sql.tenant,
      subject: run.subject,
      keyId: run.keyId,
      roles: run.roles,
      attributes: run.attributes,
      onBehalfOf: run.onBehalfOf,
      person: run.person,
    };
    this.progress = run.progress;
  }

  audit(entry: AuditEntry): Promise<void> {
    const { id: runId, sessionId, agent } = this.run;
    return this.auditLog.append({ ...this.caller, agent, sessionId, runId }, entry);
  }

  async warn(code: WarningCode, message: string): Promise<void> {
    const { warnings, warningCodes } = this.progress;
    if (warnings.includes(message)) return;
    warnings.push(message);
    warningCodes?.push(code);
    await this.emit({ type: 'warning', code, message });
  }

  /** Stores the run's progress with a turn and its events, all or nothing. */
  async save(turn: Turn | undefined, events: RunEvent[]): Promise<void> {
    await this.write(events, { turn });
    if (turn) this.turns.push(turn);
  }

  /** Stores events alone. */
  emit(...events: RunEvent[]): Promise<void> {
    return this.write(events);
  }

  private write(events: RunEvent[], step?: { turn?: Turn }): Promise<void> {
    const written = this.saving.then(async () => {
      await loopTurns.take(this.caller.tenant);
      const { sql, wakeups, run } = this;
      const stored = { events, run: step && run, turn: step?.turn && toStored(step.turn) };
      if (!(await runLeases.advance(sql, this.lease, stored))) throw handedOver();
      wakeups.wake(run.id);
      if (run.status !== 'running') wakeups.wake(stopTopic(run.id));
    });
    this.saving = written.catch(() => undefined);
    return written;
  }
}
