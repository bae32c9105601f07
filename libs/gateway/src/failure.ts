import { UpstreamError } from '@bx/connectors';
import type { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import { scalarText } from '@bx/json';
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
  // Plain text has no field names, so a masked value in it could not be found.
  const isOpaque = typeof body === 'string' && call.rights.masks.hasFields;
  if (!body || isOpaque || call.tokens.mayMissEchoes) return { code, message, details };

  if (!call.rights.masks.isEmpty && scalarText(body).length > MAX_SEARCHED_CHARS) {
    return { code, message: `${message}: [too long to mask]`, details };
  }

  const text = masker.maskErrorBody(body);
  const shown = text.length > MAX_BODY_CHARS ? `${text.slice(0, MAX_BODY_CHARS)} [cut]` : text;
  return { code, message: `${message}: ${shown}`, details };
}
