import { attributeNameSchema, attributesSchema } from '@bx/api';
import { z } from 'zod';
import { DAY_MS, duration, httpUrl, named, section } from './scalars.schema.js';

const claim = z.string().min(1, 'is empty');

const span = duration.refine((ms) => ms >= 1000 && ms <= 30 * DAY_MS, 'must be from 1s to 30d');

const groupSchema = z.strictObject({
  roles: z.array(z.string()).default([]),
  attributes: attributesSchema.default({}),
});

const oidcSchema = z
  .strictObject({
    issuer: httpUrl.refine(
      (url) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/.test(url),
      'must use https://, unless it is on this host',
    ),
    clientId: z.string().min(1, 'is empty'),
    clientSecret: z.string().trim().min(1, 'is empty').optional(),
    label: z.string().min(1).max(100).optional(),
    redirectUri: httpUrl
      .refine((url) => url.endsWith('/v1/auth/oidc/callback'), 'must end in /v1/auth/oidc/callback')
      .optional(),
    scopes: z.array(z.string().regex(/^[!-~]+$/, 'is not a scope')).default(['profile', 'email']),
    /** Without it, access tokens are refused. */
    audience: z.string().min(1, 'is empty').optional(),
    subjectClaim: claim.default('sub'),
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
  });
export type OidcConfig = z.infer<typeof oidcSchema>;

export const signInSchema = z.strictObject({
  lifetime: span.optional(),
  idleTimeout: span.optional(),
  oidc: oidcSchema.optional(),
});
export type SignInConfig = z.infer<typeof signInSchema>;
