import { createHmac } from 'node:crypto';
import type { Platform } from '@bx/audit';
import { BxError } from '@bx/contract';
import { isRefusal } from './identity.js';
import { networkOf } from './network.js';

const MAX_FAILURES = 20;
const WINDOW = `interval '5 minutes'`;
const MAX_REMEMBERED = 10_000;

/** Limits failed attempts from each network. They are counted in Postgres, for all orchestrators. */
export class AttemptLimit {
  /** Attempts that have worked. They go on working, or one bad neighbour could stop a service. */
  private readonly proven = new Set<string>();

  constructor(private readonly platform: Platform) {}

  /** Attempts with the same `guess` count as one. */
  async guard<T>(address: string, guess: string, attempt: () => Promise<T>): Promise<T> {
    const network = networkOf(address);
    const key = this.platform.keyring.derive('', 'failed attempts 1');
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
    const [over] = await this.platform.db.shared.query<{ seconds: number }>(
      `SELECT ceil(extract(epoch FROM at + ${WINDOW} - now()))::integer AS seconds
       FROM failed_attempts WHERE network = $1 AND at > now() - ${WINDOW}
       ORDER BY at DESC OFFSET ${MAX_FAILURES - 1} LIMIT 1`,
      [network],
    );
    if (!over) return;
    const message = `Too many wrong keys came from this address. Try again in ${over.seconds} s.`;
    throw new BxError('too_many_requests', message, { details: { retryAfter: over.seconds } });
  }

  private async countFailure(network: string, fingerprint: Buffer): Promise<void> {
    const { db, log } = this.platform;
    await db.shared.query(
      `WITH forgotten AS (
         DELETE FROM failed_attempts WHERE (network, fingerprint) IN (
           SELECT network, fingerprint FROM failed_attempts
           WHERE at < now() - ${WINDOW} AND fingerprint <> $2 FOR UPDATE SKIP LOCKED
         )
       )
       INSERT INTO failed_attempts (network, fingerprint) VALUES ($1, $2)
       ON CONFLICT (network, fingerprint) DO UPDATE SET at = now()`,
      [network, fingerprint],
    );
    log.info({ network }, 'A key was refused');
  }
}
