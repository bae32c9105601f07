import { isIPv4, isIPv6 } from 'node:net';

/** An IPv4 address, or the /64 of an IPv6 one, since one host can use all of that. */
export function networkOf(address: string): string {
  // Some proxies forward the client's port too, which changes with each connection.
  const host = address
    .replace(/^\[(.*)\](:\d+)?$/, '$1')
    .replace(/^(?:::ffff:)?(\d+\.[\d.]+)(:\d+)?$/i, '$1')
    .replace(/%.*/, '');
  if (isIPv4(host)) return host;
  if (!isIPv6(host)) return 'unknown';

  const [head = [], tail = []] = host.split('::').map((half) => (half ? half.split(':') : []));
  const zeros = Array<string>(8 - head.length - tail.length).fill('0');
  const prefix = [...head, ...zeros, ...tail].slice(0, 4);
  return `${prefix.map((group) => parseInt(group, 16).toString(16)).join(':')}::/64`;
}
