/** A call failed. `code` says how: denied, invalid_arguments, upstream_error and so on. */
export class BxError extends Error {
  /** The business system's HTTP status, if it answered. */
  status?: number;
  /** Further facts, such as a rejection's `comment` or a change set's `applied` writes. */
  details: Record<string, unknown> = {};

  constructor(
    public code: string,
    message: string,
  ) {
    super(message);
  }
}
Object.defineProperty(BxError.prototype, 'name', { value: 'bx.Error', writable: true });

export function invalid(message: string): BxError {
  return new BxError('invalid_arguments', message);
}

/** Points an error at the line that made the call, which an `await` would otherwise lose. */
export async function fromCaller<T>(work: () => Promise<T>): Promise<T> {
  const { stack } = new Error();
  try {
    return await work();
  } catch (error) {
    if (error instanceof BxError && !error.stack?.includes('<cell ')) error.stack = stack;
    throw error;
  }
}
