import { hash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { userGrants } from '@bx/connectors';
import { BxError, type GrantAnswer } from '@bx/contract';
import { PENDING_SIGN_IN_MS } from '@bx/governance';
import type { Caller } from '@bx/policy';
import type { Database, Keyring } from '@bx/runtime';

const SEALED_AS = 'pending grant';
const POLL_MS = 100;
const PATIENCE_MS = 30_000;

/** It travels sealed as the `state`, so that any orchestrator can finish what another began. */
interface Pending {
  tenant: string;
  id: string;
  verifier: string;
  /** A hash of the secret in the cookie of the browser that began. */
  browser: string;
  expiresAt: number;
}

/** A person's way from a grant's link to its provider and back: authorisation code with PKCE. */
export class GrantFlow {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
  ) {}

  /** Where to send the person. Nowhere, if they have given the grant already. */
  async start(
    { tenant, subject }: Caller,
    id: string,
    browserSecret: string,
  ): Promise<string | undefined> {
    const grant = await userGrants.find(this.db.tenant(tenant), id);
    if (!grant || grant.status === 'ended') throw linkIsGone();
    if (grant.subject !== subject) {
      throw new BxError(
        'forbidden',
        `This link is for someone else. You are signed in as ${subject}.`,
      );
    }
    if (grant.status === 'active') return undefined;

    const verifier = randomBytes(32).toString('base64url');
    const browser = hash('sha256', browserSecret, 'base64url');
    const pending: Pending = {
      tenant,
      id,
      verifier,
      browser,
      expiresAt: Date.now() + PENDING_SIGN_IN_MS,
    };
    const url = new URL(grant.offer.authorizeUrl);
    const parameters = {
      ...grant.offer.parameters,
      response_type: 'code',
      state: this.keyring.sealJson('', SEALED_AS, pending).toString('base64url'),
      code_challenge: hash('sha256', verifier, 'base64url'),
      code_challenge_method: 'S256',
    };
    for (const [name, value] of Object.entries(parameters))
      if (value) url.searchParams.set(name, value);
    return url.href;
  }

  /**
   * Resolves once a proxy has redeemed the code. Only the browser that began can finish,
   * or anyone could pass the provider's page to a colleague, and get that colleague's account.
   */
  async finish(connector: string, answer: GrantAnswer, browserSecret = ''): Promise<void> {
    const pending = this.unseal(answer.state);
    if (
      pending?.browser !== hash('sha256', browserSecret, 'base64url') ||
      pending.expiresAt < Date.now()
    ) {
      throw new BxError(
        'forbidden',
        'This browser did not open the link, or did so too long ago. Open it again.',
      );
    }
    const { tenant, id, verifier } = pending;
    const sql = this.db.tenant(tenant);
    if ((await userGrants.find(sql, id))?.connector !== connector) throw linkIsGone();
    if (!answer.code) {
      const why = /^[a-z_]{1,40}$/.exec(answer.error ?? '')?.[0] ?? 'no code';
      throw new BxError(
        'invalid_request',
        `The provider gave no grant (${why}). Open the link to try again.`,
      );
    }
    await userGrants.consent(sql, id, { code: answer.code, verifier });

    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const grant = await userGrants.find(sql, id);
      if (!grant || grant.status === 'ended') throw linkIsGone();
      if (grant.status === 'active') return;
      if (grant.status === 'asked') {
        throw new BxError('invalid_request', `${grant.problem} Open the link to try again.`);
      }
    }
    throw new BxError(
      'proxy_unavailable',
      'The grant is not stored yet. Reload this page in a moment.',
    );
  }

  private unseal(state: string): Pending | undefined {
    try {
      return this.keyring.openJson('', SEALED_AS, Buffer.from(state, 'base64url'));
    } catch {
      return undefined;
    }
  }
}

function linkIsGone(): BxError {
  return new BxError('not_found', 'This link no longer works. Run the task again for a new one.');
}
