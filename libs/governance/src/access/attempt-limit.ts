import { createHmac } from 'node:crypto';
import { BxError } from '@bx/contract';
import type { Database, Keyring, Logger } from '@bx/runtime';
import * as failedAttempts from '../tables/failed-attempts.js';
import { isRefusal } from './identity.js';
import { networkOf } from './network.js';

const MAX_REMEMBERED = 10_000;

/** Limits failed attempts from each network. They are counted in Postgres, for all orchestrators. */
export class AttemptLimit {
  /** Attempts that have worked. They go on working, or one bad neighbour could stop a service. */
  private readonly proven = new Set<string>();

  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly log: Logger,
  ) {}

  /** Attempts with the same `guess` count as one. */
  async guard<T>(address: string, guess: string, attempt: () => Promise<T>): Promise<T> {
    const network = networkOf(address);
    const key = this.keyring.derive('', 'failed attempts 1');
    const fingerprint = createHmac('sha256', key).update(guess).digest();
    const name = `${network} ${fingerprint.toString('base64')}`;
    if (this.proven.has(name)) return attempt();

    await this.refuseIfOver(network);
    const result = await attempt().catch(async (error: unknown) => {
      if (isRefusal(error)) await this.countFailure(network, fingerprint);
      throw error;
    });
    // Guesses that were sent all at once have all passed the first check.
    await this.refuseIfOver(network);

    if (this.proven.size >= MAX_REMEMBERED) this.proven.clear();
    this.proven.add(name);
    return result;
  }

  private async refuseIfOver(network: string): Promise<void> {
    const seconds = await failedAttempts.secondsToWait(this.db.shared, network);
    if (seconds === undefined) return;
    const message = `Too many wrong keys came from this address. Try again in ${seconds} s.`;
    throw new BxError('too_many_requests', message, { details: { retryAfter: seconds } });
  }

  private async countFailure(network: string, fingerprint: Buffer): Promise<void> {
    await failedAttempts.add(this.db.shared, network, fingerprint);
    this.log.info({ network }, 'A key was refused');
  }
}
