import { attributeNameSchema, attributesSchema } from '@bx/api';
import { z } from 'zod';
import { clientKeySchema } from './client-key.schema.js';
import { DAY_MS, duration, httpUrl, named, section } from './scalars.schema.js';

const claim = z.string().min(1, 'is empty');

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
  roles: z.array(z.string()).default([]),
  attributes: attributesSchema.default({}),
});

const oidcSchema = z
  .strictObject({
    issuer: secureUrl,
    clientId: z.string().min(1, 'is empty'),
    clientSecret: z.string().trim().min(1, 'is empty').optional(),
    clientKey: clientKeySchema.optional(),
    /** Left out, it follows from the secret or the key, and from what the provider offers. */
    clientAuth: z.enum(Object.keys(PROOFS) as (keyof typeof PROOFS)[]).optional(),
    label: z.string().min(1).max(100).optional(),
    redirectUri: httpUrl
      .refine((url) => url.endsWith('/v1/auth/oidc/callback'), 'must end in /v1/auth/oidc/callback')
      .optional(),
    scopes: z.array(z.string().regex(/^[!-~]+$/, 'is not a scope')).default(['profile', 'email']),
    /** Without it, access tokens are refused. */
    audience: z.string().min(1, 'is empty').optional(),
    subjectClaim: claim.default('sub'),
    accountClaim: claim.optional(),
    /** Microsoft Graph, for people whose groups do not fit in a token. */
    directory: secureUrl.optional(),
    groupsClaim: claim.default('groups'),
    groups: named(z.string(), section(groupSchema)).refine(
      (groups) => groups.size > 0,
      'must map at least one group to roles, or nobody could sign in',
    ),
    attributeClaims: named(attributeNameSchema, claim),
  })
  .refine(({ audience, clientId }) => audience !== clientId, {
    path: ['audience'],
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
  lifetime: span.optional(),
  idleTimeout: span.optional(),
  oidc: oidcSchema.optional(),
});
export type SignInConfig = z.infer<typeof signInSchema>;
