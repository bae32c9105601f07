import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { Metrics } from './metrics.js';

const read = (path: string) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');
const PROMQL_WORDS = /^(sum|max|rate|increase|histogram_quantile|vector|by|or)$/;
const SCRAPE_LABELS = ['job', 'instance'];

const metrics = new Metrics();
metrics.includeProcess();

/** Each series that Prometheus would store, with its labels. */
const series = new Map<string, string[]>([['up', []]]);
for (const metric of metrics.registry.getMetricsAsArray()) {
  const { name, type, labelNames } = metric as unknown as {
    name: string;
    type: string;
    labelNames: string[];
  };
  if (type !== 'histogram') series.set(name, labelNames);
  else
    for (const part of ['bucket', 'sum', 'count'])
      series.set(`${name}_${part}`, [...labelNames, 'le']);
}

/** The words of a query that are neither PromQL, nor a series, nor a label of one in that query. */
function unknownIn(query: string) {
  const words = query.replace(/"[^"]*"|\[[^\]]*\]/g, '').match(/[a-z_]\w*/gi) ?? [];
  const labels = [...SCRAPE_LABELS, ...words.flatMap((word) => series.get(word) ?? [])];
  return words.filter(
    (word) => !PROMQL_WORDS.test(word) && !series.has(word) && !labels.includes(word),
  );
}

describe('what ships for monitoring', () => {
  const queriesIn = (file: string) => {
    const queries: string[] = [];
    parse(read(`deploy/helm/bx/monitoring/${file}`), (key, value) => {
      if (key === 'expr') queries.push(String(value));
      return value;
    });
    return queries;
  };

  it.each(['alerts.yaml', 'dashboard.json'])(
    '%s names only metrics and labels that exist',
    (file) => {
      expect(queriesIn(file).length).toBeGreaterThan(5);
      expect(queriesIn(file).flatMap(unknownIn)).toEqual([]);
    },
  );

  it('is checked in a way that finds a wrong name', () => {
    expect(unknownIn('sum by (tenant) (rate(bx_cell_seconds_count[5m])) / bx_cell_total')).toEqual([
      'tenant',
      'bx_cell_total',
    ]);
  });
});

it('adds tenants up for a reader who may not know them, but takes the longest wait', async () => {
  for (const [tenant, value] of Object.entries({ acme: 2, globex: 5 })) {
    metrics.cells.inc({ tenant, outcome: 'failed' }, value);
    metrics.oldestQueued.set({ tenant }, value);
  }
  const text = await metrics.anonymous();
  expect(text).toContain('bx_cells_total{outcome="failed"} 7\n');
  expect(text).toContain('bx_cells_oldest_queued_seconds 5\n');
  expect(text).not.toMatch(/acme|globex|nodejs_version/);
});
