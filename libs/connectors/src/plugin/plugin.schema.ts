import { isJsonObject } from '@bx/contract';
import type { Connector, ConnectorDefinition } from '@bx/plugin';
import { z } from 'zod';

const method = z.custom((value) => typeof value === 'function', 'must be a function');
const effect = z.enum(['read', 'write'], 'must be "read" or "write"');
const summary = z.string('must be a line of text').trim().min(1, 'must be a line of text');
const jsonSchema = z.record(z.string(), z.unknown(), 'must be a JSON Schema');
const OWN_NAME = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u;

const operationDefinition = z.strictObject({
  effect,
  summary,
  description: z.string().optional(),
  parameters: jsonSchema
    .refine(({ type }) => type === 'object', 'must be a JSON Schema of type "object"')
    .optional(),
  returns: jsonSchema.optional(),
  record: z
    .strictObject({
      read: z.string(),
      by: z.array(z.string()),
      list: z.string().optional(),
      change: z.enum(['update', 'delete']).optional(),
    })
    .optional(),
  call: method,
});

const definition = z.object({
  operations: z
    .record(z.string().regex(OWN_NAME), operationDefinition, {
      error: ({ code }) =>
        code === 'invalid_key' ? 'must be a name in snake_case' : 'must be an object, by name',
    })
    .refine((operations) => Object.keys(operations).length > 0, 'must have at least one'),
  close: method.optional(),
});

function connectorNamed(connector: string): z.ZodType {
  const isOwn = (name: string): boolean =>
    name.startsWith(`${connector}.`) && OWN_NAME.test(name.slice(connector.length + 1));
  const field = z.object({ name: z.string(), type: z.string() });
  const operation = z.object({
    name: z.string().refine(isOwn, `must look like ${connector}.get_order`),
    effect,
    summary,
    parameters: z.array(field),
    returns: z.object({ list: z.boolean(), fields: z.array(field) }),
  });
  return z.object({
    operations: z.array(operation),
    skipped: z.array(z.string()),
    resendWindowMs: z.number(),
    prepare: method,
    inspectWrite: method,
    placeOf: method,
    lookupFor: method,
    close: method,
  });
}

/** Throws unless what a plugin returned is one of the two things that it may return. */
export function checkReturned(name: string, returned: unknown): Connector | ConnectorDefinition {
  if (!isJsonObject(returned)) throw new Error('its function must return { operations }');
  const { error } = ('prepare' in returned ? connectorNamed(name) : definition).safeParse(returned);
  if (!error) return returned as unknown as Connector | ConnectorDefinition;
  const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Error(problems.slice(0, 5).join('; '));
}
