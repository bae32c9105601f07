import { BxError } from '@bx/errors';
import { cellClaims, type Database } from '@bx/store';

/** Refusals past the budget are audited too, so code that ignores them is finally cut off. */
const REFUSALS_PAST_BUDGET = 100;

export interface CellIdentity extends cellClaims.RunningCell {
  tenant: string;
  cellId: string;
}

/** The proxy's view of one running cell. The worker opens it; nothing in it comes from the code. */
export class CellScope {
  /** Operations whose writes went out, in order. */
  readonly sentWrites: string[] = [];
  private calls = 0;
  private identity: Promise<CellIdentity> | undefined;
  private readonly pending = new Set<Promise<unknown>>();
  private waitingSince = 0;
  private waitedBefore = 0;

  constructor(
    private readonly db: Database,
    private readonly tenant: string,
    private readonly cellId: string,
  ) {}

  /** Time with at least one call pending, which does not count against the cell. */
  get waitedMs(): number {
    return this.waitedBefore + (this.pending.size > 0 ? performance.now() - this.waitingSince : 0);
  }

  /** Read on first use, so a cell that makes no call costs no query. */
  identify(): Promise<CellIdentity> {
    return (this.identity ??= this.readIdentity().catch((error: unknown) => {
      this.identity = undefined;
      throw error;
    }));
  }

  isCutOff(maxCalls: number): boolean {
    return this.calls >= maxCalls + REFUSALS_PAST_BUDGET;
  }

  spendCall(maxCalls: number): void {
    if (++this.calls > maxCalls) throw callLimit(maxCalls);
  }

  async track<T>(call: Promise<T>): Promise<T> {
    if (this.pending.size === 0) this.waitingSince = performance.now();
    this.pending.add(call);
    try {
      return await call;
    } finally {
      if (this.pending.size === 1) this.waitedBefore = this.waitedMs;
      this.pending.delete(call);
    }
  }

  /** Resolves when every call has its final audit record. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.pending);
  }

  private async readIdentity(): Promise<CellIdentity> {
    const { tenant, cellId } = this;
    const cell = await cellClaims.identify(this.db.tenant(tenant), cellId);
    if (cell) return { ...cell, tenant, cellId };
    throw new BxError('denied', 'This cell is not running here.');
  }
}

export function callLimit(maxCalls: number): BxError {
  const message = `A cell may make ${maxCalls} calls. Fetch one list, not one record at a time.`;
  return new BxError('call_limit', message);
}
