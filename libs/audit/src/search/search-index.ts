import { setImmediate as nextTurn } from 'node:timers/promises';
import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { type Database, lockUntilCommit, type Sql } from '@bx/runtime';
import { openPayload, type StoredPayload } from '../payloads.js';
import { parsePayload, parseStored, WITH_PAYLOAD } from '../stored-records.js';
import { BusinessIds } from './business-ids.js';
import type { Period, Stretch } from './filter.js';
import { keyNamesOf } from './key-names.js';
import { INDEXED_KINDS, type IndexedRecord, mentionOf } from './mentions.js';
import { termHasher } from './term-hash.js';

/** Format 2 reads chunks that are stored as columns. */
const FORMAT = 2;
const SPAN_RECORDS = 2048;
const BATCH_RECORDS = 1024;
const BATCH_BYTES = 1024 * 1024;
/** Parsing and hashing hold up the event loop, which gets a turn this often. */
const TURN_MS = 2;
const FOREIGN_KEY_VIOLATION = '23503';

interface Row extends StoredPayload, Omit<IndexedRecord, 'wasSent' | 'detail' | 'payload'> {
  seq: number;
  detail: string;
}

/**
 * Indexes the records up to `through`, and says whether it got there in time. This follows the
 * chain instead of being part of each append, so that no call waits for it.
 */
export async function updateIndex(
  db: Database,
  tenant: string,
  through: number,
  budgetMs: number,
): Promise<boolean> {
  const deadline = performance.now() + budgetMs;
  while ((await indexedThrough(db.tenant(tenant))) < through) {
    if (performance.now() > deadline) return false;
    await db.transaction(tenant, indexNextBatch).catch((error: unknown) => {
      // A payload was erased after the batch read it. The next try will not see it.
      if ((error as { code?: string }).code !== FOREIGN_KEY_VIOLATION) throw error;
    });
  }
  return true;
}

/** A stretch of the first `records` that holds all those of a period, indexed yet or not. */
export async function stretchOf(sql: Sql, { from, to }: Period, records: number): Promise<Stretch> {
  // Postgres is given both ends of what is not indexed. With a subquery, it scans the whole log.
  const through = await indexedThrough(sql);
  const [stretch] = await sql.query<Stretch>(
    `SELECT coalesce(min(first_seq), 1) AS first, least(coalesce(max(last_seq), 0), $5) AS last FROM (
       SELECT first_seq, last_seq, earliest, latest FROM audit_spans WHERE tenant = $1
       UNION ALL
       SELECT seq, seq, at, at FROM audit_records WHERE tenant = $1 AND seq > $4 AND seq <= $5
     ) spans WHERE latest >= $2 AND earliest < $3`,
    [sql.tenant, from, to, through, records],
  );
  return stretch ?? { first: 1, last: 0 };
}

async function indexedThrough(sql: Sql): Promise<number> {
  const [span] = await sql.query<{ lastSeq: number }>(
    'SELECT last_seq FROM audit_spans WHERE tenant = $1 ORDER BY first_seq DESC LIMIT 1',
    [sql.tenant],
  );
  return span?.lastSeq ?? 0;
}

async function indexNextBatch(sql: Sql): Promise<void> {
  await lockUntilCommit(sql, `bx audit index ${sql.tenant}`);
  // A plan made while the log was short would otherwise go on scanning all of it.
  await sql.query('SET LOCAL enable_seqscan = off');
  const after = await indexedThrough(sql);
  const rows = await recordsAfter(sql, after);
  await insertMentions(sql, rows);
  await sql.query(
    `INSERT INTO audit_spans AS s (tenant, format, first_seq, last_seq, earliest, latest)
     SELECT $1, ${FORMAT}, seq - seq % ${SPAN_RECORDS}, max(seq), min(at), max(at)
     FROM audit_records WHERE tenant = $1 AND seq > $2 AND seq <= $3 GROUP BY 3
     ON CONFLICT (tenant, first_seq) DO UPDATE SET last_seq = excluded.last_seq,
       earliest = least(s.earliest, excluded.earliest), latest = greatest(s.latest, excluded.latest)`,
    [sql.tenant, after, rows.at(-1)?.seq ?? after],
  );
}

async function insertMentions(sql: Sql, rows: Row[]): Promise<void> {
  const ids = new BusinessIds(await keyNamesOf(sql));
  const sent = await sentAmong(sql, rows);
  const hashOf = termHasher(sql);
  // Sorted, so that a dump does not tell which hash came from which field.
  const hashed = (terms: string[]): string[] => [...new Set(terms)].map(hashOf).sort();

  const mentions = [];
  let turnAt = performance.now();
  for (const row of rows) {
    if (performance.now() - turnAt > TURN_MS)
      turnAt = await nextTurn().then(() => performance.now());
    const body = openPayload(sql, row)?.body;
    if (!body) continue;
    const [detail, payload] = [
      asObject(parseStored(row.detail)),
      asObject(parsePayload(row.kind, body)),
    ];
    const record = { ...row, detail, payload, wasSent: sent.has(row.callId) };
    const { terms, leads } = mentionOf(record, ids);
    if (terms.length === 0) continue;
    const chunkOf = row.kind === 'call.chunk' ? row.callId : null;
    mentions.push({ seq: row.seq, chunkOf, terms: hashed(terms), leads: hashed(leads) });
  }
  await sql.query(
    `INSERT INTO audit_mentions (tenant, seq, chunk_of, terms, leads)
     SELECT $1, * FROM json_to_recordset($2)
       AS m (seq bigint, "chunkOf" uuid, terms bigint[], leads bigint[])`,
    [sql.tenant, JSON.stringify(mentions)],
  );
}

/** Those of the records' calls that have an intent. */
async function sentAmong(sql: Sql, rows: Row[]): Promise<Set<string | null>> {
  const sent = await sql.query<{ callId: string }>(
    `SELECT call_id FROM audit_records WHERE call_id = ANY ($1)
     GROUP BY call_id HAVING bool_or(kind = 'call.intent')`,
    [rows.flatMap(({ callId }) => callId ?? [])],
  );
  return new Set(sent.map(({ callId }) => callId));
}

function asObject(value: Json): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** Only the kinds that are indexed come with their payload. */
function recordsAfter(sql: Sql, seq: number): Promise<Row[]> {
  return sql.query(
    `SELECT * FROM (
       SELECT *, sum(bytes) FILTER (WHERE sealed_body IS NOT NULL) OVER (
         ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
       ) AS bytes_before
       FROM (
         SELECT r.seq, r.kind, r.cell_id, r.call_id, r.operation, r.detail, r.payload_hash, p.bytes,
           CASE WHEN r.kind = ANY ($3) THEN p.sealed_body END AS sealed_body
         FROM audit_records r ${WITH_PAYLOAD}
         WHERE r.tenant = $1 AND r.seq > $2 ORDER BY r.seq LIMIT ${BATCH_RECORDS}
       ) candidates
     ) batch WHERE coalesce(bytes_before, 0) < ${BATCH_BYTES} ORDER BY seq`,
    [sql.tenant, seq, INDEXED_KINDS],
  );
}
