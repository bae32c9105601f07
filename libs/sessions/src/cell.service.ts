import { assertVisible, createOnce, type IdempotentRequest, notFound } from '@bx/access';
import { type Cell, hasEnded, type NewCell } from '@bx/api';
import { BxError } from '@bx/errors';
import type { Platform } from '@bx/platform';
import { type Caller, isAdmin } from '@bx/policy';
import type { Wakeups } from '@bx/queue';
import { artifacts, cells, type Sql } from '@bx/store';
import { LANGUAGES } from './agent-directory.js';
import type { CellDispatcher } from './cell-dispatcher.js';
import type { SessionService } from './session.service.js';

type Placement = NewCell & { id: string; sessionId: string; runId?: string };

export class CellService {
  constructor(
    private readonly platform: Platform,
    private readonly wakeups: Wakeups,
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
    if (!LANGUAGES.includes(cell.language)) {
      const message = `The language "${cell.language}" is not available. Use: ${LANGUAGES.join(', ')}.`;
      throw new BxError('unsupported_language', message);
    }
    await this.dispatcher.assertReady();

    const { id, created } = await createOnce(this.platform.db, caller, request, (sql, id) => {
      this.sessions.assertActive(session);
      return this.insert(sql, caller, { ...cell, id, sessionId: session.id });
    });
    if (created) await this.dispatcher.send(caller.tenant, session.id, created.ownerId);
    return id;
  }

  /** A run chooses its cells' ids beforehand, so that resuming it never runs one twice. */
  async submitForRun(caller: Caller, cell: Placement): Promise<void> {
    const sql = this.platform.db.tenant(caller.tenant);
    if (await cells.find(sql, cell.id)) return;
    const { ownerId } = await this.insert(sql, caller, cell);
    await this.dispatcher.send(caller.tenant, cell.sessionId, ownerId);
  }

  async get(caller: Caller, id: string): Promise<Cell> {
    return cells.present(await this.find(caller, id));
  }

  /** Resolves when the cell has ended, or as it stands when the signal aborts. */
  async wait(caller: Caller, id: string, signal: AbortSignal): Promise<Cell> {
    return this.wakeups.until(
      id,
      signal,
      () => this.get(caller, id),
      (cell) => hasEnded(cell.status),
    );
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const cell = await this.find(caller, id);
    if (cell.subject !== caller.subject && !isAdmin(caller)) throw notFound('cell');
    await cells.requestCancel(this.platform.db.tenant(caller.tenant), id);
    await this.dispatcher.stopRequested(caller.tenant, cell.sessionId);
  }

  async artifact(caller: Caller, id: string): Promise<artifacts.Artifact> {
    const artifact = await artifacts.find(this.platform.db.tenant(caller.tenant), id);
    assertVisible(caller, 'artifact', artifact);
    return artifact;
  }

  private async insert(
    sql: Sql,
    caller: Caller,
    cell: Placement,
  ): Promise<{ ownerId: string | null }> {
    const queued = await cells.insert(sql, { ...cell, keyId: caller.keyId, roles: caller.roles });
    if (!queued) throw new BxError('session_ended', 'This session has ended.');
    return queued;
  }

  private async find(caller: Caller, id: string): Promise<cells.CellRow> {
    const cell = await cells.find(this.platform.db.tenant(caller.tenant), id);
    assertVisible(caller, 'cell', cell);
    return cell;
  }
}
