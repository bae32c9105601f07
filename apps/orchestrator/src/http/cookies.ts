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

/** Lax, because it must come along when the provider sends the browser back. */
export const PENDING_COOKIE = new Cookie('bx_pending_sign_in', {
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
