import type { DeclaredOperationConfig, PagingConfig } from '@bx/config';
import { type JsonObject, parseJson } from '@bx/contract';
import { withQuery } from '../paging/page-url.js';
import {
  type PagingPlan,
  planAsConfigured,
  planPaging,
  type QueryParameter,
} from '../paging/paging-plan.js';
import type { Templates } from './template.js';

/**
 * How a read is paged: by its own setting, its connector's, or the names in its request. Those are
 * the keys that hold a number, and the placeholders that `parameters` does not give to code.
 */
export function planDeclared(
  { path, paging, parameters }: DeclaredOperationConfig,
  { placed, numbers }: Templates,
  shared: PagingConfig | undefined,
): PagingPlan | 'none' | undefined {
  if (paging === null) return 'none';
  const candidate = (name: string, given?: number): QueryParameter => ({
    name,
    description: '',
    schema: { default: given, minimum: given, maximum: given || undefined },
    takesNumbers: true,
  });
  const candidates = [
    ...[...placed.keys()].filter((name) => !parameters.has(name)).map((name) => candidate(name)),
    ...numbers.flatMap(({ key, value }) => (key ? candidate(key, value) : [])),
  ];
  return paging ? planAsConfigured(candidates, paging) : planPaging(path, candidates, [], shared);
}

/** Paging works on addresses. This takes its values out of one, to be placed like arguments. */
export function takePosition(
  url: URL,
  plan: PagingPlan | undefined,
): { rest: URL; values: JsonObject } {
  const { ours = [], others = [] } = Object.groupBy([...url.searchParams], ([name]) =>
    name === plan?.position || name === plan?.limit ? 'ours' : 'others',
  );
  const values = ours.map(([name, text]) => {
    const isCursor = name === plan?.position && plan.style === 'cursor';
    return [name, !isCursor && /^(0|[1-9]\d*)$/.test(text) ? parseJson(text) : text] as const;
  });
  return { rest: withQuery(url, others), values: Object.fromEntries(values) };
}
