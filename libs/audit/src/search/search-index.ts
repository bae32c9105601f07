import type { Database, Sql } from '@bx/runtime';
import { openPayload, type StoredPayload } from '../payloads.js';
import { parseStored, WITH_PAYLOAD } from '../stored-records.js';
import { businessIdsIn } from './business-ids.js';
import type { Period, Stretch } from './filter.js';

const SPAN_RECORDS = 2048;
const BATCH_RECORDS = 1024;
/** Parsing holds up the event loop, so a batch is small. */
const BATCH_BYTES = 1024 * 1024;
const FOREIGN_KEY_VIOLATION = '23503';

interface Row extends StoredPayload {
  seq: number;
  chunkOf: string | null;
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
  await sql.query(`SELECT pg_advisory_xact_lock(hashtextextended('bx audit index ' || $1, 0))`, [
    sql.tenant,
  ]);
  const after = await indexedThrough(sql);
  const rows = await callPayloadsAfter(sql, after);

  const mentions = rows
    .map(({ seq, chunkOf, ...stored }) => {
      const body = openPayload(sql, stored)?.body;
      return { seq, chunkOf, ids: body ? businessIdsIn(parseStored(body.toString())) : [] };
    })
    .filter(({ ids }) => ids.length > 0);
  await sql.query(
    `INSERT INTO audit_mentions (tenant, seq, chunk_of, ids)
     SELECT $1, seq, "chunkOf", ARRAY(SELECT business_id_hash($1, id) FROM unnest(ids) id)
     FROM json_to_recordset($2) AS m (seq bigint, "chunkOf" uuid, ids text[])`,
    [sql.tenant, JSON.stringify(mentions)],
  );
  await sql.query(
    `INSERT INTO audit_spans AS s (tenant, first_seq, last_seq, earliest, latest)
     SELECT $1, seq - seq % ${SPAN_RECORDS}, max(seq), min(at), max(at) FROM audit_records
     WHERE tenant = $1 AND seq > $2 AND seq <= $3 GROUP BY 2
     ON CONFLICT (tenant, first_seq) DO UPDATE SET last_seq = excluded.last_seq,
       earliest = least(s.earliest, excluded.earliest), latest = greatest(s.latest, excluded.latest)`,
    [sql.tenant, after, rows.at(-1)?.seq ?? after],
  );
}

function callPayloadsAfter(sql: Sql, seq: number): Promise<Row[]> {
  return sql.query(
    `SELECT seq, chunk_of, payload_hash, sealed_body FROM (
       SELECT *, sum(bytes) FILTER (WHERE sealed_body IS NOT NULL) OVER (
         ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
       ) AS bytes_before
       FROM (
         SELECT r.seq, r.payload_hash, p.bytes,
           CASE r.kind WHEN 'call.chunk' THEN r.call_id END AS chunk_of,
           CASE WHEN r.kind IN ('call', 'call.intent', 'call.chunk') THEN p.sealed_body END AS sealed_body
         FROM audit_records r ${WITH_PAYLOAD}
         WHERE r.tenant = $1 AND r.seq > $2 ORDER BY r.seq LIMIT ${BATCH_RECORDS}
       ) candidates
     ) batch WHERE coalesce(bytes_before, 0) < ${BATCH_BYTES} ORDER BY seq`,
    [sql.tenant, seq],
  );
}
