import type { Operation } from '@bx/catalog';
import { BxError } from '@bx/errors';
import type { Json, JsonObject } from '@bx/json';

export interface Connector {
  readonly operations: Operation[];
  /** Operations that could not be imported, each with its reason. */
  readonly skipped: string[];
  /** Checks the arguments, and returns the call ready to send. Nothing is sent yet. */
  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply>;
  close(): Promise<void>;
}

export interface Invocation {
  callId: string;
  tenant: string;
  subject: string;
  signal?: AbortSignal;
}

export type Reply =
  | { kind: 'value'; value: Json }
  /** Not JSON, so it has no fields that a mask could find. */
  | { kind: 'text'; value: string }
  /** Ends after the last row, or throws. */
  | { kind: 'list'; pages: AsyncIterable<Page> };

export interface Page {
  rows: Json[];
  /** Where the rows were in the response, for masks that name a full path. */
  path: string[];
}

interface UpstreamFacts {
  status?: number;
  /** Unmasked. It never reaches the code or the audit log as it is. */
  body?: Json;
  /** False only when the system certainly did not act. */
  mayHaveActed: boolean;
}

export class UpstreamError extends BxError {
  constructor(
    message: string,
    readonly facts: UpstreamFacts,
  ) {
    super('upstream_error', message, { details: { status: facts.status } });
  }
}
