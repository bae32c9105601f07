import type { Failure } from '@bx/api';
import type { AgentConfig } from '@bx/config';
import { BxError } from '@bx/errors';
import { loggable, type Platform } from '@bx/platform';
import type { Wakeups } from '@bx/queue';
import type { ProxyControl } from '@bx/rpc';
import { DEFAULT_IMPORTS, type Execution, type Sandbox, type SandboxDriver } from '@bx/sandbox';
import type { cellClaims } from '@bx/store';
import { CellLedger, type Outcome } from './cell-ledger.js';
import type { HostedSession } from './hosted-session.js';
import { noticesFor, withContext } from './notices.js';
import { watchForStop } from './stop-watch.js';

type Cell = cellClaims.ClaimedCell;

/** One cell: record it, scan it, run it with the proxy attached, record and store its result. */
export class CellRunner {
  private readonly ledger: CellLedger;

  constructor(
    private readonly platform: Platform,
    private readonly wakeups: Wakeups,
    private readonly driver: SandboxDriver,
    private readonly proxy: ProxyControl,
  ) {
    this.ledger = new CellLedger(platform, wakeups);
  }

  async run(session: HostedSession, cell: Cell, shutdown: AbortSignal): Promise<void> {
    const startedAt = performance.now();
    const stop = watchForStop(this.platform, this.wakeups, session.tenant, cell);
    const signal = AbortSignal.any([stop.signal, shutdown]);
    const outcome = await this.attempt(session, cell, signal)
      .catch((error: unknown) => notRun(cell, this.toFailure(error)))
      .finally(stop.close);

    const { error } = outcome.execution;
    if (error?.code === 'cancelled' && shutdown.aborted) {
      outcome.execution.error = this.toFailure(shutdown.reason);
    }
    const durationMs = Math.round(performance.now() - startedAt);
    await this.ledger.finish(session.tenant, cell, { ...outcome, durationMs }, shutdown);
  }

  async dropSandbox(session: HostedSession): Promise<void> {
    const { sandbox } = session;
    if (!sandbox) return;
    session.sandbox = undefined;
    // A proxy that is down has no socket to close.
    const closed = this.proxy.closeSocket(sandbox.socketPath).catch(() => undefined);
    await Promise.all([closed, sandbox.destroy()]);
  }

  private async attempt(session: HostedSession, cell: Cell, signal: AbortSignal): Promise<Outcome> {
    const isStale = session.fence !== cell.fence;
    session.fence = cell.fence;
    if (isStale || !session.sandbox?.alive) await this.dropSandbox(session);

    const agent = this.agentOf(session, cell);
    const [, refusal] = await Promise.all([
      this.ledger.start(session.tenant, cell),
      this.scan(session, cell, agent),
    ]);
    if (refusal) return notRun(cell, refusal);

    const startsAfresh = agent.state === 'turn' && session.runId !== cell.runId;
    if (startsAfresh) await this.dropSandbox(session);
    const notices = session.sandbox || startsAfresh ? [] : noticesFor(cell.sandboxState);
    session.runId = cell.runId;
    session.sandbox ??= await this.driver.create(session.tenant, agent.limits);

    const execution = await this.execute(session.tenant, session.sandbox, cell, agent, signal);
    let sandboxState: Outcome['sandboxState'] = session.sandbox.alive ? 'live' : 'killed';
    if (agent.state === 'call') sandboxState = null;
    if (sandboxState !== 'live') await this.dropSandbox(session);
    return { execution, notices, sandboxState };
  }

  private async execute(
    tenant: string,
    sandbox: Sandbox,
    cell: Cell,
    { limits }: AgentConfig,
    signal: AbortSignal,
  ): Promise<Execution> {
    const { socketPath } = sandbox;
    await this.proxy.beginCell({ tenant, cellId: cell.id, socketPath });
    const execution = await sandbox.run({
      code: cell.code,
      number: cell.number,
      timeoutMs: limits.timeoutMs,
      wallTimeMs: limits.wallTimeMs,
      waitedMs: () => this.proxy.waitedMs(socketPath),
      signal,
    });
    // If the proxy died, the cell's calls have already failed, and the audit log has their intents.
    const writes = await this.proxy.endCell(socketPath).catch(() => []);
    return { ...execution, error: execution.error && withContext(execution.error, writes) };
  }

  private async scan(
    { tenant }: HostedSession,
    { code }: Cell,
    { scanner }: AgentConfig,
  ): Promise<Failure | undefined> {
    if (!scanner.enabled) return undefined;
    const imports = [...DEFAULT_IMPORTS, ...scanner.imports].filter(
      (name) => !scanner.denyImports.includes(name),
    );
    return this.driver.scan(tenant, code, { imports, allow: scanner.allow });
  }

  private agentOf({ tenant }: HostedSession, { agent }: Cell): AgentConfig {
    const found = this.platform.config.tenants.get(tenant)?.agents.get(agent);
    if (found) return found;
    throw new BxError('unknown_agent', `The worker's config has no agent "${agent}".`);
  }

  private toFailure(error: unknown): Failure {
    if (error instanceof BxError) return { code: error.code, message: error.message };
    this.platform.log.error(loggable(error), 'A cell failed unexpectedly');
    return { code: 'internal', message: 'The worker failed unexpectedly. Its log has the cause.' };
  }
}

function notRun({ sandboxState }: Cell, error: Failure): Outcome {
  const execution = { stdout: '', stderr: '', value: null, artifacts: [], error };
  return { execution, notices: [], sandboxState };
}
