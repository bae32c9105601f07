import type { AuditFilter } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import type { Condition } from '../stored-records.js';
import { normalizeId } from './business-ids.js';
import { termOfId, termOfListedWrite } from './mentions.js';
import { termHasher } from './term-hash.js';

const DAY_MS = 86_400_000;

const COLUMNS = {
  sessionId: 'session_id',
  runId: 'run_id',
  cellId: 'cell_id',
  callId: 'call_id',
  kind: 'kind',
  subject: 'subject',
  agent: 'agent',
  outcome: 'outcome',
} as const;

/** A call stands for itself by its `call` record, or until it has one, by its last intent. */
export const ONE_PER_CALL = `(r.kind = 'call' OR r.kind = 'call.intent' AND NOT EXISTS (
  SELECT FROM audit_records other
  WHERE other.call_id = r.call_id
    AND (other.kind = 'call' OR other.kind = 'call.intent' AND other.seq > r.seq)
  OFFSET 0
))`;

/** The records from `first` to `last`, both included. */
export interface Stretch {
  first: number;
  last: number;
}

/** Two times as Postgres reads them. `to` is not part of it. */
export interface Period {
  from: string;
  to: string;
}

export function periodOf({ from, to }: AuditFilter): Period | undefined {
  if (!from && !to) return undefined;
  const wholeDay = to && !to.includes('T') ? DAY_MS : 0;
  return {
    from: from ? new Date(from).toISOString() : '-infinity',
    to: to ? new Date(Date.parse(to) + wholeDay).toISOString() : 'infinity',
  };
}

export function soughtId({ businessId = '' }: AuditFilter): string {
  return normalizeId(businessId);
}

export function conditionOf(sql: Sql, filter: AuditFilter, { first, last }: Stretch): Condition {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value) + 1}`;
  const parts = [`r.seq BETWEEN ${bind(first)} AND ${bind(last)}`];

  for (const [name, column] of Object.entries(COLUMNS)) {
    const value = filter[name as keyof typeof COLUMNS];
    if (value) parts.push(`r.${column} = ${bind(value)}`);
  }
  if (filter.onBehalfOf) {
    parts.push(`r.session_id IN (
      SELECT id FROM sessions WHERE tenant = $1 AND on_behalf_of = ${bind(filter.onBehalfOf)})`);
  }
  const period = periodOf(filter);
  if (period) parts.push(`r.at >= ${bind(period.from)} AND r.at < ${bind(period.to)}`);

  const [id, { operation }] = [soughtId(filter), filter];
  const mentions = (term: string): string =>
    `r.seq IN (SELECT audit_records_mentioning(${bind(termHasher(sql)(term))}))`;
  if (id) parts.push(mentions(termOfId(id)));
  if (operation) {
    const orListsIt = id ? ` OR ${mentions(termOfListedWrite(operation, id))}` : '';
    parts.push(`(r.operation = ${bind(operation)}${orListsIt})`);
  }
  // Rows can be released by a call that never ends, and then their chunk is all there is.
  const others = id ? `r.kind NOT IN ('call', 'call.intent')` : `r.kind = 'call.chunk'`;
  if ((id || operation) && !filter.kind) parts.push(`(${others} OR ${ONE_PER_CALL})`);
  return { text: parts.join(' AND '), values };
}
