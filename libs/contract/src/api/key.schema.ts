import { z } from 'zod';

export const subjectSchema = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'must be 1 to 200 printable characters');

/** Rounded, a long id would scope a person to somebody else's rows. */
const TOO_LONG = 'has too many digits for a number; put it in quotes';
const exactNumber = z
  .number()
  .min(Number.MIN_SAFE_INTEGER, TOO_LONG)
  .max(Number.MAX_SAFE_INTEGER, TOO_LONG);

const attribute = z.union([z.string().max(500), exactNumber, z.boolean()]);

export const attributeNameSchema = z
  .string()
  .regex(/^[A-Za-z]\w{0,63}$/, 'must be a name of letters, digits and _');

/** Facts about a person that row scopes can name, as in `user.region`. */
export const attributesSchema = z.record(
  attributeNameSchema,
  z.union([attribute, z.array(attribute).max(1000)]),
);
export type Attributes = z.infer<typeof attributesSchema>;

/** Without a zone a time would mean different moments on different servers. */
export const expirySchema = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'must be a date, or a time with its zone, such as 2030-01-31 or 2030-01-31T17:00:00Z',
  })
  .describe('When the key stops working. A date means its start, in UTC');

export const keyLabelSchema = subjectSchema.describe(
  'What the key is for, to tell it from others of its subject',
);

export const newKeySchema = z.strictObject({
  subject: subjectSchema,
  label: keyLabelSchema.optional(),
  roles: z.array(z.string().max(200)).max(100),
  attributes: attributesSchema.optional(),
  expiresAt: expirySchema.optional(),
});
export type NewKey = z.infer<typeof newKeySchema>;

export const keySchema = z.object({
  id: z.uuid(),
  subject: z.string(),
  label: z.string().optional(),
  prefix: z.string().optional().describe('How its secret begins, if bx made that'),
  roles: z.array(z.string()),
  attributes: attributesSchema,
  source: z.enum(['config', 'api', 'oidc']).describe('`oidc`: a person, who has no secret'),
  status: z.enum(['active', 'expired', 'revoked']),
  madeBy: z
    .array(z.string())
    .describe("Who made the key, then who made that maker's key, and so on"),
  aliases: z.array(z.string()).describe("The identity provider's other names for the subject"),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
  lastUsedAt: z.iso.datetime().optional().describe('To within a minute'),
  revokedAt: z.iso.datetime().optional(),
  secret: z.string().optional().describe('Shown once, when the key is created'),
});
export type Key = z.infer<typeof keySchema>;
