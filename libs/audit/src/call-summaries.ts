import { type CallSummary, type List, type ListQuery, toList } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { ONE_PER_CALL } from './search/filter.js';
import { readRecords } from './stored-records.js';

export async function listCalls(
  sql: Sql,
  cellId: string,
  { cursor, limit }: ListQuery,
): Promise<List<CallSummary>> {
  const condition = {
    text: `r.cell_id = $2 AND r.seq > $3 AND ${ONE_PER_CALL}`,
    values: [cellId, cursor ?? 0],
  };
  const records = await readRecords(sql, condition, { limit: limit + 1, maxPayloadBytes: 0 });
  return toList(records, limit, ({ callId = '', operation = '', outcome = '', at, detail }) => {
    const { durationMs, rows, masked = [], code } = detail as Partial<CallSummary>;
    return { id: callId, operation, outcome, at, durationMs, rows, masked, code };
  });
}
