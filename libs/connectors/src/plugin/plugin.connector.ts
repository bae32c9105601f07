import { applyOverrides } from '@bx/catalog';
import type { PluginConnectorConfig } from '@bx/config';
import { BxError, type JsonObject, messageOf } from '@bx/contract';
import type { Connector, Invocation, Lookup, Operation, Reply, WriteFacts } from '@bx/plugin';
import type { ConnectorHost } from '../connector-host.js';
import { Guard } from '../protection/guard.js';
import { GuardedCall } from './guarded-call.js';
import { closePlugin, importPlugin } from './import-plugin.js';
import { PluginFailures } from './plugin-failures.js';

/** A plugin's connector, under the config's overrides and limits. The plugin knows of neither. */
export class PluginConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped: string[];
  readonly resendWindowMs: number;
  /** From each operation as the catalog has it to the plugin's own. */
  private readonly own: Map<Operation, Operation>;
  /** The way back, by the plugin's name for it, for the reads that config leaves in place. */
  private readonly reads = new Map<string, Operation>();

  private constructor(
    private readonly plugin: Connector,
    private readonly config: PluginConnectorConfig,
    private readonly guard: Guard,
    private readonly failures: PluginFailures,
  ) {
    const entries = plugin.operations.map((own) => ({ operation: own, own }));
    const shown = applyOverrides(guard.name, entries, config);
    for (const { operation, own } of shown) {
      if (operation.effect === 'read') this.reads.set(own.name, operation);
    }
    for (const { operation, own } of shown) {
      if (own.record) operation.record = this.reads.get(own.record)?.name;
    }
    this.own = new Map(shown.map(({ operation, own }) => [operation, own]));
    this.operations = [...this.own.keys()];
    this.skipped = plugin.skipped;
    this.resendWindowMs = plugin.resendWindowMs;
  }

  static async load(
    name: string,
    config: PluginConnectorConfig,
    host?: ConnectorHost,
  ): Promise<PluginConnector> {
    const failures = new PluginFailures(name, config.options as JsonObject);
    const plugin = await importPlugin(name, config, failures);
    try {
      return new PluginConnector(plugin, config, new Guard(name, config, host), failures);
    } catch (error) {
      await closePlugin(plugin);
      throw error;
    }
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const { guard, failures } = this;
    guard.checkRequestSize(Buffer.byteLength(JSON.stringify(args)));
    const own = this.ownOf(operation);
    try {
      const send = this.plugin.prepare(own, args);
      return (invocation) =>
        new GuardedCall(guard, failures, invocation).send(operation.effect, send);
    } catch (error) {
      const message = messageOf(error).replace(`bx.${own.name}(`, () => `bx.${operation.name}(`);
      const details = error instanceof BxError ? error.details : undefined;
      throw new BxError('invalid_arguments', message, { details });
    }
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    const { record, collection, ...facts } = this.plugin.inspectWrite(this.ownOf(operation), args);
    const shown = this.shown(record);
    const volatile = [...(shown?.volatile ?? []), ...this.config.volatile];
    return {
      ...facts,
      record: shown && { ...shown, list: this.shown(shown.list), volatile },
      collection: collection && {
        list: collection.list && this.reads.get(collection.list.name),
        member: this.shown(collection.member),
      },
    };
  }

  placeOf(operation: Operation, args: JsonObject): JsonObject | undefined {
    return this.plugin.placeOf(this.ownOf(operation), args);
  }

  lookupFor(operation: Operation, args: JsonObject, callId: string): Lookup | undefined {
    return this.shown(this.plugin.lookupFor(this.ownOf(operation), args, callId));
  }

  close(): Promise<void> {
    return closePlugin(this.plugin);
  }

  private ownOf(operation: Operation): Operation {
    const own = this.own.get(operation);
    if (!own) throw new Error(`${operation.name} belongs to another connector`);
    return own;
  }

  private shown<T extends { operation: Operation }>(related: T | undefined): T | undefined {
    const operation = related && this.reads.get(related.operation.name);
    return operation && { ...related, operation };
  }
}
