import { hasEnded, type Run } from '@bx/contract';
import type { Cluster } from './cluster.js';
import type { PlannedRun } from './workload.js';

/** Starts runs through the API, and keeps the latest that it has said of each. */
export class Traffic {
  readonly runs = new Map<string, Run>();

  constructor(private readonly cluster: Cluster) {}

  get open() {
    return [...this.runs.values()].filter(({ status }) => !hasEnded(status));
  }

  async start({ name, subject }: PlannedRun) {
    const body = { agent: 'clerk', goal: name };
    await this.note(this.cluster.request(subject, 'POST /v1/runs?wait=false', body));
  }

  async refresh(runs = this.open) {
    for (const { id } of runs)
      await this.note(this.cluster.request('auditor', `GET /v1/runs/${id}`));
  }

  private async note(answer: ReturnType<Cluster['request']>) {
    const { status, text, json } = await answer;
    if (status >= 300) throw new Error(`The API refused a run: ${text}`);
    this.runs.set(json.goal, json);
  }
}
