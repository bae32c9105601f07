import {
  describeOperation,
  type Language,
  searchOperations,
  signatureOf,
  toItem,
} from '@bx/catalog';
import { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import { isJsonObject, type Json } from '@bx/json';
import { assertOwnFailure, type Call, journalFinished } from './call.js';
import { failureOf } from './failure.js';

const MAX_RESULTS = 20;
const MAX_LOOKUPS = 2000;
const MAX_TEXT_CHARS = 500;

/**
 * `bx.search` and `bx.describe`, which show only what the cell may use. They are not calls, but
 * are journalled, because the catalog may have changed by the time of a replay.
 */
export async function lookUpCatalog(call: Call, number: number): Promise<CallOutcome> {
  if (number > MAX_LOOKUPS) {
    throw new BxError('call_limit', `A cell may consult the catalog ${MAX_LOOKUPS} times.`);
  }
  let outcome: CallOutcome;
  try {
    outcome = { result: call.name === 'catalog.search' ? search(call) : describe(call) };
  } catch (error) {
    assertOwnFailure(error);
    outcome = { error: failureOf(call, error) };
  }
  return journalFinished(call, outcome);
}

function search({ directory, identity, rights, args }: Call): Json {
  const query = textOf(args, 'query');
  const found = searchOperations(directory.usable(identity.tenant, rights), query);
  return (query.trim() ? found.slice(0, MAX_RESULTS) : found).map((operation) =>
    toItem(operation, rights, languageOf(args)),
  );
}

function describe({ directory, identity, rights, args }: Call): Json {
  const { operation } = directory.find(
    identity.tenant,
    textOf(args, 'name').replace(/^bx\./, ''),
    rights,
  );
  rights.authorize(operation);
  return {
    name: operation.name,
    text: describeOperation(operation, languageOf(args)),
    signature: signatureOf(operation, languageOf(args)),
    arguments: operation.parameters.map((parameter) => parameter.name),
    effect: operation.effect,
    fields: operation.returns.fields.map((field) => field.name),
  };
}

function languageOf(args: Json): Language {
  return isJsonObject(args) && args.language === 'javascript' ? 'javascript' : 'python';
}

function textOf(args: Json, name: string): string {
  const value = isJsonObject(args) ? args[name] : undefined;
  if (typeof value === 'string' && value.length <= MAX_TEXT_CHARS) return value;
  throw new BxError(
    'invalid_arguments',
    `The ${name} must be text of at most ${MAX_TEXT_CHARS} characters.`,
  );
}
