import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const approvals = {
  approvals(filter: Pick<api.ApprovalQuery, 'status'> = {}): Promise<api.Approval[]> {
    return this.all('/v1/approvals', filter);
  },

  approvalsPage(query: Partial<api.ApprovalQuery> = {}): Promise<api.List<api.Approval>> {
    return this.request('GET', '/v1/approvals', { query });
  },

  getApproval(id: string): Promise<api.Approval> {
    return this.request('GET', path`/v1/approvals/${id}`);
  },

  decide(id: string, decision: api.Decision): Promise<api.Approval> {
    return this.request('POST', path`/v1/approvals/${id}/decision`, { body: decision });
  },

  settle(id: string, settlement: api.Settlement): Promise<api.Approval> {
    return this.request('POST', path`/v1/approvals/${id}/settlement`, { body: settlement });
  },
} satisfies ThisType<Transport>;
