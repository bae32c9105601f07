import { type Limits, limitsFor } from '@bx/config';
import { retrying } from '@bx/contract';
import type { CellBinding, Interruption, ProxyControl } from '@bx/runtime';
import { otherThan } from '../crossing/joint-tape.js';
import type { Execution, ExecutionRequest } from '../sandbox.js';
import { runtimeOf, type SessionSandbox } from '../session-sandbox.js';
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
    /** Those that it may call. A past cell has none, since its tape tells. */
    languages?: string[];
  };
  limits: Limits;
  place: CellPlace;
  /** Multiplies the cell's own time. */
  timeFactor?: number;
  signal: AbortSignal;
  /** The signal came from a shutdown or a want of room, so the cell will go on later. */
  isDisplaced?: () => boolean;
  rehearse?: Rehearse;
  /** The code starts only once this has resolved. */
  recorded?: Promise<void>;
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
  await run.recorded;
  const follower = new CellFollower(proxy, kernel, run.place, run.rehearse);

  const request = {
    ...run.cell,
    timeoutMs: timeoutOf(run, language),
    wallTimeMs: run.limits.wallTimeMs,
    waitedMs: async () => (await proxy.waitedMs(socketPath)) + follower.queuedMs,
    signal: AbortSignal.any([run.signal, follower.interrupted]),
  };
  const other = otherThan(runtimeOf(language));
  const execution = await sandbox
    .run(request, {
      isAllowed: run.cell.languages?.map(runtimeOf).includes(other),
      timeoutMs: timeoutOf(run, other),
      connect: (path) =>
        proxy.joinCell(socketPath, path).catch(() => Promise.reject(new Interrupted('retry'))),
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

function timeoutOf({ limits, timeFactor = 1 }: ProxiedRun, language: string): number {
  return limitsFor(limits, language).timeoutMs * timeFactor;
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
