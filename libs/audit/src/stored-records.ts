import {
  type AuditRecord,
  type Columns,
  fromColumns,
  isJsonObject,
  type Json,
  parseJson,
} from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { LATER_ERASURES, wasErased } from './erased-payloads.js';
import { openPayload, type StoredPayload, UNOPENED } from './payloads.js';

export const ANY_SIZE = 2 ** 30;
const MAX_DEPTH = 200;

/** The payload `p` of each record `r`. LIMIT keeps it a look-up; a join could scan them all. */
export const WITH_PAYLOAD = `LEFT JOIN LATERAL (
  SELECT seq, bytes, sealed_body FROM audit_payloads WHERE tenant = r.tenant AND seq = r.seq LIMIT 1
) p ON true`;

/** A condition on the record `r`. Its values are numbered from $2; the tenant is $1. */
export interface Condition {
  text: string;
  values: unknown[];
}

export interface Reading {
  limit: number;
  newestFirst?: boolean;
  /** A larger payload is left out. */
  maxPayloadBytes: number;
  /** No further record is taken once the payloads so far are this large. */
  maxTotalBytes?: number;
}

type Row = Omit<AuditRecord, 'at' | 'detail' | 'payload'> &
  StoredPayload & {
    at: Date;
    detail: string;
    erasures: string[] | null;
  };

export async function readRecords(
  sql: Sql,
  { text, values }: Condition,
  { limit, newestFirst, maxPayloadBytes, maxTotalBytes = ANY_SIZE }: Reading,
): Promise<AuditRecord[]> {
  const direction = newestFirst ? 'DESC' : 'ASC';
  const rows = await sql.query<Row>(
    `SELECT seq, at, kind, subject, agent, session_id, run_id, cell_id, call_id, operation, outcome,
       detail, encode(hash, 'hex') AS hash, payload_bytes, erasures, payload_hash,
       CASE WHEN payload_bytes <= ${maxPayloadBytes} THEN sealed_body END AS sealed_body
     FROM (
       SELECT r.*, p.sealed_body, coalesce(p.bytes, 0) AS payload_bytes,
         ${LATER_ERASURES} AS erasures,
         sum(p.bytes) FILTER (WHERE p.bytes <= ${maxPayloadBytes}) OVER (
           ORDER BY r.seq ${direction} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
         ) AS bytes_before
       FROM (
         SELECT * FROM audit_records r WHERE r.tenant = $1 AND ${text}
         ORDER BY r.seq ${direction} LIMIT $${values.length + 2}
       ) r ${WITH_PAYLOAD}
     ) page
     WHERE coalesce(bytes_before, 0) < ${maxTotalBytes} ORDER BY seq ${direction}`,
    [sql.tenant, ...values, limit],
  );
  return rows.map((row) => present(sql, row, maxPayloadBytes));
}

export function findRecord(sql: Sql, seq: number): Promise<AuditRecord | undefined> {
  return findOne(sql, { text: 'r.seq = $2', values: [seq] });
}

export async function recordedArguments(sql: Sql, callId: string): Promise<unknown> {
  const record = await findOne(sql, {
    text: `r.call_id = $2 AND r.kind = 'call'`,
    values: [callId],
  });
  return isJsonObject(record?.payload) ? record.payload.arguments : undefined;
}

/** A record that was tampered with may not be JSON, and is the one an auditor most wants to see. */
export function parseStored(text: string): Json {
  try {
    return parseJson(text, MAX_DEPTH);
  } catch {
    return { unreadable: text };
  }
}

/** A chunk may be stored as columns, and every reader gets its rows. */
export function parsePayload(kind: string, body: Buffer): Json {
  const payload = parseStored(body.toString());
  if (kind !== 'call.chunk' || !isJsonObject(payload) || !payload.columns) return payload;
  return { rows: fromColumns(payload.columns as Columns) };
}

async function findOne(sql: Sql, condition: Condition): Promise<AuditRecord | undefined> {
  const [record] = await readRecords(sql, condition, { limit: 1, maxPayloadBytes: ANY_SIZE });
  return record;
}

function payloadOf(sql: Sql, row: Row, maxBytes: number): Json | undefined {
  if (!row.sealedBody) return undefined;
  const body = openPayload(sql, row)?.body;
  if (!body) return { unreadable: UNOPENED };
  const payload = parsePayload(row.kind, body);
  const mayHaveGrown = row.kind === 'call.chunk' && maxBytes < ANY_SIZE;
  return mayHaveGrown && Buffer.byteLength(JSON.stringify(payload)) > maxBytes
    ? undefined
    : payload;
}

function present(sql: Sql, row: Row, maxPayloadBytes: number): AuditRecord {
  const { at, detail, sealedBody, payloadHash, erasures, ...columns } = row;
  const known = Object.entries(columns).filter(([, value]) => value !== null);
  const facts = parseStored(detail);
  return {
    ...(Object.fromEntries(known) as typeof columns),
    at: at.toISOString(),
    detail: isJsonObject(facts) ? facts : { unreadable: detail },
    payload: payloadOf(sql, row, maxPayloadBytes),
    erased: wasErased(columns.seq, erasures) || undefined,
  };
}
