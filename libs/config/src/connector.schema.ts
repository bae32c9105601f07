import { z } from 'zod';
import { authSettings } from './connector-auth.schema.js';
import { protectionSettings } from './connector-protection.schema.js';
import { openApiSettings } from './openapi.schema.js';
import { duration, headerName, httpUrl } from './scalars.schema.js';

export type * from './connector-auth.schema.js';
export type * from './connector-protection.schema.js';

/** CEL over a successful answer's `body`. If it holds, the answer is an error all the same. */
const errorWhen = z.string().min(1).optional();

export const connectorSchema = z.strictObject({
  ...openApiSettings,
  ...authSettings,
  ...protectionSettings,
  errorWhen,
  baseUrl: httpUrl.optional(),
  idempotencyHeader: headerName.optional(),
  /** How long the system remembers a key. Within it, a write of unknown outcome is sent again. */
  idempotencyWindow: duration.default(3_600_000),
});
export type OpenApiConnectorConfig = z.infer<typeof connectorSchema>;
export type ConnectorConfig = OpenApiConnectorConfig;

/** Attributes of the `bx` object, now or planned, which a connector's name would hide. */
const SDK_NAMES = [
  'call',
  'catalog',
  'changes',
  'client',
  'describe',
  'describe_files',
  'read_table',
  'save',
  'scripts',
  'search',
  'shared',
  'task',
];

export const connectorName = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}$/, 'must be a lower-case name that code can write after "bx."')
  .refine((name) => !SDK_NAMES.includes(name), 'is a name that the SDK itself uses');
