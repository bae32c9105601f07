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
  const send = connector.prepare(operation, args);
  checkMaskedArguments(rights.masks, operation.effect, args);
  return { operation, connector, args, send };
}
