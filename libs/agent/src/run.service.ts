import { randomUUID } from 'node:crypto';
import type { Platform } from '@bx/audit';
import {
  BxError,
  hasEnded,
  type List,
  type NewRun,
  type NewScriptRun,
  type Run,
  type RunEvent,
  type RunQuery,
  type RunSummary,
  type Script,
  toList,
  WITHHELD,
} from '@bx/contract';
import {
  assertVisible,
  type Backlog,
  Clearance,
  createOnce,
  type IdempotentRequest,
  notFound,
  Quotas,
  runEventUnder,
  runUnder,
  visibleSubject,
} from '@bx/governance';
import { runLog, runs } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import { Lookups, type Sql } from '@bx/runtime';
import {
  AnswerSchema,
  type CellDispatcher,
  type CellService,
  runOfScript,
  type SessionService,
} from '@bx/sessions';
import type { RunDriver } from './run-driver.js';
import { stopTopic } from './run-state.js';
import { cancelTopic } from './run-supervision.js';

export class RunService {
  private readonly quotas: Quotas;
  private readonly lookups: Lookups<runs.RunRow>;

  constructor(
    private readonly platform: Platform,
    private readonly sessions: SessionService,
    private readonly cells: CellService,
    private readonly dispatcher: CellDispatcher,
    private readonly driver: RunDriver,
    private readonly backlog: Backlog,
  ) {
    this.quotas = new Quotas(platform);
    this.lookups = new Lookups(platform.db, runs.findMany);
  }

  /** Stores the run, sets it going, and resolves to its id. */
  start(caller: Caller, wanted: NewRun, request?: IdempotentRequest): Promise<string> {
    const { answerSchema } = wanted;
    if (answerSchema) AnswerSchema.check(answerSchema, 'invalid_request');
    return this.begin(caller, { ...wanted, terms: { answerSchema } }, request);
  }

  startScript(
    caller: Caller,
    script: Script,
    { arguments: args, sessionId, dryRun }: NewScriptRun,
    request?: IdempotentRequest,
  ): Promise<string> {
    const wanted = { ...runOfScript(script, args, 'invalid_request'), sessionId, dryRun };
    return this.begin(caller, wanted, request);
  }

  async get(caller: Caller, id: string): Promise<Run> {
    return this.withCells(caller, await this.find(caller, id));
  }

  async list(caller: Caller, page: RunQuery): Promise<List<RunSummary>> {
    const rows = await runs.list(this.sql(caller), visibleSubject(caller), page);
    const { items, nextCursor } = toList(rows, page.limit, runs.present);
    const clearance = new Clearance(this.platform, caller);
    const shown: RunSummary[] = [];
    for (const run of items) shown.push(runUnder(await clearance.verdictOn(run), run));
    return { items: shown, nextCursor };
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
      await this.platform.wakeups.until(stopTopic(id), signal, () => this.find(caller, id), isDone),
    );
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const { subject, status, agent, sessionId } = await this.find(caller, id);
    if (subject !== caller.subject && !isAdmin(caller)) throw notFound('run');
    if (hasEnded(status)) return;
    const scope = { ...caller, agent, sessionId, runId: id };
    await this.platform.audit.append(scope, { kind: 'run.cancel_requested' });
    await runs.requestCancel(this.sql(caller), id);
    this.platform.wakeups.wake(cancelTopic(id));
    this.driver.start(caller.tenant, id);
  }

  /** The run's events after `lastSeen`, as they happen, up to `run.finished`. */
  async *events(
    caller: Caller,
    id: string,
    lastSeen: number,
    signal: AbortSignal,
  ): AsyncGenerator<{ seq: number; body: RunEvent }> {
    const watch = this.platform.wakeups.watch(id);
    try {
      for (let seq = lastSeen; !signal.aborted;) {
        // Read first: a run ends in the same transaction as its last event.
        const run = await this.find(caller, id);
        const events = await runLog.eventsAfter(this.sql(caller), id, seq);
        const verdict = await new Clearance(this.platform, caller).verdictOn(run);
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

  private async begin(
    caller: Caller,
    wanted: NewRun & runs.Assignment,
    request?: IdempotentRequest,
  ): Promise<string> {
    const { agent, goal, terms, scriptOperations, dryRun = false } = wanted;
    const session = wanted.sessionId
      ? await this.sessions.enter(caller, wanted.sessionId)
      : undefined;
    if (session && session.agent !== agent) {
      throw new BxError('invalid_request', `This session belongs to the agent "${session.agent}".`);
    }
    if (!terms.script) this.driver.modelsFor(caller, agent);
    await this.dispatcher.assertReady();
    await this.backlog.admit(caller.tenant);

    const { id, created } = await createOnce(this.platform.db, caller, request, async (sql, id) => {
      const sessionId = session?.id ?? randomUUID();
      if (session) this.sessions.assertActive(session);
      if (!terms.script) await this.quotas.assertTokensLeft(sql);
      await this.quotas.admitWork(sql, session?.id);
      const run = { ...caller, id, sessionId, agent, goal, dryRun, terms, scriptOperations };
      const insertRun = (): Promise<boolean> => runs.insert(sql, run);
      if (!session) return this.sessions.insert(sql, caller, { id: sessionId, agent }, insertRun);
      if (await insertRun()) return session;
      throw new BxError(
        'session_busy',
        'This session has a run under way. Wait for it, or cancel it.',
      );
    });
    if (created) this.driver.start(caller.tenant, id);
    return id;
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
    const summary = runUnder(
      await new Clearance(this.platform, caller).verdictOn(run),
      runs.present(run),
    );
    const shown = summary.withheld
      ? children.map((child) => ({ ...child, goal: WITHHELD }))
      : children;
    return { ...summary, cells, artifacts, children: shown };
  }

  private sql({ tenant }: Caller): Sql {
    return this.platform.db.tenant(tenant);
  }
}
