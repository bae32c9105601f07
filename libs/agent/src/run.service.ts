import type { AuditLog } from '@bx/audit';
import {
  type Cell,
  hasEnded,
  type List,
  listShown,
  type Run,
  type RunEvent,
  type RunQuery,
  type RunSummary,
  type Status,
  WITHHELD,
} from '@bx/contract';
import {
  assertVisible,
  type Clearances,
  notFound,
  runEventUnder,
  runUnder,
  visibleSubject,
} from '@bx/governance';
import { runLog, runs } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import { type Database, Lookups, type Sql, type Wakeups } from '@bx/runtime';
import type { CellDispatcher, CellService } from '@bx/sessions';
import type { RunDriver } from './run-driver.js';
import { stopTopic } from './run-state.js';
import { cancelTopic } from './run-supervision.js';

/** Reads runs, waits for them and cancels them. */
export class RunService {
  private readonly lookups: Lookups<runs.RunRow>;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly wakeups: Wakeups,

    private readonly cells: CellService,
    private readonly dispatcher: CellDispatcher,
    private readonly driver: RunDriver,
    private readonly clearances: Clearances,
  ) {
    this.lookups = new Lookups(db, runs.findMany);
  }

  async get(caller: Caller, id: string): Promise<Run> {
    return this.withCells(caller, await this.find(caller, id));
  }

  list(caller: Caller, query: RunQuery): Promise<List<RunSummary>> {
    const clearance = this.clearances.of(caller);
    return listShown(
      query,
      (cursor) => runs.list(this.sql(caller), visibleSubject(caller), { ...query, cursor }),
      async (row) => {
        const run = runUnder(await clearance.verdictOn(row), runs.present(row));
        // A match would give away metadata that is withheld.
        return query.metadata && run.withheld ? undefined : run;
      },
    );
  }

  /** Resolves when the run has ended or waits for a person, or as it stands when the signal aborts. */
  async wait(
    caller: Caller,
    id: string,
    signal: AbortSignal,
    { throughPeople = false } = {},
  ): Promise<Run> {
    const startedAt = performance.now();
    const isDone = ({ status }: runs.RunRow): boolean => {
      const isMoving = status === 'queued' || status === 'running';
      if (isMoving) this.dispatcher.assertWorthWaiting(`Run ${id}`, startedAt);
      return throughPeople ? hasEnded(status) : !isMoving;
    };
    return this.withCells(
      caller,
      await this.wakeups.until(stopTopic(id), signal, () => this.find(caller, id), isDone),
    );
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const { subject, status, agent, sessionId } = await this.find(caller, id);
    if (subject !== caller.subject && !isAdmin(caller)) throw notFound('run');
    if (hasEnded(status)) return;
    const scope = { ...caller, agent, sessionId, runId: id };
    await this.audit.append(scope, { kind: 'run.cancel_requested' });
    await runs.requestCancel(this.sql(caller), id);
    this.wakeups.wake(cancelTopic(id));
    this.driver.start(caller.tenant, id);
  }

  /** The run's events after `lastSeen`, as they happen, up to `run.finished`. */
  async *events(
    caller: Caller,
    id: string,
    lastSeen: number,
    signal: AbortSignal,
  ): AsyncGenerator<{ seq: number; body: RunEvent }> {
    const watch = this.wakeups.watch(id);
    try {
      for (let seq = lastSeen; !signal.aborted;) {
        // Read first: a run ends in the same transaction as its last event.
        const run = await this.find(caller, id);
        const events = await runLog.eventsAfter(this.sql(caller), id, seq);
        const verdict = await this.clearances.of(caller).verdictOn(run);
        for (const event of events) {
          const body = runEventUnder(verdict, event.body);
          if (body) yield { seq: event.seq, body };
        }
        seq = events.at(-1)?.seq ?? seq;
        if (events.length > 0) continue;
        if (hasEnded(run.status)) return;
        await watch.changed();
      }
    } finally {
      watch.close();
    }
  }

  async find(caller: Caller, id: string): Promise<runs.RunRow> {
    const run = await this.lookups.find(caller.tenant, id);
    return assertVisible(this.sql(caller), caller, 'run', run);
  }

  private async withCells(caller: Caller, run: runs.RunRow): Promise<Run> {
    const [all, children] = await Promise.all([
      this.cells.listOfRun(caller, run.id),
      runs.listChildren(this.sql(caller), run.id),
    ]);
    const cells = all.filter(({ id }) => !run.progress.asides?.includes(id));
    const artifacts = cells.flatMap(({ id: cellId, artifacts }) =>
      artifacts.map((artifact) => ({ ...artifact, cellId })),
    );
    const summary = runUnder(await this.clearances.of(caller).verdictOn(run), runs.present(run));
    const shown = summary.withheld
      ? children.map((child) => ({ ...child, goal: WITHHELD }))
      : children;
    const requests = hasEnded(run.status) ? [] : cells.flatMap((cell) => cell.requests ?? []);
    const status = statusAmong(run, cells);
    return { ...summary, status, cells, artifacts, children: shown, requests };
  }

  private sql({ tenant }: Caller): Sql {
    return this.db.tenant(tenant);
  }
}

/** The stored status lags behind the cells, and `waiting_input` must always come with requests. */
function statusAmong({ status }: runs.RunRow, cells: Cell[]): Status {
  if (hasEnded(status)) return status;
  if (cells.some(({ requests }) => requests)) return 'waiting_input';
  return status === 'waiting_input' ? 'running' : status;
}
