import { workers } from '@bx/journal';
import {
  type CellQueue,
  type Database,
  type LiveConfig,
  loggable,
  type Logger,
  type ProxyControl,
  repeat,
} from '@bx/runtime';
import type { SandboxDriver, SessionHost } from '@bx/sandbox';
import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';

const HEARTBEAT_MS = 2000;
/** A template holds about 70 MB, so further tenants get theirs on first use. */
const WARM_TENANTS = 4;

/** Proves that isolation works, takes a lease, then takes cells. Stops in the reverse order. */
export class WorkerService implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly stops: (() => Promise<void>)[] = [];

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly log: Logger,
    private readonly queue: CellQueue,
    private readonly driver: SandboxDriver,
    private readonly proxy: ProxyControl,
    private readonly host: SessionHost,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { db, log, queue, driver, proxy, host } = this;
    const id = host.workerId;
    this.stops.push(
      () => driver.close(),
      () => proxy.close(),
    );
    if (driver.warning) log.warn(driver.warning);
    const tenants = [...this.config.current.tenants.keys()].slice(0, WARM_TENANTS);
    await Promise.all(tenants.map((tenant) => driver.warm(tenant)));

    const lease = { id, driver: driver.name, limits: driver.limits, libraries: driver.libraries };
    await workers.renewLease(db.shared, lease);
    this.stops.push(
      () => workers.remove(db.shared, id),
      repeat('The heartbeat', HEARTBEAT_MS, log, () => workers.renewLease(db.shared, lease)),
    );

    const consumer = queue.consume(id, (job) => host.serve(job));
    this.stops.push(
      () => host.close(),
      () => consumer.close(),
    );
    log.info({ workerId: id, driver: driver.name, limits: driver.limits }, 'Worker ready');
  }

  async onModuleDestroy(): Promise<void> {
    for (const stop of this.stops.toReversed()) {
      await stop().catch((error: unknown) => {
        this.log.warn(loggable(error), 'A step of the shutdown failed');
      });
    }
  }
}
