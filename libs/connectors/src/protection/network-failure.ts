const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const CERTIFICATE_REFUSED = /CERT|^UNABLE_TO_VERIFY|_ALERT_(UNKNOWN_CA|HANDSHAKE_FAILURE)$/;

/** What a failure below HTTP says about the request. */
export function networkFacts(error: unknown): { mayHaveActed: boolean; isTransient: boolean } {
  const { code, cause } = (error ?? {}) as NodeJS.ErrnoException;
  if (CERTIFICATE_REFUSED.test(String(code))) return { mayHaveActed: false, isTransient: false };
  if (NEVER_CONNECTED.test(String(code))) return { mayHaveActed: false, isTransient: true };
  return cause ? networkFacts(cause) : { mayHaveActed: true, isTransient: true };
}
