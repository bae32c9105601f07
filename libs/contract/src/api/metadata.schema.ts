import { z } from 'zod';
import { isRawNumber } from '../json/exact-json.js';

const MAX_METADATA_KEYS = 50;
const MAX_METADATA_KEY_CHARS = 64;
const MAX_METADATA_VALUE_CHARS = 1000;

export type Metadata = Record<string, string | number | boolean>;

const text = z
  .string()
  .max(MAX_METADATA_VALUE_CHARS, `may have ${MAX_METADATA_VALUE_CHARS} characters at most`);

const scalar = z.union([text, z.number(), z.boolean()], {
  error: `must be a number, true, false, or a text of up to ${MAX_METADATA_VALUE_CHARS} characters`,
});

/** A number with more digits than a double holds is kept whole, as text. */
const value = z.preprocess((one) => (isRawNumber(one) ? JSON.stringify(one) : one), scalar);

function pairsOf<T>(values: z.ZodType<T>): z.ZodType<Record<string, T>, Record<string, T>> {
  const isKey = (key: string): boolean =>
    key.length > 0 && key.length <= MAX_METADATA_KEY_CHARS && key !== '__proto__';
  // The keys are checked first, since a record drops `__proto__` without a word.
  const checkKeys = (given: unknown, context: z.RefinementCtx): unknown => {
    const keys = given && typeof given === 'object' ? Object.keys(given) : [];
    if (keys.length > MAX_METADATA_KEYS)
      context.addIssue(`may have ${MAX_METADATA_KEYS} keys at most`);
    if (!keys.every(isKey)) {
      context.addIssue(
        `needs keys of 1 to ${MAX_METADATA_KEY_CHARS} characters, other than __proto__`,
      );
    }
    return given;
  };
  const record = z.record(z.string(), values).meta({
    maxProperties: MAX_METADATA_KEYS,
    propertyNames: { minLength: 1, maxLength: MAX_METADATA_KEY_CHARS, not: { const: '__proto__' } },
  });
  return z.preprocess(checkKeys, record) as z.ZodType<Record<string, T>, Record<string, T>>;
}

export const metadataSchema = pairsOf(value)
  .optional()
  .describe(
    'Your own labels. Webhooks and the audit trail carry them, and the model never sees them',
  );

export const metadataFilterSchema = pairsOf(text)
  .optional()
  .describe('Only those with all of these labels, each written as `metadata[key]=value`');
