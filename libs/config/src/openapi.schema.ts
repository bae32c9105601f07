import { z } from 'zod';
import { catalogSettings, operationOverride } from './overrides.schema.js';
import { named, whole } from './scalars.schema.js';

const pagedList = {
  rows: z
    .string()
    .optional()
    .describe("The dotted path of a page's rows; by default from the response's schema"),
  total: z.string().optional().describe('The dotted path of the total'),
  id: z.string().optional().describe('The field that tells rows apart'),
  limit: z.string().optional().describe('The parameter for the page size'),
  size: whole(1, 100_000)
    .optional()
    .describe('The page size to ask for. With `capped`, the most rows that the system sends'),
};

export const pagingSchema = z.discriminatedUnion('style', [
  z.strictObject({
    style: z.literal('offset').describe('How the system pages'),
    offset: z.string().default('offset').describe('The parameter for the offset'),
    first: whole(0, 1)
      .optional()
      .describe("The first row's offset (by default 0), or the first page's number (1)"),
    end: z.string().optional().describe('The parameter for where a page ends, such as `to`'),
    ...pagedList,
  }),
  z.strictObject({
    style: z.literal('page'),
    page: z.string().default('page').describe('The parameter for the page number'),
    first: whole(0, 1).default(1).describe("The first page's number"),
    ...pagedList,
  }),
  z.strictObject({
    style: z.literal('cursor'),
    cursor: z.string().default('cursor').describe('The parameter for the cursor'),
    next: z.string().optional().describe('The dotted path of the next cursor or link'),
    ...pagedList,
  }),
  z.strictObject({
    style: z.literal('after'),
    after: z.string().default('after').describe("The parameter that gets the last row's `id`"),
    ...pagedList,
  }),
  z.strictObject({ style: z.literal('odata'), ...pagedList }),
  z.strictObject({ style: z.literal('link'), next: z.string().optional(), ...pagedList }),
  z.strictObject({
    style: z.literal('capped'),
    ...pagedList,
    size: whole(1, 100_000),
  }),
]);
export type PagingConfig = z.infer<typeof pagingSchema>;

export const ownPaging = z.preprocess(
  (value) => (value === 'none' ? null : value),
  pagingSchema.nullish(),
);

/** A read, with each argument as a CEL expression over the write's `args` and `callId`. */
const relatedRead = z.strictObject({
  operation: z.string().describe("The read's name"),
  arguments: z
    .record(z.string(), z.string())
    .default({})
    .describe("Each is CEL over the write's `args` and `callId`"),
});
export type RelatedRead = z.infer<typeof relatedRead>;

const fixed = named(
  z.string(),
  z.union(
    [z.string(), z.number().min(Number.MIN_SAFE_INTEGER).max(Number.MAX_SAFE_INTEGER), z.boolean()],
    { error: 'must be text, true, false or a number; write a very long number in quotes' },
  ),
).describe('Path, query or header parameters that you set and code cannot, such as `company_id`');

const operationSchema = operationOverride.extend({
  fixed,
  paging: ownPaging.describe(
    "As the connector's `paging`, or `none` to return the response as it is",
  ),
  record: z
    .preprocess((value) => (value === 'none' ? null : value), relatedRead.nullish())
    .describe(
      "The read that shows this write's record, or `none`. By default GET on the same path; a POST has none",
    ),
  lookup: relatedRead
    .extend({
      match: z
        .string()
        .describe(
          'CEL over `row`, `args` and `callId`. Match what only this write could have produced',
        ),
    })
    .optional()
    .describe('A read that can prove that a write in doubt happened'),
});

/** How a connector reads its API description. How it reaches the system is beside these. */
export const openApiSettings = {
  ...catalogSettings,
  openapi: z.string().min(1).describe('A file or URL: OpenAPI 2.0, 3.0 or 3.1, as JSON or YAML'),
  operations: named(z.string(), operationSchema).describe(
    'Settings for single operations, under the names that they were imported with',
  ),
  fixed,
  paging: pagingSchema
    .optional()
    .describe('Overrides detection, for each read that takes its parameter'),
  volatile: z
    .array(z.string().min(1))
    .default([])
    .describe('Fields that change by themselves but not at every read, such as `days_overdue`'),
};
