import { isJsonObject, type Json } from '@bx/contract';
import type { HttpRequest } from '../http/upstream.js';
import { withQuery } from '../paging/page-url.js';
import { pagingParameters } from '../paging/paging-plan.js';
import { type BoundArguments, invalidArguments } from './bind-arguments.js';
import { encodeBody } from './encode-body.js';
import { checkStaysOnRoute, fillPath } from './fill-path.js';
import { formPairs, joined, type Pair } from './form-pairs.js';
import type { Endpoint } from './operation-names.js';
import { type Argument, planOf, type Route } from './route.js';

/** Where a connector's requests go, and what else is there. */
export interface Site {
  baseUrl: string;
  endpoints: Endpoint[];
}

export function buildRequest(site: Site, route: Route, bound: BoundArguments): HttpRequest {
  const at = (location: Argument['location']): [Argument, Json][] =>
    [...bound.parameters, ...route.fixed].filter(([argument]) => argument.location === location);

  // Some descriptions tell operations on one path apart by a query, or by a fragment.
  const [template = '', ownQuery] = route.path.replace(/#.*/, '').split('?');
  const values = new Map(at('path').map(([{ wireName }, value]) => [wireName, joined(value)]));
  const path = fillPath(route, template, values);
  if (values.size > 0) checkStaysOnRoute(route, path, site.endpoints);

  const base = new URL(site.baseUrl);
  base.pathname = base.pathname.replace(/\/$/, '') + path;
  const query = [
    ...new URLSearchParams(base.search),
    ...new URLSearchParams(ownQuery && fillPath(route, ownQuery, values)),
    ...at('query').flatMap(([argument, value]) => queryPairs(route, argument, value)),
  ];
  const url = query.length > 0 ? withQuery(base, query) : base;

  const headers: Record<string, string> = { accept: route.reply.accept };
  for (const [{ name, wireName }, value] of at('header')) {
    if (/[^ -~]/.test(joined(value))) throw invalidArguments(route, `${name} must be plain ASCII.`);
    headers[wireName.toLowerCase()] = joined(value);
  }

  const { method, operation, returnsFile } = route;
  const request = { method, url, headers, effect: operation.effect, wantsFile: returnsFile };
  if (bound.body === undefined || !route.body) return request;
  const { mediaType, content } = encodeBody(route, route.body, bound.body);
  return { ...request, headers: { ...headers, 'content-type': mediaType }, body: content };
}

function queryPairs(route: Route, argument: Argument, value: Json): Pair[] {
  if (Array.isArray(value) && value.length === 0) {
    throw invalidArguments(route, `${argument.name} is empty, which would drop the filter.`);
  }
  const pairs = formPairs(argument.wireName, value, argument);
  if (!isJsonObject(value)) return pairs;

  // An object's keys become parameters, and must not pass for those that code may not set.
  const reserved = [...route.queryNames, ...pagingParameters(planOf(route)), '_method']
    .filter((name) => name !== argument.wireName)
    .map((name) => name.toLowerCase());
  const [taken] = pairs.find(([name]) => reserved.includes(name.toLowerCase())) ?? [];
  if (taken) throw invalidArguments(route, `${argument.name} cannot have the key "${taken}".`);
  return pairs;
}
