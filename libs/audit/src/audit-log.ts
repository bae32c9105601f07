import { BxError, messageOf, stringify } from '@bx/contract';
import { type cellClaims, finishedReads } from '@bx/journal';
import { Batches, binaryArray, type Database, freshBytes, type Sql } from '@bx/runtime';
import type { AuditEntry, AuditScope } from './audit-entry.js';
import { FORMAT, type Header, headerDigest, payloadHash } from './chain-format.js';
import { SALT_BYTES, sealPayload } from './payloads.js';

const MAX_BATCH_RECORDS = 256;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;

/** Hears of what the log does, for metrics. */
export interface AuditWatcher {
  recorded(tenant: string, entry: AuditEntry): void;
  committed(seconds: number): void;
  failed(): void;
}

/** What became of a read's record. If its caller's identity is `outdated`, nothing was stored. */
type Fate = 'recorded' | 'journalled' | 'outdated';

interface Pending {
  entry: AuditEntry;
  header: Header;
  sealedBody: Buffer;
  /** The size of its JSON. */
  bytes: number;
  read?: finishedReads.FinishedRead;
}

/** Appends to each tenant's chain. Records that arrive during one commit share the next. */
export class AuditLog {
  private readonly batches: Batches<Pending, Fate>;

  constructor(
    private readonly db: Database,
    private readonly watcher?: AuditWatcher,
  ) {
    this.batches = new Batches((tenant, batch) => this.commit(db.tenant(tenant), batch), batchSize);
  }

  /** Resolves once the record is committed. If it rejects, the act must not go ahead. */
  async append(scope: AuditScope, entry: AuditEntry): Promise<void> {
    await this.batches.add(scope.tenant, prepare(this.db.tenant(scope.tenant), scope, entry));
  }

  /** Also journals a read in the same commit, if that can be done. */
  appendWithRead(
    scope: AuditScope,
    entry: AuditEntry,
    read: finishedReads.FinishedRead,
  ): Promise<Fate> {
    return this.batches.add(scope.tenant, {
      ...prepare(this.db.tenant(scope.tenant), scope, entry),
      read,
    });
  }

  /** Appends inside the caller's transaction, so that an act and its record are one commit. */
  async appendWithin(sql: Sql, scope: AuditScope, entry: AuditEntry): Promise<void> {
    await this.commit(sql, [prepare(sql, scope, entry)]);
  }

  /** The same with no transaction to begin and end: the act and its record are one statement. */
  async appendWithAct(scope: AuditScope, entry: AuditEntry, act: cellClaims.Act): Promise<void> {
    const sql = this.db.tenant(scope.tenant);
    await this.commit(sql, [prepare(sql, scope, entry)], act);
  }

  private async commit(sql: Sql, batch: Pending[], act?: cellClaims.Act): Promise<Fate[]> {
    const startedAt = performance.now();
    const { journalled, outdated } = await insert(sql, batch, act).catch((cause: unknown) => {
      this.watcher?.failed();
      const message = `The audit record could not be written. ${messageOf(cause)}`;
      throw new BxError('audit_unavailable', message, { cause });
    });
    const isAmong = (ids: string[], { read }: Pending): boolean => !!read && ids.includes(read.id);
    if (outdated.length > 0) {
      const others = batch.filter((one) => !isAmong(outdated, one));
      const fates = others.length > 0 ? await this.commit(sql, others) : [];
      return batch.map((one) => fates[others.indexOf(one)] ?? 'outdated');
    }
    this.watcher?.committed((performance.now() - startedAt) / 1000);
    for (const { entry } of batch) this.watcher?.recorded(sql.tenant, entry);
    return batch.map((one) => (isAmong(journalled, one) ? 'journalled' : 'recorded'));
  }
}

function prepare(sql: Sql, scope: AuditScope, entry: AuditEntry): Pending {
  const salt = freshBytes(SALT_BYTES);
  const body = Buffer.from(stringify(entry.payload ?? null));
  const hash = payloadHash(salt, body);
  const sealedBody = sealPayload(sql, hash, { salt, body });
  return { entry, header: toHeader(scope, entry, hash), sealedBody, bytes: body.length };
}

type ReadIds = Record<'journalled' | 'outdated', string[]>;

/** Stores nothing if any of the reads is outdated. Rows are locked before the chain, as everywhere else. */
async function insert(sql: Sql, batch: Pending[], act?: cellClaims.Act): Promise<ReadIds> {
  const rows = batch.map(({ header }) => ({
    ...header,
    payload_hash: `\\x${header.payload_hash}`,
  }));
  const records = [
    JSON.stringify(rows),
    binaryArray(batch.map(({ header }) => headerDigest(header))),
    batch.map(({ bytes }) => bytes),
    binaryArray(batch.map(({ sealedBody }) => sealedBody)),
  ];
  const reads = batch.flatMap(({ read }) => read ?? []);
  if (reads.length === 0) {
    const text = act
      ? `WITH ${act.clauses} SELECT ${appendAfter(act.values.length)} FROM done`
      : `SELECT ${appendAfter(0)}`;
    await sql.query(text, [...(act?.values ?? []), ...records]);
    return { journalled: [], outdated: [] };
  }

  const [ids] = await sql.query<ReadIds>(
    `WITH ${finishedReads.CLAUSES}
     SELECT journalled, ARRAY(SELECT id FROM outdated) AS outdated,
       (SELECT ${appendAfter(0)} WHERE NOT EXISTS (SELECT FROM outdated)) AS appended
     FROM (SELECT coalesce(array_agg(id), '{}') AS journalled FROM journalled) stored`,
    [...records, ...finishedReads.valuesOf(sql, reads)],
  );
  return ids as ReadIds;
}

/** Its four parameters follow this many others. */
function appendAfter(parameters: number): string {
  return `append_sealed_audit(${[1, 2, 3, 4].map((place) => `$${parameters + place}`).join()})`;
}

function batchSize(waiting: Pending[]): number {
  let bytes = 0;
  const firstLeft = waiting.findIndex(({ sealedBody, read }, index) => {
    bytes += sealedBody.length + (read?.sealedOutcome.length ?? 0);
    return index > 0 && (index >= MAX_BATCH_RECORDS || bytes > MAX_BATCH_BYTES);
  });
  return firstLeft === -1 ? waiting.length : firstLeft;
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
    detail: JSON.stringify({ ...entry.detail, onBehalfOf: scope.onBehalfOf ?? undefined }),
    payload_hash: payloadDigest.toString('hex'),
  };
}
