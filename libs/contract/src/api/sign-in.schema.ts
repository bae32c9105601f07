import { z } from 'zod';
import { attributesSchema } from './key.schema.js';

/** A browser that is signed in sends `Me.csrfToken` in this header with all but GET. */
export const CSRF_HEADER = 'x-csrf-token';

export const signInMethodsSchema = z.object({
  providers: z.array(
    z.object({
      tenant: z.string(),
      label: z.string(),
      startUrl: z.string().describe('Send the browser here; `&returnTo=/console/…` may follow'),
    }),
  ),
});
export type SignInMethods = z.infer<typeof signInMethodsSchema>;

export const keySignInSchema = z.strictObject({ key: z.string().trim().min(1).max(4096) });
export type KeySignIn = z.infer<typeof keySignInSchema>;

export const startSignInSchema = z.strictObject({
  tenant: z.string().max(100),
  returnTo: z
    .string()
    .regex(/^\/console([/?#][!-~]{0,1500})?$/, 'must be a path under /console')
    .default('/console/'),
  again: z.literal('true').optional().describe('Added by bx when another site sent the browser'),
});
export type StartSignIn = z.infer<typeof startSignInSchema>;

export const meSchema = z.object({
  tenant: z.string(),
  subject: z.string(),
  keyId: z.uuid().describe('The entry of `/v1/keys` that grants this access'),
  roles: z.array(z.string()),
  attributes: attributesSchema,
  can: z.object({
    approve: z.boolean().describe('Holds a role that approvals can ask for'),
    audit: z.boolean().describe("Audit, overview, and everyone's runs"),
    administer: z.boolean().describe('Keys, erasure and settings'),
  }),
  method: z.enum(['key', 'oidc']),
  csrfToken: z.string().optional().describe('With a cookie: send it as X-CSRF-Token'),
  expiresAt: z.iso
    .datetime()
    .optional()
    .describe('When the key or the cookie ends, even if in use'),
});
export type Me = z.infer<typeof meSchema>;

export const signOutSchema = z.object({
  providerUrl: z.string().optional().describe('Where the person can sign out of the provider too'),
});
export type SignOut = z.infer<typeof signOutSchema>;

export const signInLinkSchema = z.object({
  path: z.string().describe("Opened on this server, it signs a browser in as the caller's key"),
  expiresAt: z.iso.datetime(),
});
export type SignInLink = z.infer<typeof signInLinkSchema>;

/** A sign-in by redirect that fails ends at `/console/sign-in?error=` and one of these. */
export const SIGN_IN_ERRORS = [
  'sign_in_expired',
  'sign_in_refused',
  'no_roles',
  'too_many_groups',
  'access_revoked',
  'provider_unavailable',
] as const;
export type SignInError = (typeof SIGN_IN_ERRORS)[number];
