import { SUPPLIED_CONNECTOR, SuppliedConnector } from '@bx/connectors';
import { BxError, didYouMean, type JsonObject } from '@bx/contract';
import { runs } from '@bx/journal';
import type { Invocation, Operation, Reply } from '@bx/plugin';
import { withinTime } from '@bx/sessions';
import type { Call, Request } from '../call.js';
import type { Entry } from '../live-connectors.js';
import { askCaller } from './ask-caller.js';

const loading = new WeakMap<Request['cell'], Promise<void>>();

export function namesTool(name: string): boolean {
  return name.startsWith(`${SUPPLIED_CONNECTOR}.`);
}

/** Gives the cell the tools of the run at the root of its tree. Most cells never need them. */
export function loadTools(cell: Request['cell']): Promise<void> {
  const load = async (): Promise<void> => {
    cell.tools = new SuppliedConnector(await runs.toolsAbove(cell.sql, cell.binding.cellId));
  };
  const loaded = loading.get(cell) ?? load();
  loading.set(cell, loaded);
  return loaded;
}

/** One of the caller's own tools, or else one of the tenant's operations. */
export function findOperation({ cell, directory, identity, rights }: Call, name: string): Entry {
  const { tools } = cell;
  const operation = tools?.find(name);
  if (tools && operation) return { operation, connector: tools };
  if (!namesTool(name) || directory.configOf(identity.tenant).connectors.has(SUPPLIED_CONNECTOR)) {
    return directory.find(identity.tenant, name, rights);
  }
  const names = tools?.operations.map((one) => one.name) ?? [];
  const advice = didYouMean(name, names) || ` The run's tools are: ${names.join(', ') || 'none'}.`;
  throw new BxError('unknown_operation', `There is no operation "${name}".${advice}`);
}

/** Checks the arguments, against a schema whose patterns may take any time. */
export function prepareToolCall(
  call: Call,
  tools: SuppliedConnector,
  operation: Operation,
  args: JsonObject,
): (invocation: Invocation) => Promise<Reply> {
  try {
    const request = withinTime(() => tools.requestFor(operation, args));
    return async ({ callId: id }) => ({
      kind: 'value',
      value: await askCaller({ ...call, id }, { kind: 'tool', ...request }),
    });
  } catch (error) {
    if (error instanceof BxError) throw error;
    const message = `The arguments of ${operation.name} could not be checked against its schema.`;
    throw new BxError('invalid_arguments', message, { cause: error });
  }
}
