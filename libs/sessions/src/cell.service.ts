import {
  type Cell,
  type CellEvent,
  type CellOutput,
  type CellQuery,
  type InputRequest,
  type List,
  type ListQuery,
  listShown,
} from '@bx/contract';
import { assertVisible, cellUnder, type Clearances, notFound } from '@bx/governance';
import { calls, cells, inputRequests, type Journal, sessions } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import { type Database, Lookups, type Sql, type Wakeups } from '@bx/runtime';
import type { CellDispatcher } from './cell-dispatcher.js';
import { OutputCursor } from './output-cursor.js';

/** Most cells end sooner, so reading one that was just queued would only slow it down. */
const FIRST_READ_MS = 100;

interface WaitOptions {
  justQueued?: boolean;
  throughOutages?: boolean;
  throughPeople?: boolean;
  /** The wait goes on through these requests, and ends at any other. */
  requestsInHand?: string[];
  onOutput?: (event: CellOutput) => void;
}

/** Reads cells, waits for them and cancels them. */
export class CellService {
  private readonly lookups: Lookups<cells.CellRow>;

  constructor(
    private readonly db: Database,
    private readonly wakeups: Wakeups,

    private readonly dispatcher: CellDispatcher,
    private readonly journal: Journal,
    private readonly clearances: Clearances,
  ) {
    this.lookups = new Lookups(db, cells.findMany);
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

  async listOfSession(caller: Caller, sessionId: string, query: CellQuery): Promise<List<Cell>> {
    const sql = this.sql(caller);
    const session = await sessions.find(sql, sessionId);
    await assertVisible(sql, caller, 'session', session && { ...session, sessionId });
    return listShown(
      query,
      (cursor) => cells.listOfSession(sql, sessionId, { ...query, cursor }),
      (row) => this.present(caller, row),
    );
  }

  /** The open questions of the caller's own cells. */
  listRequests(caller: Caller, query: ListQuery): Promise<List<InputRequest>> {
    const clearance = this.clearances.of(caller);
    return listShown(
      query,
      (cursor) => inputRequests.listPutTo(this.sql(caller), caller.subject, { ...query, cursor }),
      async (row) => {
        const { content } = await clearance.verdictOn(await this.find(caller, row.cellId));
        return inputRequests.present(content ? { ...row, arguments: {} } : row);
      },
    );
  }

  /** Resolves when the cell has ended or waits for a person, or as it stands when the signal aborts. */
  async wait(
    caller: Caller,
    id: string,
    signal: AbortSignal,
    { justQueued, throughOutages, throughPeople, requestsInHand, onOutput }: WaitOptions = {},
  ): Promise<Cell> {
    const startedAt = performance.now();
    const cursor = new OutputCursor();
    const isDone = (row: cells.CellRow): boolean => {
      for (const event of cursor.advance(row)) onOutput?.(event);
      const isBlocked =
        requestsInHand && row.requestIds
          ? row.requestIds.some((one) => !requestsInHand.includes(one))
          : row.blocked && !throughPeople;
      if (row.result || isBlocked) return true;
      if (!throughOutages) this.dispatcher.assertWorthWaiting(`Cell ${id}`, startedAt);
      return false;
    };
    const row = await this.wakeups.until(id, signal, () => this.find(caller, id), isDone, {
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
    const watch = this.wakeups.watch(id);
    const cursor = new OutputCursor(lastSeen);
    const announced = new Set<string>();
    try {
      for (; !signal.aborted; await watch.changed()) {
        const row = await this.find(caller, id);
        const { content } = await this.clearances.of(caller).verdictOn(row);
        for (const body of content ? [] : cursor.advance(row)) yield { seq: cursor.position, body };
        const awaited = [row.waiting?.id ?? [], row.requestIds ?? []].flat();
        if (!row.result && awaited.every((one) => announced.has(one))) continue;

        for (const one of awaited) announced.add(one);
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
    if (row.requestIds) {
      const requests = await inputRequests.findMany(this.sql(caller), row.requestIds);
      cell.requests = requests.map(inputRequests.present);
    }
    return cellUnder(await this.clearances.of(caller).verdictOn(row), cell);
  }

  private sql({ tenant }: Caller): Sql {
    return this.db.tenant(tenant);
  }
}
