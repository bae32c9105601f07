import type { Platform } from '@bx/audit';
import { BxError, type Cell, type CellEvent, type CellOutput, type NewCell } from '@bx/contract';
import {
  assertVisible,
  type Backlog,
  cellUnder,
  Clearance,
  createOnce,
  type IdempotentRequest,
  notFound,
  Quotas,
} from '@bx/governance';
import { type Artifact, artifacts, calls, cells, Journal, SealedFiles } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import { Lookups, type Sql } from '@bx/runtime';
import type { CellDispatcher } from './cell-dispatcher.js';
import { OutputCursor } from './output-cursor.js';
import type { SessionService } from './session.service.js';

/** Most cells end sooner, so reading one that was just queued would only slow it down. */
const FIRST_READ_MS = 100;

interface WaitOptions {
  justQueued?: boolean;
  throughOutages?: boolean;
  throughPeople?: boolean;
  onOutput?: (event: CellOutput) => void;
}

type Placement = NewCell & { id: string; language: string; sessionId: string; runId?: string };

export class CellService {
  private readonly journal: Journal;
  private readonly quotas: Quotas;
  private readonly lookups: Lookups<cells.CellRow>;

  constructor(
    private readonly platform: Platform,
    private readonly sessions: SessionService,
    private readonly dispatcher: CellDispatcher,
    private readonly backlog: Backlog,
  ) {
    this.quotas = new Quotas(platform);
    this.lookups = new Lookups(platform.db, cells.findMany);
    this.journal = new Journal(platform);
  }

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
    const { id, created } = await createOnce(this.platform.db, caller, request, create, {
      isOneStatement: !this.quotas.limitsWork(caller.tenant),
    });
    if (created) await this.dispatcher.send(caller.tenant, session.id, created.ownerId);
    return id;
  }

  /** A run chooses its cells' ids beforehand, so that resuming it never runs one twice. */
  async submitForRun(caller: Caller, cell: Placement): Promise<void> {
    const sql = this.sql(caller);
    if (await cells.find(sql, cell.id)) return;
    await this.sessions.assertRightsKept(caller, cell.sessionId);
    const { ownerId } = await this.insert(sql, caller, cell);
    await this.dispatcher.send(caller.tenant, cell.sessionId, ownerId);
  }

  async get(caller: Caller, id: string): Promise<Cell> {
    return this.present(caller, await this.find(caller, id));
  }

  /** For a run's own use: an action that was skipped has no cell. */
  async getIfAny(caller: Caller, id: string): Promise<Cell | undefined> {
    const row = await cells.find(this.sql(caller), id);
    return row && this.present(caller, row);
  }

  async listOfRun(caller: Caller, runId: string): Promise<Cell[]> {
    const rows = await cells.listOfRun(this.sql(caller), runId);
    return Promise.all(rows.map((row) => this.present(caller, row)));
  }

  /** Resolves when the cell has ended or waits for a person, or as it stands when the signal aborts. */
  async wait(
    caller: Caller,
    id: string,
    signal: AbortSignal,
    { justQueued, throughOutages, throughPeople, onOutput }: WaitOptions = {},
  ): Promise<Cell> {
    const startedAt = performance.now();
    const cursor = new OutputCursor();
    const isDone = (row: cells.CellRow): boolean => {
      for (const event of cursor.advance(row)) onOutput?.(event);
      if (row.result || (row.blocked && !throughPeople)) return true;
      if (!throughOutages) this.dispatcher.assertWorthWaiting(`Cell ${id}`, startedAt);
      return false;
    };
    const row = await this.platform.wakeups.until(id, signal, () => this.find(caller, id), isDone, {
      firstReadWithinMs: justQueued ? FIRST_READ_MS : 0,
    });
    return this.present(caller, row);
  }

  /** The cell's output after `lastSeen`, its waits for a person, and at last its result. */
  async *events(
    caller: Caller,
    id: string,
    lastSeen: number,
    signal: AbortSignal,
  ): AsyncGenerator<{ seq: number; body: CellEvent }> {
    const watch = this.platform.wakeups.watch(id);
    const cursor = new OutputCursor(lastSeen);
    let announcedId: string | undefined;
    try {
      for (; !signal.aborted; await watch.changed()) {
        const row = await this.find(caller, id);
        const { content } = await new Clearance(this.platform, caller).verdictOn(row);
        for (const body of content ? [] : cursor.advance(row)) yield { seq: cursor.position, body };
        if (!row.result && (!row.waiting || row.waiting.id === announcedId)) continue;

        announcedId = row.waiting?.id;
        const type = row.result ? 'cell.finished' : 'cell.waiting';
        yield { seq: cursor.position, body: { type, cell: await this.present(caller, row) } };
        if (row.result) return;
      }
    } finally {
      watch.close();
    }
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const cell = await this.find(caller, id);
    if (cell.subject !== caller.subject && !isAdmin(caller)) throw notFound('cell');
    await cells.requestCancel(this.sql(caller), id);
    await this.dispatcher.attendTo(caller.tenant, cell.sessionId);
  }

  async artifact(caller: Caller, id: string): Promise<Artifact> {
    const sql = this.sql(caller);
    const row = await assertVisible(sql, caller, 'artifact', await artifacts.find(sql, id));
    await new Clearance(this.platform, caller).require(row, 'This file');
    return new SealedFiles(this.platform).openArtifact(caller.tenant, row);
  }

  private languageOf({ tenant }: Caller, agent: string, asked: string | undefined): string {
    // If the agent has left the config, the worker says so.
    const { languages = ['python'] }: { languages?: string[] } =
      this.platform.config.tenants.get(tenant)?.agents.get(agent) ?? {};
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

  private async find(caller: Caller, id: string): Promise<cells.CellRow> {
    return assertVisible(
      this.sql(caller),
      caller,
      'cell',
      await this.lookups.find(caller.tenant, id),
    );
  }

  private async present(caller: Caller, row: cells.CellRow): Promise<Cell> {
    const writes = row.hasWrites ? await calls.listWrites(this.sql(caller), row.id) : [];
    const cell = cells.present(row, this.journal.toChanges(caller.tenant, writes));
    return cellUnder(await new Clearance(this.platform, caller).verdictOn(row), cell);
  }

  private sql({ tenant }: Caller): Sql {
    return this.platform.db.tenant(tenant);
  }
}
