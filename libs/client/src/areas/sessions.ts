import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const sessions = {
  createSession(agent: string, more: Omit<api.NewSession, 'agent'> = {}): Promise<api.Session> {
    return this.request('POST', '/v1/sessions', { body: { agent, ...more } });
  },

  sessionsPage(query: Partial<api.SessionQuery> = {}): Promise<api.List<api.Session>> {
    return this.request('GET', '/v1/sessions', { query });
  },

  getSession(id: string): Promise<api.Session> {
    return this.request('GET', path`/v1/sessions/${id}`);
  },

  async endSession(id: string): Promise<void> {
    await this.send('DELETE', path`/v1/sessions/${id}`);
  },

  forkSession(id: string, cellId?: string): Promise<api.Session> {
    return this.request('POST', path`/v1/sessions/${id}/fork`, { body: { cellId } });
  },
} satisfies ThisType<Transport>;
