import { randomUUID } from 'node:crypto';
import { BxError, type NewRun, type NewScriptRun, type Script, toolsSchema } from '@bx/contract';
import { type Backlog, createOnce, type IdempotentRequest, type Quotas } from '@bx/governance';
import { runs } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database, Sql } from '@bx/runtime';
import {
  type AgentDirectory,
  AnswerSchema,
  type CellDispatcher,
  checkTools,
  runOfScript,
  type SessionService,
} from '@bx/sessions';
import type { AgentModels } from './agent-models.js';
import type { RunDriver } from './run-driver.js';

export type WantedRun = NewRun & runs.Assignment;

/** Admits new runs, stores them and hands them to the driver. */
export class RunStarter {
  constructor(
    private readonly db: Database,
    private readonly quotas: Quotas,
    private readonly backlog: Backlog,
    private readonly sessions: SessionService,
    private readonly dispatcher: CellDispatcher,
    private readonly models: AgentModels,
    private readonly driver: RunDriver,
    private readonly agents: AgentDirectory,
  ) {}

  /** Stores the run, sets it going, and resolves to its id. */
  start(caller: Caller, wanted: NewRun, request?: IdempotentRequest): Promise<string> {
    const { answerSchema } = wanted;
    const tools = wanted.tools && toolsSchema.parse(wanted.tools);
    if (tools) checkTools(this.agents.tenantOf(caller), tools);
    if (answerSchema) AnswerSchema.check(answerSchema, 'invalid_request', 'answerSchema');
    return this.begin(caller, { ...wanted, terms: { answerSchema, tools } }, request);
  }

  startScript(
    caller: Caller,
    script: Script,
    { arguments: args, version, ...settings }: NewScriptRun,
    request?: IdempotentRequest,
  ): Promise<string> {
    const wanted = { ...runOfScript(script, args, 'invalid_request'), ...settings };
    return this.begin(caller, wanted, request);
  }

  /** What `alongside` stores is committed with the run. If it throws, there is no run. */
  async begin(
    sender: Caller,
    wanted: WantedRun,
    request?: IdempotentRequest,
    alongside?: (sql: Sql, runId: string) => Promise<void>,
  ): Promise<string> {
    const { agent, goal, terms, scriptOperations, dryRun = false } = wanted;
    const caller = await this.sessions.actorOf(sender, wanted);
    const session = wanted.sessionId
      ? await this.sessions.enter(caller, wanted.sessionId)
      : undefined;
    if (session && session.agent !== agent) {
      throw new BxError('invalid_request', `This session belongs to the agent "${session.agent}".`);
    }
    if (!terms.script) this.models.of(caller, agent);
    await this.dispatcher.assertReady();
    await this.backlog.admit(caller.tenant);

    const { id, created } = await createOnce(this.db, caller, request, async (sql, id) => {
      const sessionId = session?.id ?? randomUUID();
      if (session) this.sessions.assertActive(session);
      if (!terms.script) await this.quotas.assertTokensLeft(sql);
      await this.quotas.admitWork(sql, session?.id);
      const run = { ...caller, id, sessionId, agent, goal, dryRun, terms, scriptOperations };
      const insertRun = async (): Promise<boolean> => {
        await alongside?.(sql, id);
        return runs.insert(sql, { ...run, metadata: wanted.metadata });
      };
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
}
