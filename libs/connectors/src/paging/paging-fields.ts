import { isJsonObject, type Json, type JsonObject, parseJson } from '@bx/contract';
import type { PagingPlan } from './paging-plan.js';

/** Paging works on URLs. This puts their parameters into a body, where a dotted name is a path. */
export function withPagingFields(
  body: Json,
  pairs: [string, string][],
  plan: PagingPlan | undefined,
): Json {
  return pairs.reduce(
    (holder, pair) => withField(holder, pair[0].split('.'), pagingValue(pair, plan)),
    body,
  );
}

/** A cursor stays text, also if it is all digits. */
export function pagingValue([name, text]: [string, string], plan: PagingPlan | undefined): Json {
  const isText = name === plan?.position && (plan.style === 'cursor' || plan.isText);
  return !isText && /^(0|[1-9]\d*)$/.test(text) ? parseJson(text) : text;
}

function withField(
  holder: Json | undefined,
  [key = '', ...rest]: string[],
  value: Json,
): JsonObject {
  const fields = isJsonObject(holder) ? holder : {};
  return { ...fields, [key]: rest.length > 0 ? withField(fields[key], rest, value) : value };
}
