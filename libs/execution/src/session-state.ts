import type { Limits } from '@bx/config';
import { BxError } from '@bx/errors';
import { outputDigest, Snapshots } from '@bx/journal';
import type { Platform } from '@bx/platform';
import type { ProxyControl } from '@bx/rpc';
import type { Sandbox, SandboxDriver } from '@bx/sandbox';
import { history, isOutage, snapshots } from '@bx/store';
import type { HostedSession } from './hosted-session.js';
import { Interrupted, type ProxiedRun, runWithProxy } from './proxied-run.js';

const SNAPSHOT_TIMEOUT_MS = 60_000;
/** A replay may meet a colder cache or a busier host than the original did. */
const REPLAY_TIME_FACTOR = 3;
const MAX_NAMED = 20;

type Run = Omit<ProxiedRun, 'cell'>;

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
      `This cell did not run. Restoring the session, cell ${failed.number} did not give its original output, so the session is ${state}, without the work of these cells: ${lost}.`,
    );
  }
}

/** A session's state is its last snapshot plus a replay of the cells since. */
export class SessionState {
  private readonly snapshots: Snapshots;

  constructor(
    private readonly platform: Platform,
    private readonly driver: SandboxDriver,
    private readonly proxy: ProxyControl,
  ) {
    this.snapshots = new Snapshots(platform);
  }

  /** A sandbox that stands after the cell `stateId`, or a fresh one. */
  async sandboxAt(session: HostedSession, stateId: string | null, run: Run): Promise<Sandbox> {
    if (session.sandbox?.alive && session.stateId === stateId) return session.sandbox;
    if (!stateId) return this.replaceSandbox(session, run.limits);

    const sql = this.platform.db.tenant(session.tenant);
    let past = await history.leadingTo(sql, stateId, this.driver.engine);
    let sandbox = await this.replaceSandbox(session, run.limits);
    if (past.snapshot && !(await this.load(session, sandbox, past.snapshot))) {
      past = await history.leadingTo(sql, stateId);
      sandbox = await this.replaceSandbox(session, run.limits);
    }
    for (const cell of past.cells) {
      if (!(await this.replays(sandbox, cell, run))) {
        throw new HistoryDiverged(past.snapshot?.cellId ?? null, past, cell);
      }
    }
    session.stateId = stateId;
    return sandbox;
  }

  /** Takes a snapshot. Unless `always`, only if that is cheaper than the replay it would spare. */
  async save(session: HostedSession, always: boolean): Promise<void> {
    const { tenant, sandbox, stateId, fence, unsaved } = session;
    if (!sandbox?.alive || !stateId || !unsaved || fence === undefined) return;
    if (!always && unsaved.ms < (session.lastSnapshotMs ?? 0) / 2) return;

    const startedAt = performance.now();
    const owner = { sessionId: session.id, cellId: stateId, engine: this.driver.engine };
    const writer = this.snapshots.writer(tenant, owner, fence);
    const maxBytes = unsaved.maxSnapshotMb * 2 ** 20;
    const taken = await sandbox.snapshot({
      maxBytes,
      timeoutMs: SNAPSHOT_TIMEOUT_MS,
      write: writer.write,
    });
    await (taken.ok ? writer.commit() : writer.discard());
    session.unsaved = undefined;
    session.lastSnapshotMs = performance.now() - startedAt;
    if (taken.ok) return;

    const cause =
      taken.reason === 'too_large'
        ? `it is over the limit of ${unsaved.maxSnapshotMb} MB`
        : taken.message;
    session.notices = [
      `No snapshot of this session was taken: ${cause}. Restoring it will replay its cells, which is slower.`,
    ];
  }

  async dropSandbox(session: HostedSession): Promise<void> {
    const { sandbox } = session;
    session.sandbox = session.stateId = session.unsaved = undefined;
    if (!sandbox) return;
    // A proxy that is down has no socket to close.
    const closed = this.proxy.closeSocket(sandbox.socketPath).catch(() => undefined);
    await Promise.all([closed, sandbox.destroy()]);
  }

  private async replaceSandbox(session: HostedSession, limits: Limits): Promise<Sandbox> {
    await this.dropSandbox(session);
    return (session.sandbox = await this.driver.create(session.tenant, limits));
  }

  private async load(
    session: HostedSession,
    sandbox: Sandbox,
    snapshot: snapshots.SnapshotRow,
  ): Promise<boolean> {
    const chunks = this.snapshots.read(session.tenant, snapshot);
    const restored = await sandbox
      .restore({ chunks, timeoutMs: SNAPSHOT_TIMEOUT_MS })
      .catch((error: unknown) => {
        if (isOutage(error) || !(error instanceof BxError) || error.code === 'wrong_key')
          throw error;
        return { ok: false, message: error.message } as const;
      });
    if (!restored.ok) {
      session.notices.push(
        `The session's snapshot could not be read, so its cells were replayed. ${restored.message}`,
      );
      return false;
    }
    if (restored.lost.length > 0) {
      await snapshots.pin(this.platform.db.tenant(session.tenant), snapshot.id);
      const named = restored.lost
        .slice(0, MAX_NAMED)
        .map(({ name, reason }) => `${name} (${reason})`);
      session.notices.push(
        `The session was restored without what cannot be saved: ${named.join(', ')}.`,
      );
    }
    return true;
  }

  private async replays(
    sandbox: Sandbox,
    cell: history.PastCell,
    { binding, limits, signal }: Run,
  ): Promise<boolean> {
    try {
      const execution = await runWithProxy(this.proxy, sandbox, {
        binding: { ...binding, replayOf: cell.id },
        cell: { ...cell, clock: cell.clock ?? undefined },
        limits: { ...limits, timeoutMs: limits.timeoutMs * REPLAY_TIME_FACTOR },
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
