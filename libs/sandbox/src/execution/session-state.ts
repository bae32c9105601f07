import type { Limits } from '@bx/config';
import type { SealedFiles, Snapshots } from '@bx/journal';
import type { Database, ProxyControl } from '@bx/runtime';
import type { SandboxDriver } from '../sandbox.js';
import { SessionSandbox } from '../session-sandbox.js';
import { readableEngines } from '../snapshots/engines.js';
import type { HostedSession } from './hosted-session.js';
import { Interrupted } from './proxied-run.js';
import { Restorer, type Run, SNAPSHOT_TIMEOUT_MS } from './restorer.js';

/** Keeps each session's sandbox at the right state, and saves that state. */
export class SessionState {
  private readonly restorer: Restorer;

  constructor(
    db: Database,
    private readonly snapshots: Snapshots,
    files: SealedFiles,
    private readonly driver: SandboxDriver,
    private readonly proxy: ProxyControl,
  ) {
    this.restorer = new Restorer(
      db,
      snapshots,
      files,
      readableEngines(driver),
      proxy,
      (session, limits) => this.replaceSandbox(session, limits),
    );
  }

  /** A sandbox that stands after the cell `stateId`, or a fresh one. */
  async sandboxAt(
    session: HostedSession,
    stateId: string | null,
    run: Run,
  ): Promise<SessionSandbox> {
    if (session.sandbox?.alive && session.stateId === stateId) return session.sandbox;
    if (!stateId) return this.replaceSandbox(session, run.limits);

    const sandbox = await this.restorer.restore(session, stateId, run);
    session.stateId = stateId;
    return sandbox;
  }

  /**
   * A snapshot keeps values, but not a set's order or a cache. So code that diverges on a restored
   * one, having sent nothing new, is run once more on a replay of every cell.
   */
  async runFaithfully<T>(
    session: HostedSession,
    sandbox: SessionSandbox,
    stateId: string | null,
    run: Run,
    execute: (sandbox: SessionSandbox) => Promise<T>,
  ): Promise<T> {
    try {
      return await execute(sandbox);
    } catch (error) {
      const diverged = error instanceof Interrupted && error.reason === 'diverged';
      const mayRetry = diverged && stateId && session.mayBeInexact;
      const rebuilt = mayRetry && (await this.restorer.replayAll(session, stateId, run));
      if (!rebuilt) throw error;
      return execute(rebuilt);
    }
  }

  /** Takes a snapshot. Unless `always`, only if that is cheaper than the replay it would spare. */
  async save(session: HostedSession, always: boolean): Promise<void> {
    const { tenant, sandbox, stateId, fence, unsaved } = session;
    if (!sandbox?.alive || !stateId || !unsaved || fence === undefined) return;
    if (!always && unsaved.ms < (session.lastSnapshotMs ?? 0) / 2) return;

    const startedAt = performance.now();
    const owner = { sessionId: session.id, cellId: stateId, engine: sandbox.engine };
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
    session.sandbox = session.stateId = session.unsaved = session.mayBeInexact = undefined;
    if (!sandbox) return;
    // A proxy that is down has no socket to close.
    const closed = Promise.allSettled(
      sandbox.socketPaths.map((path) => this.proxy.closeSocket(path)),
    );
    await Promise.all([closed, sandbox.destroy()]);
  }

  private async replaceSandbox(session: HostedSession, limits: Limits): Promise<SessionSandbox> {
    await this.dropSandbox(session);
    return (session.sandbox = new SessionSandbox(this.driver, session.tenant, limits));
  }
}
