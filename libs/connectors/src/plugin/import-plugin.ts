import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { PluginConnectorConfig } from '@bx/config';
import { withDeadline } from '@bx/contract';
import type { Connector, ConnectorDefinition, Plugin } from '@bx/plugin';
import { DefinedOperation } from './defined-operation.js';
import { DefinedConnector, within } from './defined.connector.js';
import type { PluginFailures } from './plugin-failures.js';
import { checkReturned } from './plugin.schema.js';

const CLOSE_MS = 5000;

/** Runs a plugin's file and its function. What it returns is checked, but not yet guarded. */
export async function importPlugin(
  name: string,
  { plugin: file, options, timeoutMs }: PluginConnectorConfig,
  failures: PluginFailures,
): Promise<Connector> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error('there is no such file');

  const start = async (): Promise<unknown> => {
    // Node keeps a module for ever, so an edited file needs a new address.
    const address = `${pathToFileURL(file).href}?${stats.mtimeMs}`;
    const { default: plugin } = (await import(address).catch((error: unknown) => {
      throw failures.atLoad(error);
    })) as { default?: Plugin };
    if (typeof plugin !== 'function') {
      throw new Error('its default export must be a function that returns { operations }');
    }
    try {
      return await plugin({ name, options: structuredClone(options) });
    } catch (error) {
      throw failures.atLoad(error);
    }
  };
  const tooSlow = (): Error =>
    new Error(`it did not finish loading within ${timeoutMs / 1000} s (timeoutMs)`);

  const returned = checkReturned(name, await withDeadline(start(), timeoutMs, tooSlow));
  if ('prepare' in returned) return returned;
  try {
    const entries = Object.entries(returned.operations).map(([own, definition]) =>
      within(`operations.${own}`, () => new DefinedOperation(name, own, definition)),
    );
    const close = (): unknown => returned.close?.();
    return new DefinedConnector(entries, { section: 'operations', volatile: [], close });
  } catch (error) {
    await closePlugin(returned);
    throw error;
  }
}

/** A plugin that fails to close must not hold up a reload or a stop. */
export async function closePlugin(plugin: Pick<ConnectorDefinition, 'close'>): Promise<void> {
  const closing = Promise.try(() => plugin.close?.());
  await withDeadline(closing, CLOSE_MS, () => new Error('It did not close')).catch(() => undefined);
}
