import { BxError } from '@bx/contract';
import { type Invocation, NotSentError, UpstreamError } from '@bx/plugin';
import type { HttpRequest, HttpResponse, Upstream } from '../http/upstream.js';

const HEADER = 'x-csrf-token';
const MAX_SESSIONS = 1000;

/** The token and its session's cookies; nothing for a service that has no such protection. */
type Session = Promise<Record<string, string>>;

/** SAP takes a request that is not a GET only with a token, fetched first, and that token's cookies. */
export class CsrfProtection {
  /** By person, since each may sign in to the system as themselves. */
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly upstream: Upstream,
    private readonly root: URL,
  ) {}

  /** A refusal for want of a token comes before the request is looked at, so it alone is sent again. */
  async send(request: HttpRequest, invocation: Invocation): Promise<HttpResponse> {
    const sendIn = async (session: Session): Promise<HttpResponse> =>
      this.upstream.send(
        { ...request, headers: { ...request.headers, ...(await session) } },
        invocation,
      );
    const session = this.sessionOf(invocation);
    try {
      return await sendIn(session);
    } catch (error) {
      const { status, headers = {} } = error instanceof UpstreamError ? error.facts : {};
      const wantsToken = status === 403 && /^required$/i.test(String(headers[HEADER]));
      if (wantsToken || status === 401) this.forget(invocation, session);
      if (!wantsToken) throw error;
      return sendIn(this.sessionOf(invocation));
    }
  }

  private sessionOf(invocation: Invocation): Session {
    const known = this.sessions.get(invocation.subject);
    if (known) return known;
    if (this.sessions.size >= MAX_SESSIONS) this.sessions.clear();
    const session = this.open(invocation);
    session.catch(() => this.forget(invocation, session));
    this.sessions.set(invocation.subject, session);
    return session;
  }

  private forget({ subject }: Invocation, session: Session): void {
    if (this.sessions.get(subject) === session) this.sessions.delete(subject);
  }

  private async open(invocation: Invocation): Session {
    const request = { method: 'GET', url: this.root, headers: { [HEADER]: 'Fetch' } };
    try {
      return sessionIn((await this.upstream.send(request, invocation)).headers);
    } catch (error) {
      if (!(error instanceof BxError) || error instanceof NotSentError) throw error;
      const {
        status = 500,
        headers,
        isTransient,
      } = error instanceof UpstreamError ? error.facts : {};
      // A service may keep its root to itself, and want no token or give one all the same.
      if (headers && status < 500 && status !== 401 && !isTransient) return sessionIn(headers);
      const message = `The write was not sent, since no CSRF token could be fetched. ${error.message}`;
      throw new NotSentError(error.code, message);
    }
  }
}

function sessionIn(headers: HttpResponse['headers']): Record<string, string> {
  const token = headers[HEADER]?.toString();
  if (!token) return {};
  const cookies = [headers['set-cookie'] ?? []].flat().map((cookie) => cookie.split(';')[0]);
  return { [HEADER]: token, ...(cookies.length > 0 && { cookie: cookies.join('; ') }) };
}
