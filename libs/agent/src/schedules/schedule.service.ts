import type { AuditLog } from '@bx/audit';
import {
  BxError,
  type List,
  type ListQuery,
  type NewSchedule,
  type Schedule,
  type ScheduleQuery,
  type Tick,
  toList,
} from '@bx/contract';
import {
  type Clearances,
  createOnce,
  type IdempotentRequest,
  notFound,
  visibleSubject,
} from '@bx/governance';
import { type Caller, canAudit, isAdmin } from '@bx/policy';
import type { Database, Sql } from '@bx/runtime';
import type { RunStarter } from '../run-starter.js';
import * as ticks from '../tables/schedule-ticks.js';
import * as schedules from '../tables/schedules.js';
import { presentSchedule } from './present-schedule.js';
import type { ScheduledWork } from './scheduled-work.js';
import { Timetable } from './timetable.js';

const MAX_SCHEDULES = 10_000;

type Act = 'created' | 'paused' | 'resumed' | 'run_requested' | 'deleted';

/** A schedule is for its owner and admins to change, and for auditors to read as well. */
export class ScheduleService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly clearances: Clearances,
    private readonly work: ScheduledWork,
    private readonly starter: RunStarter,
  ) {}

  async create(
    caller: Caller,
    wanted: NewSchedule,
    request?: IdempotentRequest,
  ): Promise<Schedule> {
    const { cron, timezone, metadata = null } = wanted;
    const { owner, work } = await this.work.draft(caller, wanted);
    const { subject, keyId, onBehalfOf = null } = owner;
    const { id } = await createOnce(this.db, caller, request, async (sql, id) => {
      const timetable = new Timetable({ id, cron, timezone });
      const { count, now } = await schedules.prepareToAdd(sql);
      if (count >= MAX_SCHEDULES) {
        const message = `A tenant may have ${MAX_SCHEDULES} schedules. Delete one first.`;
        throw new BxError('too_large', message);
      }
      const nextAt = timetable.after(now);
      const row = { id, subject, keyId, onBehalfOf, cron, timezone, nextAt, work, metadata };
      await schedules.insert(sql, row);
      await this.record(sql, caller, row, 'created');
    });
    return this.get(caller, id);
  }

  async get(caller: Caller, id: string): Promise<Schedule> {
    return presentSchedule(this.clearances.of(caller), await this.find(caller, id, canAudit));
  }

  async list(caller: Caller, query: ScheduleQuery): Promise<List<Schedule>> {
    const clearance = this.clearances.of(caller);
    // A match would give away metadata that is withheld.
    const owner = query.metadata && !clearance.isTotal ? caller.subject : visibleSubject(caller);
    const rows = await schedules.list(this.db.tenant(caller.tenant), owner, query);
    return toList(rows, query.limit, (row) => presentSchedule(clearance, row));
  }

  async history(caller: Caller, id: string, page: ListQuery): Promise<List<Tick>> {
    await this.find(caller, id, canAudit);
    const rows = await ticks.list(this.db.tenant(caller.tenant), id, page);
    return toList(rows, page.limit, ticks.present);
  }

  async pause(caller: Caller, id: string): Promise<Schedule> {
    await this.change(caller, id, async (sql, row) => {
      if (!row.nextAt) return;
      await schedules.update(sql, id, { nextAt: null });
      await this.record(sql, caller, row, 'paused');
    });
    return this.get(caller, id);
  }

  /** Goes on from the next tick. Its owner's resuming also moves it to the key that they use now. */
  async resume(caller: Caller, id: string): Promise<Schedule> {
    const schedule = await this.find(caller, id, isAdmin);
    const owner = await this.ownerFor(caller, schedule);
    await this.work.runOf(owner, schedule);
    await this.change(caller, id, async (sql, row) => {
      if (row.nextAt && row.keyId === owner.keyId) return;
      const nextAt = row.nextAt ?? new Timetable(row).after(await ticks.latestMoment(sql, id));
      await schedules.update(sql, id, { nextAt, keyId: owner.keyId });
      await this.record(sql, caller, row, 'resumed');
    });
    return this.get(caller, id);
  }

  /** Resolves to the id of the run. */
  async runNow(caller: Caller, id: string, request?: IdempotentRequest): Promise<string> {
    const schedule = await this.find(caller, id, isAdmin);
    const owner = await this.ownerFor(caller, schedule);
    const run = await this.work.runOf(owner, schedule);
    // An admin's key must not collide with one that the owner has used.
    const once = request && { ...request, key: `${caller.subject} ${request.key}` };
    return this.starter.begin(owner, run, once, async (sql, runId) => {
      const row = await lock(sql, id);
      if (row.hasOpenRun) {
        const message = `This schedule's run ${row.lastRunId} has not ended. Wait for it, or cancel it.`;
        throw new BxError('conflict', message);
      }
      await ticks.insert(sql, id, { outcome: 'started', runId });
      await schedules.update(sql, id, { lastRunId: runId, notice: row.notice });
      await this.record(sql, caller, row, 'run_requested', runId);
    });
  }

  remove(caller: Caller, id: string): Promise<void> {
    return this.change(caller, id, async (sql, row) => {
      await schedules.remove(sql, id);
      await this.record(sql, caller, row, 'deleted');
    });
  }

  private async ownerFor(caller: Caller, row: schedules.ScheduleRow): Promise<Caller> {
    return row.subject === caller.subject ? caller : this.work.ownerOf(caller.tenant, row);
  }

  private async change(
    caller: Caller,
    id: string,
    act: (sql: Sql, row: schedules.ScheduleRow) => Promise<void>,
  ): Promise<void> {
    await this.find(caller, id, isAdmin);
    await this.db.transaction(caller.tenant, async (sql) => act(sql, await lock(sql, id)));
  }

  private async find(
    caller: Caller,
    id: string,
    reachesOthers: (caller: Caller) => boolean,
  ): Promise<schedules.ScheduleRow> {
    const row = await schedules.find(this.db.tenant(caller.tenant), id);
    if (row && (row.subject === caller.subject || reachesOthers(caller))) return row;
    throw notFound('schedule');
  }

  /** No erasure reaches these records, so the goal, arguments and metadata are left to its runs' own. */
  private record(
    sql: Sql,
    caller: Caller,
    { id, subject, onBehalfOf, cron, timezone, work }: schedules.NewScheduleRow,
    act: Act,
    runId?: string,
  ): Promise<void> {
    const { agent, script, version } = work;
    return this.audit.appendWithin(
      sql,
      { ...caller, onBehalfOf, agent },
      {
        kind: `schedule.${act}`,
        detail: { scheduleId: id, owner: subject, cron, timezone, script, version, runId },
      },
    );
  }
}

async function lock(sql: Sql, id: string): Promise<schedules.ScheduleRow> {
  const row = await schedules.lock(sql, id);
  if (!row) throw notFound('schedule');
  return row;
}
