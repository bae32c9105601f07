import { createHash } from 'node:crypto';
import { PENDING_SIGN_IN_MS } from '@bx/governance';
import type { CookieSerializeOptions } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** A cookie that scripts cannot read. Over HTTPS its prefix stops a sibling host from setting it. */
class Cookie {
  constructor(
    readonly name: string,
    private readonly options: CookieSerializeOptions,
  ) {}

  read(request: FastifyRequest): string | undefined {
    return request.cookies[this.nameFor(request)];
  }

  set(reply: FastifyReply, value: string): void {
    void reply.setCookie(this.nameFor(reply.request), value, this.optionsFor(reply.request));
  }

  clear(reply: FastifyReply): void {
    void reply.clearCookie(this.nameFor(reply.request), this.optionsFor(reply.request));
  }

  private nameFor(request: FastifyRequest): string {
    return isHttps(request) ? `__Host-${this.name}` : this.name;
  }

  private optionsFor(request: FastifyRequest): CookieSerializeOptions {
    const secure = isHttps(request) || request.headers.origin?.startsWith('https:');
    return { ...this.options, httpOnly: true, path: '/', secure };
  }
}

export const SIGN_IN_COOKIE = new Cookie('bx_sign_in', { sameSite: 'strict' });

const PENDING = /^(?:__Host-)?(bx_pending_sign_in_[\da-f]{12})$/;

/** Lax, because it must come along when the provider sends the browser back. */
const PENDING_OPTIONS = { sameSite: 'lax', maxAge: PENDING_SIGN_IN_MS / 1000 } as const;

/** With the one that is about to be set, they must fit the 8 kB that proxies allow a header. */
const MAX_EARLIER_PENDING_CHARS = 4000;

/** Each sign-in under way has its own, so that two tabs do not spoil each other's. */
export function pendingCookie(state: string): Cookie {
  const suffix = createHash('sha256').update(state).digest('hex').slice(0, 12);
  return new Cookie(`bx_pending_sign_in_${suffix}`, PENDING_OPTIONS);
}

/** Drops abandoned sign-ins that no longer fit. A browser sends its oldest cookies first. */
export function trimPendingCookies(reply: FastifyReply): void {
  let chars = 0;
  for (const [sent, value = ''] of Object.entries(reply.request.cookies).reverse()) {
    const name = PENDING.exec(sent)?.[1];
    if (!name) continue;
    chars += sent.length + value.length;
    if (chars > MAX_EARLIER_PENDING_CHARS) new Cookie(name, PENDING_OPTIONS).clear(reply);
  }
}

/** The same for a grant to a business system. */
export const GRANT_COOKIE = new Cookie('bx_pending_grant', {
  sameSite: 'lax',
  maxAge: PENDING_SIGN_IN_MS / 1000,
});

export function originOf(request: FastifyRequest): string {
  return `${isHttps(request) ? 'https' : 'http'}://${request.host}`;
}

/** The header is believed from anyone, since a false one only makes its sender's cookie stricter. */
function isHttps({ headers }: FastifyRequest): boolean {
  return /^https\b/.test(String(headers['x-forwarded-proto']));
}
