import { BxError, isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Connector, Invocation, Operation, Reach, Reply } from '@bx/plugin';
import {
  checkMaskedArguments,
  checkPlacedArguments,
  checkReach,
  tableViewsFor,
  TokenRestorer,
  tokensIn,
  type VaultEntry,
} from '@bx/policy';
import { assertScriptMayCall } from '@bx/sessions';
import type { Call } from './call.js';
import { findOperation, prepareToolCall } from './inputs/supplied-tools.js';

export interface PermittedCall {
  operation: Operation;
  connector: Connector;
  /** As the code wrote them. These are what is recorded and shown. */
  args: JsonObject;
  /** With tokens restored. These go to the business system, and nowhere else. */
  clearArgs: JsonObject;
  /** The code wants only this many rows of a list. */
  first?: number;
  /** The code repeats this write on purpose. */
  isAgain: boolean;
  /** What the call touches, if its connector can tell. */
  reach?: Reach;
  send: (invocation: Invocation) => Promise<Reply>;
}

/** What the vault has for the tokens in a call's arguments. */
export function lookUpTokens({ journal, identity, args }: Call): Promise<VaultEntry[]> {
  return journal.vault.find(identity.tenant, tokensIn(args));
}

/** Every check that needs no person and no record: the role, the agent, the masks, the arguments. */
export function authorize(call: Call, known: VaultEntry[]): PermittedCall {
  const { cell, identity, rights, tokens } = call;
  const { operation, connector: real } = findOperation(call, call.name);
  const connector = cell.predictions?.over(real) ?? real;
  rights.authorize(operation);
  assertScriptMayCall(identity.scriptOperations, [operation.name]);
  if (!isJsonObject(call.args)) throw new BxError('invalid_arguments', 'Pass arguments by name.');

  const { $first, $again, ...args } = call.args;
  const first = rowCountOf($first, operation);
  if ($again && operation.effect === 'read') {
    throw new BxError('invalid_arguments', `${operation.name} is a read. Call it without .again.`);
  }
  if (real === cell.tools) {
    // No token is restored, since the arguments go to the very caller from whom values are masked.
    const send = prepareToolCall(call, cell.tools, operation, args);
    return { operation, connector, args, clearArgs: args, first, isAgain: $again === true, send };
  }
  if (operation.offers) {
    const send = connector.prepare(
      operation,
      args,
      tableViewsFor(rights, operation, tokens, known),
    );
    return { operation, connector, args, clearArgs: args, first, isAgain: false, send };
  }
  const reach = real.reachOf?.(operation, args);
  if (reach) checkReach(rights, operation, args, reach);
  const others = Object.entries(args).filter(([name]) => !reach?.arguments.includes(name));
  checkMaskedArguments(rights.masks, operation.effect, Object.fromEntries(others));
  rights.rowScope(operation).checkArguments(args);
  const clearArgs = new TokenRestorer(rights.masks, tokens, known).restore(operation.effect, args);
  const send = connector.prepare(operation, clearArgs);
  checkPlacedArguments(rights.masks, {
    effect: operation.effect,
    args,
    clearArgs,
    place: (given) => real.placed?.(operation, given),
  });
  return {
    operation,
    connector,
    args,
    clearArgs,
    first: reach?.first ? Math.min(reach.first, first ?? Infinity) : first,
    isAgain: $again === true,
    reach,
    send,
  };
}

function rowCountOf(first: Json | undefined, { name, effect }: Operation): number | undefined {
  if (first === undefined) return undefined;
  if (effect === 'write') {
    throw new BxError('invalid_arguments', `${name} is a write, so it has no first rows.`);
  }
  if (typeof first === 'number' && Number.isSafeInteger(first) && first > 0) return first;
  throw new BxError('invalid_arguments', 'The number of rows must be a whole number from 1.');
}
