import { z } from 'zod';
import { flag, named } from './scalars.schema.js';

const text = z.string().trim().min(1).max(2000);

/** What config may say about one operation, under the name that it was imported with. */
export const operationOverride = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u, 'must be a name in snake_case')
    .optional(),
  /** False keeps an operation that the connector's `hide` covers. */
  hide: flag.optional(),
  summary: text.optional(),
  description: text.optional(),
  effect: z.enum(['read', 'write']).optional(),
  /** Dotted paths in the result that are exact decimals although the system does not say so. */
  decimals: z.array(z.string()).optional(),
});
export type OperationOverride = z.infer<typeof operationOverride>;

/** How any kind of connector appears in the catalog. */
export const catalogSettings = {
  /** What the system holds. The model is always shown it. */
  description: z.string().trim().min(1).max(300).optional(),
  operations: named(z.string(), operationOverride),
  hide: z
    .array(z.string().regex(/^[\p{L}\p{N}_*]+$/u, 'must look like delete_order or delete_*'))
    .default([]),
  glossary: named(z.string().trim().min(1).max(100), text),
};
export type CatalogSettings = z.infer<z.ZodObject<typeof catalogSettings>>;
