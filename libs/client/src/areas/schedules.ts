import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { SubmitOptions, Transport } from '../transport.js';

export const schedules = {
  createSchedule(
    schedule: api.NewSchedule,
    { idempotencyKey }: Pick<SubmitOptions, 'idempotencyKey'> = {},
  ): Promise<api.Schedule> {
    return this.request('POST', '/v1/schedules', { body: schedule, idempotencyKey });
  },

  schedules(filter: Omit<api.ScheduleQuery, keyof api.ListQuery> = {}): Promise<api.Schedule[]> {
    return this.all('/v1/schedules', filter);
  },

  getSchedule(id: string): Promise<api.Schedule> {
    return this.request('GET', path`/v1/schedules/${id}`);
  },

  pauseSchedule(id: string): Promise<api.Schedule> {
    return this.request('POST', path`/v1/schedules/${id}/pause`);
  },

  resumeSchedule(id: string): Promise<api.Schedule> {
    return this.request('POST', path`/v1/schedules/${id}/resume`);
  },

  /** Starts a run now, and leaves the ticks as they are. */
  runSchedule(id: string, { wait = true, idempotencyKey }: SubmitOptions = {}): Promise<api.Run> {
    return this.request('POST', path`/v1/schedules/${id}/run`, { query: { wait }, idempotencyKey });
  },

  /** Newest first. */
  scheduleHistory(id: string): Promise<api.Tick[]> {
    return this.all(path`/v1/schedules/${id}/history`);
  },

  scheduleHistoryPage(id: string, query: Partial<api.ListQuery> = {}): Promise<api.List<api.Tick>> {
    return this.request('GET', path`/v1/schedules/${id}/history`, { query });
  },

  async deleteSchedule(id: string): Promise<void> {
    await this.send('DELETE', path`/v1/schedules/${id}`);
  },
} satisfies ThisType<Transport>;
