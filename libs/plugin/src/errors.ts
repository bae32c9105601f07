import type { Json } from '@bx/contract';
import { BxError } from '../../contract/src/basics.js';

export interface UpstreamFacts {
  status?: number;
  /** Unmasked. It never reaches the code or the audit log as it is. */
  body?: Json;
  /** Of an HTTP answer, for its connector alone. */
  headers?: Record<string, string | string[] | undefined>;
  /** False only when the system certainly did not act. */
  mayHaveActed: boolean;
  /** The same request may succeed in a moment. */
  isTransient?: boolean;
  /** How long the system asked to be left alone. */
  retryAfterMs?: number;
}

export class UpstreamError extends BxError {
  constructor(
    message: string,
    readonly facts: UpstreamFacts,
    code = 'upstream_error',
  ) {
    const { status, retryAfterMs } = facts;
    super(code, message, { details: { status, ...(retryAfterMs && { retryAfterMs }) } });
  }
}

/** The proxy kept the request back, so the system never saw it. */
export class NotSentError extends UpstreamError {
  constructor(
    code: string,
    message: string,
    facts: Pick<UpstreamFacts, 'isTransient' | 'retryAfterMs'> = {},
  ) {
    super(message, { ...facts, mayHaveActed: false }, code);
  }
}

type RefusalFacts = Omit<UpstreamFacts, 'mayHaveActed'>;

/**
 * For a plugin to throw when the system certainly did not act. Any error with `mayHaveActed: false`
 * does the same, so it does not matter which copy of the package this came from.
 */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly mayHaveActed = false;

  constructor(message: string, facts: RefusalFacts = {}) {
    super(message);
    Object.assign(this, facts);
  }
}
