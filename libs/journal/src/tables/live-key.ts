/** The condition that the row `k` of `api_keys` still grants access. */
export const IS_LIVE = 'k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())';

/** Joins, as `k`, the key of the cell `c` while it is live. */
export const WITH_LIVE_KEY = `LEFT JOIN api_keys k ON k.id = c.key_id AND ${IS_LIVE}`;

/** Changes whenever the key `k` or the session `s` does, so it tells if what was read of them holds. */
export const IDENTITY_VERSION = `concat(s.xmin, ' ', k.xmin)`;
