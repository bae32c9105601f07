import { Metrics } from '@bx/runtime';
import { code, table } from './table.js';

export function metrics() {
  const rows = new Metrics().registry.getMetricsAsArray().map((metric) => {
    const { labelNames } = metric as unknown as { labelNames: string[] };
    return [code(metric.name), labelNames.join(', '), metric.help];
  });
  return table(['Metric', 'Labels', 'Meaning'], rows);
}
