import {
  AggregatorRegistry,
  type Aggregator,
  collectDefaultMetrics,
  Counter,
  Gauge,
  Histogram,
  Registry,
} from 'prom-client';

export const METRICS_MEDIA_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];
/** Labels whose values come from the config, and so say who the tenants are and what they use. */
const NAMES = new Set(['tenant', 'connector', 'model', 'sink']);

/** Every metric. A label's values come from the config or a fixed list, never from a caller. */
export class Metrics {
  readonly registry = new Registry();

  readonly requests = this.counter(
    'bx_http_requests_total',
    'HTTP answers. 499 means that the caller left first',
    ['route', 'status'],
  );
  readonly requestSeconds = this.histogram(
    'bx_http_request_seconds',
    'Time to answer, including waits for a run or cell and whole event streams',
    ['route'],
  );
  readonly refusals = this.counter('bx_quota_refusals_total', 'Refusals by a quota or capacity', [
    'tenant',
    'quota',
  ]);

  readonly runs = this.counter('bx_runs_total', 'Ended runs, subagents included', [
    'tenant',
    'outcome',
  ]);
  readonly openRuns = this.gauge('bx_runs_open', "Callers' runs that wait for no person (shared)", [
    'tenant',
  ]);
  readonly modelSeconds = this.histogram('bx_model_seconds', 'One model turn, with its retries', [
    'model',
    'outcome',
  ]);
  readonly tokens = this.counter('bx_model_tokens_total', 'Tokens, as model servers report them', [
    'tenant',
    'direction',
  ]);
  readonly cachedTokens = this.counter(
    'bx_model_cached_tokens_total',
    "Input tokens from a provider's cache",
    ['tenant'],
  );
  readonly modelCost = this.counter('bx_model_cost_total', "Cost, by the models' prices", [
    'tenant',
  ]);

  readonly queuedCells = this.gauge(
    'bx_cells_queued',
    'Sessions whose next cell awaits a worker (shared)',
    ['tenant'],
  );
  readonly oldestQueued = this.gauge(
    'bx_cells_oldest_queued_seconds',
    'The age of the oldest queued cell (shared)',
    ['tenant'],
    'max',
  );
  readonly queueSeconds = this.histogram('bx_queue_seconds', 'From storing a cell to its claim');
  readonly cells = this.counter('bx_cells_total', 'Ended cells', ['tenant', 'outcome']);
  readonly cellSeconds = this.histogram('bx_cell_seconds', "A cell's last attempt, with its calls");
  readonly restores = this.counter('bx_session_restores_total', 'Sessions that were restored');
  readonly liveWorkers = this.gauge('bx_workers_live', 'Workers that hold a lease (shared)');
  readonly slots = this.gauge('bx_worker_slots', 'Cells that this worker may run at once');
  readonly busySlots = this.gauge('bx_worker_slots_busy', 'Slots in use');

  readonly calls = this.counter('bx_calls_total', "Calls, by their audit records' outcome", [
    'tenant',
    'connector',
    'outcome',
  ]);
  readonly callSeconds = this.histogram('bx_call_seconds', 'A call, with all its pages', [
    'connector',
  ]);
  readonly approvals = this.gauge('bx_approvals_pending', 'Requests that await a person (shared)', [
    'tenant',
    'kind',
  ]);

  readonly auditSeconds = this.histogram('bx_audit_commit_seconds', 'Commits of audit records');
  readonly auditFailures = this.counter(
    'bx_audit_failures_total',
    'Commits of audit records that failed',
  );
  readonly siemLag = this.gauge('bx_siem_lag_records', 'Audit records not yet forwarded (shared)', [
    'tenant',
    'sink',
  ]);
  readonly siemFailures = this.counter(
    'bx_siem_failures_total',
    'Batches that a SIEM did not take',
    ['tenant', 'sink'],
  );

  /** Adds Node's own: CPU, memory, descriptors and the event loop. */
  includeProcess(): void {
    collectDefaultMetrics({ register: this.registry });
  }

  whole(): Promise<string> {
    return this.registry.metrics();
  }

  /** For anyone: totals over all tenants, with no name from the config. */
  async anonymous(): Promise<string> {
    const own = (await this.registry.getMetricsAsJSON()).filter(({ name }) => /^bx_/.test(name));
    const unnamed = own.map((metric) => ({
      ...metric,
      values: metric.values.map((value) => ({
        ...value,
        labels: Object.fromEntries(Object.entries(value.labels).filter(([key]) => !NAMES.has(key))),
      })),
    }));
    return AggregatorRegistry.aggregate([unnamed]).metrics();
  }

  private counter<L extends string>(name: string, help: string, labelNames: L[] = []): Counter<L> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private gauge<L extends string>(
    name: string,
    help: string,
    labelNames: L[] = [],
    aggregator: Aggregator = 'sum',
  ): Gauge<L> {
    return new Gauge({ name, help, labelNames, aggregator, registers: [this.registry] });
  }

  private histogram<L extends string>(
    name: string,
    help: string,
    labelNames: L[] = [],
  ): Histogram<L> {
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}
