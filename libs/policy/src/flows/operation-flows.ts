import type { FlowsConfig } from '@bx/config';
import { connectorOf } from '../operation.js';
import { matchesAny } from '../patterns.js';
import type { FlowOperation } from './declared-fields.js';
import { type DestinationArguments, destinationArguments } from './destination-arguments.js';
import { type UntrustedText, untrustedText } from './untrusted-text.js';

/** What applies to one operation: the tenant's `flows`, and where that is silent, its schema. */
export interface OperationFlows {
  untrusted: UntrustedText;
  destinations: DestinationArguments;
  /** Patterns of the operations that are denied to a tree once it has this one's result. */
  notTo: string[];
}

const resolved = new WeakMap<FlowsConfig, WeakMap<FlowOperation, OperationFlows>>();

export function flowsOf(config: FlowsConfig, operation: FlowOperation): OperationFlows {
  let known = resolved.get(config);
  if (!known) resolved.set(config, (known = new WeakMap()));
  let flows = known.get(operation);
  if (!flows) known.set(operation, (flows = resolve(config, operation)));
  return flows;
}

function resolve(config: FlowsConfig, operation: FlowOperation): OperationFlows {
  const names = sourceNames(operation);
  const rules = config.confidential.filter(({ operations }) =>
    names.some((name) => matchesAny(operations, name)),
  );
  return {
    untrusted: untrustedText(config, operation),
    destinations: destinationArguments(config, operation),
    notTo: [...new Set(rules.flatMap(({ notTo }) => notTo))],
  };
}

/** A query is as confidential as any table that it can read, such as `dwh.salaries`. */
export function sourceNames({ name, offers = [], tables = [] }: FlowOperation): string[] {
  return [
    name,
    ...offers.map(({ ruleName }) => ruleName),
    ...tables.map((table) => `${connectorOf(name)}.${table.replace(/[^\p{L}\p{N}]/gu, '_')}`),
  ];
}
