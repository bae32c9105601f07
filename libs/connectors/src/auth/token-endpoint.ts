import type { OAuthConfig } from '@bx/config';
import { rootMessageOf } from '@bx/contract';
import { NotSentError } from '@bx/plugin';
import { clientAssertion } from '@bx/runtime';
import { type Dispatcher, request } from 'undici';
import { z } from 'zod';
import { readBody } from '../http/read-body.js';
import { statusFacts } from '../http/status-facts.js';
import { networkFacts } from '../protection/network-failure.js';

const MAX_ANSWER_BYTES = 256 * 1024;
const ASSUMED_LIFETIME_S = 300;
const RENEW_EARLY_MS = 60_000;
/** GitHub has a word of its own. */
const SPENT = ['invalid_grant', 'bad_refresh_token'];

const grantedSchema = z.object({
  access_token: z.string().regex(/^[ -~]+$/),
  refresh_token: z.string().min(1).optional().catch(undefined),
  expires_in: z.coerce.number().positive().catch(ASSUMED_LIFETIME_S),
});
/** Only the error's code is passed on. Its description may quote what we sent. */
const refusedSchema = z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) });

export interface AccessToken {
  accessToken: string;
  /** In epoch milliseconds, a little before it expires. */
  renewAt: number;
}

/** The code or the refresh token will never work again. */
export class SpentGrant extends NotSentError {}

/** An OAuth 2 token endpoint. Its failures are never the business system's, so nothing was sent. */
export class TokenEndpoint {
  constructor(
    private readonly connector: string,
    private readonly client: OAuthConfig,
    private readonly dispatcher: Dispatcher,
    readonly timeoutMs: number,
  ) {}

  async grant(
    fields: Record<string, string | undefined>,
  ): Promise<AccessToken & { refreshToken?: string }> {
    const askedAt = Date.now();
    const { scope, parameters } = this.client;
    const form = { ...parameters, ...(scope && { scope }), ...fields };
    const { status, retryAfter, answer } = await this.post(form).catch((error: unknown) => {
      const { isTransient } = networkFacts(error);
      throw this.failure(`is unavailable: ${rootMessageOf(error)}`, { isTransient });
    });

    const granted = grantedSchema.safeParse(answer).data;
    if (status < 300 && granted) {
      const lifetimeMs = granted.expires_in * 1000;
      return {
        accessToken: granted.access_token,
        refreshToken: granted.refresh_token,
        renewAt: askedAt + lifetimeMs - Math.min(RENEW_EARLY_MS, lifetimeMs / 2),
      };
    }
    const code = refusedSchema.safeParse(answer).data?.error;
    const { isTransient, retryAfterMs } = statusFacts(status, retryAfter);
    const problem = `answered HTTP ${status} ${code ? `(${code})` : 'without a token'}`;
    const failure = this.failure(problem, { isTransient, retryAfterMs });
    if (!SPENT.includes(code ?? '')) throw failure;
    const isConfigured = this.client.type === 'refreshToken';
    const advice = isConfigured
      ? '. An administrator must put a new refresh token in the config.'
      : '';
    throw new SpentGrant(failure.code, failure.message + advice);
  }

  /** RFC 7009. */
  async revoke(url: string, token: string, hint: 'access_token' | 'refresh_token'): Promise<void> {
    const { status } = await this.post({ token, token_type_hint: hint }, url);
    if (status >= 300) throw this.failure(`answered a revocation with HTTP ${status}`, {});
  }

  private async post(
    fields: Record<string, string | undefined>,
    url = this.client.tokenUrl,
  ): Promise<{ status: number; retryAfter?: string | string[]; answer: unknown }> {
    const { tokenUrl, clientId, clientSecret, clientKey, clientAuth } = this.client;
    const headers: Record<string, string> = {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
    };
    const form = { ...fields };
    if (clientKey) {
      Object.assign(form, await clientAssertion(clientKey, clientId, tokenUrl));
    } else if (clientSecret && clientAuth === 'basic') {
      const pair = [clientId, clientSecret].map(encodeURIComponent).join(':');
      headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;
    } else {
      Object.assign(form, { client_id: clientId, client_secret: clientSecret });
    }

    const given = Object.entries(form).filter((field): field is [string, string] => !!field[1]);
    const response = await request(url, {
      method: 'POST',
      headers,
      body: new URLSearchParams(given).toString(),
      dispatcher: this.dispatcher,
      signal: AbortSignal.timeout(this.timeoutMs),
    });
    const tooLarge = (): Error => new Error('its answer is too large');
    const bytes = await readBody(response.body, MAX_ANSWER_BYTES, tooLarge);
    const retryAfter = response.headers['retry-after'];
    return { status: response.statusCode, retryAfter, answer: tryParse(bytes) };
  }

  private failure(
    problem: string,
    facts: { isTransient?: boolean; retryAfterMs?: number },
  ): NotSentError {
    const message = `The token service of the ${this.connector} system ${problem}`;
    return new NotSentError('upstream_error', message, facts);
  }
}

function tryParse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
