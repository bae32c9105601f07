import { randomUUID } from 'node:crypto';
import type { AttemptLimit } from './attempt-limit.js';
import type { Identity } from './identity.js';
import type { KeyService } from './key.service.js';
import type { OidcService } from './oidc/oidc.service.js';
import { tenantNamedIn } from './secrets.js';

const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;

/** Finds out whose a secret is, and limits guessing. */
export class Authenticator {
  constructor(
    private readonly attempts: AttemptLimit,
    private readonly keys: KeyService,
    private readonly oidc: OidcService,
  ) {}

  /**
   * A program that repeats one wrong key is not guessing, so it counts once. Generated keys and
   * signed tokens cannot be guessed, so a neighbour's failures never shut them out.
   */
  bearer(secret: string, address: string, { isForMcp = false } = {}): Promise<Identity> {
    if (!this.keys.isConfigured(secret)) {
      if (JWT.test(secret)) return this.oidc.acceptAccessToken(secret, isForMcp);
      if (tenantNamedIn('key', secret)) return this.keys.authenticate(secret);
    }
    return this.attempts.guard(address, secret, () => this.keys.authenticate(secret));
  }

  /** On the sign-in form, every failure counts. */
  typedKey(secret: string, address: string): Promise<Identity> {
    return this.attempts.guard(address, randomUUID(), () => this.keys.authenticate(secret));
  }
}
