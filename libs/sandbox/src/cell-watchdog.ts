import type { KernelHost } from './kernel-host.js';
import type { KillReason } from './kill-reasons.js';
import type { ExecutionRequest } from './sandbox.js';

const TICK_MS = { watched: 50, enforced: 250 };

type Allowance = Pick<ExecutionRequest, 'timeoutMs' | 'wallTimeMs' | 'waitedMs'> & {
  signal?: AbortSignal;
};

export interface CellWatch {
  /** While the cell is suspended, only a cancel can end it. */
  suspend(): void;
  /** The wall clock starts again, as it would for a replay. */
  resume(): void;
  close(): void;
}

/** Watches a running cell's time and resources. */
export function watchCell(
  host: KernelHost,
  request: Allowance,
  onViolation: (reason: KillReason) => void,
): CellWatch {
  const startedAt = performance.now();
  const cpuAtStart = host.cpuMs();
  let waitedMs = 0;
  let asking = false;
  let timer: NodeJS.Timeout | undefined;

  // The proxy is asked only when the cell would be out of time on what is known so far.
  async function checkOwnTime(elapsedMs: number): Promise<void> {
    if (asking || elapsedMs - waitedMs < request.timeoutMs) return;
    asking = true;
    waitedMs = await request.waitedMs().catch(() => waitedMs);
    asking = false;
    if (elapsedMs - waitedMs >= request.timeoutMs) onViolation('timeout');
  }

  function check(resumedAt: number): void {
    const now = performance.now();
    const breach = host.breach();
    if (breach) onViolation(breach);
    else if (host.cpuMs() - cpuAtStart >= request.timeoutMs) onViolation('timeout');
    else if (now - resumedAt >= request.wallTimeMs) onViolation('wall_time');
    else void checkOwnTime(now - startedAt);
  }

  const suspend = (): void => clearInterval(timer);
  const resume = (): void => {
    suspend();
    timer = setInterval(
      check,
      host.isEnforced ? TICK_MS.enforced : TICK_MS.watched,
      performance.now(),
    );
  };
  const cancel = (): void => onViolation('cancelled');
  resume();
  request.signal?.addEventListener('abort', cancel);
  if (request.signal?.aborted) cancel();

  return {
    suspend,
    resume,
    close() {
      suspend();
      request.signal?.removeEventListener('abort', cancel);
    },
  };
}
