import { rootMessageOf } from '@bx/contract';
import { type Logger, type Service, startTracing } from '@bx/runtime';

const WARN_EVERY_MS = 60_000;

/** A collector that is down costs spans and a warning a minute, and never a request. */
export function traceAs(serviceName: string, log: Logger): Promise<Service> {
  let warnedAt = -Infinity;
  return startTracing(serviceName, process.env, (error) => {
    if (performance.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = performance.now();
    log.warn({ error: rootMessageOf(error) }, 'Spans could not be exported');
  });
}
