import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const requests = {
  /** The open questions of your own runs and cells. */
  requestsPage(query: Partial<api.ListQuery> = {}): Promise<api.List<api.InputRequest>> {
    return this.request('GET', '/v1/requests', { query });
  },

  /** Answers a tool call or a question of your own run or cell. */
  answer(requestId: string, answer: api.NewAnswer): Promise<api.Answered> {
    return this.request('POST', path`/v1/requests/${requestId}/answer`, { body: answer });
  },
} satisfies ThisType<Transport>;
