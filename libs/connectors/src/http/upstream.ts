import type { AuthSettings, ProtectionSettings } from '@bx/config';
import { type Json, parseJson } from '@bx/contract';
import { type Invocation, type Operation, UpstreamError } from '@bx/plugin';
import { type Agent, type Dispatcher, request } from 'undici';
import { Credentials, type Proof } from '../auth/credentials.js';
import type { SecretFilter } from '../auth/secret-filter.js';
import { agentFor } from '../auth/tls.js';
import type { ConnectorHost } from '../connector-host.js';
import { compileErrorRule } from '../protection/error-rule.js';
import { Guard } from '../protection/guard.js';
import { isWebPage } from '../write-replies.js';
import { readBody } from './read-body.js';
import { describeStatus, statusFacts } from './status-facts.js';

const TEXT_TYPES = /^$|^text\/|json|[/+]xml|yaml|javascript|x-www-form-urlencoded/i;
const SIGN_IN =
  /type=["']?password|SAMLRequest|<(title|h1)[^<]*\b(log|sign)[ -]?[io]n\b|(action|url|location[.\w]*) ?= ?["']?[^\s"'>]*(log[io]n|sign-?in|sso\b)/i;

type Headers = Dispatcher.ResponseData['headers'];

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer;
  /** Only a read is ever retried. By default, GET is one. */
  effect?: Operation['effect'];
  wantsFile?: boolean;
  /** Makes a test for each answer's chunks, for a stream that may stay open after its last one. */
  findEnd?: () => (chunk: Uint8Array) => boolean;
  /** For a system that only accepts a request, and answers elsewhere. The wait is part of the call. */
  answer?: (signal: AbortSignal) => Promise<Json>;
}

/** Whoever reads it bounds each message, and takes the secrets out. */
export interface OpenStream {
  chunks: AsyncIterable<Uint8Array>;
  secrets: SecretFilter;
  maxBytes: number;
  tooLarge: () => Error;
  close(): void;
}

export interface HttpResponse {
  status: number;
  body: Json;
  isJson: boolean;
  /** Some systems name the next page, or count the rows, here. */
  headers: Headers;
  /** A download, in place of the body. */
  bytes?: Buffer;
}

/** Sends requests to one business system. Redirects are never followed. */
export class Upstream {
  private readonly agent: Agent;
  private readonly guard: Guard;
  private readonly credentials: Credentials;
  private readonly isError: (body: Json) => boolean;

  constructor(
    private readonly name: string,
    config: AuthSettings & ProtectionSettings & { errorWhen?: string },
    host?: ConnectorHost,
  ) {
    this.isError = compileErrorRule(config.errorWhen);
    this.agent = agentFor(config.tls);
    this.guard = new Guard(name, config, host);
    this.credentials = new Credentials(name, config, host);
  }

  /** True for a parameter that is not the code's to give. */
  hostSets(location: 'header' | 'query', name: string): boolean {
    return this.credentials.sets(location, name);
  }

  async send(outgoing: HttpRequest, invocation: Invocation): Promise<HttpResponse> {
    const { method, body, effect = method === 'GET' ? 'read' : 'write' } = outgoing;
    this.guard.checkRequestSize(Buffer.byteLength(body ?? ''));

    return this.guard.run(effect, invocation, async (start) => {
      const proof = await this.credentials.proofFor(invocation);
      const response = await request(proof.addTo(outgoing.url), {
        method,
        body,
        headers: { accept: 'application/json', ...outgoing.headers, ...proof.headers },
        dispatcher: this.agent,
        signal: start(),
      });
      const { statusCode: status, headers } = response;
      const tooLarge = (): Error => this.guard.responseTooLarge();
      const isEnd = outgoing.findEnd?.();
      const bytes = await readBody(response.body, this.guard.maxResponseBytes, tooLarge, isEnd);

      if (status >= 300) throw this.refusal(status, headers, bytes, proof);
      if (effect === 'read' && isSignInPage(bytes)) {
        const message = `The ${this.name} system answered with a sign-in page. Check the connector's \`auth\``;
        throw new UpstreamError(message, {
          status,
          mayHaveActed: false,
          isTransient: proof.discard(),
        });
      }
      if (outgoing.answer)
        return { status, headers, body: await outgoing.answer(start()), isJson: true };
      const content = isDownload(outgoing, headers, bytes)
        ? this.asFile(bytes, proof.secrets)
        : this.asData(status, headers, bytes, proof.secrets);
      return { status, headers, ...content };
    });
  }

