import { BxError } from '@bx/contract';
import type { RedisOptions } from 'ioredis';

const SENTINEL_PORT = 26_379;
const SENTINEL_TIMEOUT_MS = 1000;
const FORM =
  /^(?<scheme>rediss?)\+sentinel:\/\/(?:(?<user>[^:/?]*):(?<password>[^/?]*)@)?(?<hosts>[^/?@]+)\/(?<name>[^/?]+)(?:\/(?<db>\d+))?(?:\?(?<query>.*))?$/;
const HOST = /^(?:\[(?<v6>[\da-f:.]+)\]|(?<host>[\w.-]+))(?::(?<port>\d{1,5}))?$/i;
const PARAMETERS = ['sentinelUsername', 'sentinelPassword'];

/** How to find the primary through Sentinel, or nothing if the address is that of one server. */
export function sentinelOptions(url: string): RedisOptions | undefined {
  if (!/^\w+\+sentinel:/.test(url)) return undefined;
  const { scheme, user, password, hosts, name, db, query } = FORM.exec(url)?.groups ?? {};
  // In a password, a plus sign is no space.
  const parameters = new URLSearchParams(query?.replaceAll('+', '%2B'));
  if (!hosts || !name || parameters.keys().some((key) => !PARAMETERS.includes(key))) {
    throw malformed();
  }
  return {
    sentinels: hosts.split(',').map(addressOf),
    name: decoded(name),
    username: user ? decoded(user) : undefined,
    password: password ? decoded(password) : undefined,
    db: Number(db ?? 0),
    ...Object.fromEntries(parameters),
    ...(scheme === 'rediss' && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
    sentinelCommandTimeout: SENTINEL_TIMEOUT_MS,
    // An old primary that is cut off from the sentinels goes on taking writes.
    failoverDetector: true,
  };
}

function addressOf(text: string): { host: string; port: number } {
  const { v6, host = v6, port = SENTINEL_PORT } = HOST.exec(text)?.groups ?? {};
  if (!host || Number(port) > 65_535) throw malformed();
  return { host, port: Number(port) };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw malformed();
  }
}

/** The address is not quoted, since it holds passwords. */
function malformed(): BxError {
  return new BxError(
    'invalid_config',
    'For Sentinel, REDIS_URL must have the form redis+sentinel://[USER:PASSWORD@]HOST[:PORT],…/NAME[/DB], with no parameters but sentinelUsername and sentinelPassword. Percent-encode the passwords.',
  );
}
