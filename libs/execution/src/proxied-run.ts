import { setTimeout as sleep } from 'node:timers/promises';
import { type Limits, limitsFor } from '@bx/config';
import type { CellBinding, Interruption, ProxyControl } from '@bx/rpc';
import type { Execution, ExecutionRequest, SessionSandbox } from '@bx/sandbox';

/** Long enough for a proxy to restart. */
const PROXY_PATIENCE_MS = 10_000;
const PROXY_RETRY_MS = 200;

/** This attempt is over without a result. Its sandbox holds half a cell, and must go. */
export class Interrupted extends Error {
  constructor(readonly reason: Interruption) {
    super(`The cell was interrupted: ${reason}`);
  }
}

export interface ProxiedRun {
  binding: Omit<CellBinding, 'socketPath'>;
  cell: Pick<ExecutionRequest, 'code' | 'number' | 'seed' | 'clock' | 'inputs' | 'onOutput'> & {
    language: string;
  };
  limits: Limits;
  /** Multiplies the cell's own time. */
  timeFactor?: number;
  signal: AbortSignal;
}

/** Runs code with the proxy serving its socket. Throws Interrupted if the proxy says so, or dies. */
export async function runWithProxy(
  proxy: ProxyControl,
  sandbox: SessionSandbox,
  run: ProxiedRun,
): Promise<Execution> {
  const { language } = run.cell;
  const socketPath = await sandbox.socketPathFor(language);
  await begin(proxy, { ...run.binding, socketPath }, run.signal);
  const interrupt = new AbortController();
  const interruption = proxy.interruptionOf(socketPath).catch((): Interruption => 'retry');
  void interruption.then((reason) => reason && interrupt.abort());

  const execution = await sandbox.run({
    ...run.cell,
    timeoutMs: limitsFor(run.limits, language).timeoutMs * (run.timeFactor ?? 1),
    wallTimeMs: run.limits.wallTimeMs,
    waitedMs: () => proxy.waitedMs(socketPath),
    signal: AbortSignal.any([run.signal, interrupt.signal]),
  });
  const end = await proxy.endCell(socketPath).catch(() => undefined);

  if (!end) throw new Interrupted('retry');
  const reason = await interruption;
  if (reason) throw new Interrupted(reason);
  // A cell that was killed had no chance to reach its journalled writes.
  if (end.missedWrites && sandbox.alive) throw new Interrupted('diverged');
  return { ...execution, facts: [...end.facts, ...(execution.facts ?? [])] };
}

async function begin(
  proxy: ProxyControl,
  binding: CellBinding,
  signal: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + PROXY_PATIENCE_MS;
  for (;;) {
    try {
      return await proxy.beginCell(binding);
    } catch (error) {
      if (signal.aborted) throw new Interrupted('retry');
      if (performance.now() > deadline) throw error;
      await sleep(PROXY_RETRY_MS);
    }
  }
}
