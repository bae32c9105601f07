import type { SessionConfig } from '@bx/config';
import { type Json, type JsonObject, messageOf, parseJson, scalarText } from '@bx/contract';
import { type Invocation, NotSentError, UpstreamError } from '@bx/plugin';
import { compileExpression } from '@bx/policy';
import { TokenCache } from '../auth/token-cache.js';
import type { AccessToken } from '../auth/token-endpoint.js';
import type { HttpRequest, Upstream } from '../http/upstream.js';
import { isWebPage } from '../write-replies.js';
import { at, checkAnswer } from './declared-answer.js';
import { DeclaredRequest } from './declared-request.js';

/** The placeholder for the token. */
export const SESSION = 'session';
/** A shorter cookie is a language or a name, and hiding it would corrupt data. */
const MIN_SECRET_COOKIE_CHARS = 16;

/** What a request needs to count as signed in. */
export interface Ticket {
  headers: Record<string, string>;
  values: JsonObject;
  secrets: string[];
}

/** The connector's one sign-in, made when first needed and again when the system drops it. */
export class Session {
  /** Some request has `:session`, so the token needs no header. */
  isTokenPlaced = false;
  private readonly cache = new TokenCache();
  private readonly request: DeclaredRequest;
  private readonly hasSucceeded: (body: Json) => boolean;
  private readonly saysExpired: (body: Json, status: number) => boolean;
  private readonly tokenIn: (body: Json) => Json | undefined;

  constructor(
    private readonly connector: { name: string; baseUrl: string; upstream: Upstream },
    private readonly config: SessionConfig,
  ) {
    const { body, form, token, succeededWhen = 'true', expiredWhen = 'false' } = config;
    // A password may look like anything, a placeholder included.
    this.request = new DeclaredRequest(connector.baseUrl, {
      ...config,
      method: config.method ?? 'POST',
      effect: 'read',
      body: body === undefined ? undefined : { $literal: body },
      form: form && { $literal: form },
    });
    const [succeeded, expired] = [overAnswer(succeededWhen), overAnswer(expiredWhen)];
    this.hasSucceeded = (answer) => succeeded(answer) === true;
    this.saysExpired = (answer, status) => expired(answer, status) === true;
    this.tokenIn =
      token && /\bbody\b/.test(token) ? overAnswer(token) : (answer) => at(answer, token);
  }

  /** A request that finds its session gone is made once more, unless it is a write that may have been applied. */
  async use<T extends { status: number; body: Json }>(
    effect: HttpRequest['effect'],
    invocation: Invocation,
    attempt: (ticket: Ticket) => Promise<T>,
  ): Promise<T> {
    for (let isRenewed = false; ; isRenewed = true) {
      const held = await this.cache.get('', () => this.signIn(invocation));
      try {
        const answer = await attempt(parseJson(held) as unknown as Ticket);
        const { status, body } = answer;
        if (!this.saysExpired(body, status)) return answer;
        const message = `The ${this.connector.name} system says that the session has expired`;
        throw new UpstreamError(message, { status, body, mayHaveActed: true });
      } catch (error) {
        if (!(error instanceof UpstreamError) || !this.hasEnded(error.facts)) throw error;
        this.cache.discard('', held);
        if (isRenewed || (effect !== 'read' && error.facts.mayHaveActed)) throw error;
      }
    }
  }

  /** A redirect, or a success that is no data, is usually the way to a sign-in form. */
  private hasEnded({ status = 0, body }: UpstreamError['facts']): boolean {
    const leadsToForm =
      status >= 300 ? status < 400 : status > 0 && (body === undefined || isWebPage(body));
    return status === 401 || leadsToForm || this.saysExpired(body ?? null, status);
  }

  /** Other calls wait for it too, so it outlives the one that began it. */
  private async signIn({ callId, tenant, subject }: Invocation): Promise<AccessToken> {
    const { name, upstream } = this.connector;
    const renewAt = Date.now() + this.config.lifetime;
    try {
      const response = await upstream.send(this.request.build({}), { callId, tenant, subject });
      checkAnswer(name, response, this.config);
      if (!this.hasSucceeded(response.body))
        throw new Error('succeededWhen is not true of its answer');
      const cookies = [response.headers['set-cookie'] ?? []].flat();
      return { accessToken: JSON.stringify(this.ticketOf(response.body, cookies)), renewAt };
    } catch (error) {
      if (error instanceof NotSentError) throw error;
      // The answer itself is left out, since it may quote the password.
      throw new NotSentError(
        'upstream_error',
        `bx could not sign in to the ${name} system: ${messageOf(error)}`,
      );
    }
  }

  private ticketOf(body: Json, setCookies: string[]): Ticket {
    const cookies = new Map(
      setCookies.map((line) => {
        const [, name = '', value = ''] = /^\s*([^=;]*)=([^;]*)/.exec(line) ?? [];
        return [name, value];
      }),
    );
    const pairs = [...cookies].filter(([, value]) => value).map((pair) => pair.join('='));
    const ticket: Ticket = {
      headers: pairs.length > 0 ? { cookie: pairs.join('; ') } : {},
      values: {},
      secrets: [...cookies.values()].filter(({ length }) => length >= MIN_SECRET_COOKIE_CHARS),
    };
    if (!this.config.token) {
      if (pairs.length === 0) throw new Error('its answer sets no cookie. Set session.token');
      return ticket;
    }

    const token = this.tokenIn(body);
    if (!token) throw new Error('its answer has nothing at session.token');
    ticket.values[SESSION] = token;
    ticket.secrets.push(scalarText(token));
    const { header = this.isTokenPlaced ? undefined : 'Authorization' } = this.config;
    if (header) {
      const { prefix = /^authorization$/i.test(header) ? 'Bearer ' : '' } = this.config;
      ticket.headers[header.toLowerCase()] = prefix + scalarText(token);
    }
    return ticket;
  }
}

function overAnswer(source: string): (body: Json, status?: number) => Json | undefined {
  const evaluate = compileExpression(source, ['body', 'status']);
  return (body, status = 200) => {
    try {
      return evaluate({ body, status });
    } catch {
      return undefined; // Most answers lack the field that it names.
    }
  };
}
