import { z } from 'zod';

const isDigits = (text: unknown): text is string =>
  typeof text === 'string' && /^-?\d+$/.test(text);

/** An integer in a URL. Stricter than z.coerce, which reads "" as 0 and "0x10" as 16. */
export function urlInteger(minimum: number): z.ZodType<number> {
  return z.preprocess(
    (text) => (isDigits(text) ? Number(text) : text),
    z.int('Expected a whole number').min(minimum),
  );
}

/** A 64-bit id in a URL. A double would round it to a neighbouring record's. */
export const urlId = z
  .preprocess((text) => (isDigits(text) ? BigInt(text) : text), z.bigint('Expected a whole number'))
  .meta({ type: 'integer', format: 'int64' });
