// What a declared operation's answer says: its result, or its error.

import { isJsonObject, type Json } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';
import { totalOf } from '../paging/envelope.js';
import { failureWithin, isWebPage } from '../write-replies.js';

/** JSON-RPC's code for a server that broke down somewhere in the call. */
const INTERNAL_ERROR = -32603;

/** A step of the path may be a place in an array, and a key may itself hold dots. */
export function at(value: Json | undefined, path: string | undefined): Json | undefined {
  if (!path) return value;
  if (!isJsonObject(value) && !Array.isArray(value)) return undefined;
  const [first = '', ...rest] = Object.hasOwn(value, path) ? [path] : path.split('.');
  return Object.hasOwn(value, first)
    ? at((value as Record<string, Json>)[first], rest.join('.'))
    : undefined;
}

/** Throws unless the answer is a success with something at `result`. */
export function checkAnswer(
  connector: string,
  { status, body }: HttpResponse,
  { result, error, effect }: { result?: string; error: string[]; effect?: string },
): void {
  const failure = (what: string, facts: UpstreamError['facts']): UpstreamError =>
    new UpstreamError(`The ${connector} system answered ${what}`, { status, ...facts });
  if (isWebPage(body)) throw failure('with a web page', { body, mayHaveActed: true });

  // JSON-RPC reports its errors in one place, whether or not the config says so.
  const isRpc = at(body, 'jsonrpc') !== undefined;
  const reported = [...error, ...(isRpc ? ['error'] : [])].find((path) => says(at(body, path)));
  if (reported) {
    const mayHaveActed = mayBePartial(body, reported, result);
    throw failure(`with an error inside HTTP ${status}`, { body, mayHaveActed });
  }

  // What stands beside the result is dropped, and may be a verdict such as `success: false`.
  const judged = Object.fromEntries(error.map((key) => [key, null]));
  const verdict = result ? failureWithin(body, judged, []) : undefined;
  if (verdict) {
    const mayHaveActed = verdict.mayHaveActed || says(at(body, result));
    throw failure(`with an error inside HTTP ${status}`, { body, mayHaveActed });
  }

  // Odoo leaves the result out where a method returns nothing.
  if (at(body, result) !== undefined || (isRpc && result === 'result')) return;
  // SCIM leaves its rows out where it counts none.
  if (effect === 'read' && totalOf(body) === 0) return;
  const around = result?.endsWith('.0') && at(body, result.slice(0, -2));
  if (Array.isArray(around)) throw failure('with no record', { status: 404, mayHaveActed: true });
  throw failure(`without ${result}, where the config expects its result`, {
    body,
    mayHaveActed: true,
  });
}

/** An error is a refusal, unless the answer also tells of something done, or of a breakdown. */
function mayBePartial(body: Json, error: string, result: string | undefined): boolean {
  const hasResult = !!result && !`${error}.`.startsWith(`${result}.`) && says(at(body, result));
  const around = at(body, error.split('.').slice(0, -1).join('.'));
  const listsSuccesses = Object.entries(isJsonObject(around) ? around : {}).some(
    ([key, value]) => /^succe/i.test(key) && Array.isArray(value) && value.length > 0,
  );
  return hasResult || listsSuccesses || at(body, `${error}.code`) === INTERNAL_ERROR;
}

function says(value: Json | undefined): boolean {
  if (typeof value === 'object' && value) return Object.keys(value).length > 0;
  return !!value && value !== '0';
}
