import { messageOf, rootMessageOf } from '@bx/contract';
import { APICallError, StreamProviderError } from 'ai';

/** Servers agree on neither a status nor a code for a conversation that is too long. */
const TOO_LONG = new RegExp(
  [
    /context.?(size|length|window|limit)|maximum context|n_ctx|max_model_len/,
    /(prompt|input|messages?) (is |are )?too (long|large)|request.too.large/,
    /(prompt|input)( tokens?| length)?( count)?( of)?[ (\d,)]* exceed/,
    /(maximum|range of) (prompt|input) length/,
    /exceed(ed model token limit| max message tokens)|too many (input tokens|tokens|total text)/,
    /`inputs` (tokens|must have)|expected maxLength|reduce the length|超长/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** A rate limit speaks of tokens too. Only one that no wait would satisfy is about length. */
const OVER_ANY_ALLOWANCE = /request too large/i;
const OUT_OF_CREDIT = /insufficient.(quota|balance)|credit balance|usage limits?\b/i;

/** Why a request failed, as far as the server said. */
export interface Refusal {
  /** Zero if the server gave none. */
  status: number;
  said: string;
  retryAfter?: string;
  kind: 'too_long' | 'out_of_credit' | 'invalid' | 'passing';
}

export function refusalOf(cause: unknown): Refusal {
  const call = APICallError.isInstance(cause) ? cause : undefined;
  // An error can also come within a stream that began with HTTP 200.
  const streamed = StreamProviderError.isInstance(cause) ? cause : undefined;
  const status = (call ?? streamed)?.statusCode ?? 0;
  const said = status >= 400 ? call?.responseBody || messageOf(cause) : rootMessageOf(cause);
  const retryAfter = call?.responseHeaders?.['retry-after'];
  return { status, said, retryAfter, kind: kindOf(status, said) };
}

function kindOf(status: number, said: string): Refusal['kind'] {
  if (status === 402 || OUT_OF_CREDIT.test(said)) return 'out_of_credit';
  const wording = status === 429 ? OVER_ANY_ALLOWANCE : TOO_LONG;
  if (status === 413 || wording.test(said)) return 'too_long';
  // Bedrock answers 424 when the model itself failed.
  const isFinal = status >= 400 && status < 500 && ![408, 409, 424, 429].includes(status);
  return isFinal ? 'invalid' : 'passing';
}
