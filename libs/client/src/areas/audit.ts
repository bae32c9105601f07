import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const audit = {
  audit(filter: Omit<api.AuditQuery, keyof api.ListQuery> = {}): Promise<api.AuditRecord[]> {
    return this.all('/v1/audit', filter);
  },

  auditPage(query: Partial<api.AuditQuery> = {}): Promise<api.List<api.AuditRecord>> {
    return this.request('GET', '/v1/audit', { query });
  },

  /** What happened to the business record with this id, newest first. */
  storyPage(
    businessId: string,
    query: Partial<api.StoryQuery> = {},
  ): Promise<api.List<api.StoryEvent>> {
    return this.request('GET', path`/v1/records/${businessId}/story`, { query });
  },

  getAuditRecord(seq: number): Promise<api.AuditRecord> {
    return this.request('GET', path`/v1/audit/${seq}`);
  },

  /** The body is a stream, of any length. */
  exportAudit(query: api.AuditExportQuery, signal?: AbortSignal): Promise<Response> {
    return this.send('GET', '/v1/audit/export', { query, signal });
  },

  verifyAudit(): Promise<api.Verification> {
    return this.request('GET', '/v1/audit/verify');
  },

  verifyAuditAgainst({ records, head }: api.ChainPosition): Promise<api.Verification> {
    return this.request('GET', '/v1/audit/verify', { query: { records, head } });
  },

  checkpoint(): Promise<api.Checkpoint> {
    return this.request('GET', '/v1/audit/checkpoint');
  },

  signingKeys(): Promise<api.SigningKey[]> {
    return this.all('/v1/audit/keys');
  },
} satisfies ThisType<Transport>;
