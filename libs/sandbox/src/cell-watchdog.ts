import type { KernelHost } from './kernel-host.js';
import type { KillReason } from './kill-reasons.js';
import type { ExecutionRequest } from './sandbox.js';

const TICK_MS = 50;

type Allowance = Pick<ExecutionRequest, 'timeoutMs' | 'wallTimeMs' | 'waitedMs'> & {
  signal?: AbortSignal;
};

/** Watches a running cell's time and resources. Returns a function that ends the watch. */
export function watchCell(
  host: KernelHost,
  request: Allowance,
  onViolation: (reason: KillReason) => void,
): () => void {
  const startedAt = performance.now();
  const cpuAtStart = host.cpuMs();
  let waitedMs = 0;
  let asking = false;

  // The proxy is asked only when the cell would be out of time on what is known so far.
  async function checkOwnTime(elapsedMs: number): Promise<void> {
    if (asking || elapsedMs - waitedMs < request.timeoutMs) return;
    asking = true;
    waitedMs = await request.waitedMs().catch(() => waitedMs);
    asking = false;
    if (elapsedMs - waitedMs >= request.timeoutMs) onViolation('timeout');
  }

  const timer = setInterval(() => {
    const elapsedMs = performance.now() - startedAt;
    const breach = host.breach();
    if (breach) onViolation(breach);
    else if (host.cpuMs() - cpuAtStart >= request.timeoutMs) onViolation('timeout');
    else if (elapsedMs >= request.wallTimeMs) onViolation('wall_time');
    else void checkOwnTime(elapsedMs);
  }, TICK_MS);

  const cancel = (): void => onViolation('cancelled');
  request.signal?.addEventListener('abort', cancel);
  if (request.signal?.aborted) cancel();

  return () => {
    clearInterval(timer);
    request.signal?.removeEventListener('abort', cancel);
  };
}
