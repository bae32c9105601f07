import { BxError } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject } from '@bx/json';
import { type MaskRules, segmentsOf } from './mask-rules.js';
import { looksRedacted } from './masker.js';
import { isToken } from './tokenizer.js';

const BEFORE_FIELD = /^(|min|max|from|to|filter|where)$/;
const AFTER_FIELD =
  /^(|eq|ne|gt|gte|ge|lt|lte|le|in|min|max|from|to|before|after|like|contains|prefix|startswith)$/;
/** Arguments whose value is an expression over fields. */
const EXPRESSION = /^(sort|sortby|order|orderby|ordering|filter|where|q|query|apply|groupby)$/;

/** Refuses arguments that would reveal a masked field, or store a mask in the business system. */
export function checkMaskedArguments(
  rules: MaskRules,
  effect: 'read' | 'write',
  args: JsonObject,
): void {
  if (rules.isEmpty) return;
  for (const [path, value] of leavesOf(args, [])) {
    const name = path.join('.');
    if (effect === 'read' && probesMaskedField(rules, path, value)) {
      throw new BxError('denied', `The argument ${name} filters or sorts on a masked field.`);
    }
    if (effect === 'write' && carriesMask(rules, path, value)) {
      const message = `The argument ${name} holds a masked value, which would overwrite the real one. Leave it out.`;
      throw new BxError('denied', message);
    }
  }
}

/** Which rows a filter returns, or their order, tells as much as the values would. */
function probesMaskedField(rules: MaskRules, path: string[], value: Json): boolean {
  const segments = path.flatMap(segmentsOf);
  const isExpression = typeof value === 'string' && segments.some((s) => EXPRESSION.test(s));
  const words = isExpression ? value.split(/[^\p{L}\p{N}_]+/u).flatMap(segmentsOf) : [];

  return rules.leaves.some((field) =>
    [...segments, ...words].some((name) => {
      const start = name.indexOf(field);
      const [before, after] = [name.slice(0, start), name.slice(start + field.length)];
      return start >= 0 && BEFORE_FIELD.test(before) && AFTER_FIELD.test(after);
    }),
  );
}

function carriesMask(rules: MaskRules, path: string[], value: Json): boolean {
  if (typeof value !== 'string') return false;
  const field = path.flatMap(segmentsOf).at(-1) ?? '';
  return looksRedacted(value) || (isToken(value) && rules.leaves.includes(field));
}

function* leavesOf(value: Json, path: string[]): Generator<[string[], Json]> {
  if (Array.isArray(value)) for (const item of value) yield* leavesOf(item, path);
  else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) yield* leavesOf(item, [...path, key]);
  } else if (value !== null) yield [path, value];
}
