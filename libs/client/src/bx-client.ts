import { setTimeout as sleep } from 'node:timers/promises';
import type * as api from '@bx/api';
import { BxError, rootMessageOf } from '@bx/errors';
import { parseJson } from '@bx/json';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Agent, fetch, type Response } from 'undici';

const MAX_RECONNECTS = 5;
const MAX_DEPTH = 200;

type Query = Record<string, string | number | boolean | undefined>;

interface Options {
  query?: Query;
  body?: object;
  headers?: Record<string, string>;
}

/** The HTTP API, typed. A number that a double would change keeps its digits, as raw JSON. */
export class BxClient {
  // A cell or a run may take longer than fetch would wait for its answer.
  private readonly dispatcher = new Agent({ headersTimeout: 0, connect: { timeout: 5000 } });

  constructor(
    readonly url: string,
    private readonly apiKey: string,
  ) {}

  run(run: api.NewRun, { wait = true } = {}): Promise<api.Run> {
    return this.request('POST', '/v1/runs', { body: run, query: { wait } });
  }

  getRun(id: string): Promise<api.Run> {
    return this.request('GET', `/v1/runs/${encodeURIComponent(id)}`);
  }

  cancelRun(id: string): Promise<api.Run> {
    return this.request('POST', `/v1/runs/${encodeURIComponent(id)}/cancel`);
  }

  /** A run's events from its start, reconnecting where the stream breaks. */
  async *events(runId: string): AsyncGenerator<api.RunEvent> {
    let lastId = '0';
    for (let failures = 0; ; await sleep(200 * failures)) {
      try {
        const path = `/v1/runs/${encodeURIComponent(runId)}/events`;
        const { body } = await this.send('GET', path, { headers: { 'last-event-id': lastId } });
        const messages = body
          ?.pipeThrough(new TextDecoderStream())
          .pipeThrough(new EventSourceParserStream());
        for await (const { id, data } of messages ?? []) {
          const event = parseJson(data, MAX_DEPTH) as unknown as api.RunEvent;
          [lastId, failures] = [id ?? lastId, 0];
          yield event;
          if (event.type === 'run.finished') return;
        }
        throw new Error('the event stream ended early');
      } catch (error) {
        const isFinal = error instanceof BxError && !error.code.endsWith('_unavailable');
        if (isFinal || ++failures > MAX_RECONNECTS) throw this.asFailure(error);
      }
    }
  }

  createSession(agent: string): Promise<api.Session> {
    return this.request('POST', '/v1/sessions', { body: { agent } });
  }

  getSession(id: string): Promise<api.Session> {
    return this.request('GET', `/v1/sessions/${encodeURIComponent(id)}`);
  }

  async endSession(id: string): Promise<void> {
    await this.send('DELETE', `/v1/sessions/${encodeURIComponent(id)}`);
  }

  forkSession(id: string, cellId?: string): Promise<api.Session> {
    return this.request('POST', `/v1/sessions/${encodeURIComponent(id)}/fork`, {
      body: { cellId },
    });
  }

  execute(
    sessionId: string,
    code: string,
    options: Partial<Omit<api.NewCell, 'code'>> = {},
  ): Promise<api.Cell> {
    const path = `/v1/sessions/${encodeURIComponent(sessionId)}/cells`;
    return this.request('POST', path, { body: { ...options, code } });
  }

  getCell(id: string): Promise<api.Cell> {
    return this.request('GET', `/v1/cells/${encodeURIComponent(id)}`);
  }

  approvals(filter: Pick<api.ApprovalQuery, 'status'> = {}): Promise<api.Approval[]> {
    return this.all('/v1/approvals', filter);
  }

  decide(id: string, decision: api.Decision): Promise<api.Approval> {
    return this.request('POST', `/v1/approvals/${encodeURIComponent(id)}/decision`, {
      body: decision,
    });
  }

  settle(id: string, settlement: api.Settlement): Promise<api.Approval> {
    return this.request('POST', `/v1/approvals/${encodeURIComponent(id)}/settlement`, {
      body: settlement,
    });
  }

  async artifact(id: string): Promise<Buffer> {
    const response = await this.send('GET', `/v1/artifacts/${encodeURIComponent(id)}`);
    return Buffer.from(await response.arrayBuffer());
  }

  agents(): Promise<api.Agent[]> {
    return this.all('/v1/agents');
  }

  catalog(query: Pick<api.CatalogQuery, 'agent' | 'q'> = {}): Promise<api.CatalogItem[]> {
    return this.all('/v1/catalog', query);
  }

  audit(filter: Omit<api.AuditQuery, 'limit' | 'cursor'> = {}): Promise<api.AuditRecord[]> {
    return this.all('/v1/audit', filter);
  }

  verifyAudit(): Promise<api.Verification> {
    return this.request('GET', '/v1/audit/verify');
  }

  verifyAuditAgainst(checkpoint: api.ChainPosition): Promise<api.Verification> {
    const { records, head } = checkpoint;
    return this.request('GET', '/v1/audit/verify', { query: { records, head } });
  }

  checkpoint(): Promise<api.Checkpoint> {
    return this.request('GET', '/v1/audit/checkpoint');
  }

  signingKeys(): Promise<api.SigningKey[]> {
    return this.all('/v1/audit/keys');
  }

  receipt(runId: string): Promise<api.Receipt> {
    return this.request('GET', `/v1/runs/${encodeURIComponent(runId)}/receipt`);
  }

  eraseRun(id: string, { wait = true } = {}): Promise<api.Erasure> {
    return this.request('POST', `/v1/runs/${encodeURIComponent(id)}/erase`, { query: { wait } });
  }

  createKey(key: api.NewKey): Promise<api.Key> {
    return this.request('POST', '/v1/keys', { body: key });
  }

  keys(): Promise<api.Key[]> {
    return this.all('/v1/keys');
  }

  async revokeKey(id: string): Promise<void> {
    await this.send('DELETE', `/v1/keys/${encodeURIComponent(id)}`);
  }

  private async all<T>(path: string, query: Query = {}): Promise<T[]> {
    const items: T[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.request<api.List<T>>('GET', path, { query: { ...query, cursor } });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return items;
  }

  /** Any route that answers with JSON. */
  async request<T>(method: string, path: string, options?: Options): Promise<T> {
    const response = await this.send(method, path, options);
    return parseJson(await response.text(), MAX_DEPTH) as T;
  }

  /** Any route. Resolves once a successful response begins. */
  async send(
    method: string,
    path: string,
    { query, body, headers }: Options = {},
  ): Promise<Response> {
    const url = new URL(this.url.replace(/\/$/, '') + path);
    for (const [name, value] of Object.entries(query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const response = await fetch(url, {
      method,
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${this.apiKey}`,
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
      },
      dispatcher: this.dispatcher,
    }).catch((error: unknown) => {
      throw this.asFailure(error);
    });
    if (response.ok) return response;

    const problem = (await response.json().catch(() => ({}))) as Partial<api.Problem>;
    const detail = problem.detail ?? `${this.url} answered HTTP ${response.status}.`;
    throw new BxError(problem.code ?? 'http_error', detail, {
      details: { status: response.status },
    });
  }

  private asFailure(cause: unknown): BxError {
    if (cause instanceof BxError) return cause;
    const message = `bx at ${this.url} cannot be reached: ${rootMessageOf(cause)}`;
    return new BxError('server_unavailable', message, { cause });
  }
}
