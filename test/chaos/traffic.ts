import { type Cell, hasEnded, type Run } from '@bx/contract';
import type { Cluster } from './cluster.js';
import type { PlannedRun } from './workload.js';

/** Starts runs through the API, undoes some as they end, and keeps the latest that it has said of each. */
export class Traffic {
  readonly runs = new Map<string, Run>();
  /** By the name of the run. */
  readonly undos = new Map<string, Cell>();
  /** The names of the runs that had not been seen to end when Postgres failed over. */
  readonly failedOver = new Set<string>();
  private readonly toUndo = new Set<string>();

  constructor(private readonly cluster: Cluster) {}

  get open() {
    return [...this.runs.values(), ...this.undos.values()].filter(
      ({ status }) => !hasEnded(status),
    );
  }

  noteFailover() {
    for (const [name, { status }] of this.runs) if (!hasEnded(status)) this.failedOver.add(name);
  }

  async start({ name, subject, raise }: PlannedRun) {
    if (raise?.isUndone) this.toUndo.add(name);
    const body = { agent: 'clerk', goal: name };
    this.runs.set(name, await this.ask(subject, 'POST /v1/runs?wait=false', body));
  }

  async refresh({ all = false } = {}) {
    for (const [name, { id, status }] of this.runs) {
      if (hasEnded(status) && !all) continue;
      const run: Run = await this.ask('auditor', `GET /v1/runs/${id}`);
      if (hasEnded(run.status) && this.toUndo.delete(name)) {
        this.undos.set(
          name,
          await this.ask('supervised', `POST /v1/runs/${id}/undo?wait=false`, {}),
        );
      }
      this.runs.set(name, run);
    }
    for (const [name, { id, status }] of this.undos) {
      if (all || !hasEnded(status))
        this.undos.set(name, await this.ask('auditor', `GET /v1/cells/${id}`));
    }
  }

  private async ask(...request: Parameters<Cluster['request']>) {
    const { status, text, json } = await this.cluster.request(...request);
    if (status >= 300) throw new Error(`The API refused ${request[1]}: ${text}`);
    return json;
  }
}
