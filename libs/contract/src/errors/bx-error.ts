interface BxErrorOptions {
  cause?: unknown;
  /** Extra fields for the caller, such as the business system's HTTP status. */
  details?: Record<string, unknown>;
}

/** An expected failure. Its code is stable, and its message is safe to show to the caller. */
export class BxError extends Error {
  readonly details: Record<string, unknown>;

  constructor(
    readonly code: string,
    message: string,
    { cause, details = {} }: BxErrorOptions = {},
  ) {
    super(message, { cause });
    this.name = 'BxError';
    this.details = details;
  }
}

export function messageOf(error: unknown): string {
  const { message, code } = (error ?? {}) as { message?: string; code?: string };
  // A refused connection to a name with several addresses has a code and no message.
  return message || code || String(error);
}

/** Network errors keep the useful part, such as ECONNREFUSED, at the bottom of their causes. */
export function rootMessageOf(error: unknown): string {
  const cause = (error as Error | undefined)?.cause;
  return cause ? rootMessageOf(cause) : messageOf(error);
}
