import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentConfig, DEFAULT_IMPORTS } from '@bx/config';
import { BxError, type Failure } from '@bx/contract';
import { type cellClaims, outputDigest } from '@bx/journal';
import { isOutage, type LiveConfig, loggable, type Logger, type ProxyControl } from '@bx/runtime';
import type { SandboxDriver } from '../sandbox.js';
import type { SessionSandbox } from '../session-sandbox.js';
import type { CellLedger, Outcome } from './cell-ledger.js';
import type { CellPlace } from './cell-place.js';
import type { HostedSession } from './hosted-session.js';
import { OutputRelay } from './output-relay.js';
import { Interrupted, runWithProxy } from './proxied-run.js';
import type { Rehearser } from './rehearser.js';
import { HistoryDiverged, type Run } from './restorer.js';
import type { SessionState } from './session-state.js';

const MAX_INTERRUPTIONS = 25;
const RETRY_DELAY_MS = 250;
/** What replaying a cell costs beyond its own time. */
const REPLAY_OVERHEAD_MS = 20;

const CANCELLED = { code: 'cancelled', message: 'The cell was cancelled.' };
const DIVERGED = {
  code: 'replay_diverged',
  message:
    'Resumed after a pause or a crash, the cell did not print the same output and make the same writes as before, so nothing new was sent. The session is as the previous cell left it.',
};

type Cell = cellClaims.ClaimedCell;

/** One attempt at a cell: record it, scan it, restore its session, run it, store its result. */
export class CellRunner {
  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly driver: SandboxDriver,
    private readonly proxy: ProxyControl,
    private readonly state: SessionState,
    private readonly ledger: CellLedger,
    private readonly rehearser: Rehearser,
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
    const outcome = await this.attempt(session, cell, { place, signal, isDisplaced })
      .catch((error: unknown) => this.recover(cell, error))
      .finally(stop.close);
    if (!session.stateId) await this.state.dropSandbox(session);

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

  private async attempt(
    session: HostedSession,
    cell: Cell,
    control: Pick<Run, 'place' | 'signal'> & { isDisplaced: () => boolean },
  ): Promise<Outcome> {
    const { tenant } = session;
    if (cell.mustStop) return notRun(cell.headCellId, CANCELLED);
    if (cell.interruptions > MAX_INTERRUPTIONS) {
      throw new BxError(
        'worker_lost',
        `The cell was interrupted ${MAX_INTERRUPTIONS} times, and was given up.`,
      );
    }
    const agent = this.agentOf(session, cell);
    const [, refusal] = await Promise.all([
      this.ledger.start(tenant, cell),
      this.scan(session, cell, agent),
    ]);
    if (refusal) return notRun(cell.headCellId, refusal);

    const { limits } = agent;
    const isFresh =
      agent.state === 'call' || (agent.state === 'turn' && cell.headRunId !== cell.runId);
    const parentId = isFresh ? null : cell.headCellId;
    const run = { binding: { tenant, cellId: cell.id, attempt: cell.attempt }, limits, ...control };
    const wasRestored = !!parentId && !(session.sandbox?.alive && session.stateId === parentId);
    const sandbox = await this.state.sandboxAt(session, parentId, run);
    if (wasRestored) await this.ledger.restored(tenant, cell);

    const execution = await this.state.runFaithfully(session, sandbox, parentId, run, (restored) =>
      this.execute(session, restored, cell, { ...run, state: agent.state, parentId }),
    );
    return { ...execution, parentId };
  }

  private async execute(
    session: HostedSession,
    sandbox: SessionSandbox,
    cell: Cell,
    run: Run & Pick<AgentConfig, 'state'> & Pick<Outcome, 'parentId'>,
  ): Promise<Omit<Outcome, 'parentId'>> {
    const { tenant } = session;
    const { clock, inputs } = await this.ledger.startingPoint(tenant, cell);
    const relay = new OutputRelay((added, all) => this.ledger.progress(tenant, cell, added, all));
    const startedAt = run.place.now();
    session.stateId = undefined;
    const execution = await runWithProxy(this.proxy, sandbox, {
      ...run,
      cell: { ...cell, clock, inputs, onOutput: relay.write },
      rehearse: this.rehearser.of(session, run.parentId, { ...run, cell: { ...cell, inputs } }),
    }).finally(() => relay.close());
    if (!sandbox.alive) return { execution };

    if (run.state !== 'call') {
      const ms = (session.unsaved?.ms ?? 0) + run.place.now() - startedAt + REPLAY_OVERHEAD_MS;
      session.unsaved = { ms, maxSnapshotMb: run.limits.maxSnapshotMb };
      session.stateId = cell.id;
    }
    return { execution, kept: { outputSha256: outputDigest(execution), clock: execution.clock } };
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

  private async scan(
    { tenant }: HostedSession,
    { code, language }: Cell,
    { scanner }: AgentConfig,
  ): Promise<Failure | undefined> {
    if (!scanner.enabled) return undefined;
    const imports = [...DEFAULT_IMPORTS, ...this.driver.libraries, ...scanner.imports].filter(
      (name) => !scanner.denyImports.includes(name),
    );
    return this.driver.scan(tenant, code, { language, imports, allow: scanner.allow });
  }

  private agentOf({ tenant }: HostedSession, { agent }: Cell): AgentConfig {
    const found = this.config.tenant(tenant)?.agents.get(agent);
    if (found) return found;
    throw new BxError('unknown_agent', `The worker's config has no agent "${agent}".`);
  }
}

function notRun(parentId: string | null, error: Failure): Outcome {
  return { parentId, execution: { stdout: '', stderr: '', value: null, artifacts: [], error } };
}
