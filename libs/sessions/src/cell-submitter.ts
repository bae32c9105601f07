import { randomUUID } from 'node:crypto';
import { BxError, type NewCell } from '@bx/contract';
import { type Backlog, createOnce, type IdempotentRequest, type Quotas } from '@bx/governance';
import { cells } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database, Sql } from '@bx/runtime';
import type { AgentDirectory } from './agent-directory.js';
import type { CellDispatcher } from './cell-dispatcher.js';
import type { SessionService } from './session.service.js';
import * as singleUse from './tables/single-use.js';

type Placement = NewCell & { id: string; language: string; sessionId: string; runId?: string };

/** Admits new cells, stores them and sends them to a worker. */
export class CellSubmitter {
  constructor(
    private readonly db: Database,
    private readonly quotas: Quotas,
    private readonly backlog: Backlog,
    private readonly agents: AgentDirectory,
    private readonly sessions: SessionService,
    private readonly dispatcher: CellDispatcher,
  ) {}

  /** Queues a cell, and resolves to its id. */
  async submit(
    caller: Caller,
    sessionId: string,
    cell: NewCell,
    request?: IdempotentRequest,
  ): Promise<string> {
    const session = await this.sessions.enter(caller, sessionId);
    const language = this.languageOf(caller, session.agent, cell.language);
    await this.dispatcher.assertReady();
    await this.backlog.admit(caller.tenant);

    const create = async (sql: Sql, id: string): Promise<cells.Queued> => {
      this.sessions.assertActive(session);
      await this.quotas.admitWork(sql, session.id);
      return this.insert(sql, caller, { ...cell, id, language, sessionId: session.id });
    };
    const { id, created } = await createOnce(this.db, caller, request, create, {
      isOneStatement: !this.quotas.limitsWork(caller.tenant),
    });
    if (created) await this.dispatcher.send(caller.tenant, session.id, created.ownerId);
    return id;
  }

  /** Queues a cell of bx's own making in a session that ends with it. `record` joins the transaction. */
  async submitAlone(
    sender: Caller,
    {
      agent,
      onBehalfOf,
      codeIn,
    }: { agent: string; onBehalfOf?: string | null; codeIn: (language: string) => string },
    request: IdempotentRequest | undefined,
    record: (sql: Sql, cellId: string) => Promise<void>,
  ): Promise<string> {
    const caller = await this.sessions.actorOf(sender, { onBehalfOf });
    const language = this.languageOf(caller, agent, undefined);
    await this.dispatcher.assertReady();
    await this.backlog.admit(caller.tenant);

    const cell = { sessionId: randomUUID(), language, code: codeIn(language), dryRun: false };
    const { id, created } = await createOnce(this.db, caller, request, async (sql, id) => {
      await this.quotas.admitSession(sql);
      await this.sessions.insert(sql, caller, { id: cell.sessionId, agent }, async () => {
        await singleUse.mark(sql, cell.sessionId);
        await this.quotas.admitWork(sql, cell.sessionId);
        await this.insert(sql, caller, { ...cell, id });
      });
      await record(sql, id);
      return true;
    });
    if (created) await this.dispatcher.send(caller.tenant, cell.sessionId, null);
    return id;
  }

  /** A run chooses its cells' ids beforehand, so that resuming it never runs one twice. */
  async submitForRun(caller: Caller, cell: Placement): Promise<void> {
    const sql = this.db.tenant(caller.tenant);
    if (await cells.find(sql, cell.id)) return;
    await this.sessions.assertRightsKept(caller, cell.sessionId);
    const { ownerId } = await this.insert(sql, caller, cell);
    await this.dispatcher.send(caller.tenant, cell.sessionId, ownerId);
  }

  private languageOf(caller: Caller, agent: string, asked: string | undefined): string {
    // If the agent has left the config, the worker says so.
    const { languages = ['python'] }: { languages?: string[] } =
      this.agents.tenantOf(caller).agents.get(agent) ?? {};
    const language = asked ?? languages[0] ?? '';
    if (languages.includes(language)) return language;
    const message = `The language "${language}" is not available. Use: ${languages.join(', ')}.`;
    throw new BxError('unsupported_language', message);
  }

  private async insert(sql: Sql, caller: Caller, cell: Placement): Promise<cells.Queued> {
    const queued = await cells.insert(sql, { ...cell, keyId: caller.keyId, roles: caller.roles });
    if (!queued) throw new BxError('session_ended', 'This session has ended.');
    return queued;
  }
}
