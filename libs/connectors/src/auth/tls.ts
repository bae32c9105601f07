import { X509Certificate } from 'node:crypto';
import { createSecureContext, getCACertificates, type SecureContextOptions } from 'node:tls';
import { readTextFile, type TlsConfig } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import { Agent } from 'undici';

const CONNECT_TIMEOUT_MS = 5000;
const MAX_PEM_BYTES = 4 * 1024 * 1024;

/** Reads the PEM files and tries them, so that a wrong one is refused before any call. */
export function readTls({ ca, cert, key, passphrase }: TlsConfig): SecureContextOptions {
  const read = (file?: string): string | undefined => file && readTextFile(file, MAX_PEM_BYTES);
  const options = { ca: read(ca), cert: read(cert), key: read(key), passphrase };
  // OpenSSL skips a CA that it cannot read, and every call would then fail without saying why.
  check('tls.ca is not a PEM certificate', () => ca && new X509Certificate(options.ca ?? ''));
  check('tls.cert and tls.key cannot be used', () => createSecureContext(options));
  return options;
}

/** A private CA replaces the public ones, unless they are asked for too. */
export function agentFor(tls: TlsConfig | undefined, { alsoPublicCas = false } = {}): Agent {
  const options = tls && readTls(tls);
  if (options?.ca && alsoPublicCas) options.ca = [...getCACertificates(), options.ca as string];
  const secure = options && { secureContext: createSecureContext(options) };
  return new Agent({ connect: { timeout: CONNECT_TIMEOUT_MS, ...secure } });
}

function check(problem: string, attempt: () => unknown): void {
  try {
    attempt();
  } catch (cause) {
    throw new BxError('invalid_config', `${problem}: ${messageOf(cause)}`, { cause });
  }
}
