import type { ModelConfig } from '@bx/config';
import { BxError, messageOf, rootMessageOf } from '@bx/errors';
import { APICallError } from 'ai';
import { serverOf } from './providers.js';

const FIRST_BACKOFF_MS = 250;
const MAX_WAIT_MS = 60_000;
const MAX_DETAIL_CHARS = 500;

/** Servers agree on neither a status nor a code for this; llama.cpp has used 400 and 500. */
const CONTEXT_OVERFLOW = /context.(size|length|window)|prompt is too long|maximum context|n_ctx/i;

export interface Diagnosis {
  error: BxError;
  /** Absent if trying again cannot help. */
  retryInMs?: number;
}

export function diagnose(cause: unknown, config: ModelConfig, attempt: number): Diagnosis {
  const call = APICallError.isInstance(cause) ? cause : undefined;
  const status = call?.statusCode ?? 0;
  const said = status >= 400 ? call?.responseBody || messageOf(cause) : rootMessageOf(cause);
  const detail = (config.apiKey ? said.replaceAll(config.apiKey, '[key]') : said).slice(
    0,
    MAX_DETAIL_CHARS,
  );
  const fail = (code: string, what: string): BxError =>
    new BxError(code, `The model server at ${serverOf(config).origin} ${what}: ${detail}`);

  if (CONTEXT_OVERFLOW.test(said)) {
    return { error: fail('model_context_exceeded', 'cannot fit this conversation in its context') };
  }
  if (status >= 400 && status < 500 && ![408, 409, 429].includes(status)) {
    return {
      error: fail('model_error', `refused the request with HTTP ${status}${adviceFor(status)}`),
    };
  }

  const error = fail(
    'model_unavailable',
    status >= 400 ? `answered HTTP ${status}` : 'is unavailable',
  );
  const backoff = FIRST_BACKOFF_MS * 2 ** attempt * (1 + Math.random() / 4);
  const wait = retryAfterMs(call?.responseHeaders?.['retry-after']) ?? backoff;
  return attempt < config.retries && wait <= MAX_WAIT_MS ? { error, retryInMs: wait } : { error };
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return ' (check apiKey)';
  return status === 404 ? ' (check the model name, and that baseUrl ends in /v1)' : '';
}

/** The header holds seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
