import type { OidcConfig } from '@bx/config';
import { refusal } from '../identity.js';
import { claimAt, type Statement } from './claims.js';

const ENTRA_V1 = /^https:\/\/sts\.windows\.net\/([^/]+)\/?$/;
const ENTRA_V2 = /^https?:\/\/[^/]+\/([^/]+)\/v2\.0\/?$/;

/** The id that is the same in all of one person's tokens, where `sub` is not. */
export function accountIn(statement: Statement, { accountClaim }: OidcConfig): string | undefined {
  if (accountClaim) {
    const account = claimAt(statement, accountClaim);
    if (isText(account) || Number.isSafeInteger(account)) return String(account);
    throw refusal('sign_in_refused', `The provider sent no usable "${accountClaim}" claim.`);
  }
  const { oid, tid, uid, cid } = statement;
  // Entra makes up another `sub` for each application.
  if (isText(oid) && isText(tid)) return `${tid}/${oid}`;
  // Okta's access tokens have the login in `sub`. Other providers mean other things by `uid`.
  return isText(uid) && (isText(cid) || uid.startsWith('00u')) ? uid : undefined;
}

/** Entra's access tokens name its v1 or its v2 issuer, as the API's registration says, under the same keys. */
export function otherIssuersOf(issuer: string): string[] {
  const [v1, v2] = [ENTRA_V1.exec(issuer)?.[1], ENTRA_V2.exec(issuer)?.[1]];
  if (v1) return [`https://login.microsoftonline.com/${v1}/v2.0`];
  return v2 ? [`https://sts.windows.net/${v2}/`, `https://sts.chinacloudapi.cn/${v2}/`] : [];
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
