import { z } from 'zod';
import { authSettings } from './connector-auth.schema.js';
import { httpSettings } from './connector-http.schema.js';
import { mcpSchema, toolSettings } from './connector-mcp.schema.js';
import { odataConnector } from './connector-odata.schema.js';
import { protectionSettings } from './connector-protection.schema.js';
import { sqlSchema } from './connector-sql.schema.js';
import { openApiSettings } from './openapi.schema.js';
import { catalogSettings } from './overrides.schema.js';
import { duration, headerName, httpUrl, whole } from './scalars.schema.js';

export type * from './connector-auth.schema.js';
export type * from './connector-mcp.schema.js';
export type * from './connector-protection.schema.js';
export type * from './connector-sql.schema.js';

const KINDS = ['openapi', 'odata', 'mcp', 'sql', 'http', 'plugin'];

const errorWhen = z
  .string()
  .min(1)
  .optional()
  .describe(
    'CEL over the `body` of a successful answer. If true, the call fails and a write counts as refused. A missing field makes it false',
  );

const openApiConnector = z.strictObject({
  kind: z.literal('openapi'),
  ...openApiSettings,
  ...authSettings,
  ...protectionSettings,
  errorWhen,
  baseUrl: httpUrl
    .optional()
    .describe(
      "Where requests go. By default a local document's first server; a downloaded one needs it",
    ),
  idempotencyHeader: headerName.optional().describe("The header that carries each write's id"),
  idempotencyWindow: duration.prefault('1h').describe('How long the system remembers that id'),
});
export type OpenApiConnectorConfig = z.infer<typeof openApiConnector>;

const mcpConnector = z
  .strictObject({
    kind: z.literal('mcp'),
    mcp: mcpSchema.describe('An MCP server'),
    ...catalogSettings,
    operations: toolSettings,
    ...authSettings,
    ...protectionSettings,
    errorWhen,
  })
  .refine(
    ({ mcp, auth, headers, tls }) =>
      mcp.url || !(auth.length || Object.keys(headers).length || tls),
    'takes auth, headers and tls only with mcp.url. Give a command its secrets in mcp.env',
  );
export type McpConnectorConfig = z.infer<typeof mcpConnector>;

const sqlConnector = z.strictObject({
  kind: z.literal('sql'),
  sql: sqlSchema.describe('A Postgres, MySQL or MariaDB database'),
  ...catalogSettings,
  ...protectionSettings,
  tls: authSettings.tls,
  /** Each query takes a connection, so there is always a cap. */
  maxConcurrent: whole(1, 1000).default(10),
});
export type SqlConnectorConfig = z.infer<typeof sqlConnector>;

const httpConnector = z.strictObject({
  kind: z.literal('http'),
  ...httpSettings,
  ...catalogSettings,
  ...authSettings,
  ...protectionSettings,
  errorWhen,
  baseUrl: httpUrl,
  paging: openApiSettings.paging,
  volatile: openApiSettings.volatile,
});
export type HttpConnectorConfig = z.infer<typeof httpConnector>;

const pluginConnector = z.strictObject({
  kind: z.literal('plugin'),
  plugin: z
    .string()
    .min(1)
    .describe("A JavaScript module, relative to this file. It runs with the proxy's rights"),
  options: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Given to the plugin as they are'),
  ...catalogSettings,
  ...protectionSettings,
  volatile: openApiSettings.volatile,
});
export type PluginConnectorConfig = z.infer<typeof pluginConnector>;

/** The key that a connector has says which kind it is, and so which other keys it takes. */
export const connectorSchema = z.preprocess(
  (value, context) => {
    const kinds = KINDS.filter((kind) => kind in Object(value));
    if (kinds.length === 1) return { kind: kinds[0], ...(value as object) };
    context.addIssue({
      code: 'custom',
      message: 'needs exactly one of openapi, odata, mcp, sql, http and plugin',
    });
    return value;
  },
  z.discriminatedUnion('kind', [
    openApiConnector,
    odataConnector,
    mcpConnector,
    sqlConnector,
    httpConnector,
    pluginConnector,
  ]),
);
export type ConnectorConfig = z.infer<typeof connectorSchema>;

/** Attributes of the `bx` object, now or planned, which a connector's name would hide. */
const SDK_NAMES = [
  'ask',
  'call',
  'catalog',
  'changes',
  'client',
  'describe',
  'describe_files',
  'javascript',
  'python',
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
