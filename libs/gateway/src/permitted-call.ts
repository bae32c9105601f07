import type { Operation } from '@bx/catalog';
import type { Connector, Invocation, Reply } from '@bx/connectors';
import { BxError } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject } from '@bx/json';
import { checkMaskedArguments } from '@bx/policy';
import type { Call } from './call.js';

export interface PermittedCall {
  operation: Operation;
  connector: Connector;
  args: JsonObject;
  /** The code wants only this many rows of a list. */
  first?: number;
  send: (invocation: Invocation) => Promise<Reply>;
}

/** Every check that needs no person: the key, the role, the agent, the arguments and the masks. */
export function authorize(
  { directory, identity, rights }: Pick<Call, 'directory' | 'identity' | 'rights'>,
  name: string,
  args: Json,
): PermittedCall {
  if (!identity.roles) throw new BxError('denied', "This cell's API key was revoked.");
  const { operation, connector } = directory.find(identity.tenant, name, rights);
  rights.authorize(operation);
  if (!isJsonObject(args)) throw new BxError('invalid_arguments', 'Pass arguments by name.');
  const { $first, ...named } = args;
  const send = connector.prepare(operation, named);
  checkMaskedArguments(rights.masks, operation.effect, named);
  return { operation, connector, args: named, first: rowCountOf($first, operation), send };
}

function rowCountOf(first: Json | undefined, { name, effect }: Operation): number | undefined {
  if (first === undefined) return undefined;
  if (effect === 'write') {
    throw new BxError('invalid_arguments', `${name} is a write, so it has no first rows.`);
  }
  if (typeof first === 'number' && Number.isSafeInteger(first) && first > 0) return first;
  throw new BxError('invalid_arguments', 'The number of rows must be a whole number from 1.');
}
