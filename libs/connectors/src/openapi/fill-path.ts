import { invalidArguments } from './bind-arguments.js';
import type { Endpoint } from './operation-names.js';
import type { Route } from './route.js';

const PLACEHOLDER = /\{([^}]+)\}/g;
/** A number, a GUID, a date, or text that is already quoted. */
const ODATA_LITERAL = /^([\w.:+-]+|\w*'([^']|'')*')$/;

/** Puts values into a route's path, where none of them can reach past its own place. */
export function fillPath(route: Route, template: string, values: Map<string, string>): string {
  return template.replace(PLACEHOLDER, (match, name: string, offset: number) => {
    const value = values.get(name) ?? '';
    if (!value || !value.isWellFormed() || climbs(value)) {
      throw invalidArguments(route, `${name} cannot be empty or hold a "." or ".." path segment.`);
    }

    const before = template.slice(0, offset);
    if (!/\([^)/]*$/.test(before)) return encodeURIComponent(value);
    // Between parentheses it is an OData key, in which a quote is written twice.
    const isQuoted = before.endsWith("'") && template[offset + match.length] === "'";
    if (isQuoted) return encodeURIComponent(value.replaceAll("'", "''"));
    if (ODATA_LITERAL.test(value)) return encodeURIComponent(value);
    throw invalidArguments(route, `${name} must be a plain key, or text in single quotes.`);
  });
}

/** Some servers decode the path before routing, or twice, so dot segments are refused in any form. */
function climbs(value: string): boolean {
  const decoded = value.replace(/%(2e|2f|5c|3b)/gi, decodeURIComponent);
  return decoded.split(/[/\\]/).some((part) => /^\.{1,2}\s*(;|$)/.test(part));
}

/** `/orders/{id}` with the id `export` is `/orders/export`, which the caller may not be allowed. */
export function checkStaysOnRoute(route: Route, filled: string, endpoints: Endpoint[]): void {
  const own = segmentsOf(route.path);
  const actual = segmentsOf(decodeURIComponent(filled)).map((part) => part.replace(/;.*/, ''));
  const isOpen = (part = ''): boolean => part.includes('{');

  const isRival = (endpoint: Endpoint): boolean => {
    if (endpoint.method !== route.method || endpoint.path === route.path) return false;
    const other = splitOnce(endpoint);
    if (other.length !== actual.length) return false;
    const fits = other.every(
      (part, index) => part === actual[index] || part === own[index] || /^\{[^}]+\}$/.test(part),
    );
    const isNarrower = other.some((part, index) => !isOpen(part) && isOpen(own[index]));
    return fits && (isNarrower || other.length > own.length);
  };
  if (endpoints.some(isRival)) {
    throw invalidArguments(route, 'These arguments would lead to the path of another operation.');
  }
}

const split = new WeakMap<Endpoint, string[]>();

/** An API may have thousands of endpoints, and each call goes through them all. */
function splitOnce(endpoint: Endpoint): string[] {
  let segments = split.get(endpoint);
  if (!segments) split.set(endpoint, (segments = segmentsOf(endpoint.path)));
  return segments;
}

function segmentsOf(path: string): string[] {
  return path.toLowerCase().split('/').filter(Boolean);
}
