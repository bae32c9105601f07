import { runLeases } from '@bx/journal';
import { type Database, loggable, type Logger, type Wakeups } from '@bx/runtime';
import { newTasksTopic, tasks } from '@bx/sessions';
import { cancelTopic } from './run-supervision.js';

interface Watch {
  stopListening: () => void;
  looking?: Promise<void>;
  isStale: boolean;
}

/** Finds the runs that need a driver: those that lost theirs, and subagents whose turn has come. */
export class RunFinder {
  private readonly watches = new Map<string, Watch>();
  private closed = false;

  constructor(
    private readonly db: Database,
    private readonly wakeups: Wakeups,
    private readonly log: Logger,
    private readonly start: (tenant: string, runId: string) => void,
  ) {}

  /** From now on this replica competes for the tenant's new subagents. */
  listen(tenant: string): void {
    this.watchOf(tenant);
  }

  async sweep(tenant: string): Promise<void> {
    this.listen(tenant);
    await this.look(tenant);
  }

  /** Hundreds of subagents can start or end at once, and one look serves for them all. */
  lookSoon(tenant: string): void {
    const watch = this.watchOf(tenant);
    watch.isStale = true;
    watch.looking ??= this.lookWhileStale(tenant, watch).finally(() => {
      watch.looking = undefined;
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { stopListening, looking } of this.watches.values()) {
      stopListening();
      await looking;
    }
  }

  private watchOf(tenant: string): Watch {
    const watch = this.watches.get(tenant) ?? {
      isStale: false,
      stopListening: this.wakeups.on(newTasksTopic(tenant), () => this.lookSoon(tenant)),
    };
    this.watches.set(tenant, watch);
    return watch;
  }

  private async lookWhileStale(tenant: string, watch: Watch): Promise<void> {
    while (watch.isStale && !this.closed) {
      watch.isStale = false;
      await this.look(tenant).catch((error: unknown) => {
        this.log.warn(loggable(error), 'Subagents were left for the next sweep');
      });
    }
  }

  private async look(tenant: string): Promise<void> {
    const sql = this.db.tenant(tenant);
    for (const id of await tasks.cancelOrphans(sql)) this.wakeups.wake(cancelTopic(id));
    for (const { id } of await runLeases.listUndriven(sql)) this.start(tenant, id);
  }
}
