import type * as api from '@bx/contract';
import { attend, type AttendOptions } from '../attend.js';
import { follow, type FollowOptions } from '../follow.js';
import { path } from '../path.js';
import { isRunnable, toolOf } from '../tools.js';
import type { SubmitOptions, Transport } from '../transport.js';

type NewRunWithFunctions = Omit<api.NewRun, 'tools'> & Pick<AttendOptions, 'tools'>;
type RunOptions = SubmitOptions & Omit<AttendOptions, 'tools'>;

export const runs = {
  /** Starts a run. With any function, as a tool or in `options`, it then attends the run. */
  async run(run: NewRunWithFunctions, options: RunOptions = {}): Promise<api.Run> {
    const { wait = true, idempotencyKey, ...handlers } = options;
    const tools = run.tools?.map(toolOf);
    const { onQuestion, onGrant, onEvent } = handlers;
    const hasFunctions = onQuestion ?? onGrant ?? onEvent ?? tools?.some(isRunnable);
    const started = await this.request<api.Run>('POST', '/v1/runs', {
      // JSON leaves out each tool's function.
      body: { ...run, tools },
      query: { wait: wait && !hasFunctions },
      idempotencyKey,
    });
    return wait && hasFunctions ? attend(this, started.id, { ...handlers, tools }) : started;
  },

  /** Answers a run's requests until it ends, or asks for what no function here can answer. */
  attend(runId: string, options: AttendOptions): Promise<api.Run> {
    return attend(this, runId, options);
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
