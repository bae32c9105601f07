import {
  briefSignatureOf,
  describeOperation,
  type Language,
  parseDescribed,
  searchOperations,
  signatureOf,
} from '@bx/catalog';
import { BxError, didYouMean, isJsonObject, type Json } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';
import type { Operation } from '@bx/plugin';
import { CallRecord } from './call-record.js';
import type { Call } from './call.js';
import { assertOwnFailure, failureOf } from './failure.js';
import { findOperation } from './inputs/supplied-tools.js';

const MAX_RESULTS = 10;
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
    outcome = { result: await (call.name === 'catalog.search' ? search(call) : describe(call)) };
  } catch (error) {
    assertOwnFailure(error);
    outcome = { error: failureOf(call, error) };
  }
  return new CallRecord(call).journal(outcome);
}

async function search(call: Call): Promise<Json> {
  const { directory, identity, rights, args } = call;
  const query = textOf(args, 'query');
  const usable = directory.usable(identity.tenant, rights);
  const [known, scripts] = await Promise.all([
    directory.learned.addTo(identity.tenant, rights, usable),
    scriptsOver(call, usable),
  ]);
  const tools = call.cell.tools?.operations.filter((tool) => rights.mayUse(tool)) ?? [];
  const found = searchOperations([...known, ...tools, ...scripts], query);
  return (query.trim() ? found.slice(0, MAX_RESULTS) : found).map((operation) => {
    const { name, summary, effect } = operation;
    return { name, summary, effect, signature: briefSignatureOf(operation, languageOf(args)) };
  });
}

async function describe(call: Call): Promise<Json> {
  const { args, directory, identity, rights, limits } = call;
  const { name, page } = parseDescribed(textOf(args, 'name'));
  const declared = await find(call, name);
  const [operation = declared] = await directory.learned.addTo(identity.tenant, rights, [declared]);
  return {
    name: operation.name,
    text: describeOperation(operation, languageOf(args), { page, maxChars: limits.maxResultChars }),
    signature: signatureOf(operation, languageOf(args)),
    arguments: operation.parameters.map((parameter) => parameter.name),
    effect: operation.effect,
    fields: operation.returns.fields.map((field) => field.name),
  };
}

async function find(call: Call, name: string): Promise<Operation> {
  const { directory, identity, rights } = call;
  if (!name.startsWith('scripts.')) {
    const { operation } = findOperation(call, name);
    rights.authorize(operation);
    return operation;
  }

  const scripts = await scriptsOver(call, directory.usable(identity.tenant, rights));
  const script = scripts.find((one) => one.name === name);
  if (script) return script;
  const advice = didYouMean(
    name,
    scripts.map((one) => one.name),
  );
  throw new BxError('unknown_operation', `There is no operation "${name}".${advice}`);
}

function scriptsOver({ directory, identity }: Call, usable: Operation[]): Promise<Operation[]> {
  return directory.scripts.operationsOver({ ...identity, roles: identity.roles ?? [] }, usable);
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
