import type { OidcConfig } from '@bx/config';
import { BxError, rootMessageOf } from '@bx/contract';
import { z } from 'zod';
import { isRefusal, refusal } from '../identity.js';
import { claimAt, type Claims, type Statement } from './claims.js';

const TIMEOUT_MS = 10_000;
const MAX_REMEMBERED = 500;

const groupsSchema = z.object({ value: z.array(z.string()) });

/** True if the provider says that the person has more groups than it put in the token. */
export function hasOverage(claims: Claims, { groupsClaim }: OidcConfig): boolean {
  const isListed = [claimAt(claims, groupsClaim) ?? []].flat().length > 0;
  const elsewhere = claimAt(claims, `_claim_names.${groupsClaim}`) !== undefined;
  return (
    !isListed && (elsewhere || (groupsClaim === 'groups' && String(claims.hasgroups) === 'true'))
  );
}

/** Asks Microsoft Graph for the groups that a token leaves out. The token's own address is never used. */
export class GroupDirectory {
  /** One answer serves one token, which would otherwise have carried it. */
  private readonly answers = new Map<string, Promise<string[]>>();

  constructor(
    private readonly url: string | undefined,
    private readonly tokenFor: (scope: string) => Promise<string>,
  ) {}

  async groupsOf({ oid, iat }: Statement): Promise<string[]> {
    if (!this.url || typeof oid !== 'string') {
      throw tooManyGroups(
        'An administrator must set signIn.oidc.directory, or have the provider send only the groups that are assigned to this application.',
      );
    }
    const token = `${oid} ${iat}`;
    if (this.answers.size >= MAX_REMEMBERED) this.answers.clear();
    const answer = this.answers.get(token) ?? this.ask(this.url, oid);
    this.answers.set(token, answer);
    return answer.catch((cause: unknown) => {
      this.answers.delete(token);
      if (cause instanceof BxError) {
        throw isRefusal(cause) ? tooManyGroups(cause.message) : cause;
      }
      const message = `The directory at ${this.url} cannot be used: ${rootMessageOf(cause)}`;
      throw new BxError('provider_unavailable', message, { cause });
    });
  }

  private async ask(url: string, oid: string): Promise<string[]> {
    const token = await this.tokenFor(new URL('/.default', url).href);
    const response = await fetch(
      new URL(`/v1.0/users/${encodeURIComponent(oid)}/getMemberGroups`, url),
      {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify({ securityEnabledOnly: false }),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      },
    );
    if (response.ok) return groupsSchema.parse(await response.json()).value;
    await response.body?.cancel();
    const { status } = response;
    if (status === 408 || status === 429 || status >= 500) throw new Error(`HTTP ${status}`);
    throw refusal(
      'too_many_groups',
      `The directory answered HTTP ${status}. bx needs the application permissions User.ReadBasic.All and GroupMember.Read.All, with an administrator's consent.`,
    );
  }
}

function tooManyGroups(advice: string): BxError {
  return refusal(
    'too_many_groups',
    `You are in too many groups for them to fit in a token. ${advice}`,
  );
}
