import type { AuditLog } from '@bx/audit';
import {
  BxError,
  type List,
  listShown,
  type Metadata,
  type NewSession,
  type Session,
  type SessionQuery,
} from '@bx/contract';
import {
  assertVisible,
  type Clearance,
  type Clearances,
  createOnce,
  type IdempotentRequest,
  keys,
  notFound,
  notice,
  type Quotas,
  visibleSubject,
} from '@bx/governance';
import { metadata, sessions } from '@bx/journal';
import { type Caller, hasNarrowed, isAdmin } from '@bx/policy';
import type { Database, Keyring, Sql } from '@bx/runtime';
import { actingFor } from './acting-for.js';
import type { AgentDirectory } from './agent-directory.js';
import type { CellDispatcher } from './cell-dispatcher.js';
import * as singleUse from './tables/single-use.js';

const MAX_TITLE_CHARS = 200;

export class SessionService {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly audit: AuditLog,
    private readonly quotas: Quotas,
    private readonly agents: AgentDirectory,
    private readonly dispatcher: CellDispatcher,
    private readonly clearances: Clearances,
  ) {}

  /** The caller, acting for the person whom a request names, or for whom its session acts. */
  async actorOf(
    caller: Caller,
    { onBehalfOf, sessionId }: { onBehalfOf?: string | null; sessionId?: string },
  ): Promise<Caller> {
    const sql = this.sql(caller);
    const session = sessionId && !onBehalfOf ? await sessions.find(sql, sessionId) : undefined;
    const name = session?.subject === caller.subject ? session.onBehalfOf : onBehalfOf;
    return name ? actingFor(sql, this.agents.tenantOf(caller), caller, name) : caller;
  }

  async create(caller: Caller, wanted: NewSession, request?: IdempotentRequest): Promise<Session> {
    const { id, created } = await createOnce(this.db, caller, request, async (sql, id) => {
      await this.quotas.admitSession(sql);
      return this.insert(sql, caller, { ...wanted, id });
    });
    return created ? { ...present(created), metadata: wanted.metadata } : this.get(caller, id);
  }

  /** A new session with the variables and files that another had after one of its cells. */
  async fork(
    caller: Caller,
    sourceId: string,
    cellId?: string,
    request?: IdempotentRequest,
  ): Promise<Session> {
    const source = await this.enter(caller, sourceId);
    const { id } = await createOnce(this.db, caller, request, async (sql, id) => {
      this.assertActive(source);
      await this.quotas.admitSession(sql);
      if (!(await sessions.fork(sql, id, sourceId, cellId))) {
        throw notFound('ended cell in this session');
      }
      const labels = await metadata.find(sql, sourceId);
      await metadata.insert(sql, id, labels);
      await this.audit.appendWithin(
        sql,
        { ...caller, onBehalfOf: source.onBehalfOf, agent: source.agent, sessionId: id },
        {
          kind: 'session.forked',
          detail: { sourceId, cellId },
          payload: labels && { metadata: labels },
        },
      );
    });
    return this.get(caller, id);
  }

  /**
   * Stores a session and its audit record in the caller's transaction. `fill` stores what the session
   * starts with. It goes before the record, which holds up the tenant's chain until the commit.
   */
  async insert(
    sql: Sql,
    caller: Caller,
    { id, agent, metadata: labels }: { id: string; agent: string; metadata?: Metadata },
    fill?: () => Promise<unknown>,
  ): Promise<sessions.SessionRow> {
    const { subject, onBehalfOf } = caller;
    const { readRights } = this.agents.rightsOf(caller, agent);
    const row = await sessions.insert(sql, {
      id,
      subject,
      onBehalfOf,
      agent,
      readRights,
      keyringId: this.keyring.id,
    });
    await metadata.insert(sql, id, labels);
    await fill?.();
    await this.audit.appendWithin(
      sql,
      { ...caller, agent, sessionId: id },
      { kind: 'session.created', payload: labels && { metadata: labels } },
    );
    return row;
  }

  async get(caller: Caller, id: string): Promise<Session> {
    const row = await this.find(caller, id);
    const labels = await metadata.find(this.sql(caller), id);
    return presentTo(this.clearances.of(caller), { ...row, metadata: labels });
  }

  list(caller: Caller, query: SessionQuery): Promise<List<Session>> {
    const clearance = this.clearances.of(caller);
    return listShown(
      query,
      (cursor) => sessions.list(this.sql(caller), visibleSubject(caller), { ...query, cursor }),
      async (row) => {
        const opening = query.titles
          ? await sessions.openingOf(this.sql(caller), row.id)
          : undefined;
        const title = opening?.trim().slice(0, MAX_TITLE_CHARS).toWellFormed();
        const session = await presentTo(clearance, row, title);
        return query.metadata && session.withheld ? undefined : session;
      },
    );
  }

  async end(caller: Caller, id: string): Promise<void> {
    const session = await this.find(caller, id);
    if (session.subject !== caller.subject && !isAdmin(caller)) throw notFound('session');
    if (!session.endReason) await this.close(caller, session, 'deleted');
  }

  /** Ends the sessions that bx opened for one cell, once that has ended. */
  async endSpent(tenant: string): Promise<void> {
    for (const session of await singleUse.listSpent(this.db.tenant(tenant))) {
      await this.close({ tenant, subject: session.subject }, session, 'undo_finished');
    }
  }

  /** Frees a finished subagent's sandbox, and lets the cell that waits for its answer go on. */
  async endTask(
    caller: Caller,
    { sessionId: id, agent }: { sessionId: string; agent: string },
    parentSessionId: string,
  ): Promise<void> {
    await this.dispatcher.announceAnswer(caller.tenant, parentSessionId);
    await this.close(caller, { ...caller, id, agent }, 'task_finished');
  }

  /**
   * The caller's own session. Its variables were fetched under the rights that the caller had, so
   * it ends if those have narrowed. It may come back ended: creating work in it is what fails.
   */
  async enter(caller: Caller, id: string): Promise<sessions.SessionRow> {
    const session = await sessions.find(this.sql(caller), id);
    if (session?.subject !== caller.subject) throw notFound('session');
    if (caller.onBehalfOf && caller.onBehalfOf !== session.onBehalfOf) {
      const message = `onBehalfOf must stay as the session began: ${session.onBehalfOf ?? 'left out'}. Start a new session.`;
      throw new BxError('invalid_request', message);
    }
    if (session.endReason) return session;
    if (session.parentSessionId) {
      throw new BxError('session_busy', 'This session belongs to a subagent, and ends with it.');
    }

    const actor = await this.actorOf(caller, { onBehalfOf: session.onBehalfOf });
    const { readRights } = this.agents.rightsOf(actor, session.agent);
    if (hasNarrowed(session.readRights, readRights)) {
      await this.close(caller, session, 'permissions_changed');
      return { ...session, endReason: 'permissions_changed' };
    }
    if (hasNarrowed(readRights, session.readRights)) {
      await sessions.setReadRights(this.sql(caller), id, readRights);
    }
    return session;
  }

  /** The same rule for a run, which outlasts its request: the key may have other roles by now. */
  async assertRightsKept(caller: Caller, id: string): Promise<void> {
    const sql = this.sql(caller);
    const [session, key, person] = await Promise.all([
      sessions.find(sql, id),
      keys.find(sql, caller.keyId),
      sessions.findPerson(sql, caller.onBehalfOf),
    ]);
    if (!session || session.endReason || !key) return;

    const { roles, attributes } = key;
    const { readRights } = this.agents.rightsOf(
      { ...caller, roles, attributes, person },
      session.agent,
    );
    if (!hasNarrowed(session.readRights, readRights)) return;
    await this.close(caller, session, 'permissions_changed');
    this.assertActive({ ...session, endReason: 'permissions_changed' });
  }

  assertActive({ endReason }: sessions.SessionRow): void {
    if (endReason === 'permissions_changed') {
      const message = 'This session has ended, because your read rights narrowed. Start a new one.';
      throw new BxError(endReason, message);
    }
    if (endReason) throw new BxError('session_ended', 'This session has ended.');
  }

  private async close(
    caller: Pick<Caller, 'tenant' | 'subject'>,
    session: Pick<sessions.SessionRow, 'id' | 'agent'> & Pick<Caller, 'subject' | 'onBehalfOf'>,
    reason: string,
  ): Promise<void> {
    const onBehalfOf = session.subject === caller.subject ? session.onBehalfOf : undefined;
    const scope = { ...caller, onBehalfOf, agent: session.agent, sessionId: session.id };
    await this.audit.append(scope, { kind: 'session.ended', detail: { reason } });
    await sessions.end(this.sql(caller), session.id, reason);
    await this.dispatcher.attendTo(caller.tenant, session.id);
  }

  private async find(caller: Caller, id: string): Promise<sessions.SessionRow> {
    const session = await sessions.find(this.sql(caller), id);
    return assertVisible(
      this.sql(caller),
      caller,
      'session',
      session && { ...session, sessionId: id },
    );
  }

  private sql({ tenant }: Pick<Caller, 'tenant'>): Sql {
    return this.db.tenant(tenant);
  }
}

async function presentTo(
  clearance: Clearance,
  row: sessions.LabelledRow,
  title?: string,
): Promise<Session> {
  if (!row.metadata && !title) return present(row);
  const { content } = await clearance.verdictOn({ ...row, sessionId: row.id });
  const parts = title ? ['metadata', 'title'] : ['metadata'];
  if (content) return { ...present(row), withheld: notice(content, parts) };
  return { ...present(row), title, metadata: row.metadata ?? undefined };
}

function present({
  id,
  onBehalfOf,
  agent,
  subject,
  endReason,
  createdAt,
}: sessions.SessionRow): Session {
  const status = endReason ? 'ended' : 'active';
  return {
    id,
    agent,
    subject,
    onBehalfOf: onBehalfOf ?? undefined,
    status,
    endReason: endReason ?? undefined,
    createdAt: createdAt.toISOString(),
  };
}
