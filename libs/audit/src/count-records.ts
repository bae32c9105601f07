import type { LiveConfig, Metrics } from '@bx/runtime';
import type { AuditWatcher } from './audit-log.js';

/** Counts runs, cells, calls and tokens as their audit records commit, so that the two agree. */
export function countRecords(metrics: Metrics, config: LiveConfig): AuditWatcher {
  /** Code can call any name that it likes. */
  const connectorOf = (tenant: string, operation = ''): string => {
    const [name = ''] = operation.split('.');
    return config.tenant(tenant)?.connectors.has(name) ? name : '(other)';
  };

  return {
    committed: (seconds) => metrics.auditSeconds.observe(seconds),
    failed: () => metrics.auditFailures.inc(),

    recorded(tenant, { kind, operation, outcome = '', detail = {} }) {
      const { durationMs, inputTokens, outputTokens, cachedInputTokens, cost } = detail;
      const seconds = typeof durationMs === 'number' ? durationMs / 1000 : undefined;

      if (kind === 'run.finished') metrics.runs.inc({ tenant, outcome });
      else if (kind === 'session.restored') metrics.restores.inc();
      else if (kind === 'model.reply') {
        metrics.tokens.inc({ tenant, direction: 'input' }, countOf(inputTokens));
        metrics.tokens.inc({ tenant, direction: 'output' }, countOf(outputTokens));
        metrics.cachedTokens.inc({ tenant }, countOf(cachedInputTokens));
        metrics.modelCost.inc({ tenant }, countOf(cost));
      } else if (kind === 'cell.finished') {
        metrics.cells.inc({ tenant, outcome });
        if (seconds !== undefined) metrics.cellSeconds.observe(seconds);
      } else if (kind === 'call') {
        const connector = connectorOf(tenant, operation);
        metrics.calls.inc({ tenant, connector, outcome });
        if (seconds !== undefined) metrics.callSeconds.observe({ connector }, seconds);
      }
    },
  };
}

/** The figure is a model server's, and a counter throws on one below zero. */
function countOf(value: unknown): number {
  return typeof value === 'number' && Number.isFinite(value) ? Math.max(value, 0) : 0;
}
