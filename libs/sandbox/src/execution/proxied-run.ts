import { type Limits, limitsFor } from '@bx/config';
import { retrying } from '@bx/contract';
import type { CellBinding, Interruption, ProxyControl } from '@bx/runtime';
import type { Execution, ExecutionRequest } from '../sandbox.js';
import type { SessionSandbox } from '../session-sandbox.js';
import { CellFollower, type Rehearse } from './cell-follower.js';
import type { CellPlace } from './cell-place.js';

/** Long enough for a proxy to restart. */
const PROXY_PATIENCE_MS = 10_000;
const BACKOFF = { stepsMs: [200] };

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
  place: CellPlace;
  /** Multiplies the cell's own time. */
  timeFactor?: number;
  signal: AbortSignal;
  /** The signal came from a shutdown or a want of room, so the cell will go on later. */
  isDisplaced?: () => boolean;
  rehearse?: Rehearse;
}

/** Runs code with the proxy serving its socket. Throws Interrupted if the proxy says so, or dies. */
export async function runWithProxy(
  proxy: ProxyControl,
  sandbox: SessionSandbox,
  run: ProxiedRun,
): Promise<Execution> {
  const { language } = run.cell;
  const kernel = await sandbox.kernelFor(language);
  const { socketPath } = kernel;
  await begin(proxy, { ...run.binding, socketPath }, run.signal);
  const follower = new CellFollower(proxy, kernel, run.place, run.rehearse);

  const execution = await sandbox
    .run({
      ...run.cell,
      timeoutMs: limitsFor(run.limits, language).timeoutMs * (run.timeFactor ?? 1),
      wallTimeMs: run.limits.wallTimeMs,
      waitedMs: async () => (await proxy.waitedMs(socketPath)) + follower.queuedMs,
      signal: AbortSignal.any([run.signal, follower.interrupted]),
    })
    .finally(() => follower.close());
  const willResume = execution.error?.code === 'cancelled' && run.isDisplaced?.();
  const end = await proxy.endCell(socketPath, willResume).catch(() => undefined);

  if (!end) throw new Interrupted('retry');
  const reason = follower.interruption ?? end.interruption;
  if (reason) throw new Interrupted(reason);
  // Stopped code cannot have ended its own sandbox. The host has, perhaps for want of memory.
  if (follower.isSuspended && !sandbox.alive && !run.signal.aborted)
    throw new Interrupted('parked');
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
  const mayRetry = (): boolean => !signal.aborted && performance.now() <= deadline;
  try {
    await retrying(BACKOFF, mayRetry, () => proxy.beginCell(binding));
  } catch (error) {
    throw signal.aborted ? new Interrupted('retry') : error;
  }
}
