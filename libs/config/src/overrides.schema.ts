import { z } from 'zod';
import { flag, named } from './scalars.schema.js';

const text = z.string().trim().min(1).max(2000);

/** What config may say about one operation, under the name that it was imported with. */
export const operationOverride = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u, 'must be a name in snake_case')
    .optional()
    .describe('What code and roles call it'),
  hide: flag
    .optional()
    .describe("`true` hides it, and `false` keeps one that the connector's `hide` covers"),
  summary: text.optional().describe('One line for the model'),
  description: text.optional().describe('More, for `bx.describe`'),
  effect: z
    .enum(['read', 'write'])
    .optional()
    .describe('By default GET is a read, and every other method is a write'),
  decimals: z
    .array(z.string())
    .optional()
    .describe(
      'Dotted paths in the result that are exact decimals although the system does not say so',
    ),
});
export type OperationOverride = z.infer<typeof operationOverride>;

const inverse = z.strictObject({
  operation: z.string().min(1).describe('A write of the same connector'),
  arguments: z
    .record(z.string(), z.string().min(1))
    .default({})
    .describe(
      "Each is CEL over the first write's `args` and `result`, and its record `before`. Masked parts of a result are not available, except tokens",
    ),
});

/** How any kind of connector appears in the catalog. */
export const catalogSettings = {
  description: z
    .string()
    .trim()
    .min(1)
    .max(300)
    .optional()
    .describe('What the system holds, in up to 300 characters. The model always sees it'),
  operations: named(z.string(), operationOverride),
  hide: z
    .array(z.string().regex(/^[\p{L}\p{N}_*]+$/u, 'must look like delete_order or delete_*'))
    .default([])
    .describe('Patterns such as `delete_*`. A hidden operation exists for no role'),
  undo: named(z.string(), inverse.nullable()).describe(
    'For a write, by the name that code calls it: what takes it back, or `null` if nothing may',
  ),
  glossary: named(z.string().trim().min(1).max(100), text).describe(
    'Terms and their meanings, for the model and for search',
  ),
};
export type CatalogSettings = z.infer<z.ZodObject<typeof catalogSettings>>;
