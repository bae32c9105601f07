import { type AgentConfig, limitsFor } from '@bx/config';
import { BxError, type Failure } from '@bx/contract';
import { type cellClaims, outputDigest } from '@bx/journal';
import type { ProxyControl } from '@bx/runtime';
import type { SessionSandbox } from '../session-sandbox.js';
import type { CellLedger, Outcome } from './cell-ledger.js';
import type { CellScreen } from './cell-screen.js';
import type { HostedSession } from './hosted-session.js';
import { OutputRelay } from './output-relay.js';
import { type ProxiedRun, runWithProxy } from './proxied-run.js';
import type { Rehearser } from './rehearser.js';
import type { Run } from './restorer.js';
import type { SessionState } from './session-state.js';

const MAX_INTERRUPTIONS = 25;
/** What replaying a cell costs beyond its own time. */
const REPLAY_OVERHEAD_MS = 20;

const CANCELLED = { code: 'cancelled', message: 'The cell was cancelled.' };

type Cell = cellClaims.ClaimedCell;
type Control = Pick<Run, 'place' | 'signal' | 'isDisplaced'>;

/** One attempt at a cell: record it, scan it, restore its session, and run it. */
export class CellExecutor {
  constructor(
    private readonly screen: CellScreen,
    private readonly ledger: CellLedger,
    private readonly state: SessionState,
    private readonly proxy: ProxyControl,
    private readonly rehearser: Rehearser,
  ) {}

  /** Leaves the session with no sandbox, or one whose state is known. */
  run(session: HostedSession, cell: Cell, control: Control): Promise<Outcome> {
    return this.attempt(session, cell, control).finally(async () => {
      if (!session.stateId) await this.state.dropSandbox(session);
    });
  }

  private async attempt(session: HostedSession, cell: Cell, control: Control): Promise<Outcome> {
    const { tenant } = session;
    if (cell.mustStop) return notRun(cell.headCellId, CANCELLED);
    if (cell.interruptions > MAX_INTERRUPTIONS) {
      throw new BxError(
        'worker_lost',
        `The cell was interrupted ${MAX_INTERRUPTIONS} times, and was given up.`,
      );
    }
    const agent = this.screen.agentOf(tenant, cell);
    // The cell is made ready while its record is committed, but neither runs nor ends before that.
    const recorded = this.ledger.start(tenant, cell);
    const outcome = this.prepareAndRun(session, cell, agent, { ...control, recorded });
    await Promise.allSettled([recorded, outcome]);
    await recorded;
    return outcome;
  }

  private async prepareAndRun(
    session: HostedSession,
    cell: Cell,
    agent: AgentConfig,
    { recorded, ...control }: Control & Pick<ProxiedRun, 'recorded'>,
  ): Promise<Outcome> {
    const { tenant } = session;
    const refusal = await this.screen.scan(tenant, cell, agent);
    if (refusal) return notRun(cell.headCellId, refusal);

    const { limits, languages } = agent;
    const { memoryMb } = limitsFor(limits, cell.language);
    await control.place.takeMemory(memoryMb * 2 ** 20, control.signal);
    const isFresh =
      agent.state === 'call' || (agent.state === 'turn' && cell.headRunId !== cell.runId);
    const parentId = isFresh ? null : cell.headCellId;
    const run = { binding: { tenant, cellId: cell.id, attempt: cell.attempt }, limits, ...control };
    const wasRestored = !!parentId && !(session.sandbox?.alive && session.stateId === parentId);
    if (wasRestored) await recorded;
    const sandbox = await this.state.sandboxAt(session, parentId, run);
    if (wasRestored) await this.ledger.restored(tenant, cell);

    const execution = await this.state.runFaithfully(session, sandbox, parentId, run, (restored) =>
      this.execute(
        session,
        restored,
        { ...cell, languages },
        { ...run, state: agent.state, parentId, recorded },
      ),
    );
    return { ...execution, parentId };
  }

  private async execute(
    session: HostedSession,
    sandbox: SessionSandbox,
    cell: Cell & Pick<AgentConfig, 'languages'>,
    run: Run &
      Pick<AgentConfig, 'state'> &
      Pick<Outcome, 'parentId'> &
      Pick<ProxiedRun, 'recorded'>,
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
}

export function notRun(parentId: string | null, error: Failure): Outcome {
  return { parentId, execution: { stdout: '', stderr: '', value: null, artifacts: [], error } };
}
