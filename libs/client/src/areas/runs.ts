import type * as api from '@bx/contract';
import { follow, type FollowOptions } from '../follow.js';
import { path } from '../path.js';
import type { SubmitOptions, Transport } from '../transport.js';

export const runs = {
  run(run: api.NewRun, { wait = true, idempotencyKey }: SubmitOptions = {}): Promise<api.Run> {
    return this.request('POST', '/v1/runs', { body: run, query: { wait }, idempotencyKey });
  },

  runs(filter: Omit<api.RunQuery, keyof api.ListQuery> = {}): Promise<api.RunSummary[]> {
    return this.all('/v1/runs', filter);
  },

  runsPage(query: Partial<api.RunQuery> = {}): Promise<api.List<api.RunSummary>> {
    return this.request('GET', '/v1/runs', { query });
  },

  getRun(id: string): Promise<api.Run> {
    return this.request('GET', path`/v1/runs/${id}`);
  },

  cancelRun(id: string): Promise<api.Run> {
    return this.request('POST', path`/v1/runs/${id}/cancel`);
  },

  /** The new cell that takes back its writes. */
  undoRun(id: string, { wait, idempotencyKey }: SubmitOptions = {}): Promise<api.Cell> {
    const options = { body: {}, query: { wait }, idempotencyKey };
    return this.request('POST', path`/v1/runs/${id}/undo`, options);
  },

  /** A run's events, from its start to its end. */
  events(runId: string, options?: FollowOptions): AsyncGenerator<api.RunEvent> {
    return follow<api.RunEvent>(this, path`/v1/runs/${runId}/events`, 'run.finished', options);
  },

  receipt(runId: string): Promise<api.Receipt> {
    return this.request('GET', path`/v1/runs/${runId}/receipt`);
  },

  eraseRun(id: string, { wait = true } = {}): Promise<api.Erasure> {
    return this.request('POST', path`/v1/runs/${id}/erase`, { query: { wait } });
  },
} satisfies ThisType<Transport>;
