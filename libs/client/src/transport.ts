import type { List, Problem } from '@bx/contract';
import { BxError, parseJson, readRetryAfter, rootMessageOf } from '../../contract/src/basics.js';
import { patientFetch } from './patient-fetch.js';
import { newIdempotencyKey, pause, pauseAfter } from './retry.js';

const DEFAULT_RETRIES = 2;
const MAX_DEPTH = 200;

export type Query = Record<string, string | number | boolean | Record<string, string> | undefined>;

export interface ClientOptions {
  /** How often a request is repeated after a lost connection, or a 429, 502, 503 or 504. */
  retries?: number;
}

export interface SubmitOptions {
  wait?: boolean;
  /** Requests with one key are done once. Give your own to repeat one whose answer was lost. */
  idempotencyKey?: string;
}

export interface RequestOptions extends ClientOptions, Pick<SubmitOptions, 'idempotencyKey'> {
  query?: Query;
  /** Sent as JSON. */
  body?: object;
  /** Sent as they are. */
  bytes?: Blob | Uint8Array;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Requests and their failures. A number that a double would change stays raw JSON. */
export class Transport {
  /** Proves that a request with a browser's cookie comes from our own page. */
  csrfToken?: string;

  constructor(
    readonly url: string,
    /** An API key or an access token. Without one, a browser sends its cookie. */
    private readonly bearer?: string,
    private readonly options: ClientOptions = {},
  ) {}

  /** Any route that answers with JSON. */
  request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    return this.withRetries(method, path, options, async (response) =>
      this.parse<T>(await this.reaching(response.text(), options.signal)),
    );
  }

  /** Any route. Resolves once a successful response begins. */
  send(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    return this.withRetries(method, path, options, (response) => Promise.resolve(response));
  }

  /** Every page of a list. */
  async all<T>(path: string, query: Query = {}): Promise<T[]> {
    const items: T[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.request<List<T>>('GET', path, { query: { ...query, cursor } });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return items;
  }

  urlOf(path: string, query: Query = {}): URL {
    const url = new URL(this.url.replace(/\/$/, '') + path);
    for (const [name, value] of Object.entries(query)) {
      if (typeof value === 'object') {
        for (const [key, one] of Object.entries(value))
          url.searchParams.set(`${name}[${key}]`, one);
      } else if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  parse<T>(text: string): T {
    try {
      return parseJson(text, MAX_DEPTH) as T;
    } catch (cause) {
      const message = `${this.url} did not answer as bx does: ${rootMessageOf(cause)}`;
      throw new BxError('invalid_response', message, { cause });
    }
  }

  unreachable(cause: unknown): BxError {
    const message = `bx at ${this.url} cannot be reached: ${rootMessageOf(cause)}`;
    return new BxError('server_unavailable', message, { cause });
  }

  private async withRetries<T>(
    method: string,
    path: string,
    options: RequestOptions,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { query, body, bytes, signal } = options;
    const retries = options.retries ?? this.options.retries ?? DEFAULT_RETRIES;
    const url = this.urlOf(path, query);
    const headers = this.headersFor(method, options, retries);
    const content = (bytes as Blob | undefined) ?? (body && JSON.stringify(body));

    for (let failures = 0; ; failures++) {
      try {
        const sent = patientFetch(url, { method, headers, body: content, signal });
        const response = await this.reaching(sent, signal);
        if (!response.ok) throw await this.refusal(response);
        return await read(response);
      } catch (error) {
        const ms = failures < retries ? pauseAfter(error, failures) : undefined;
        if (ms === undefined) throw error;
        await pause(ms, signal);
      }
    }
  }

  private headersFor(
    method: string,
    { body, bytes, idempotencyKey, headers = {} }: RequestOptions,
    retries: number,
  ): Record<string, string> {
    const all: Record<string, string> = {};
    if (this.bearer) all.authorization = `Bearer ${this.bearer}`;
    if (this.csrfToken && method !== 'GET') all['x-csrf-token'] = this.csrfToken;
    if (body) all['content-type'] = 'application/json';
    if (bytes) all['content-type'] = 'application/octet-stream';
    // Every attempt carries the same key, so a POST whose answer was lost is not done twice.
    if (method === 'POST' && retries > 0) all['idempotency-key'] = newIdempotencyKey();
    if (idempotencyKey !== undefined) all['idempotency-key'] = idempotencyKey;
    for (const [name, value] of Object.entries(headers)) all[name.toLowerCase()] = value;
    return all;
  }

  private async reaching<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
    try {
      return await work;
    } catch (cause) {
      signal?.throwIfAborted();
      throw this.unreachable(cause);
    }
  }

  private async refusal(response: Response): Promise<BxError> {
    const { status, headers } = response;
    const problem = (await response.json().catch(() => null)) as Partial<Problem> | null;
    const retryAfterMs = readRetryAfter(headers.get('retry-after'));
    const details = {
      status,
      ...(retryAfterMs !== undefined && { retryAfterMs }),
      ...(problem?.issues && { issues: problem.issues }),
    };
    return new BxError(
      problem?.code ?? 'http_error',
      problem?.detail ?? `${this.url} answered HTTP ${status}.`,
      { details },
    );
  }
}
