import { z } from 'zod';
import { openApiSettings } from './openapi.schema.js';
import { duration, headerName, headerSecret, httpUrl, whole } from './scalars.schema.js';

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

export const connectorSchema = z.strictObject({
  ...openApiSettings,
  baseUrl: httpUrl.optional(),
  auth: z.preprocess((value) => [value ?? []].flat(), z.array(authSchema)).default([]),
  idempotencyHeader: headerName.optional(),
  /** How long the system remembers a key. Within it, a write of unknown outcome is sent again. */
  idempotencyWindow: duration.default(3_600_000),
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
