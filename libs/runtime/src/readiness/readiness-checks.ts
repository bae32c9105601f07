import { messageOf } from '@bx/contract';

/** Rejects if something that the process needs is down. */
export type Check = () => Promise<unknown>;

/** What `/readyz` asks, on whichever port. */
export class ReadinessChecks {
  constructor(private readonly checks: Check[]) {}

  async problems(): Promise<string[]> {
    const results = await Promise.allSettled(this.checks.map((check) => check()));
    return results.flatMap((result) =>
      result.status === 'rejected' ? [messageOf(result.reason)] : [],
    );
  }
}
