// What an operation's `parameters` and `columns` make of the arguments that code gives.

import type { DeclaredOperationConfig } from '@bx/config';
import { type JsonObject, scalarText } from '@bx/contract';
import type { ToolArguments } from '../mcp/tool-arguments.js';
import { withOrdinaryNumbers } from '../plugin/plugin-values.js';
import { placeholderIn } from './template.js';

type InputSchema = ConstructorParameters<typeof ToolArguments>[0];

export function inputSchemaOf(
  { parameters }: DeclaredOperationConfig,
  names: string[],
): InputSchema {
  const properties = names.map((name) => {
    const { type, enum: choices, description } = parameters.get(name) ?? {};
    return [name, { type, enum: choices, description }] as const;
  });
  const required = names.filter((name) => {
    const { optional, default: fallback } = parameters.get(name) ?? {};
    return !optional && fallback === undefined;
  });
  return { type: 'object', properties: Object.fromEntries(properties), required } as InputSchema;
}

/** The signature shows `= None` for all that is optional. Only a write may mean by it to clear a field. */
export function withDefaults(
  { parameters, effect }: DeclaredOperationConfig,
  args: JsonObject,
): JsonObject {
  const values = withOrdinaryNumbers(args);
  for (const [name, { optional, default: fallback }] of parameters) {
    if (fallback !== undefined) values[name] ??= fallback as JsonObject;
    else if (optional && effect === 'read' && values[name] === null) delete values[name];
  }
  return values;
}

export function columnsOf(
  { columns }: DeclaredOperationConfig,
  values: JsonObject,
): string[] | undefined {
  const argument = placeholderIn(columns);
  const given = argument ? values[argument] : columns;
  if (given === undefined) return undefined;
  const names = Array.isArray(given) ? given.map(scalarText) : scalarText(given).split(',');
  return names.map((name) => name.trim());
}
