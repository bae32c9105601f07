import { z } from 'zod';
import { clientKeySchema } from './client-key.schema.js';
import { flag, headerName, headerSecret, httpUrl, whole } from './scalars.schema.js';

const filled = z.string().trim().min(1, 'is empty');

const oauthClient = {
  tokenUrl: httpUrl,
  clientId: filled,
  /** Left out for a public client, or for one that shows a certificate. */
  clientSecret: filled.optional(),
  /** Signs an assertion that is sent in place of the secret. */
  clientKey: clientKeySchema.optional(),
  clientAuth: z.enum(['basic', 'body']).default('basic'),
  scope: z.preprocess(
    (value) => (Array.isArray(value) ? value.join(' ') : value),
    z.string().optional(),
  ),
  /** Further fields of the token request, such as `resource`. */
  parameters: z.record(z.string(), z.string()).default({}),
  header: headerName.default('Authorization'),
};

const authSchema = z.discriminatedUnion('type', [
  z
    .strictObject({
      type: z.literal('apiKey'),
      key: headerSecret,
      header: headerName.optional(),
      query: filled.optional(),
    })
    .refine(({ header, query }) => !(header && query), 'takes a header or a query, not both'),
  z.strictObject({
    type: z.literal('basic'),
    username: filled.regex(/^[^:]*$/, 'cannot contain a colon'),
    password: z.string().transform((text) => text.replace(/[\r\n]+$/, '')),
  }),
  z.strictObject({ type: z.literal('bearer'), token: headerSecret }),
  z.strictObject({ type: z.literal('clientCredentials'), ...oauthClient }),
  z.strictObject({ type: z.literal('refreshToken'), refreshToken: filled, ...oauthClient }),
  z.strictObject({
    type: z.literal('tokenExchange'),
    /** Whom the new token is for. */
    audience: z.string().optional(),
    /** `aud` and `iss` of the JWT that we hand in. */
    subjectAudience: z.string().optional(),
    issuer: z.string().default('bx'),
    ...oauthClient,
  }),
  z.strictObject({
    type: z.literal('jwt'),
    /** With it the JWT is HS256; without it ES256, under the tenant's published key. */
    secret: z.string().min(32, 'must have at least 32 characters').optional(),
    audience: z.string().optional(),
    issuer: z.string().default('bx'),
    keyId: z.string().default('1'),
    header: headerName.default('Authorization'),
    ttlSeconds: whole(5, 3600).default(60),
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
    ca: filled.optional(),
    cert: filled.optional(),
    key: filled.optional(),
    passphrase: z.string().optional(),
  })
  .refine(({ cert, key }) => !cert === !key, 'needs both cert and key, or neither');
export type TlsConfig = z.infer<typeof tlsSchema>;

/** How the proxy proves itself to a system that speaks HTTP. */
export const authSettings = {
  auth: z.preprocess((value) => [value ?? []].flat(), z.array(authSchema)).default([]),
  headers: z
    .record(
      headerName.refine((name) => !TRANSPORT_HEADERS.test(name), 'is set by HTTP itself'),
      hostValue(headerSecret),
    )
    .default({}),
  tls: tlsSchema.optional(),
};
export type AuthSettings = z.infer<z.ZodObject<typeof authSettings>>;
