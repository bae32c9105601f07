import type * as api from '@bx/contract';
import { follow, type FollowOptions } from '../follow.js';
import { path } from '../path.js';
import type { SubmitOptions, Transport } from '../transport.js';

type CellOptions = Partial<Omit<api.NewCell, 'code'>> & SubmitOptions;

export const cells = {
  execute(sessionId: string, code: string, options: CellOptions = {}): Promise<api.Cell> {
    const { wait, idempotencyKey, ...cell } = options;
    return this.request('POST', path`/v1/sessions/${sessionId}/cells`, {
      body: { ...cell, code },
      query: { wait },
      idempotencyKey,
    });
  },

  getCell(id: string): Promise<api.Cell> {
    return this.request('GET', path`/v1/cells/${id}`);
  },

  cells(sessionId: string, filter: Pick<api.CellQuery, 'byHand'> = {}): Promise<api.Cell[]> {
    return this.all(path`/v1/sessions/${sessionId}/cells`, filter);
  },

  cellsPage(sessionId: string, query: Partial<api.CellQuery> = {}): Promise<api.List<api.Cell>> {
    return this.request('GET', path`/v1/sessions/${sessionId}/cells`, { query });
  },

  callsPage(
    cellId: string,
    query: Partial<api.ListQuery> = {},
  ): Promise<api.List<api.CallSummary>> {
    return this.request('GET', path`/v1/cells/${cellId}/calls`, { query });
  },

  cancelCell(id: string): Promise<api.Cell> {
    return this.request('POST', path`/v1/cells/${id}/cancel`);
  },

  /** The new cell that takes back its writes. */
  undoCell(id: string, { wait, idempotencyKey }: SubmitOptions = {}): Promise<api.Cell> {
    const options = { body: {}, query: { wait }, idempotencyKey };
    return this.request('POST', path`/v1/cells/${id}/undo`, options);
  },

  /** A cell's output as it is printed, and then the cell. */
  cellEvents(id: string, options?: FollowOptions): AsyncGenerator<api.CellEvent> {
    return follow<api.CellEvent>(this, path`/v1/cells/${id}/events`, 'cell.finished', options);
  },
} satisfies ThisType<Transport>;
