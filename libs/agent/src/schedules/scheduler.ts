import type { AuditLog } from '@bx/audit';
import { BxError, statusOfCode, type Tick } from '@bx/contract';
import { attemptEach, type Database, isOutage, type Sql } from '@bx/runtime';
import type { RunStarter } from '../run-starter.js';
import * as ticks from '../tables/schedule-ticks.js';
import * as schedules from '../tables/schedules.js';
import type { ScheduledWork } from './scheduled-work.js';
import { Timetable } from './timetable.js';

const MAX_RETRY_SECONDS = 60;

type Schedule = schedules.ScheduleRow & { nextAt: Date };

/** Another orchestrator dealt with the tick first, or somebody changed the schedule. */
class Overtaken extends Error {}

/** Deals with ticks. A tick's run, its history and the move to the next tick are one transaction. */
export class Scheduler {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly work: ScheduledWork,
    private readonly starter: RunStarter,
  ) {}

  async sweep(tenant: string): Promise<void> {
    await attemptEach(
      (await schedules.listNeedingAttention(this.db.tenant(tenant))) as Schedule[],
      ({ id }) => ({ scheduleId: id }),
      (schedule) =>
        this.attendTo(tenant, schedule).catch((error: unknown) => {
          if (!(error instanceof Overtaken)) throw error;
        }),
    );
  }

  private async attendTo(tenant: string, schedule: Schedule): Promise<void> {
    try {
      await this.tick(tenant, schedule);
    } catch (error) {
      if (!(error instanceof BxError) || isOutage(error)) throw error;
      const mayPass = statusOfCode(error.code) >= 429;
      await this.db.transaction(tenant, async (sql) => {
        await claim(sql, schedule);
        await (mayPass ? postpone(sql, schedule, error) : this.pause(sql, schedule, error));
      });
    }
  }

  private async tick(tenant: string, schedule: Schedule): Promise<void> {
    const owner = await this.work.ownerOf(tenant, schedule);
    const run = await this.work.runOf(owner, schedule);
    if (schedule.nextAt > schedule.now) return;
    if (!schedule.hasOpenRun) {
      await this.starter.begin(owner, run, undefined, (sql, id) => advance(sql, schedule, id));
      return;
    }
    await this.db.transaction(tenant, (sql) => advance(sql, schedule));
  }

  private async pause(sql: Sql, schedule: Schedule, { code, message }: BxError): Promise<void> {
    const { id, subject, nextAt, now } = schedule;
    await schedules.update(sql, id, { nextAt: null, notice: { code, message } });
    if (nextAt <= now) await ticks.insert(sql, id, { outcome: 'refused', dueAt: nextAt });
    await schedules.announcePause(sql, schedule, code);
    await this.audit.appendWithin(
      sql,
      { tenant: sql.tenant, subject: 'bx', agent: schedule.work.agent },
      { kind: 'schedule.paused', detail: { scheduleId: id, owner: subject, code } },
    );
  }
}

/** Locks the schedule, which must still be as it was when its tick was judged. */
async function claim(sql: Sql, seen: Schedule): Promise<void> {
  const { nextAt, keyId, lastRunId } = (await schedules.lock(sql, seen.id)) ?? {};
  const isSame =
    nextAt?.getTime() === seen.nextAt.getTime() &&
    keyId === seen.keyId &&
    lastRunId === seen.lastRunId;
  if (!isSame) throw new Overtaken();
}

/** Settles every tick that is due: the first with this run, if there is one, and the rest as missed. */
async function advance(sql: Sql, schedule: Schedule, runId?: string): Promise<void> {
  await claim(sql, schedule);
  const { id, nextAt: dueAt, lastRunId, now } = schedule;
  const timetable = new Timetable(schedule);
  const outcome: Tick['outcome'] = runId ? 'started' : 'overlapped';
  await ticks.insert(sql, id, { outcome, dueAt, runId });
  const following = timetable.after(dueAt);
  if (following <= now) await ticks.insert(sql, id, { outcome: 'missed', dueAt: following });
  await schedules.update(sql, id, { nextAt: timetable.after(now), lastRunId: runId ?? lastRunId });
}

/** The tick stays due, so it runs once the quota or the outage allows. */
async function postpone(sql: Sql, { id }: Schedule, error: BxError): Promise<void> {
  const { code, message, details } = error;
  const seconds = Math.min(Number(details?.retryAfter ?? 1), MAX_RETRY_SECONDS);
  await schedules.update(sql, id, { notice: { code, message } });
  await schedules.postpone(sql, id, seconds * 1000);
}
