import { BxError, type Verification, type VerifyQuery } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { chainHash, FORMAT, type Header, headerDigest, payloadHash } from './chain-format.js';
import { LATER_ERASURES, wasErased } from './erased-payloads.js';
import { openPayload, type StoredPayload, UNOPENED } from './payloads.js';
import { WITH_PAYLOAD } from './stored-records.js';

const BATCH_RECORDS = 1000;
const BATCH_BYTES = 16 * 1024 * 1024;

interface Row extends StoredPayload {
  seq: number;
  header: Header;
  hash: Buffer;
  bytes: number | null;
  erasures: string[] | null;
}

/**
 * Recomputes a tenant's chain from its stored columns and payloads, in bounded memory. A chain that
 * was cut short or hashed anew is consistent in itself, and only a checkpoint gives it away.
 */
export async function verifyChain(
  sql: Sql,
  checkpoint: VerifyQuery = {},
  signal?: AbortSignal,
): Promise<Verification> {
  let records = 0;
  let head: Buffer = Buffer.alloc(0);
  const intact = (): Omit<Verification, 'ok'> => ({
    records,
    head: head.toString('hex') || undefined,
  });
  const broken = (reason: string): Verification => ({
    ok: false,
    ...intact(),
    firstBroken: records + 1,
    reason,
  });

  // Starting below 1 also finds a record slipped in before the first.
  for (let rows = await readAfter(sql, Number.MIN_SAFE_INTEGER); rows.length > 0;) {
    for (const row of rows) {
      const reason = findFault(sql, row, records + 1, head);
      if (reason) return broken(reason);
      if (row.seq === checkpoint.records && row.hash.toString('hex') !== checkpoint.head) {
        return broken('The chain was rewritten at or before this record: the checkpoint differs.');
      }
      records++;
      head = row.hash;
    }
    if (signal?.aborted) throw new BxError('cancelled', 'The verification was abandoned.');
    rows = await readAfter(sql, records);
  }
  if (records < (checkpoint.records ?? 0)) {
    return broken(`The chain was cut off: the checkpoint has ${checkpoint.records} records.`);
  }
  return { ok: true, ...intact() };
}

function findFault(sql: Sql, row: Row, expectedSeq: number, previous: Buffer): string | undefined {
  const { seq, header, hash, sealedBody, bytes, erasures } = row;
  if (seq !== expectedSeq) return 'The record is missing.';
  if (header.format !== FORMAT) return `The record has the unknown format ${header.format}.`;
  if (!chainHash(previous, seq, headerDigest(header)).equals(hash)) {
    return 'The record was changed or moved.';
  }
  if (!sealedBody) return wasErased(seq, erasures) ? undefined : 'The payload is missing.';
  const payload = openPayload(sql, row);
  if (!payload) return UNOPENED;
  const { salt, body } = payload;
  if (body.length !== bytes || !payloadHash(salt, body).equals(row.payloadHash)) {
    return 'The payload was changed.';
  }
  return undefined;
}

function readAfter(sql: Sql, seq: number): Promise<Row[]> {
  return sql.query(
    `SELECT seq, hash, payload_hash, sealed_body, bytes, erasures, json_build_object(
         'format', format, 'tenant', tenant, 'kind', kind, 'subject', subject, 'agent', agent,
         'at', to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
         'session_id', session_id, 'run_id', run_id, 'cell_id', cell_id, 'call_id', call_id,
         'operation', operation, 'outcome', outcome, 'detail', detail,
         'payload_hash', encode(payload_hash, 'hex')
       ) AS header
     FROM (
       SELECT r.*, p.sealed_body, p.bytes, ${LATER_ERASURES} AS erasures,
         sum(p.bytes) OVER (ORDER BY r.seq) - coalesce(p.bytes, 0) AS bytes_before
       FROM audit_records r ${WITH_PAYLOAD}
       WHERE tenant = $1 AND r.seq > $2 ORDER BY r.seq LIMIT ${BATCH_RECORDS}
     ) batch
     WHERE coalesce(bytes_before, 0) < ${BATCH_BYTES} ORDER BY seq`,
    [sql.tenant, seq],
  );
}
