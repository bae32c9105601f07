import { UpstreamError } from '@bx/connectors';
import type { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import { type Json, scalarText } from '@bx/json';
import { type Call, maskerFor } from './call.js';

const MAX_BODY_CHARS = 1000;
/** Each masked value of a body is searched for in all of it. */
const MAX_SEARCHED_CHARS = 100_000;

export type CallFailure = Extract<CallOutcome, { error: unknown }>['error'];

/** The error as the code, the journal and the audit log may see it. */
export function failureOf(call: Call, error: BxError): CallFailure {
  const { code, details } = error;
  const masker = maskerFor(call);
  const message = scalarText(masker.mask(error.message));
  const body = error instanceof UpstreamError ? error.facts.body : undefined;
  if (!body || !mayShow(call, body)) return { code, message, details };

  if (!call.rights.masks.isEmpty && scalarText(body).length > MAX_SEARCHED_CHARS) {
    return { code, message: `${message}: [too long to mask]`, details };
  }

  const text = masker.maskErrorBody(body);
  const shown = text.length > MAX_BODY_CHARS ? `${text.slice(0, MAX_BODY_CHARS)} [cut]` : text;
  return { code, message: `${message}: ${shown}`, details };
}

/** An error's body may hold records: the one in conflict, or the rows of a partial answer. */
function mayShow({ directory, identity, name, rights, tokens }: Call, body: Json): boolean {
  const operation = directory.operationsOf(identity.tenant).find((one) => one.name === name);
  if (!operation || tokens.mayMissEchoes) return false;

  const scope = rights.rowScope(operation);
  // Plain text has no fields, so neither a masked value nor a record in it could be found.
  if (typeof body === 'string') return !rights.masks.hasFields && !scope.isChecked;
  // The rest of the body may repeat such a record's values, so dropping it would not do.
  return !scope.holdsForeign(body);
}
