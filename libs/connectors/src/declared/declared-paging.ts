import type { DeclaredOperationConfig, PagingConfig } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import { type Bounds, boundsOf, probedParameters } from '../paging/bounds.js';
import { withQuery } from '../paging/page-url.js';
import { pagingValue } from '../paging/paging-fields.js';
import {
  pagingParameters,
  type PagingPlan,
  planAsConfigured,
  planPaging,
  type QueryParameter,
} from '../paging/paging-plan.js';
import type { Templates } from './template.js';

/** A small number in a request is more likely a flag or an id. */
export function mayBeSize(number: number): boolean {
  return number >= 5;
}

export interface DeclaredPaging {
  plan: PagingPlan | 'none' | undefined;
  bounds: Bounds;
  /** The numbers in the request that may be a page size. */
  sizes: number[];
}

/** How a read is paged: by its own setting, its connector's, or the names in its request. */
export function planDeclared(
  { effect, path, paging, parameters, result }: DeclaredOperationConfig,
  { placed, numbers }: Templates,
  shared: PagingConfig | undefined,
): DeclaredPaging {
  if (effect === 'write' && paging) throw new Error('only a read has paging');
  if (effect === 'write' || paging === null) return { plan: 'none', bounds: {}, sizes: [] };

  // What `parameters` requires of code is code's to give.
  const open = [...new Set([...placed.keys(), ...parameters.keys()])].flatMap((name) => {
    const { optional = true, default: given, type, description = '' } = parameters.get(name) ?? {};
    const takesNumbers = !type || type === 'integer' || type === 'number';
    const isOpen = optional || given !== undefined;
    return isOpen ? { name, description, schema: { default: given, type }, takesNumbers } : [];
  });
  // From 0 to 19 may be 20 rows.
  const sizes = numbers
    .flatMap(({ key = '', value }) => (/^_?(to|end)$/i.test(key) ? [value, value + 1] : value))
    .filter(mayBeSize);
  const fixed = numbers.flatMap(({ key: name, value }): QueryParameter[] => {
    const schema = {
      default: value,
      minimum: value,
      maximum: sizes.includes(value) ? value : undefined,
    };
    return name ? [{ name, description: '', schema, takesNumbers: true }] : [];
  });
  if (paging)
    return {
      plan: planAsConfigured([...open, ...fixed], paging),
      bounds: boundsOf([], paging),
      sizes,
    };

  const plan = planPaging(path, [...open, ...fixed], [], shared);
  const startsLater = numbers.some(({ key, value }) => key === plan?.position && value > 1);
  const isOneRow = /(^|\.)\d+$/.test(result ?? '');
  return plan && !startsLater && !isOneRow
    ? { plan, bounds: {}, sizes }
    : { plan: undefined, bounds: boundsOf(open, shared), sizes };
}

/** Paging works on addresses. This takes its values out of one, to be placed like arguments. */
export function takePosition(
  url: URL,
  { plan: given, bounds }: DeclaredPaging,
): { rest: URL; values: JsonObject } {
  const plan = given === 'none' ? undefined : given;
  const names = [...pagingParameters(plan), ...probedParameters(bounds)];
  const { ours = [], others = [] } = Object.groupBy([...url.searchParams], ([name]) =>
    names.includes(name) ? 'ours' : 'others',
  );
  const values = ours.map((pair) => [pair[0], pagingValue(pair, plan)] as const);
  return { rest: withQuery(url, others), values: Object.fromEntries(values) };
}
