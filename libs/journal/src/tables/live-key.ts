/** The condition that the row `k` of `api_keys` still grants access. */
export const IS_LIVE = 'k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())';

/** Joins, as `k`, the key of the cell `c` while it is live. */
export const WITH_LIVE_KEY = `LEFT JOIN api_keys k ON k.id = c.key_id AND ${IS_LIVE}`;

/**
 * Selects from the row `k` that gives a subject's rights to those who act for them, while it is live:
 * their entry from the identity provider, even if that was revoked, or else their newest live key.
 */
export function ofPerson(columns: string, tenant: string, subject: string): string {
  return `SELECT ${columns} FROM api_keys k WHERE ${IS_LIVE} AND k.id = (
    SELECT k.id FROM api_keys k
    WHERE k.tenant = ${tenant} AND k.subject = ${subject} AND (k.source = 'oidc' OR ${IS_LIVE})
    ORDER BY k.source = 'oidc' DESC, k.seq DESC LIMIT 1)`;
}

/**
 * Changes whenever the key `k`, the session `s` or the person for whom that acts does, so it tells if
 * what was read of them holds.
 */
export const IDENTITY_VERSION = `concat(s.xmin, ' ', k.xmin, CASE WHEN s.on_behalf_of IS NOT NULL
  THEN (${ofPerson(`concat(' ', k.id, ' ', k.xmin)`, 's.tenant', 's.on_behalf_of')}) END)`;