  /** Opens an event stream. The timeout applies until `whenReady` resolves, and the stream then stays. */
  async listen(
    url: URL,
    invocation: Invocation,
    whenReady: (stream: OpenStream) => Promise<unknown>,
  ): Promise<void> {
    await this.guard.run('read', invocation, async (start) => {
      const proof = await this.credentials.proofFor(invocation);
      const {
        statusCode: status,
        headers,
        body,
      } = await request(proof.addTo(url), {
        headers: { ...proof.headers, accept: 'text/event-stream' },
        dispatcher: this.agent,
        signal: start(),
      });
      const maxBytes = this.guard.maxResponseBytes;
      const tooLarge = (): Error => this.guard.responseTooLarge();
      if (status >= 300)
        throw this.refusal(status, headers, await readBody(body, maxBytes, tooLarge), proof);
      const close = (): void => void body.destroy();
      await whenReady({ chunks: body, secrets: proof.secrets, maxBytes, tooLarge, close });
    });
  }

  /** For a request that cannot go through `send`. It must go to this system alone. */
  proofFor(invocation: Invocation): Promise<Proof> {
    return this.credentials.proofFor(invocation);
  }

  async close(): Promise<void> {
    await Promise.all([this.agent.destroy(), this.credentials.close()]);
  }

  private refusal(status: number, headers: Headers, bytes: Buffer, proof: Proof): UpstreamError {
    const text = decode(bytes, headers) ?? bytes.toString();
    const body = proof.secrets.hide(tryParse(text) ?? text, text);
    const facts = { ...statusFacts(status, headers['retry-after']), headers, body };
    if (status === 401 && proof.discard()) facts.isTransient = true;
    return new UpstreamError(describeStatus(this.name, status), facts);
  }

  private asFile(bytes: Buffer, secrets: SecretFilter): Omit<HttpResponse, 'status' | 'headers'> {
    if (!secrets.isIn(bytes)) return { body: null, isJson: false, bytes };
    const message = `The ${this.name} system answered with a file that holds one of the connector's secrets`;
    throw new UpstreamError(message, { mayHaveActed: true });
  }

  private asData(
    status: number,
    headers: Headers,
    bytes: Buffer,
    secrets: SecretFilter,
  ): Pick<HttpResponse, 'body' | 'isJson'> {
    const failure = (what: string, facts: UpstreamError['facts']): UpstreamError =>
      new UpstreamError(`The ${this.name} system answered with ${what}`, { status, ...facts });

    const text = decode(bytes, headers);
    if (text === undefined) {
      throw failure(`data that is not ${charsetOf(headers)} text`, { mayHaveActed: true });
    }
    const json = tryParse(text);
    if (json === undefined && typeOf(headers).includes('json')) {
      throw failure('JSON that cannot be read', { mayHaveActed: true });
    }
    const body = secrets.hide(json === undefined ? text : json, text);
    if (this.isError(body)) {
      throw failure(`an error inside HTTP ${status}`, { body, mayHaveActed: false });
    }
    return { body, isJson: json !== undefined };
  }
}

/** JSON stays data wherever it can, since only data can be masked and checked for errors. */
function isDownload({ wantsFile }: HttpRequest, headers: Headers, bytes: Buffer): boolean {
  const isAttachment = /^\s*attachment/i.test(String(headers['content-disposition']));
  if (typeOf(headers).includes('json')) return !!wantsFile && isAttachment;
  return !!wantsFile || isAttachment || (bytes.length > 0 && !TEXT_TYPES.test(typeOf(headers)));
}

function isSignInPage(bytes: Buffer): boolean {
  return (
    isWebPage(bytes.toString('utf8', 0, 2000)) && SIGN_IN.test(bytes.toString('utf8', 0, 200_000))
  );
}

function typeOf(headers: Headers): string {
  return String(headers['content-type'] ?? '').toLowerCase();
}

function charsetOf(headers: Headers): string {
  return /charset="?([\w-]+)/.exec(typeOf(headers))?.[1] ?? 'utf-8';
}

function decode(bytes: Buffer, headers: Headers): string | undefined {
  try {
    return new TextDecoder(charsetOf(headers), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** An empty body is null; anything else that is not JSON is undefined. */
function tryParse(text: string): Json | undefined {
  try {
    return text.trim() ? parseJson(text) : null;
  } catch {
    return undefined;
  }
}
