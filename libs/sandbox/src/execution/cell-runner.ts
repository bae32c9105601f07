import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/contract';
import type { cellClaims } from '@bx/journal';
import { isOutage, loggable, type Logger } from '@bx/runtime';
import { type CellExecutor, notRun } from './cell-executor.js';
import type { CellLedger, Outcome } from './cell-ledger.js';
import type { CellPlace } from './cell-place.js';
import type { HostedSession } from './hosted-session.js';
import { Interrupted } from './proxied-run.js';
import { HistoryDiverged } from './restorer.js';

const RETRY_DELAY_MS = 250;

const DIVERGED = {
  code: 'replay_diverged',
  message:
    'Resumed after a pause or a crash, the cell did not print the same output and make the same writes as before, so nothing new was sent. The session is as the previous cell left it.',
};

type Cell = cellClaims.ClaimedCell;

/** Sees a claimed cell to its stored result, or parks it for a later attempt. */
export class CellRunner {
  constructor(
    private readonly executor: CellExecutor,
    private readonly ledger: CellLedger,
    private readonly log: Logger,
  ) {}

  /** Resolves to whether the cell has ended. If not, it is parked, to be resumed by replay. */
  async run(
    session: HostedSession,
    cell: Cell,
    place: CellPlace,
    shutdown: AbortSignal,
  ): Promise<boolean> {
    const startedAt = place.now();
    const stop = this.ledger.watchForStop(session.tenant, cell);
    // Another worker has had the session meanwhile, so what is held here cannot be trusted.
    if (session.fence !== cell.fence) session.stateId = undefined;
    session.fence = cell.fence;
    const signal = AbortSignal.any([stop.signal, place.displaced, shutdown]);
    const isDisplaced = (): boolean => signal.aborted && !stop.wasCancelled();
    const outcome = await this.executor
      .run(session, cell, { place, signal, isDisplaced })
      .catch((error: unknown) => this.recover(cell, error))
      .finally(stop.close);

    // Stopped by anything but a cancel, the cell goes on elsewhere or later.
    const wasDisplaced = outcome?.execution.error?.code === 'cancelled' && !stop.wasCancelled();
    if (!outcome || wasDisplaced) {
      await this.ledger.park(session.tenant, cell, shutdown);
      return false;
    }
    const durationMs = Math.round(place.now() - startedAt);
    await this.ledger.finish(
      session.tenant,
      cell,
      { ...outcome, durationMs, notices: session.notices.splice(0) },
      shutdown,
    );
    return true;
  }

  /** Resolves to nothing if the cell should be tried again. */
  private async recover(cell: Cell, error: unknown): Promise<Outcome | undefined> {
    if (error instanceof Interrupted && error.reason === 'diverged')
      return notRun(cell.headCellId, DIVERGED);
    if (error instanceof Interrupted && error.reason === 'parked') return undefined;
    // A cell that has begun may have written, and so may its run. Both outlast a proxy that is down.
    const mayHaveWritten = cell.attempt > 1 || !!cell.runId;
    const lostProxy =
      mayHaveWritten && error instanceof BxError && error.code === 'proxy_unavailable';
    if (error instanceof Interrupted || isOutage(error) || lostProxy)
      return sleep(RETRY_DELAY_MS, undefined);

    if (error instanceof BxError) {
      const stateId = error instanceof HistoryDiverged ? error.stateId : cell.headCellId;
      return notRun(stateId, { code: error.code, message: error.message });
    }
    this.log.error(loggable(error), 'A cell failed unexpectedly');
    return notRun(cell.headCellId, {
      code: 'internal',
      message: 'The worker failed unexpectedly. Its log has the cause.',
    });
  }
}
