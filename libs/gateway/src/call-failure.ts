import { UpstreamError } from '@bx/connectors';
import { BxError } from '@bx/errors';
import type { Json } from '@bx/json';
import type { Masker } from '@bx/policy';

const MAX_BODY_CHARS = 1000;

interface Circumstances {
  writeWasSent: boolean;
  masker?: Masker;
  hasMasks?: boolean;
}

/** The error as the code and the audit log may see it. */
export function presentFailure(error: unknown, circumstances: Circumstances): BxError {
  const isUpstream = error instanceof UpstreamError;
  const known =
    error instanceof BxError
      ? error
      : new BxError('internal', 'The proxy failed unexpectedly. Its log has the cause.');
  const body = isUpstream ? describeBody(error.facts.body, circumstances) : '';
  const message = body ? `${known.message}: ${body}` : known.message;
  const options = { details: known.details, cause: error };

  const certainlyNotDone = !circumstances.writeWasSent || (isUpstream && !error.facts.mayHaveActed);
  if (certainlyNotDone) return new BxError(known.code, message, options);
  const advice = 'The write may have happened: check before sending it again.';
  return new BxError('in_doubt', `${message.replace(/\.$/, '')}. ${advice}`, options);
}

function describeBody(body: Json | undefined, { masker, hasMasks }: Circumstances): string {
  // Plain text has no field names, so a masked value in it could not be found.
  if (!body || !masker || (hasMasks && typeof body === 'string')) return '';
  const text = masker.maskErrorBody(body);
  return text.length > MAX_BODY_CHARS ? `${text.slice(0, MAX_BODY_CHARS)} [cut]` : text;
}
