import type { Limits } from '@bx/config';
import { BxError } from '@bx/contract';
import { history, outputDigest, type SealedFiles, type Snapshots, snapshots } from '@bx/journal';
import type { Database, ProxyControl } from '@bx/runtime';
import type { LostValue } from '../sandbox.js';
import type { SessionSandbox } from '../session-sandbox.js';
import type { HostedSession } from './hosted-session.js';
import { Interrupted, type ProxiedRun, runWithProxy } from './proxied-run.js';

export const SNAPSHOT_TIMEOUT_MS = 60_000;
/** A replay may meet a colder cache or a busier host than the original did. */
const REPLAY_TIME_FACTOR = 3;
const MAX_NAMED = 20;

export type Run = Omit<ProxiedRun, 'cell'>;

/** The session could be rebuilt only as far as `stateId`. */
export class HistoryDiverged extends BxError {
  constructor(
    readonly stateId: string | null,
    { cells }: history.History,
    failed: history.PastCell,
  ) {
    const lost = cells.map(({ number }) => number).join(', ');
    const state = stateId ? 'back at its last snapshot' : 'empty';
    super(
      'replay_diverged',
      `This cell was stopped. Restoring the session, cell ${failed.number} did not give its original output, so the session is ${state}, without the work of these cells: ${lost}.`,
    );
  }
}

/** Rebuilds a session's state in a new sandbox, from a snapshot and a replay of the cells since. */
export class Restorer {
  constructor(
    private readonly db: Database,
    private readonly snapshots: Snapshots,
    private readonly files: SealedFiles,
    private readonly enginePattern: string,
    private readonly proxy: ProxyControl,
    private readonly replaceSandbox: (
      session: HostedSession,
      limits: Limits,
    ) => Promise<SessionSandbox>,
  ) {}

  async restore(session: HostedSession, stateId: string, run: Run): Promise<SessionSandbox> {
    const sql = this.db.tenant(session.tenant);
    const past = await history.leadingTo(sql, stateId, this.enginePattern);
    const { snapshot } = past;
    let loaded = snapshot && (await this.load(session, snapshot, run.limits));
    if (!snapshot || !loaded) return this.fromScratch(session, stateId, run);

    // Code that ran after the snapshot, in the same sandbox, may have used what it lacks.
    const { attempt, rehearses } = run.binding;
    const ranOnLiveState =
      !snapshot.pinned && (past.cells.length > 0 || attempt > 1 || !!rehearses);
    const mayTryReplay = ranOnLiveState && loaded.lost.length === 0;
    if (ranOnLiveState && loaded.lost.length > 0) {
      const whole = await this.replayAll(session, stateId, run);
      if (whole) return whole;
      loaded = await this.load(session, snapshot, run.limits);
      if (!loaded) return this.fromScratch(session, stateId, run);
    }
    if (loaded.lost.length > 0 && !rehearses) {
      await snapshots.pin(sql, snapshot.id);
      session.notices.push(describeLoss(loaded.lost));
    }

    session.mayBeInexact = mayTryReplay;
    try {
      return await this.replay(loaded.sandbox, past, run);
    } catch (error) {
      const isWorthTrying = error instanceof HistoryDiverged && mayTryReplay;
      const whole = isWorthTrying && (await this.replayAll(session, stateId, run));
      if (whole) return whole;
      throw error;
    }
  }

  /** Uses no snapshot, and so loses nothing. Resolves to nothing if a cell diverges. */
  replayAll(
    session: HostedSession,
    stateId: string,
    run: Run,
  ): Promise<SessionSandbox | undefined> {
    return this.fromScratch(session, stateId, run).catch((error: unknown) => {
      if (error instanceof HistoryDiverged) return undefined;
      throw error;
    });
  }

  private async fromScratch(
    session: HostedSession,
    stateId: string,
    run: Run,
  ): Promise<SessionSandbox> {
    const sandbox = await this.replaceSandbox(session, run.limits);
    const past = await history.leadingTo(this.db.tenant(session.tenant), stateId);
    return this.replay(sandbox, past, run);
  }

  /** Nothing if the snapshot cannot be read. */
  private async load(
    session: HostedSession,
    snapshot: snapshots.SnapshotRow,
    limits: Limits,
  ): Promise<{ sandbox: SessionSandbox; lost: LostValue[] } | undefined> {
    const sandbox = await this.replaceSandbox(session, limits);
    const chunks = this.snapshots.read(session.tenant, snapshot);
    const restored = await sandbox
      .restore(snapshot.engine, { chunks, timeoutMs: SNAPSHOT_TIMEOUT_MS })
      .catch((error: unknown) => {
        if (!(error instanceof BxError) || error.code !== 'data_damaged') throw error;
        return { ok: false, message: error.message } as const;
      });
    if (restored.ok) return { sandbox, lost: restored.lost };
    session.notices.push(
      `The session's snapshot could not be read, so its cells were replayed. ${restored.message}`,
    );
    return undefined;
  }

  private async replay(
    sandbox: SessionSandbox,
    past: history.History,
    run: Run,
  ): Promise<SessionSandbox> {
    for (const cell of past.cells) {
      if (!(await this.replays(sandbox, cell, run)))
        throw new HistoryDiverged(past.snapshot?.cellId ?? null, past, cell);
    }
    return sandbox;
  }

  private async replays(
    sandbox: SessionSandbox,
    cell: history.PastCell,
    { binding, limits, place, signal }: Run,
  ): Promise<boolean> {
    const inputs = await this.files.uploads(binding.tenant, cell.fileIds);
    try {
      const execution = await runWithProxy(this.proxy, sandbox, {
        binding: { ...binding, replayOf: cell.id },
        cell: { ...cell, inputs, clock: cell.clock ?? undefined },
        limits,
        place,
        timeFactor: REPLAY_TIME_FACTOR,
        signal,
      });
      if (signal.aborted) throw new Interrupted('retry');
      return sandbox.alive && outputDigest(execution).equals(cell.outputSha256);
    } catch (error) {
      if (error instanceof Interrupted && error.reason === 'diverged') return false;
      throw error;
    }
  }
}

function describeLoss(lost: LostValue[]): string {
  const named = lost.slice(0, MAX_NAMED).map(({ name, reason }) => `${name} (${reason})`);
  const others = lost.slice(MAX_NAMED).map(({ name }) => name);
  return `The session was restored without what cannot be saved: ${[...named, ...others].join(', ')}.`;
}
