import { catalogs } from '@bx/catalog';
import type { Config } from '@bx/config';
import {
  type ConnectorHosts,
  ConnectorSlot,
  connectorStates,
  type PersonalGrants,
} from '@bx/connectors';
import type { Connector, Operation } from '@bx/plugin';
import {
  attemptEach,
  type Database,
  loggable,
  type Logger,
  type PreparedChange,
  repeat,
} from '@bx/runtime';

const POLL_MS = 1000;

export interface Entry {
  operation: Operation;
  connector: Connector;
}

type SlotsByTenant = Map<string, ConnectorSlot[]>;

/** The connectors that the current config names. It opens, publishes, replaces and closes them. */
export class LiveConnectors {
  private slots: SlotsByTenant = new Map();
  private entries = new Map<string, Map<string, Entry>>();
  private catalogs = new Map<string, Operation[]>();
  private readonly retired = new Set<ConnectorSlot>();
  private readonly calls = new Set<Promise<unknown>>();
  private publishing: Promise<unknown> = Promise.resolve();
  private isPublished = false;
  private stopRetrying?: () => Promise<void>;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
    private readonly hosts: ConnectorHosts,
  ) {}

  /** One system that is down does not keep the proxy from starting. It is tried again. */
  async open(config: Config): Promise<void> {
    const { slots } = await this.build(config, (slot) => slot.loadIfReachable());
    this.use(slots);
    await this.publish().catch(async (error: unknown) => {
      await this.close();
      throw error;
    });
    this.stopRetrying = repeat('Loading connectors', POLL_MS, this.log, () => this.retry());
  }

  /** Loads what is new or changed, and throws if any of it cannot be. */
  async prepare(config: Config): Promise<PreparedChange> {
    const { slots, added } = await this.build(config, (slot) => slot.load());
    return {
      abandon: () => this.closeAll(added),
      commit: async () => {
        this.retire(flat(this.slots).filter((slot) => !flat(slots).includes(slot)));
        this.use(slots);
        await this.publish().catch((error: unknown) => {
          this.log.warn(loggable(error), 'The new catalogs will be published later');
        });
      },
    };
  }

  /** The same array until a connector changes, so what is worked out from it can be kept. */
  operationsOf(tenant: string): Operation[] {
    return this.catalogs.get(tenant) ?? [];
  }

  effectOf(tenant: string, name: string): Operation['effect'] | undefined {
    return this.entries.get(tenant)?.get(name)?.operation.effect;
  }

  /** Throws if the name belongs to a connector that is turned off or unavailable. */
  find(tenant: string, name: string): Entry | undefined {
    const entry = this.entries.get(tenant)?.get(name);
    if (entry) return entry;
    const slot = this.slots.get(tenant)?.find((one) => name.startsWith(`${one.name}.`));
    if (slot && !slot.connector) throw slot.refusal;
    return undefined;
  }

  /** Of the connectors that each person uses with their own grant. */
  grantsOf(tenant: string): PersonalGrants[] {
    return this.slots.get(tenant)?.flatMap((slot) => (slot.connector && slot.grants) ?? []) ?? [];
  }

  /** Keeps every connector that this call could have found open until it ends. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const call = work();
    this.calls.add(call);
    try {
      return await call;
    } finally {
      this.calls.delete(call);
    }
  }

  async close(): Promise<void> {
    const stopped = this.stopRetrying?.();
    await this.closeAll([...flat(this.slots), ...this.retired]);
    await stopped;
  }

  private async build(
    { tenants }: Config,
    load: (slot: ConnectorSlot) => Promise<void>,
  ): Promise<{ slots: SlotsByTenant; added: ConnectorSlot[] }> {
    const slots: SlotsByTenant = new Map();
    for (const [tenant, { connectors }] of tenants) {
      const current = this.slots.get(tenant) ?? [];
      const next = [...connectors].map(
        ([name, config]) =>
          current.find((slot) => slot.name === name && slot.matches(config)) ??
          new ConnectorSlot(name, config, this.hosts.of(tenant)),
      );
      slots.set(tenant, next);
    }

    const added = flat(slots).filter((slot) => !flat(this.slots).includes(slot));
    try {
      await Promise.all(added.map(load));
    } catch (error) {
      await this.closeAll(added);
      throw error;
    }
    for (const slot of added) this.report(slot);
    return { slots, added };
  }

  private use(slots: SlotsByTenant): void {
    const entriesOf = ({ connector }: ConnectorSlot): [string, Entry][] =>
      connector?.operations.map((operation) => [operation.name, { operation, connector }]) ?? [];
    this.slots = slots;
    this.entries = new Map(
      [...slots].map(([tenant, own]) => [tenant, new Map(own.flatMap(entriesOf))]),
    );
    this.catalogs = new Map(
      [...slots].map(([tenant, own]) => [
        tenant,
        own.flatMap(({ connector }) => connector?.operations ?? []),
      ]),
    );
    this.isPublished = false;
  }

  /** One at a time, so that an older catalog never lands after a newer one. */
  private publish(): Promise<void> {
    const published = this.publishing.then(async () => {
      const { slots, entries } = this;
      await attemptEach(
        slots,
        ([tenant]) => ({ tenant }),
        async ([tenant, own]) => {
          const sql = this.db.tenant(tenant);
          await connectorStates.publish(
            sql,
            own.map((slot) => slot.listing),
          );
          await catalogs.publish(sql, this.operationsOf(tenant));
        },
      );
      this.isPublished = entries === this.entries;
    });
    this.publishing = published.catch(() => undefined);
    return published;
  }

  private async retry(): Promise<void> {
    const away = flat(this.slots).filter((slot) => slot.isDue);
    await Promise.allSettled(away.map((slot) => slot.loadIfReachable()));
    const back = away.filter((slot) => slot.connector);
    for (const slot of back) {
      this.log.warn(`The connector "${slot.name}" is available again`);
      this.report(slot);
    }
    if (back.length > 0) this.use(this.slots);
    if (!this.isPublished) await this.publish();
  }

  private report({ problem, connector }: ConnectorSlot): void {
    if (problem)
      this.log.error({ error: problem }, 'A connector is unavailable, and will be tried again');
    for (const reason of connector?.skipped ?? [])
      this.log.warn(`Operation not imported: ${reason}`);
  }

  private retire(slots: ConnectorSlot[]): void {
    for (const slot of slots) this.retired.add(slot);
    void Promise.allSettled(this.calls).then(async () => {
      await this.closeAll(slots);
      for (const slot of slots) this.retired.delete(slot);
    });
  }

  private async closeAll(slots: ConnectorSlot[]): Promise<void> {
    for (const result of await Promise.allSettled(slots.map((slot) => slot.close()))) {
      if (result.status === 'fulfilled') continue;
      this.log.warn(loggable(result.reason), 'A connector did not close cleanly');
    }
  }
}

function flat(slots: SlotsByTenant): ConnectorSlot[] {
  return [...slots.values()].flat();
}
