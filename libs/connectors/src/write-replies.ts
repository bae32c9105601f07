// What an answer to a write proves. Whatever proves nothing leaves the write in doubt.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';

/** JSON-RPC's codes for a request that was not understood, and so not run. */
export const NOT_RUN = [-32700, -32600, -32601, -32602];

const VERDICT = /^(success|succeeded|issuccess|ok)$/i;
const RECORD_ID = /^(?!request|trace|correlation|error)(?:(?i:id|uuid|number)|.+(_id|I[dD]))$/;
const STATUS = /^(status|result)$/i;
const ERROR = /^errors?$/i;
const ABOUT_THE_ANSWER = /^(errors?|jsonrpc|id|code|message|msg)$/i;
const WEB_PAGE =
  /^\s*(<\?xml[^>]*>\s*)?(<!--[^]*?-->\s*)?<(!doctype html|html|head|body|form|h1|script|meta)\b/i;

/** Sign-in forms, firewalls and gateways answer with one, and none of them speaks for the system. */
export function isWebPage(body: Json | undefined): boolean {
  return typeof body === 'string' && WEB_PAGE.test(body.slice(0, 2000));
}

/**
 * The failure that a well-formed answer reports, if any. `sent` is the request's own body, whose
 * fields an answer may echo, and `declared` names the fields that a success may have.
 */
export function failureWithin(
  answer: Json,
  sent: Json | undefined,
  declared: string[],
): { mayHaveActed: boolean } | undefined {
  if (!isJsonObject(answer)) return undefined;
  const said = Object.entries(answer).filter(
    ([key]) => !isJsonObject(sent) || !Object.hasOwn(sent, key),
  );
  if (said.some(([key, value]) => VERDICT.test(key) && (value === false || value === 'false'))) {
    // Beside a record's id it may be that record's own state, as of a payment that is pending.
    return { mayHaveActed: said.some(([key, value]) => RECORD_ID.test(key) && !isEmpty(value)) };
  }

  const hasData = said.some(([key, value]) => !ABOUT_THE_ANSWER.test(key) && !isEmpty(value));
  const isData = (key: string): boolean => hasData && declared.includes(key);
  const isFailure = ([key, value]: [string, Json]): boolean =>
    ERROR.test(key)
      ? !isEmpty(value) && !isData(key)
      : STATUS.test(key) && value === 'error' && !declared.includes(key);
  return said.some(isFailure) ? { mayHaveActed: !wasNotRun(answer) } : undefined;
}

function wasNotRun({ error }: JsonObject): boolean {
  return isJsonObject(error) && NOT_RUN.includes(Number(error.code));
}

function isEmpty(value: Json): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}
