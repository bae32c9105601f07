import { z } from 'zod';
import { catalogSettings, operationOverride } from './overrides.schema.js';
import { named, whole } from './scalars.schema.js';

export type { CatalogSettings, OperationOverride } from './overrides.schema.js';

const pagedList = {
  /** Dotted path of the rows in a page; left out, it is read from the response's schema. */
  rows: z.string().optional(),
  total: z.string().optional(),
  /** The field that tells rows apart, so that one which comes twice is noticed. */
  id: z.string().optional(),
  limit: z.string().optional(),
  size: whole(1, 100_000).optional(),
};

const pagingSchema = z.discriminatedUnion('style', [
  z.strictObject({
    style: z.literal('offset'),
    offset: z.string().default('offset'),
    ...pagedList,
  }),
  z.strictObject({
    style: z.literal('page'),
    page: z.string().default('page'),
    first: whole(0, 1).default(1),
    ...pagedList,
  }),
  z.strictObject({
    style: z.literal('cursor'),
    cursor: z.string().default('cursor'),
    next: z.string().optional(),
    ...pagedList,
  }),
  z.strictObject({ style: z.literal('after'), after: z.string().default('after'), ...pagedList }),
  z.strictObject({ style: z.literal('odata'), ...pagedList }),
  z.strictObject({ style: z.literal('link'), next: z.string().optional(), ...pagedList }),
]);
export type PagingConfig = z.infer<typeof pagingSchema>;

/** A read, with each argument as a CEL expression over the write's `args` and `callId`. */
const relatedRead = z.strictObject({
  operation: z.string(),
  arguments: z.record(z.string(), z.string()).default({}),
});
export type RelatedRead = z.infer<typeof relatedRead>;

/** Parameters that the operator sets, and that code then cannot pass. */
const fixed = named(
  z.string(),
  z.union(
    [z.string(), z.number().min(Number.MIN_SAFE_INTEGER).max(Number.MAX_SAFE_INTEGER), z.boolean()],
    { error: 'must be text, true, false or a number; write a very long number in quotes' },
  ),
);

const operationSchema = operationOverride.extend({
  fixed,
  /** `none`, read as null, says that the response is not a list. */
  paging: z.preprocess((value) => (value === 'none' ? null : value), pagingSchema.nullish()),
  /** The read that shows this write's record: by default GET on the same path. `none` is null. */
  record: z.preprocess((value) => (value === 'none' ? null : value), relatedRead.nullish()),
  /** A read that proves that this write happened, if it returns a row for which `match` holds. */
  lookup: relatedRead.extend({ match: z.string() }).optional(),
});

/** How a connector reads its API description. How it reaches the system is beside these. */
export const openApiSettings = {
  ...catalogSettings,
  openapi: z.string().min(1),
  operations: named(z.string(), operationSchema),
  fixed,
  paging: pagingSchema.optional(),
  /** Fields that change by themselves, too slowly for bx to notice, such as `days_overdue`. */
  volatile: z.array(z.string().min(1)).default([]),
};
