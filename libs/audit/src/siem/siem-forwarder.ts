import { randomUUID } from 'node:crypto';
import { backoffMs } from '@bx/contract';
import {
  attemptEach,
  type Database,
  type LiveConfig,
  loggable,
  type Logger,
  type Metrics,
} from '@bx/runtime';
import { readRecords } from '../stored-records.js';
import * as cursors from '../tables/siem-cursors.js';
import { postBatch, type Sink } from './post-batch.js';

/** Time to read a batch and to store the cursor, on top of the time to send it. */
const LEASE_MARGIN_MS = 10_000;
const BACKOFF = { firstMs: 2000, maxMs: 64_000 };
/** Payloads are business data, and erasure could not reach them in a SIEM. */
const NO_PAYLOAD = -1;

/** Sends each tenant's audit records to its sinks, in order and at least once. */
export class SiemForwarder {
  private readonly sending = new Map<string, Promise<void>>();
  private readonly shutdown = new AbortController();

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  /** Sets each sink that is behind going, without waiting for it: a slow one delays no other. */
  sweep(tenant: string): Promise<void> {
    return attemptEach(
      this.config.tenant(tenant)?.siem.keys() ?? [],
      (sink) => ({ sink }),
      async (sink) => {
        if ((await cursors.lag(this.db.tenant(tenant), sink)) > 0) this.start(tenant, sink);
      },
    );
  }

  /** Every replica keeps the gauge, whichever of them forwards. */
  async measureLag(): Promise<void> {
    const sinks = [...this.config.current.tenants].flatMap(([tenant, { siem }]) =>
      [...siem.keys()].map((sink) => ({ tenant, sink })),
    );
    const lags = new Map<(typeof sinks)[number], number>();
    try {
      await attemptEach(
        sinks,
        (labels) => labels,
        async (labels) =>
          lags.set(labels, await cursors.lag(this.db.tenant(labels.tenant), labels.sink)),
      );
    } finally {
      this.metrics.siemLag.reset();
      for (const [labels, lag] of lags) this.metrics.siemLag.set(labels, lag);
    }
  }

  async close(): Promise<void> {
    this.shutdown.abort();
    await Promise.all(this.sending.values());
  }

  private start(tenant: string, name: string): void {
    const key = `${tenant} ${name}`;
    if (this.sending.has(key)) return;
    const done = this.catchUp(tenant, name)
      .catch((error: unknown) => {
        this.log.warn({ ...loggable(error), tenant, sink: name }, 'Forwarding stopped');
      })
      .finally(() => this.sending.delete(key));
    this.sending.set(key, done);
  }

  private async catchUp(tenant: string, name: string): Promise<void> {
    while (!this.shutdown.signal.aborted) {
      const sink = this.config.tenant(tenant)?.siem.get(name);
      if (!sink || (await this.sendBatch(tenant, name, sink)) < sink.batchSize) return;
    }
  }

  /** Resolves to the number of records that the sink took. */
  private async sendBatch(tenant: string, name: string, sink: Sink): Promise<number> {
    const sql = this.db.tenant(tenant);
    const lease = { sink: name, leaseId: randomUUID() };
    const cursor = await cursors.take(sql, lease, sink.timeoutMs + LEASE_MARGIN_MS);
    if (!cursor) return 0;

    const records = await readRecords(
      sql,
      { text: 'r.seq > $2', values: [cursor.seq] },
      { limit: sink.batchSize, maxPayloadBytes: NO_PAYLOAD },
    );
    const problem =
      records.length > 0 && (await postBatch(sink, tenant, records, this.shutdown.signal));
    if (problem) {
      this.metrics.siemFailures.inc({ tenant, sink: name });
      this.log.warn(
        { tenant, sink: name, problem },
        'Audit records will be sent to the SIEM again',
      );
      await cursors.postpone(sql, lease, backoffMs(BACKOFF, cursor.failures));
      return 0;
    }
    await cursors.advance(sql, lease, records.at(-1)?.seq ?? cursor.seq);
    return records.length;
  }
}
