import { hash } from 'node:crypto';
import type { Backlog } from '@bx/governance';

const MEMORY_MS = 10_000;

/**
 * When bx is full, so is Postgres. A caller who was known a moment ago is then refused from memory,
 * without the query that would say who they are. Nobody is ever let in from memory.
 */
export class FloodGate {
  /** By the hash of an Authorization header. */
  private readonly tenants = new Map<string, string>();
  private forgetAt = 0;

  constructor(private readonly backlog: Pick<Backlog, 'assertRoom'>) {}

  async refuseIfFull(authorization: string): Promise<void> {
    if (performance.now() > this.forgetAt) {
      this.tenants.clear();
      this.forgetAt = performance.now() + MEMORY_MS;
    }
    const tenant = this.tenants.get(hash('sha256', authorization));
    if (tenant) await this.backlog.assertRoom(tenant);
  }

  remember(authorization: string, tenant: string): void {
    this.tenants.set(hash('sha256', authorization), tenant);
  }
}
