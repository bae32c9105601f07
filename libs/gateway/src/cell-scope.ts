import { setMaxListeners } from 'node:events';
import type { SuppliedConnector } from '@bx/connectors';
import { ABORTED, BxError } from '@bx/contract';
import type { cellClaims } from '@bx/journal';
import {
  BatchParts,
  type CellBinding,
  type Database,
  type Interruption,
  type Sql,
  type Wakeups,
} from '@bx/runtime';
import { CellFacts } from './facts/cell-facts.js';
import type { Identities } from './identities.js';
import { type Overlay, Stage, type Staged } from './rehearsal/stage.js';
import { Replay } from './replay.js';
import { Rest } from './rest.js';

/** How long a call goes on under the rights that it began with. */
export const RECHECK_MS = 250;

export interface CellIdentity extends cellClaims.RunningCell {
  tenant: string;
  cellId: string;
}

/** The proxy's view of one attempt at a cell. The worker opens it; nothing in it comes from the code. */
export class CellScope {
  readonly sql: Sql;
  readonly rest: Rest;
  readonly stage: Stage;
  /** Requests of each kind so far, refused and replayed ones included. */
  readonly counts = { calls: 0, writes: 0, lookups: 0 };
  readonly batchParts = new BatchParts();
  readonly facts = new CellFacts();
  /** Why this attempt must be abandoned. Whatever its code does after that is discarded. */
  interruption: Interruption | undefined;
  /** Its caller's own, once a request may concern them. */
  tools: SuppliedConnector | undefined;
  /** In a rehearsal or a dry run: what the writes would have done. */
  predictions: Overlay | undefined;
  /** Rises whenever a call begins or ends. */
  activity = 0;

  private readonly ending = new AbortController();
  private readonly finishing = new AbortController();
  private readonly pending = new Set<Promise<unknown>>();
  private latest: { identity: CellIdentity; at: number } | undefined;
  private replay: Promise<Replay> | undefined;
  private lastInLine: Promise<unknown> = Promise.resolve();
  private waitingSince = 0;
  private waitedBefore = 0;

  constructor(
    private readonly db: Database,
    private readonly identities: Identities,
    readonly wakeups: Wakeups,
    readonly binding: CellBinding,
    /** Set for a throwaway run, which journals nothing and sends no write. */
    readonly rehearsal?: Staged,
  ) {
    this.sql = db.tenant(binding.tenant);
    this.predictions = rehearsal?.predictions;
    this.rest = new Rest(this.ended);
    this.stage = new Stage(this.ended);
    setMaxListeners(0, this.ended, this.finished);
  }

  /** Aborts when the cell has ended or was interrupted. */
  get ended(): AbortSignal {
    return this.ending.signal;
  }

  /** Aborts when the cell has ended for good, with no further attempt to come. */
  get finished(): AbortSignal {
    return this.finishing.signal;
  }

  get openCalls(): number {
    return this.pending.size;
  }

  /** Time with at least one call pending, which does not count against the cell. */
  get waitedMs(): number {
    return this.waitedBefore + (this.pending.size > 0 ? performance.now() - this.waitingSince : 0);
  }

  /** Read afresh each time, so that a revoked key or a lost lease stops the very next call. */
  async identify(): Promise<CellIdentity> {
    const { tenant, cellId } = this.binding;
    const at = performance.now();
    const cell = await this.identities.find(tenant, this.binding);
    if (!cell) throw this.interrupt('retry');
    this.latest = { identity: { ...cell, tenant, cellId }, at };
    return this.latest.identity;
  }

  /** Spares a call its own query: whether this still holds is checked before anything is released. */
  get recentIdentity(): CellIdentity | undefined {
    const { latest } = this;
    return latest && performance.now() - latest.at < RECHECK_MS ? latest.identity : undefined;
  }

  /** A statement sent at that time has found this version of the identity to be the current one. */
  confirm(version: string, at: number): void {
    if (this.latest?.identity.version === version) this.latest.at = Math.max(this.latest.at, at);
  }

  /** What earlier attempts did, or what the past cell that is being replayed did. */
  journal(): Promise<Replay> {
    return (this.replay ??= Replay.load(this.sql, this.binding, this.ended));
  }

  /** Returns the error that unwinds the call. After the cell's own end, nothing is interrupted. */
  interrupt(reason: Interruption): BxError {
    if (!this.ended.aborted) this.interruption = reason;
    this.ending.abort();
    return cellEnded();
  }

  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.db.transaction(this.binding.tenant, work);
  }

  /** Runs after this cell's earlier exclusive work. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.lastInLine.then(work);
    this.lastInLine = result.catch(() => undefined);
    return result;
  }

  async track<T>(call: Promise<T>): Promise<T> {
    if (this.pending.size === 0) this.waitingSince = performance.now();
    this.pending.add(call);
    this.activity++;
    this.rest.stir();
    try {
      return await call;
    } finally {
      if (this.pending.size === 1) this.waitedBefore = this.waitedMs;
      this.pending.delete(call);
      this.activity++;
      this.rest.stir();
    }
  }

  /** Resolves when every write that was sent has been seen through. */
  async end(): Promise<void> {
    this.ending.abort(ABORTED);
    if (!this.interruption) this.finishing.abort(ABORTED);
    await Promise.allSettled(this.pending);
  }
}

export function cellEnded(): BxError {
  return new BxError('cell_ended', 'The cell ended during the call.');
}
