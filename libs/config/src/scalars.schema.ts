import { z } from 'zod';

export const DAY_MS = 86_400_000;

/** A number may be text, because it came from `${NAME}`. */
function fromText(value: unknown): unknown {
  return typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

export function whole(min: number, max: number): z.ZodType<number> {
  return z.preprocess(fromText, z.int().min(min).max(max));
}

export function decimal(min: number, max: number): z.ZodType<number> {
  return z.preprocess(fromText, z.number().min(min).max(max));
}

export const flag = z.preprocess(
  (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean(),
);

export const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address', abort: true })
  .refine((url) => !new URL(url).password, 'must not contain a password');

/** A secret that travels in an HTTP header. Files and shells often leave a line break after one. */
export const headerSecret = z
  .string()
  .trim()
  .min(1, 'is empty')
  .regex(/^[ -~]*$/, 'may contain only printable ASCII characters');

export const headerName = z.string().regex(/^[\w-]+$/, 'is not a valid header name');

export const name = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u, 'may contain only letters, digits, _, . and -');

/** A section that may be left out, or left empty. */
export function section<T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => value ?? {}, schema).prefault({});
}

/** A map is safe to index with a name from a request; an object would also have `constructor`. */
export function named<T extends z.ZodType>(
  key: z.ZodString,
  value: T,
): z.ZodType<Map<string, z.output<T>>> {
  return section(z.record(key, value)).transform(
    (record) => new Map(Object.entries(record)) as Map<string, z.output<T>>,
  );
}

export const patterns = z.array(
  z
    .string()
    .regex(/^(\*|[a-z0-9_*]+\.[\p{L}\p{N}_*]+)$/u, 'must look like erp.get_orders or erp.*'),
);

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** `90s`, `24h` or `7d`, as milliseconds. */
export const duration = z
  .string({ error: 'must be a duration, such as 90s, 24h or 7d' })
  .regex(/^\d+(ms|s|m|h|d)$/, 'must be a duration, such as 90s, 24h or 7d')
  .transform((text) => parseInt(text, 10) * (UNIT_MS[text.replace(/^\d+/, '')] ?? 0));

export const fieldName = z
  .string()
  .regex(/^[^*[\]$]+$/, 'must be a field name, or a dotted path without wildcards')
  .regex(/[\p{L}\p{N}][^.]*$/u, 'must end in a name with a letter or a digit');
