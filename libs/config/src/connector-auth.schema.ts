import { z } from 'zod';
import { clientKeySchema } from './client-key.schema.js';
import { flag, headerName, headerSecret, httpUrl, whole } from './scalars.schema.js';

const filled = z.string().trim().min(1, 'is empty');

const oauthClient = {
  tokenUrl: httpUrl.describe('The token endpoint'),
  clientId: filled.describe("The client's id"),
  clientSecret: filled
    .optional()
    .describe('Left out for a public client, or one that shows a certificate'),
  clientKey: clientKeySchema.optional().describe('A private key, used in place of the secret'),
  clientAuth: z.enum(['basic', 'body']).default('basic').describe('Where the id and the secret go'),
  scope: z
    .preprocess((value) => (Array.isArray(value) ? value.join(' ') : value), z.string().optional())
    .describe('Text or a list'),
  parameters: z
    .record(z.string(), z.string())
    .default({})
    .describe('More fields of the token request, such as `resource`'),
  header: headerName.default('Authorization'),
};

const authSchema = z.discriminatedUnion('type', [
  z
    .strictObject({
      type: z.literal('apiKey').describe('The kind of credential'),
      key: headerSecret.describe('The key'),
      header: headerName
        .optional()
        .describe(
          'By default `X-API-Key` for a key, and `Authorization` for a token. Elsewhere a token has no `Bearer `',
        ),
      query: filled.optional().describe('The query parameter that takes the key'),
    })
    .refine(({ header, query }) => !(header && query), 'takes a header or a query, not both'),
  z.strictObject({
    type: z.literal('basic'),
    username: filled.regex(/^[^:]*$/, 'cannot contain a colon').describe('The user'),
    password: z
      .string()
      .transform((text) => text.replace(/[\r\n]+$/, ''))
      .describe('The password'),
  }),
  z.strictObject({ type: z.literal('bearer'), token: headerSecret.describe('The token') }),
  z.strictObject({ type: z.literal('clientCredentials'), ...oauthClient }),
  z.strictObject({
    type: z.literal('refreshToken'),
    refreshToken: filled.describe('The first token of the chain. Leave it in the config'),
    ...oauthClient,
  }),
  z.strictObject({
    type: z.literal('tokenExchange'),
    audience: z.string().optional().describe('Whom the token is for'),
    subjectAudience: z
      .string()
      .optional()
      .describe('The `aud` of the JWT that bx hands in; by default `tokenUrl`'),
    issuer: z.string().default('bx').describe("The `iss` of bx's JWT"),
    ...oauthClient,
  }),
  z.strictObject({
    type: z.literal('user-oauth'),
    authorizeUrl: httpUrl.describe('Where each person gives their own grant'),
    authorizeParameters: z
      .record(z.string(), z.string())
      .default({})
      .describe('More fields of that request, such as `prompt` or `access_type`'),
    revokeUrl: httpUrl
      .optional()
      .describe('The revocation endpoint, which is told when a grant ends'),
    bxUrl: httpUrl.describe(
      "Where browsers reach bx. Register it, with `/v1/grants/callback/CONNECTOR`, as the client's redirect",
    ),
    ...oauthClient,
  }),
  z.strictObject({
    type: z.literal('jwt'),
    secret: z
      .string()
      .min(32, 'must have at least 32 characters')
      .optional()
      .describe(
        "32 characters or more, for HS256. Without it the JWT is ES256, under the tenant's published key",
      ),
    audience: z.string().optional(),
    issuer: z.string().default('bx'),
    keyId: z.string().default('1').describe('The `kid` of an HS256 token'),
    header: headerName.default('Authorization'),
    ttlSeconds: whole(5, 3600).default(60).describe('How long each JWT lasts'),
  }),
]);
export type AuthConfig = z.infer<typeof authSchema>;
export type OAuthConfig = Extract<AuthConfig, { tokenUrl: string }>;

const TRANSPORT_HEADERS =
  /^(host|connection|content-length|transfer-encoding|upgrade|expect|keep-alive)$/i;

/** A header's or a variable's value. It is hidden in answers, unless `secret` is false. */
export function hostValue(
  value: z.ZodType<string>,
): z.ZodType<{ value: string; secret?: boolean }> {
  return z.preprocess(
    (given) => (typeof given === 'object' ? given : { value: given }),
    z.strictObject({ value, secret: flag.optional() }),
  );
}

export const tlsSchema = z
  .strictObject({
    ca: filled
      .optional()
      .describe('A PEM file that replaces the public authorities. A token service may have either'),
    cert: filled
      .optional()
      .describe('A PEM file with the client certificate, shown to the token service too'),
    key: filled.optional().describe('A PEM file with its key'),
    passphrase: z.string().optional().describe("The key's passphrase"),
  })
  .refine(({ cert, key }) => !cert === !key, 'needs both cert and key, or neither');
export type TlsConfig = z.infer<typeof tlsSchema>;

/** How the proxy proves itself to a system that speaks HTTP. */
export const authSettings = {
  auth: z
    .preprocess((value) => [value ?? []].flat(), z.array(authSchema))
    .default([])
    .describe('One credential, or a list of them'),
  headers: z
    .record(
      headerName.refine((name) => !TRANSPORT_HEADERS.test(name), 'is set by HTTP itself'),
      hostValue(headerSecret),
    )
    .default({})
    .describe(
      'Added to every request. Values are hidden in responses, so write one that also occurs in data as `{ value: EU, secret: false }`. That is the default for `Accept*`, `Content-*`, `Prefer`, `User-Agent`, `Cache-Control` and names that end in `version`',
    ),
  tls: tlsSchema
    .optional()
    .describe(
      "Certificates. Verification cannot be turned off. For SQL, it replaces the address's `ssl…` settings",
    ),
};
export type AuthSettings = z.infer<z.ZodObject<typeof authSettings>>;
