import { randomBytes } from 'node:crypto';
import { BxError, messageOf } from '@bx/errors';
import { stringify } from '@bx/json';
import type { Database, Sql } from '@bx/store';
import type { AuditEntry, AuditScope } from './audit-entry.js';
import { FORMAT, type Header, headerDigest, payloadHash } from './chain-format.js';

const MAX_BATCH_RECORDS = 256;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;
const BYTEA_OID = 17;

/** Hears of what the log does, for metrics. */
export interface AuditWatcher {
  recorded(tenant: string, entry: AuditEntry): void;
  committed(seconds: number): void;
  failed(): void;
}

interface Pending {
  entry: AuditEntry;
  header: Header;
  salt: Buffer;
  body: Buffer;
  committed: PromiseWithResolvers<void>;
}

/** Appends to each tenant's chain. Records that arrive during one commit share the next. */
export class AuditLog {
  private readonly queues = new Map<string, Pending[]>();

  constructor(
    private readonly db: Database,
    private readonly watcher?: AuditWatcher,
  ) {}

  /** Resolves once the record is committed. If it rejects, the act must not go ahead. */
  append(scope: AuditScope, entry: AuditEntry): Promise<void> {
    const pending = prepare(scope, entry);
    const queue = this.queues.get(scope.tenant);
    if (queue) queue.push(pending);
    else void this.drain(scope.tenant, [pending]);
    return pending.committed.promise;
  }

  /** Appends inside the caller's transaction, so that an act and its record are one commit. */
  appendWithin(sql: Sql, scope: AuditScope, entry: AuditEntry): Promise<void> {
    return this.commit(sql, [prepare(scope, entry)]);
  }

  private async commit(sql: Sql, batch: Pending[]): Promise<void> {
    const startedAt = performance.now();
    await insert(sql, batch).catch((error: unknown) => {
      this.watcher?.failed();
      throw error;
    });
    this.watcher?.committed((performance.now() - startedAt) / 1000);
    for (const { entry } of batch) this.watcher?.recorded(sql.tenant, entry);
  }

  private async drain(tenant: string, queue: Pending[]): Promise<void> {
    this.queues.set(tenant, queue);
    // Records appended in the same tick join the first commit.
    await Promise.resolve();
    while (queue.length > 0) {
      const batch = takeBatch(queue);
      try {
        await this.commit(this.db.tenant(tenant), batch);
        for (const { committed } of batch) committed.resolve();
      } catch (error) {
        for (const { committed } of batch) committed.reject(error);
      }
    }
    this.queues.delete(tenant);
  }
}

function prepare(scope: AuditScope, entry: AuditEntry): Pending {
  const salt = randomBytes(16);
  const body = Buffer.from(stringify(entry.payload ?? null));
  const header = toHeader(scope, entry, payloadHash(salt, body));
  return { entry, header, salt, body, committed: Promise.withResolvers() };
}

async function insert(sql: Sql, batch: Pending[]): Promise<void> {
  const rows = batch.map(({ header }) => ({
    ...header,
    payload_hash: `\\x${header.payload_hash}`,
  }));
  try {
    await sql.query('SELECT append_audit($1, $2, $3, $4)', [
      JSON.stringify(rows),
      batch.map(({ header }) => headerDigest(header)),
      batch.map(({ salt }) => salt),
      binaryArray(batch.map(({ body }) => body)),
    ]);
  } catch (cause) {
    const message = `The audit record could not be written. ${messageOf(cause)}`;
    throw new BxError('audit_unavailable', message, { cause });
  }
}

function takeBatch(queue: Pending[]): Pending[] {
  let bytes = 0;
  const firstLeft = queue.findIndex(({ body }, index) => {
    bytes += body.length;
    return index > 0 && (index >= MAX_BATCH_RECORDS || bytes > MAX_BATCH_BYTES);
  });
  return queue.splice(0, firstLeft === -1 ? queue.length : firstLeft);
}

function toHeader(scope: AuditScope, entry: AuditEntry, payloadDigest: Buffer): Header {
  return {
    format: FORMAT,
    tenant: scope.tenant,
    at: new Date().toISOString(),
    kind: entry.kind,
    subject: scope.subject,
    agent: scope.agent ?? null,
    // Postgres gives ids back in lower case, and the hash must match what it gives back.
    session_id: scope.sessionId?.toLowerCase() ?? null,
    run_id: scope.runId?.toLowerCase() ?? null,
    cell_id: scope.cellId?.toLowerCase() ?? null,
    call_id: scope.callId?.toLowerCase() ?? null,
    // Code can name any operation it likes, and one unstorable name must not fail a whole batch.
    operation: entry.operation?.replace(/[\0\p{Cs}]/gu, '\uFFFD') ?? null,
    outcome: entry.outcome ?? null,
    detail: JSON.stringify(entry.detail ?? {}),
    payload_hash: payloadDigest.toString('hex'),
  };
}

/** Postgres's binary form of bytea[]. The driver would send the text form, at twice the size. */
function binaryArray(items: Buffer[]): Buffer {
  const int32s = (...values: number[]): Buffer =>
    Buffer.from(Int32Array.from(values).buffer).swap32();
  const [dimensions, hasNulls, lowerBound] = [1, 0, 1];
  return Buffer.concat([
    int32s(dimensions, hasNulls, BYTEA_OID, items.length, lowerBound),
    ...items.flatMap((item) => [int32s(item.length), item]),
  ]);
}
