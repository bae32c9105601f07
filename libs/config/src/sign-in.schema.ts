import { attributeNameSchema, attributesSchema } from '@bx/contract';
import { z } from 'zod';
import { clientKeySchema } from './client-key.schema.js';
import { DAY_MS, duration, httpUrl, named, section } from './scalars.schema.js';

const claim = z.string().min(1, 'is empty');

const scope = z.string().regex(/^[!#-[\]-~]+$/, 'is not a scope');

const span = duration.refine((ms) => ms >= 1000 && ms <= 30 * DAY_MS, 'must be from 1s to 30d');

const secureUrl = httpUrl.refine(
  (url) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/.test(url),
  'must use https://, unless it is on this host',
);

/** The setting that each method of client authentication takes its proof from. */
const PROOFS = {
  client_secret_basic: 'clientSecret',
  client_secret_post: 'clientSecret',
  client_secret_jwt: 'clientSecret',
  private_key_jwt: 'clientKey',
  none: undefined,
} as const;

const groupSchema = z.strictObject({
  roles: z.array(z.string()).default([]).describe('What its members get'),
  attributes: attributesSchema
    .default({})
    .describe("If a person's groups give different values, the attribute becomes a list"),
});

const oidcSchema = z
  .strictObject({
    issuer: secureUrl.describe(
      'Plain HTTP is allowed only on this host. bx starts even if the provider is down',
    ),
    clientId: z.string().min(1, 'is empty').describe("The client's id at the provider"),
    clientSecret: z
      .string()
      .trim()
      .min(1, 'is empty')
      .optional()
      .describe('With neither this nor `clientKey`, bx is a public client'),
    clientKey: clientKeySchema.optional().describe('A private key, for `private_key_jwt`'),
    clientAuth: z
      .enum(Object.keys(PROOFS) as (keyof typeof PROOFS)[])
      .optional()
      .describe('By default bx tries those that the provider offers, and keeps the one that works'),
    label: z
      .string()
      .min(1)
      .max(100)
      .optional()
      .describe("The button's text; by default the tenant's name. Anyone can read both"),
    redirectUri: httpUrl
      .refine((url) => url.endsWith('/v1/auth/oidc/callback'), 'must end in /v1/auth/oidc/callback')
      .optional()
      .describe('Set it if a proxy rewrites `Host` or sends no `X-Forwarded-Proto`'),
    scopes: z
      .array(scope)
      .default(['profile', 'email'])
      .describe('Besides `openid`. Some providers need `groups`'),
    audience: z
      .string()
      .min(1, 'is empty')
      .optional()
      .describe(
        'The `aud` of access tokens, which are refused without it. It must differ from `clientId`',
      ),
    mcpUrl: secureUrl
      .refine((url) => url.endsWith('/mcp'), 'must end in /mcp')
      .optional()
      .describe(
        'The public address of `/mcp`. Tokens with this `aud` are accepted there, and only there',
      ),
    mcpScopes: z
      .array(scope)
      .optional()
      .describe('What MCP clients ask the provider for; by default `openid` and `scopes`'),
    subjectClaim: claim
      .default('sub')
      .describe('The name in sessions and the audit log. Choose a claim that people cannot edit'),
    accountClaim: claim
      .optional()
      .describe("A claim that is the same in all of one person's tokens, and in nobody else's"),
    directory: secureUrl
      .optional()
      .describe(
        'Microsoft Graph (`https://graph.microsoft.com`), for people whose groups do not fit in a token. Grant `User.ReadBasic.All` and `GroupMember.Read.All`, and name groups by id',
      ),
    groupsClaim: claim
      .default('groups')
      .describe("A claim's name, or a path such as `realm_access.roles`"),
    groups: named(z.string(), section(groupSchema))
      .refine(
        (groups) => groups.size > 0,
        'must map at least one group to roles, or nobody could sign in',
      )
      .describe('Someone in none of these is refused'),
    attributeClaims: named(attributeNameSchema, claim).describe(
      'Attributes that are copied from claims. They win over those of groups',
    ),
  })
  .refine(({ audience, clientId }) => audience !== clientId, {
    path: ['audience'],
    error: 'must differ from clientId, or an ID token would pass for an access token',
  })
  .refine(({ mcpUrl, clientId }) => mcpUrl !== clientId, {
    path: ['mcpUrl'],
    error: 'must differ from clientId, or an ID token would pass for an access token',
  })
  .superRefine((oidc, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message, input: undefined });
    const [proof, another] = (['clientSecret', 'clientKey'] as const).filter((name) => oidc[name]);
    if (another) refuse(another, `cannot be used together with ${proof}`);
    const needed = oidc.clientAuth ? PROOFS[oidc.clientAuth] : proof;
    if (needed !== proof) refuse('clientAuth', needed ? `needs ${needed}` : `takes no ${proof}`);
    if (oidc.directory && !proof) refuse('directory', 'needs clientSecret or clientKey');
  });
export type OidcConfig = z.infer<typeof oidcSchema>;

export const signInSchema = z.strictObject({
  lifetime: span.optional().describe('A sign-in ends this long after it began; by default `8h`'),
  idleTimeout: span
    .optional()
    .describe('Or this long after its last request or open event stream; by default `1h`'),
  oidc: oidcSchema.optional().describe('An OpenID Connect provider'),
});
