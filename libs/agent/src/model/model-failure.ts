import type { ModelConfig } from '@bx/config';
import { backoffMs, BxError, readRetryAfter } from '@bx/contract';
import type { Refusal } from './refusal.js';
import { serverName } from './transport.js';

const BACKOFF = { firstMs: 250, maxMs: Infinity, jitter: 0.25 };
const MAX_WAIT_MS = 60_000;
const MAX_DETAIL_CHARS = 500;
/** Hiding a shorter header, such as a team's name, would only garble the message. */
const LEAST_SECRET_CHARS = 12;

const WHERE_TO_LOOK: Partial<Record<ModelConfig['provider'], string>> = {
  'openai-compatible': 'the model name, and that baseUrl ends in /v1',
  azure: 'that model is the name of a deployment, and the path and api-version of baseUrl',
  bedrock: 'the model id and region',
};

export function failureOf({ kind, status, said }: Refusal, config: ModelConfig): BxError {
  const detail = withoutSecrets(said, config).slice(0, MAX_DETAIL_CHARS);
  const fail = (code: string, what: string): BxError =>
    new BxError(code, `${serverName(config)} ${what}: ${detail}`);

  switch (kind) {
    case 'too_long':
      return fail('model_context_exceeded', 'cannot fit this conversation in its context');
    case 'invalid':
      return fail(
        'model_error',
        `refused the request with HTTP ${status}${advice(status, config)}`,
      );
    case 'out_of_credit':
      return fail('model_unavailable', 'has no quota or credit left for this key');
    case 'passing':
      return fail(
        'model_unavailable',
        status >= 400 ? `answered HTTP ${status}` : 'is unavailable',
      );
  }
}

/** Nothing if trying again cannot help. */
export function retryDelayMs({ kind, retryAfter }: Refusal, retry: number): number | undefined {
  const wait = readRetryAfter(retryAfter) ?? backoffMs(BACKOFF, retry);
  return kind === 'passing' && wait <= MAX_WAIT_MS ? wait : undefined;
}

function advice(status: number, { provider, apiKey }: ModelConfig): string {
  const signsIn = provider === 'bedrock' && !apiKey ? 'the AWS credentials' : 'apiKey';
  if (status === 401 || status === 403) return ` (check ${signsIn})`;
  return status === 404 ? ` (check ${WHERE_TO_LOOK[provider] ?? 'the model name'})` : '';
}

function withoutSecrets(text: string, { apiKey, headers, baseUrl = '' }: ModelConfig): string {
  const query = [...(URL.parse(baseUrl)?.searchParams ?? [])];
  const others = [...Object.entries(headers), ...query.filter(([name]) => name !== 'api-version')]
    // A server may quote a token without its scheme.
    .flatMap(([, value]) => value.split(' '))
    .filter((value) => value.length >= LEAST_SECRET_CHARS);
  const secrets = apiKey ? [apiKey, ...others] : others;
  return secrets.reduce((shown, secret) => shown.replaceAll(secret, '[key]'), text);
}
