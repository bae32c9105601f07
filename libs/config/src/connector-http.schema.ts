import { z } from 'zod';
import { pagingSchema } from './openapi.schema.js';
import { operationOverride } from './overrides.schema.js';
import { duration, flag, headerName, named, section } from './scalars.schema.js';

const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'] as const;

const template = z.custom<z.core.util.JSONType>((value) => value !== undefined);
const fields = z.record(z.string(), template);
const dottedPath = z
  .string()
  .regex(/^[^\s.[\]$][^\s[\]]*$/, 'must be a dotted path, such as result.rows or result.0');

const parameterSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { type: value } : value),
  section(
    z.strictObject({
      type: z.enum(TYPES).optional().describe('By default any JSON value'),
      enum: z.array(template).min(1).optional().describe('The only values that it takes'),
      description: z.string().optional().describe('What the model is told'),
      optional: flag
        .default(false)
        .describe('If code leaves it out, so is its key. In a list it is null'),
      default: template.optional().describe('Its value if code leaves it out'),
    }),
  ),
);

const exchange = {
  method: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.toUpperCase() : value),
      z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).optional(),
    )
    .describe('By default POST, or GET for a read without a body'),
  path: z
    .string()
    .regex(/^\/[^#]*$/, 'must start with /, and have no #')
    .describe('Under `baseUrl`. It may have a query'),
  query: fields.optional().describe('More query parameters'),
  body: template.optional().describe('Sent as JSON'),
  form: fields.optional().describe('Sent as a form, in place of `body`'),
  error: z
    .preprocess((value) => [value ?? []].flat(), z.array(dottedPath))
    .describe(
      'One dotted path, or a list. Anything there but 0, false or an empty value is an error',
    ),
};

const recordSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { read: value } : value),
  z.strictObject({
    read: z.string().describe('The operation that returns the record'),
    by: z
      .array(z.string())
      .optional()
      .describe(
        'The arguments, of both, that say which record. By default all that the read needs',
      ),
    list: z
      .string()
      .optional()
      .describe('The list that holds it, so that a record seen only there is also checked'),
    change: z
      .enum(['update', 'delete'])
      .optional()
      .describe('By default PUT and PATCH update and DELETE deletes. Anything else is an act'),
  }),
);

const operationSchema = z.strictObject({
  effect: z
    .enum(['read', 'write'])
    .describe('Whether it changes anything. A read is retried, and needs no approval'),
  ...operationOverride.pick({ summary: true, description: true, decimals: true }).shape,
  ...exchange,
  parameters: named(
    z.string().regex(/^[\p{L}_][\p{L}\p{N}_]*$/u, 'must be a name that code can write'),
    parameterSchema,
  ).describe(
    'Each goes where the request has `:name`. One that is not listed is required. Text alone is short for `{ type }`',
  ),
  result: dottedPath
    .optional()
    .describe('The dotted path of the result; by default the whole answer'),
  columns: z
    .union([z.array(z.string()), z.string()])
    .optional()
    .describe('Names for the cells of rows that are arrays: a list, text with commas, or `:name`'),
  paging: z
    .preprocess((value) => (value === 'none' ? null : value), pagingSchema.nullish())
    .describe('As [paging](#paging), or `none` if one answer always has every row'),
  record: recordSchema
    .optional()
    .describe("The read that shows this write's record. Text alone is short for `{ read }`"),
});
export type DeclaredOperationConfig = z.infer<typeof operationSchema>;
export type ExchangeConfig = z.infer<z.ZodObject<typeof exchange>>;

const sessionSchema = z.strictObject({
  ...exchange,
  succeededWhen: z.string().optional().describe("CEL over the `body` of the sign-in's answer"),
  token: z
    .string()
    .optional()
    .describe(
      'Its dotted path in that answer, or CEL over `body`. Requests can place it as `:session`',
    ),
  header: headerName
    .optional()
    .describe('The header for the token; by default `Authorization`, unless a request places it'),
  prefix: z
    .string()
    .optional()
    .describe('What precedes the token; by default `Bearer ` in `Authorization`'),
  expiredWhen: z
    .string()
    .optional()
    .describe(
      "CEL over any answer's `body` and `status`. Like HTTP 401, it means that the session was refused before anything was done",
    ),
  lifetime: duration.prefault('15m').describe('After this long, bx signs in again anyway'),
});
export type SessionConfig = z.infer<typeof sessionSchema>;

/** A system with no description, whose operations the config declares. */
export const httpSettings = {
  http: named(
    z.string().regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u, 'must be a name in snake_case'),
    operationSchema,
  )
    .refine((operations) => operations.size > 0, 'must declare at least one operation')
    .describe('The operations of a system that has no description'),
  session: sessionSchema
    .optional()
    .describe('A request that signs in. The cookies that it is given go with every other'),
};
