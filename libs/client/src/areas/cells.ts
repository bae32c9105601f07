import type * as api from '@bx/api';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

type CellOptions = Partial<Omit<api.NewCell, 'code'> & api.WaitQuery>;

export const cells = {
  execute(sessionId: string, code: string, options: CellOptions = {}): Promise<api.Cell> {
    const { wait, ...cell } = options;
    return this.request('POST', path`/v1/sessions/${sessionId}/cells`, {
      body: { ...cell, code },
      query: { wait },
    });
  },

  getCell(id: string): Promise<api.Cell> {
    return this.request('GET', path`/v1/cells/${id}`);
  },

  cancelCell(id: string): Promise<api.Cell> {
    return this.request('POST', path`/v1/cells/${id}/cancel`);
  },
} satisfies ThisType<Transport>;
