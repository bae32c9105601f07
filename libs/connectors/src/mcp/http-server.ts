import { BxError } from '@bx/contract';
import { type Invocation, NotSentError, type Operation, UpstreamError } from '@bx/plugin';
import {
  type Client,
  ProtocolError,
  type RequestOptions,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { Upstream } from '../http/upstream.js';
import { type Exchange, exchanges, guardedFetch, PROTOCOL_REFUSALS } from './guarded-fetch.js';
import { connectClient, type McpServer, NO_TIMEOUT } from './mcp-server.js';
import { SseSession } from './sse-session.js';
import { protocolFailure } from './tool-failure.js';

const MAX_SESSIONS = 1000;

/** A server that speaks Streamable HTTP or SSE. A session may hold state, so each subject has their own. */
export class HttpServer implements McpServer {
  private readonly sessions = new Map<string, Promise<Client>>();
  private speaksSse = false;

  constructor(
    private readonly name: string,
    private readonly url: string,
    private readonly upstream: Upstream,
  ) {}

  async request<T>(
    effect: Operation['effect'],
    invocation: Invocation,
    send: (client: Client, options: RequestOptions) => Promise<T>,
  ): Promise<T> {
    const call = (client: Client): Promise<T> =>
      this.exchange({ effect, invocation }, () => send(client, NO_TIMEOUT));
    if (effect === 'read') return this.inSession(invocation, call);

    // A write is never sent twice, so a ping finds out first whether its session has expired.
    const client = await this.inSession(invocation, async (candidate) => {
      if (!candidate.transport?.sessionId) return candidate;
      await this.exchange({ effect: 'read', invocation }, () => candidate.ping(NO_TIMEOUT));
      return candidate;
    }).catch((error: unknown) => {
      const isOurs = error instanceof BxError && error.code !== 'database_unavailable';
      throw isOurs ? new NotSentError(error.code, error.message) : error;
    });
    return call(client);
  }

  close(): Promise<void> {
    this.sessions.clear();
    return this.upstream.close();
  }

  /** Work that is safe to repeat gets a new session if the server has forgotten the old one. */
  private async inSession<T>(
    invocation: Invocation,
    work: (client: Client) => Promise<T>,
  ): Promise<T> {
    const session = this.sessionOf(invocation);
    const client = await session;
    try {
      return await work(client);
    } catch (error) {
      if (!client.transport?.sessionId || !isRefusal(error)) throw error;
      this.forget(invocation.subject, session);
      return work(await this.sessionOf(invocation));
    }
  }

  private sessionOf(invocation: Invocation): Promise<Client> {
    const { subject } = invocation;
    const known = this.sessions.get(subject);
    const session = known ?? this.connect(invocation);
    if (!known) session.catch(() => this.forget(subject, session));

    this.sessions.delete(subject);
    this.sessions.set(subject, session);
    const [leastRecent = ''] = this.sessions.keys();
    if (this.sessions.size > MAX_SESSIONS) this.sessions.delete(leastRecent);
    return session;
  }

  private forget(subject: string, session: Promise<Client>): void {
    if (this.sessions.get(subject) === session) this.sessions.delete(subject);
  }

  /** Other calls may wait for the same session, so the first one's end does not cancel it. */
  private async connect({ callId, tenant, subject, isLoading }: Invocation): Promise<Client> {
    const invocation = { callId, tenant, subject, isLoading };
    if (this.speaksSse) return this.connectBySse(invocation);
    try {
      return await this.handshake(invocation, this.upstream);
    } catch (error) {
      // Which transport a server speaks is settled when it is loaded.
      if (!isLoading || !isRefusal(error)) throw error;
      const client = await this.connectBySse(invocation).catch((second: unknown) => {
        throw isRefusal(second) ? error : second;
      });
      this.speaksSse = true;
      return client;
    }
  }

  private async connectBySse(invocation: Invocation): Promise<Client> {
    const session = new SseSession(this.name, new URL(this.url), this.upstream);
    await session.open(invocation);
    return this.handshake(invocation, session);
  }

  private handshake(invocation: Invocation, carrier: Pick<Upstream, 'send'>): Promise<Client> {
    const exchange: Exchange = { effect: 'read', invocation };
    const fetch = guardedFetch(this.name, carrier);
    return this.exchange(exchange, () =>
      connectClient(
        () => new StreamableHTTPClientTransport(new URL(this.url), { fetch }),
        NO_TIMEOUT,
        (error) => error instanceof ProtocolError || isRefusal(exchange.failure),
      ),
    );
  }

  private async exchange<T>(exchange: Exchange, work: () => Promise<T>): Promise<T> {
    try {
      return await exchanges.run(exchange, work);
    } catch (error) {
      throw protocolFailure(this.name, exchange.failure ?? error);
    }
  }
}

function isRefusal(error: unknown): boolean {
  return error instanceof UpstreamError && PROTOCOL_REFUSALS.includes(error.facts.status ?? 0);
}
