import type { HttpConnectorConfig } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import { type Invocation, UpstreamError } from '@bx/plugin';
import { SecretFilter } from '../auth/secret-filter.js';
import type { HttpRequest, HttpResponse, Upstream } from '../http/upstream.js';
import { checkAnswer } from './declared-answer.js';
import { SESSION, Session, type Ticket } from './session.js';
import type { Templates } from './template.js';

const NOT_SIGNED_IN: Ticket = { headers: {}, values: {}, secrets: [] };

interface Expected {
  result?: string;
  error: string[];
}

/** Sends declared requests, signed in, and returns only the answers that are a success. */
export class DeclaredSystem {
  readonly baseUrl: string;
  readonly hasToken: boolean;
  private readonly session?: Session;
  private readonly secrets: string[] = [];

  constructor(
    readonly name: string,
    { baseUrl, session }: HttpConnectorConfig,
    readonly upstream: Upstream,
  ) {
    this.baseUrl = baseUrl;
    this.hasToken = !!session?.token;
    this.session = session && new Session(this, session);
  }

  /** Takes note of an operation's secrets, and of a place that it has for the token. */
  learn({ secrets, placed }: Templates): void {
    this.secrets.push(...secrets);
    if (this.session && placed.has(SESSION)) this.session.isTokenPlaced = true;
  }

  send(
    build: (session: JsonObject) => HttpRequest,
    expected: Expected,
    invocation: Invocation,
  ): Promise<HttpResponse> {
    const attempt = async (ticket: Ticket): Promise<HttpResponse> => {
      const request = build(ticket.values);
      const { ifMatch } = invocation;
      const headers = {
        ...request.headers,
        ...(ifMatch && { 'if-match': ifMatch }),
        ...ticket.headers,
      };
      const filter = new SecretFilter(
        [...this.secrets, ...ticket.secrets].map((value) => ({ value })),
      );
      const response = await this.upstream
        .send({ ...request, headers }, invocation)
        .catch((error: unknown) => {
          if (error instanceof UpstreamError && error.facts.body)
            error.facts.body = filter.hide(error.facts.body);
          throw error;
        });
      if (response.bytes && filter.isIn(response.bytes)) {
        const message = `The ${this.name} system answered with a file that holds one of the connector's secrets`;
        throw new UpstreamError(message, { mayHaveActed: true });
      }
      const shown = {
        ...response,
        body: filter.hide(response.body, JSON.stringify(response.body)),
      };
      checkAnswer(this.name, shown, expected);
      return shown;
    };
    return this.session?.use(build({}).effect, invocation, attempt) ?? attempt(NOT_SIGNED_IN);
  }
}
