import { ABORTED } from '@bx/contract';
import type { Interruption, ProxyControl, RehearsalEnd, RehearsalTerms } from '@bx/runtime';
import type { Sandbox, SuspendOutcome } from '../sandbox.js';
import type { CellPlace } from './cell-place.js';

const SHORT_REHEARSAL_MS = 1000;
/** A cell that ends sooner has no news, and is spared the request for it. */
const FIRST_ASK_MS = 5;

export type Rehearse = (
  socketPath: string,
  terms: RehearsalTerms,
  stop: AbortSignal,
) => Promise<RehearsalEnd>;

/** Acts on what the proxy says of a running cell: that it rests, goes on, is to be rehearsed or is interrupted. */
export class CellFollower {
  /** Spent waiting for a turn after a rest, which is not the cell's own time. */
  queuedMs = 0;
  interruption: Interruption | undefined;
  isSuspended = false;
  private readonly interrupting = new AbortController();
  private readonly closing = new AbortController();
  private readonly firstAsk: NodeJS.Timeout;
  private isOver = false;

  constructor(
    private readonly proxy: ProxyControl,
    private readonly sandbox: Pick<Sandbox, 'socketPath' | 'suspend' | 'resume'>,
    private readonly place: CellPlace,
    private readonly rehearse?: Rehearse,
  ) {
    const follow = (): void => void this.follow().catch(() => this.interrupt('retry'));
    this.firstAsk = setTimeout(follow, FIRST_ASK_MS);
  }

  get interrupted(): AbortSignal {
    return this.interrupting.signal;
  }

  close(): void {
    this.isOver = true;
    clearTimeout(this.firstAsk);
    this.closing.abort(ABORTED);
  }

  private async follow(): Promise<void> {
    while (!this.isOver) {
      const news = await this.proxy.newsOf(this.sandbox.socketPath, this.isSuspended);
      if (this.isOver || news === 'ended') return;
      if (news === 'resting') await this.rest();
      else if (news === 'awake') await this.wake();
      else if (news === 'rehearse') await this.standAside();
      else return this.interrupt(news);
    }
  }

  /** The rehearsal runs in the cell's turn. If it is long, the cell's own clocks are stopped. */
  private async standAside(): Promise<void> {
    const { socketPath } = this.sandbox;
    const terms = await this.proxy.rehearsalTerms(socketPath);
    let suspending: Promise<SuspendOutcome> | undefined;
    const timer = setTimeout(() => void (suspending = this.sandbox.suspend()), SHORT_REHEARSAL_MS);
    const end = terms && (await this.rehearse?.(socketPath, terms, this.closing.signal));
    clearTimeout(timer);

    const outcome = await suspending;
    if (outcome === 'suspended' && !this.isOver) this.sandbox.resume();
    if (outcome === 'failed') this.interrupt('retry');
    await this.proxy.endRehearsal(socketPath, end ?? { isComplete: false });
  }

  private async rest(): Promise<void> {
    const outcome = await this.sandbox.suspend();
    this.isSuspended = outcome === 'suspended';
    if (this.isSuspended) this.place.rest();
    if (outcome === 'failed') this.interrupt('parked');
  }

  private async wake(): Promise<void> {
    const startedAt = performance.now();
    await this.place.takeTurn();
    this.queuedMs += performance.now() - startedAt;
    if (this.isOver) return;
    this.isSuspended = false;
    this.sandbox.resume();
  }

  private interrupt(reason: Interruption): void {
    if (this.isOver) return;
    this.interruption = reason;
    this.isOver = true;
    this.interrupting.abort();
  }
}
