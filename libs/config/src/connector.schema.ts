import { z } from 'zod';
import { duration, headerName, headerSecret, httpUrl, named, whole } from './scalars.schema.js';

const authSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), token: headerSecret }),
  z.strictObject({
    type: z.literal('jwt'),
    secret: z.string().min(32, 'must have at least 32 characters'),
    audience: z.string().optional(),
    issuer: z.string().default('bx'),
    keyId: z.string().default('1'),
    header: headerName.default('Authorization'),
    ttlSeconds: whole(5, 3600).default(60),
  }),
]);
export type AuthConfig = z.infer<typeof authSchema>;

const pagedList = {
  /** Dotted path of the rows in a page; left out, it is read from the response's schema. */
  rows: z.string().optional(),
  total: z.string().optional(),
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
    next: z.string(),
    ...pagedList,
  }),
  z.strictObject({ style: z.literal('link'), next: z.string().optional(), ...pagedList }),
]);
export type PagingConfig = z.infer<typeof pagingSchema>;

/** A read, with each argument as a CEL expression over the write's `args` and `callId`. */
const relatedRead = z.strictObject({
  operation: z.string(),
  arguments: z.record(z.string(), z.string()).default({}),
});
export type RelatedRead = z.infer<typeof relatedRead>;

const operationSchema = z.strictObject({
  /** The read that shows the record which this write changes. By default, GET on the same path. */
  record: relatedRead.optional(),
  /** A read that proves that this write happened, if it returns a row for which `match` holds. */
  lookup: relatedRead.extend({ match: z.string() }).optional(),
});

export const connectorSchema = z.strictObject({
  openapi: z.string().min(1),
  baseUrl: httpUrl.optional(),
  auth: z.preprocess((value) => [value ?? []].flat(), z.array(authSchema)).default([]),
  idempotencyHeader: headerName.optional(),
  /** How long the system remembers a key. Within it, a write of unknown outcome is sent again. */
  idempotencyWindow: duration.default(3_600_000),
  operations: named(z.string(), operationSchema),
  paging: pagingSchema.optional(),
  timeoutMs: whole(100, 300_000).default(30_000),
});
export type ConnectorConfig = z.infer<typeof connectorSchema>;

/** Attributes of the `bx` object, now or planned, which a connector's name would hide. */
const SDK_NAMES = 'call catalog changes client describe read_table save search shared task'.split(
  ' ',
);

export const connectorName = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}$/, 'must be a lower-case name that code can write after "bx."')
  .refine((name) => !SDK_NAMES.includes(name), 'is a name that the SDK itself uses');
