import { type AuditQuery, type AuditRecord, type List, toList } from '@bx/api';
import { isJsonObject, parseJson } from '@bx/json';
import type { Sql } from '@bx/store';
import { LATER_ERASURES, wasErased } from './erased-payloads.js';

const MAX_LISTED_PAYLOAD_BYTES = 32 * 1024;
const MAX_PAYLOAD_DEPTH = 200;

const FILTER_COLUMNS = {
  sessionId: 'session_id',
  runId: 'run_id',
  cellId: 'cell_id',
  callId: 'call_id',
  operation: 'operation',
  kind: 'kind',
  subject: 'subject',
  outcome: 'outcome',
} as const;

/** A call stands for itself by its `call` record, or until it has one, by its last intent. */
const ONE_PER_CALL = `AND (r.kind = 'call' OR r.kind = 'call.intent' AND NOT EXISTS (
  SELECT FROM audit_records other
  WHERE other.tenant = r.tenant AND other.call_id = r.call_id
    AND (other.kind = 'call' OR other.kind = 'call.intent' AND other.seq > r.seq)
))`;

type Row = Omit<AuditRecord, 'at' | 'detail' | 'payload'> & {
  at: Date;
  detail: string;
  body: Buffer | null;
  erasures: string[] | null;
};

/** Oldest first, as the chain is. */
export async function listRecords(sql: Sql, query: AuditQuery): Promise<List<AuditRecord>> {
  const filters = Object.entries(FILTER_COLUMNS)
    .map(([name, column]) => ({ column, value: query[name as keyof typeof FILTER_COLUMNS] }))
    .filter(({ value }) => value);
  const conditions = filters.map(({ column }, index) => `AND r.${column} = $${index + 5}`);
  if (query.operation && !query.kind) conditions.push(ONE_PER_CALL);

  const rows = await select(sql, `r.seq > $3 ${conditions.join(' ')} ORDER BY r.seq LIMIT $4`, [
    MAX_LISTED_PAYLOAD_BYTES,
    query.cursor ?? 0,
    query.limit + 1,
    ...filters.map(({ value }) => value),
  ]);
  return toList(rows, query.limit, present);
}

export async function findRecord(sql: Sql, seq: number): Promise<AuditRecord | undefined> {
  const [row] = await select(sql, 'r.seq = $3', [2 ** 30, seq]);
  return row && present(row);
}

export async function recordedArguments(sql: Sql, callId: string): Promise<unknown> {
  const [row] = await select(sql, `r.call_id = $3 AND r.kind = 'call' LIMIT 1`, [2 ** 30, callId]);
  const payload = row && present(row).payload;
  return isJsonObject(payload) ? payload.arguments : undefined;
}

function select(sql: Sql, condition: string, values: unknown[]): Promise<Row[]> {
  return sql.query(
    `SELECT r.seq, r.at, r.kind, r.subject, r.agent, r.session_id, r.run_id, r.cell_id, r.call_id,
       r.operation, r.outcome, r.detail, encode(r.hash, 'hex') AS hash,
       coalesce(octet_length(p.body), 0) AS payload_bytes,
       CASE WHEN octet_length(p.body) <= $2 THEN p.body END AS body, ${LATER_ERASURES} AS erasures
     FROM audit_records r LEFT JOIN audit_payloads p USING (tenant, seq)
     WHERE r.tenant = $1 AND ${condition}`,
    [sql.tenant, ...values],
  );
}

function present({ at, detail, body, erasures, ...columns }: Row): AuditRecord {
  const known = Object.entries(columns).filter(([, value]) => value !== null);
  return {
    ...(Object.fromEntries(known) as typeof columns),
    at: at.toISOString(),
    detail: JSON.parse(detail) as AuditRecord['detail'],
    payload: body ? parseJson(body.toString(), MAX_PAYLOAD_DEPTH) : undefined,
    erased: wasErased(columns.seq, erasures) || undefined,
  };
}
