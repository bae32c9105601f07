import { isJsonObject, isRawNumber, type Json, parseJson } from '@bx/contract';
import { mapLeaves } from '@bx/policy';

/** The members that carry a caller's own values. The rest are settings and schemas, which take doubles. */
const OF_VALUES = new Set(['arguments', 'parameters', 'result', 'metadata']);

/** A request's JSON, in which no id or amount of the caller's has been rounded. */
export function parseBody(text: string): Json {
  const plain = JSON.parse(text) as Json;
  const names = isJsonObject(plain) ? Object.keys(plain).filter((name) => OF_VALUES.has(name)) : [];
  if (!isJsonObject(plain) || names.length === 0) return plain;

  const exact = parseJson(text) as typeof plain;
  for (const name of names) plain[name] = mapLeaves(exact[name] ?? null, asDoubleIfEqual);
  return plain;
}

/** Clients write 7 as 7.0 too, and it must still pass for an integer. */
function asDoubleIfEqual(leaf: Json): Json {
  if (!isRawNumber(leaf)) return leaf;
  const double = Number(leaf.rawJSON);
  return digitsOf(String(double)) === digitsOf(leaf.rawJSON) ? double : leaf;
}

function digitsOf(number: string): string {
  const digits = number.replace(/e.*|[-.]/gi, '');
  return /[1-9](\d*[1-9])?/.exec(digits)?.[0] ?? '';
}
