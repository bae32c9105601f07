import { workers } from '@bx/journal';
import { attemptEach, type Database, type LiveConfig, type Metrics } from '@bx/runtime';
import * as usage from '../tables/usage.js';
import { refusal } from './refusal.js';

const RECOUNT_MS = 250;
const NEARLY_FULL = 0.9;
const RETRY_SECONDS = 2;

/** Keeps the platform's open work near `sandbox.maxBacklog`, with no query while it is far below. */
export class Backlog {
  /** Each tenant's open work as last counted, plus what this process has admitted since. */
  private readonly estimates = new Map<string, number>();
  private countedAt = -Infinity;
  private wasFull = false;
  private counting: Promise<void> | undefined;

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly metrics: Metrics,
  ) {}

  async admit(tenant: string): Promise<void> {
    await this.recountIfDue(tenant);
    this.refuseIfFull(tenant);
    this.estimates.set(tenant, (this.estimates.get(tenant) ?? 0) + 1);
  }

  /** Refuses as `admit` would, but takes no place. */
  async assertRoom(tenant: string): Promise<void> {
    await this.recountIfDue(tenant);
    this.refuseIfFull(tenant);
  }

  /** Reads every tenant's load, for `admit` and for the gauges. */
  count(): Promise<void> {
    return (this.counting ??= this.read().finally(() => (this.counting = undefined)));
  }

  /** For callers that one tenant's failure must not stop. The next `count` reports it. */
  countWhatCanBe(): Promise<void> {
    return this.count().catch(() => undefined);
  }

  private async recountIfDue(tenant: string): Promise<void> {
    const isStale = performance.now() - this.countedAt > RECOUNT_MS;
    // In a flood, one request waits for the recount and the rest are refused meanwhile.
    const isFlood = this.wasFull && !!this.counting;
    if (isStale && !isFlood && !this.hasRoomFor(tenant)) await this.countWhatCanBe();
  }

  private refuseIfFull(tenant: string): void {
    if (this.hasRoomFor(tenant)) return;
    throw refusal(this.metrics, tenant, 'capacity', {
      message: 'bx has all the work that it can take (sandbox.maxBacklog). Try again shortly.',
      retryAfter: RETRY_SECONDS,
    });
  }

  /** When the platform is full, only those who hold an equal share or more are turned away. */
  private hasRoomFor(tenant: string): boolean {
    const { maxBacklog } = this.config.current.sandbox;
    let [total, sharers] = [0, 1];
    for (const [name, open] of this.estimates) {
      total += open;
      if (open > 0 && name !== tenant) sharers++;
    }
    return total < maxBacklog || (this.estimates.get(tenant) ?? 0) < maxBacklog / sharers;
  }

  private async read(): Promise<void> {
    this.metrics.liveWorkers.set((await workers.listLive(this.db.shared)).length);
    const loads = new Map<string, usage.Load>();
    await attemptEach(
      this.config.current.tenants.keys(),
      (tenant) => ({ tenant }),
      async (tenant) => {
        const load = await usage.load(this.db.tenant(tenant));
        if (load) loads.set(tenant, load);
      },
    ).finally(() => this.use(loads));
  }

  private use(loads: Map<string, usage.Load>): void {
    const { openRuns, queuedCells, oldestQueued, approvals } = this.metrics;
    for (const gauge of [openRuns, queuedCells, oldestQueued, approvals]) gauge.reset();
    this.estimates.clear();
    for (const [tenant, load] of loads) {
      this.estimates.set(tenant, load.openWork);
      openRuns.set({ tenant }, load.openRuns);
      queuedCells.set({ tenant }, load.queuedCells);
      oldestQueued.set({ tenant }, load.oldestQueuedSeconds);
      approvals.set({ tenant, kind: 'write' }, load.awaitingApproval);
      approvals.set({ tenant, kind: 'in_doubt' }, load.inDoubt);
    }
    this.countedAt = performance.now();
    const total = this.estimates.values().reduce((sum, open) => sum + open, 0);
    this.wasFull = total >= this.config.current.sandbox.maxBacklog * NEARLY_FULL;
  }
}
