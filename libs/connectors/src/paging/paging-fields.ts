import { isJsonObject, type Json, type JsonObject, parseJson } from '@bx/contract';
import type { PagingPlan } from './paging-plan.js';

/** Paging works on URLs. This puts their parameters into a body, where a dotted name is a path. */
export function withPagingFields(
  body: Json,
  pairs: [string, string][],
  plan: PagingPlan | undefined,
): Json {
  return pairs.reduce((holder, [name, text]) => {
    const isText = name === plan?.position && (plan.style === 'cursor' || plan.isText);
    const value = !isText && /^(0|[1-9]\d*)$/.test(text) ? parseJson(text) : text;
    return withField(holder, name.split('.'), value);
  }, body);
}

function withField(
  holder: Json | undefined,
  [key = '', ...rest]: string[],
  value: Json,
): JsonObject {
  const fields = isJsonObject(holder) ? holder : {};
  return { ...fields, [key]: rest.length > 0 ? withField(fields[key], rest, value) : value };
}
