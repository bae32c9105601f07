import { isJsonObject, type Json, scalarText } from '@bx/json';
import type { HttpRequest } from '../http/upstream.js';
import { type BoundArguments, invalidArguments } from './bind-arguments.js';
import type { Argument, Route } from './route.js';

export function buildRequest(baseUrl: string, route: Route, bound: BoundArguments): HttpRequest {
  const at = (location: Argument['location']): [Argument, Json][] =>
    [...bound.parameters].filter(([argument]) => argument.location === location);

  const segments = new Map(at('path').map(([{ wireName }, value]) => [wireName, joined(value)]));
  const path = route.path.replace(/\{([^}]+)\}/g, (_match, name: string) =>
    pathSegment(route, name, segments.get(name) ?? ''),
  );
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [argument, value] of at('query')) {
    if (Array.isArray(value) && value.length === 0) {
      throw invalidArguments(route, `${argument.name} is empty, which would drop the filter.`);
    }
    for (const [name, text] of queryPairs(argument, value)) url.searchParams.append(name, text);
  }

  const headers: Record<string, string> = {};
  for (const [{ name, wireName }, value] of at('header')) {
    if (/[^ -~]/.test(joined(value))) throw invalidArguments(route, `${name} must be plain ASCII.`);
    headers[wireName.toLowerCase()] = joined(value);
  }
  if (bound.body === undefined) return { method: route.method, url, headers };
  headers['content-type'] = 'application/json';
  return { method: route.method, url, headers, body: JSON.stringify(bound.body) };
}

/** Some servers decode %2F before routing, so dot segments are refused even between slashes. */
function pathSegment(route: Route, name: string, value: string): string {
  const climbs = value.split(/[/\\]/).some((part) => /^\.{1,2}(;|$)/.test(part));
  if (value && !climbs && value.isWellFormed()) return encodeURIComponent(value);
  throw invalidArguments(route, `${name} cannot be empty or hold a "." or ".." path segment.`);
}

function queryPairs({ wireName, explode }: Argument, value: Json): [string, string][] {
  if (Array.isArray(value) && explode) return value.map((item) => [wireName, scalarText(item)]);
  if (!isJsonObject(value)) return [[wireName, joined(value)]];
  return Object.entries(value).map(([key, item]) => [`${wireName}[${key}]`, joined(item)]);
}

function joined(value: Json): string {
  return [value].flat().map(scalarText).join(',');
}
