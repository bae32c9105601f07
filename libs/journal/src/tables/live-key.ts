/** The condition that the row `k` of `api_keys` still grants access. */
export const IS_LIVE = 'k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())';
